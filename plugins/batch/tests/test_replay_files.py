"""Replays that no recorder wrote: damaged, too large, or made to load code."""

import contextlib
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gamefeatures import GameFeaturesError
from gamefeatures_batch import open_replay

FIRST_LINE = b"gamefeatures replay 2\n"
EMPTY = "gamefeatures/empty"
BEGAN, JOINED, LEFT, INPUT, CHANGED, FORMAT_1_HASH, ENDED, HASHED = range(8)


def began(rate=60, **setup):
    return [BEGAN, 0, 1, rate, False, {"experience": EMPTY, **setup}, ""]


def packed(*records):
    parts = map(msgspec.msgpack.encode, records)
    return FIRST_LINE + b"".join(len(part).to_bytes(4, "little") + part for part in parts)


def trouble(engine, data):
    """Play a few ticks of a file, and return why it is refused or ends."""
    Path("x.replay").write_bytes(data)
    try:
        game = open_replay(engine, "x.replay")
    except GameFeaturesError as error:
        return str(error)
    with contextlib.closing(game):
        game.advance(ticks=5)
        assert not game.world.faults
        return "" if game.success else game.reason


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        pytest.param(b"PK", "not a replay", id="other"),
        pytest.param(b"gamefeatures replay 3\n", "format 3", id="newer"),
        pytest.param(FIRST_LINE, "before its game began", id="empty"),
        pytest.param(packed(began(rate=10**6)), "from 1 to 100,000 ticks", id="rate"),
        pytest.param(packed(began(patches=[["a", nested(200)]])), "than 100 deep", id="nesting"),
        pytest.param(packed(began(patches=[["a", {"b": {1: 2}}]])), "is not text", id="key"),
        pytest.param(packed(began(), [LEFT, 2, 1], [LEFT, 1, 1]), "is of tick 1", id="backwards"),
        pytest.param(packed(began(), *[[LEFT, 0, 1]] * 10_000), "than 10,000 rec", id="flood"),
        pytest.param(packed(began(), [INPUT, 0, 1, [["a"] * 1001]]), "1,000 tags", id="tags"),
        pytest.param(
            packed(began(), [INPUT, 0, 1, [[], [], [], [["a", 1e999, 0]]]]), "finite", id="axis"
        ),
    ],
)
def test_what_is_wrong_with_a_file_is_named(engine, data, cause):
    assert cause in trouble(engine, data)


@pytest.mark.parametrize(
    ("data", "status", "cause"),
    [
        (FIRST_LINE + b"\xff" * 4, 2, "a record is larger than 1 MiB"),
        (packed(began(), [ENDED, 2**62]), 1, "more than 100,000 ticks pass without a hash"),
        (
            packed(began(), *([JOINED, 0, n, "Ada", True, False] for n in range(1, 5000))),
            1,
            "more than 1,000 players",
        ),
    ],
    ids=["size", "silence", "players"],
)
def test_a_small_file_cannot_ask_for_much_memory_or_time(cli, data, status, cause):
    Path("x.replay").write_bytes(data)
    assert cause in cli("replay", "x.replay", "--json", capped=True, status=status).stderr


def test_fields_that_a_later_release_adds_are_passed_over(engine):
    assert trouble(engine, packed([*began(novelty=1), "", "new"], [ENDED, 3, "new"])) == ""


def test_a_replay_cannot_name_anything_to_load(engine, write):
    """Each of these would import `bait`, which leaves a mark."""
    code = "from gamefeatures import Actor\nopen('sprung', 'w').close()\nclass Bait(Actor): pass"
    room = '[[actors]]\ntype = "bait:Bait"'
    engine.features.register(write("bait", code=code, files={"room.toml": room}))
    host = write("host", files={"pawns/hero.toml": "", "maps/hall.toml": ""})
    engine.features.register(host)
    loose = write("loose", 'hooks = "loose"', code=code)
    names = ["r.toml", "r#1.toml", "r%23.toml", "r%2Etoml", "R.TOML"]
    for name in names:
        Path(name).write_text(room)
    maps = [*names, "r.toml#a", "r.toml?a", "r.toml/", "r%2etoml", "./r", "/host/../../bait/room"]
    setups = [
        *({"map": name} for name in (*maps, str(Path("r.toml").absolute()))),
        *(
            {"features": [{"name": url, "version": "0", "fingerprint": ""}]}
            for url in (loose, Path(loose).as_uri(), "mods/loose")
        ),
        {"map": "/host/hall", "start": "../../bait/room.toml"},
        {"experience": "../r.toml"},
        {"pawn": "bait:Bait"},
        {"pawn": "host/hero", "patches": [["host/hero", {"type": "bait:Bait"}]]},
    ]
    assert not trouble(engine, packed(began(map="/host/hall", pawn="host/hero")))
    for setup in setups:
        assert trouble(engine, packed(began(**setup)))
        assert trouble(engine, packed(began(), [CHANGED, 1, began(**setup)[5], "hard"]))
    assert (Path("sprung").exists(), "loose" in engine.features) == (False, False)
    engine.open("r#1.toml", enable=["bait"])
    assert Path("sprung").exists()


small = st.integers(0, 3)
words = st.sampled_from(["", EMPTY, "host", "host/hero", "/host/hall", "host/settings", "n"])
words |= st.text(max_size=4)
values = st.recursive(
    st.none() | small | st.floats() | st.binary(max_size=2) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words | small, inner, max_size=2),
    max_leaves=4,
)
stamps = st.fixed_dictionaries({"name": words, "version": words, "fingerprint": words})
setups = st.fixed_dictionaries(
    {"experience": st.just(EMPTY) | words},
    optional={
        "map": words,
        "pawn": words,
        "features": st.lists(stamps, max_size=2),
        "patches": st.lists(st.tuples(words, st.dictionaries(words, values)), max_size=1),
    },
)
tags = st.lists(words, max_size=2)
records = st.one_of(
    st.tuples(st.just(JOINED), small, small, words, st.booleans(), st.booleans()),
    st.tuples(st.just(INPUT), small, small, st.tuples(tags, tags, tags)),
    st.tuples(st.just(CHANGED), small, setups, st.sampled_from([None, "hard", "seamless"])),
    st.tuples(st.just(CHANGED), small, setups, st.none(), tags, st.booleans()),
    st.tuples(st.just(HASHED), small, words, st.dictionaries(words, small, max_size=2)),
    st.tuples(st.integers(0, 8), small, values),
)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(rest=st.lists(records, max_size=5), noise=st.binary(max_size=8))
def test_any_records_play_or_end_with_a_reason(engine, write, rest, noise):
    if "host" not in engine.features:
        files = {"pawns/hero.toml": "", "maps/hall.toml": ""}
        engine.features.register(write("host", "settings.n = 1", files))
    trouble(engine, packed(began(), *sorted(rest, key=lambda each: each[1])) + noise)
    assert engine.games == []
