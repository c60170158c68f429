"""A replay of each format, which every later release must play to the same end.

If this fails, mend the code. A released replay and its feature are never edited or recorded again.
"""

import json
import sys
from pathlib import Path

import pytest

from gamefeatures_batch import open_replay, record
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


def test_a_menu_that_acts_on_presses_does_so_in_a_stored_replay_and_in_a_new_one(engine, tmp_path):
    sold = ["1 at tick 7", "2 at tick 11", "0 at tick 19"]
    game = engine.open("/stall/market", enable=[STORED / "stall"])
    record(game, tmp_path / "new.replay")
    ada = game.add_player("Ada")
    for name in ("Buy", "Open", "Next", "Buy", "Next", "Buy", "Close", "Buy", "Open", "Buy"):
        ada.press(f"Input.{name}")
        game.advance(ticks=1)
        ada.release(f"Input.{name}")
        game.advance(ticks=1)
    assert game.reports() == {"stall": {"sold": sold}}
    # Escape is in no replay. Yet the next menu is a new one there too.
    for step in ("Next", None, "Open", "Buy"):
        ada.press(f"Input.{step}") if step else ada.hud.back()
        game.advance(ticks=1)
    game.close()
    for path, more in (
        (STORED / "format-1-menu.replay", []),
        (tmp_path / "new.replay", ["0 at tick 24"]),
    ):
        again = open_replay(engine, path)
        again.advance(ticks=30)
        assert (again.success, again.reports()) == (True, {"stall": {"sold": sold + more}})


@pytest.mark.skipif(
    (sys.platform, sys.version_info[:2]) != ("linux", (3, 11)),
    reason="The last digit of `math.sin` and of `sum` differs from where these were recorded.",
)
@pytest.mark.parametrize("mode", ["elimination", "control_points", "vault"])
def test_a_stored_match_of_bots_ends_the_same_to_the_last_digit(engine, mode):
    path = STORED.parent / "shooter" / f"{mode}.replay"
    then = json.loads(path.with_suffix(".json").read_text())
    game = open_replay(engine, path)
    game.advance(ticks=then["ticks"])
    players = [{"name": e.name, "position": e.pawn and [*e.pawn.position]} for e in game.players]
    assert (game.ticks, players, game.world.faults) == (then["ticks"], then["players"], [])
    assert then["reports"]["shooter_core"].items() <= game.reports()["shooter_core"].items()
