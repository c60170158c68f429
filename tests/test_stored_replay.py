"""A replay of each format, which every later release must play to the same end.

If this fails, mend the code. A released replay and its feature are never edited or recorded again.
"""

from pathlib import Path

import pytest

from gamefeatures_batch import open_replay
from gamefeatures_batch.replays import file
from gamefeatures_batch.versions import core_version

STORED = Path(__file__).parent / "stored" / "replay"


@pytest.mark.parametrize(
    ("name", "distances"),
    [
        ("format-1.replay", {"Ada": 4.125, "Bot": 8.70833333333333}),
        ("format-2.replay", {"Ada": 1.8749999999999993, "Bot": 2.8125}),
    ],
)
def test_a_stored_replay_plays_to_the_same_end(cli, name, distances):
    done = cli("replay", STORED / name, "--enable", STORED / "runners", "--json")
    assert {key: done.json[key] for key in ("map", "ticks", "reports")} == {
        "map": "/runners/track",
        "ticks": 126,
        "reports": {"runners": distances},
    }
    began, rest = file.read(STORED / name)
    rest.close()
    # Another version of the core may hash the state in another way. The outcome is still checked.
    if began.core in ("", core_version()):
        # A notice would mean that the same files now have another version or data hash.
        assert (done.json["verified_to"], done.stderr) == (126, "")


@pytest.mark.parametrize(
    ("name", "hashed", "changes"),
    [
        ("format-1.replay", "Format1Hash", [None, "seamless", "hard"]),
        ("format-2.replay", "Hashed", [None, ("runners",), True, "seamless", "hard"]),
    ],
)
def test_it_holds_every_kind_of_record_and_of_change(name, hashed, changes):
    began, rest = file.read(STORED / name)
    records = [began, *rest]
    kinds = {"Began", "Joined", "Left", "Input", "Changed", hashed, "Ended"}
    assert {type(each).__name__ for each in records} == kinds
    changed = [each for each in records if isinstance(each, file.Changed)]
    assert [each.travel or each.rebuilt or each.new_map or None for each in changed] == changes


def test_stored_commands_reach_their_handler(engine):
    engine.features.register(STORED / "traders")
    game = open_replay(engine, STORED / "format-2-commands.replay")
    game.advance(ticks=9)
    sold = {"axe": "1 to Bo at tick 1", "bow": "2 to Ada at tick 4"}
    assert (game.ended, game.success, game.reports()) == (True, True, {"traders": sold})
