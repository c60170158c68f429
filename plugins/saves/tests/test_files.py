"""A save is written whole or not at all, and one that is not sound is refused with the cause.

For a longer run of the fuzzer: `FUZZ=100000 pytest plugins/saves/tests/test_files.py -k fuzz`.
"""

import contextlib
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from random import Random

import msgspec
import pytest

from gamefeatures import Actor, DataError, Engine, GameFeaturesError
from gamefeatures_saves import Label, load, read_picture, read_summary, save

SUMMARY, STATE = "gamefeatures-save.json", "state.msgpack"
KILLED_AT_A_STEP = """
import os, sys
from gamefeatures import Engine
from gamefeatures_saves import save

game = Engine().open("")
game.advance(ticks=2)
# A fork dies at the first, second, third... call into the system that saving makes.
for step in range(1, 999):
    if not os.fork():
        calls = []
        def count(frame, event, function):
            if event.startswith("c_") and "files.py" in frame.f_code.co_filename + str(
                frame.f_back and frame.f_back.f_code.co_filename
            ):
                calls.append(function)
                if len(calls) == step:
                    os.kill(os.getpid(), 9)
        sys.setprofile(count)
        save(game, "game.save")
        os._exit(0)
    _, status = os.wait()
    print(open("game.save", "rb").read().hex())
    if not status:
        break
"""


def members(path="farm.save"):
    with zipfile.ZipFile(path) as archive:
        summary, state = json.loads(archive.read(SUMMARY)), archive.read(STATE)
    return summary, msgspec.msgpack.decode(state)


def rewrite(summary, state, packing=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("farm.save", "w", packing) as archive:
        archive.writestr(SUMMARY, json.dumps(summary))
        archive.writestr(STATE, state if type(state) is bytes else msgspec.msgpack.encode(state))


@pytest.fixture
def saved(farm):
    """A save with something of every kind in it."""
    world = farm.open("/land/lane?experience=land/story").world
    farm.game.travel("/land/yard?experience=land/story")
    world, code = farm.game.world, farm.code
    world.levels.load(world.scope, "cellar", now=True)
    farm.game.add_player("Bo", local=False, identity="b").destroy()
    farm.named("weed").destroy()
    farm.named("well").add(farm.scope, code.Purse(held=farm.purse))
    farm.named("gate").attach(farm.scope, world.spawn(farm.scope, Actor, template="farm/hen"))
    farm.purse.held = [code.Seed("pea"), {farm.named("bean"): {1}}, (2, code.Hen)]
    for effect in ("farm/haste", "farm/rest"):
        farm.pawn.abilities.apply(farm.scope, effect)
    farm.game.advance(seconds=1.5)
    save(farm.game, "farm.save", label=Label("Spring"), picture=b"a picture")
    return farm.game


def test_show_tells_of_a_save_and_imports_no_feature(saved, cli):
    Path("mods/farm/__init__.py").write_text("raise SystemExit(9)")
    Path("gamefeatures.toml").write_text('features = ["mods/farm"]')
    shown = cli("saves", "show", "farm.save", "--json").json
    assert (shown["map"], shown["experience"], shown["ticks"]) == ("/land/yard", "land/story", 90)
    assert ({"name": "farm", "version": "1.2"} in shown["features"], shown["parked"]) == (True, [])
    assert "Spring" in cli("saves", "list", ".").stdout
    assert read_picture("farm.save") == b"a picture"


def test_a_save_holds_no_path_password_or_address(farm, tmp_path):
    farm.open("/land/yard?net.password=sesame?net.certificate=my.pem?rain=2")
    save(farm.game, "farm.save")
    text = repr(members())
    assert [each for each in ("sesame", "my.pem", tmp_path.name, "mods") if each in text] == []


def test_a_save_cannot_name_code_a_path_or_an_address(saved, farm, write):
    trap = write("trap", code="open('sprung', 'w')")
    Path("trap.toml").write_text('enable = ["trap"]')

    def attempt(change):
        summary, state = members("good.save")
        change(summary["game"], state["world"]["state"])
        rewrite(summary, state)
        with contextlib.suppress(GameFeaturesError):
            return farm.load()

    def held(value):
        def change(game, state):
            pawn = next(each for each in state["actors"] if each["key"] == "player Ada/pawn")
            pawn["components"]["farm:Purse"]["fields"]["held"] = value

        return attempt(change) and farm.purse.held

    Path("farm.save").rename("good.save")
    assert attempt(lambda game, _: game["features"].append({"name": trap, "version": "0"})) is None
    assert "trap" not in attempt(lambda game, _: game["switches"].update({trap: True})).features
    for name in ("trap.toml", str(Path("trap.toml").resolve()), "127.0.0.1:9"):
        assert attempt(lambda game, _, name=name: game.update(map=name)) is None
    assert not attempt(lambda game, _: game["options"].update(listen="0")).online
    assert held(["enum", "farm:Ripeness", "RIPE"]) is farm.code.Ripeness.RIPE
    for name in ("(subprocess):Popen", "trap:Trap", "gamefeatures:Engine", "saves:Slots"):
        assert (held(["record", name, []]), held(["enum", name, 1])) == (None, None)
    assert held(["defaultdict", [], ["class", "gamefeatures:Engine"]]).default_factory is None
    assert not Path("sprung").exists()


def deep(levels):
    value = []
    for _ in range(levels):
        value = ["list", [value or 1]]
    return value


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"score = 3", "not a saved game"),
        (lambda data: data[:-40], "damaged: its end is missing"),
        (lambda data: data[:600] + b"\0\0" + data[602:], "damaged"),
        (lambda data: data.replace(b"\n", b"\r\n") + b"\r\n" * 40_000, "damaged"),
        (lambda data: bytes(65 * 2**20), "limit of 64 MiB"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(saved, farm, damage, cause):
    Path("farm.save").write_bytes(damage(Path("farm.save").read_bytes()))
    with pytest.raises(DataError, match=f"farm.save .*{cause}"):
        farm.load()


def test_a_newer_or_oversized_save_is_refused_with_the_cause(saved, farm):
    summary, state = members()

    def refusal(*contents):
        rewrite(*contents)
        with pytest.raises(DataError) as caught:
            farm.load()
        return str(caught.value)

    assert "format 2, and this release reads up to 1" in refusal({"format": 2}, b"?")
    assert "limit of 64 MiB" in refusal(summary, bytes(65 * 2**20))
    assert "neither stored nor deflated" in refusal(summary, state, zipfile.ZIP_BZIP2)
    assert "damaged" in refusal(summary, b"\x81\xa1x" + b"\x91" * 100_000)
    state["world"]["state"]["actors"][0]["fields"] = {"x": deep(200)}
    assert "nested more than 100 deep" in refusal(summary, state)


def test_a_value_at_the_limit_of_nesting_is_saved_and_a_deeper_one_is_named(farm):
    farm.open()
    for _ in range(100):
        farm.purse.held = farm.code.Seed(farm.purse.held)
    farm.again()
    assert repr(farm.purse.held).count("Seed") == 100
    farm.purse.held = [[farm.purse.held]]
    assert "nested over 100 deep" in save(farm.game, "farm.save")[0]


def test_only_a_save_is_replaced(game):
    Path("notes.txt").write_text("Mine")
    with pytest.raises(DataError, match="not a saved game, and was left as it is"):
        save(game, "notes.txt")
    with pytest.raises(DataError, match="no such folder"):
        save(game, "nowhere/game.save")
    assert Path("notes.txt").read_text() == "Mine"


@pytest.mark.skipif(os.name == "nt", reason="has no fork")
def test_a_kill_at_any_step_leaves_the_old_save_or_the_new(game):
    save(game, "game.save")
    old = Path("game.save").read_bytes()
    done = subprocess.run([sys.executable, "-c", KILLED_AT_A_STEP], capture_output=True, text=True)
    after_each, new = [*map(bytes.fromhex, done.stdout.split())], Path("game.save").read_bytes()
    assert (done.stderr, read_summary("game.save").game.ticks) == ("", 2)
    assert (set(after_each), after_each.count(old) > 10, after_each.count(new) > 1) == (
        {old, new},
        True,
        True,
    )


def test_a_full_disk_leaves_the_old_save(cli):
    cli("run", "", "--seconds", 1, "--save", "game.save")
    old = Path("game.save").read_bytes()
    done = cli(
        "run", "--load", "game.save", "--seconds", 1, "--save", "game.save", disk=999, status=2
    )
    assert "game.save cannot be written" in done.stderr
    assert (Path("game.save").read_bytes(), [e.name for e in Path().glob("*.*")]) == (
        old,
        ["game.save"],
    )


def test_fuzzed_bytes_are_refused_or_read_alike(saved):
    data, random, engine = Path("farm.save").read_bytes(), Random(1), saved.engine
    for _ in range(int(os.environ.get("FUZZ", 200))):
        changed = bytearray(data)
        for _ in range(random.choice((1, 1, 5))):
            # Half of them hit the zip's own list of contents, which no checksum covers.
            at = random.choice((random.randrange(len(data)), -random.randrange(1, 220)))
            changed[at] = random.choice((0, 255, changed[at] ^ 1 << random.randrange(8)))
        Path("fuzzed.save").write_bytes(changed)
        with contextlib.suppress(DataError):
            game = load(engine, "fuzzed.save")
            assert game.state_hash() == saved.state_hash()
            game.close()


def test_fuzzed_contents_are_refused_or_play(saved, farm):
    farm.close()
    (summary, state), random, outcomes = members(), Random(1), set()
    odd = [None, True, -1, 0, 2**62, 1e300, float("nan"), "", "x", "#1", "farm:Hen", b"", [], {}]

    def places(holder):
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            if isinstance(holder[key], dict | list) and key != "chance":
                yield from places(holder[key])

    everywhere = [*places(summary), *places(state)]
    with Engine(seed=1) as engine:
        for folder in farm.folders.values():
            engine.features.register(folder)
        for _ in range(int(os.environ.get("FUZZ", 200))):
            (holder, key), (other, at) = random.choice(everywhere), random.choice(everywhere)
            before, is_swap = holder[key], random.random() < 0.4
            new = msgspec.msgpack.encode(other[at] if is_swap else random.choice(odd))
            holder[key] = msgspec.msgpack.decode(new)
            try:
                rewrite(summary, state)
            except TypeError:  # JSON has no bytes.
                continue
            finally:
                holder[key] = before
            try:
                game = load(engine, "farm.save")
                game.advance(ticks=70)
                game.add_player("Bo", local=False, identity="b")
                game.travel("/land/lane?experience=land/story")
                save(game, "again.save")
                outcomes.add("played")
            except GameFeaturesError:
                outcomes.add("refused")
            except Exception as error:
                error.add_note(f"{key!r}: {before!r} became {msgspec.msgpack.decode(new)!r}")
                raise
            for game in engine.games:
                game.close()
    assert outcomes == {"played", "refused"}
