"""A save of each format, which every later release must open whole.

If this fails, mend the code. A released save and its features are never edited or saved again.
"""

import datetime
import sys
from pathlib import Path

from gamefeatures_saves import load, read_summary

STORED = Path(__file__).parent / "stored" / "save"


def test_a_stored_save_opens_whole(engine, caplog):
    def named(name):
        return next((each for each in game.world.actors() if each.name == name), None)

    summary = read_summary(STORED / "format-1.save")
    assert (summary.label.title, summary.parked) == ("Late summer", ("bees",))
    game = load(engine, STORED / "format-1.save", enable=[STORED / "orchard", STORED / "bees"])
    orchard, (ada,), world = sys.modules["orchard"], game.players, game.world
    basket, pear = ada.pawn[orchard.Basket], orchard.Fruit(orchard.Sort.PEAR, 0.25)
    assert basket.held == [pear, {"seeds": 10**30}, (b"x", {1}), datetime.date(2020, 2, 29)]
    assert (basket.favourite, named("hive").position) == (named("hive"), (9, 9))
    assert (ada.pawn.abilities.value("strength"), ada.pawn.abilities.effects[0].remaining) == (
        12,
        8,
    )
    assert (game.ticks, world.settings["orchard"]["rain"], named("felled")) == (60, 4, None)
    game.advance(seconds=1)
    young = named("young")
    assert (named("old").rings, young.rings, young.height, young.position) == (2, 2, 3, (3, 4))
    assert game.add_player("Bo", local=False, identity="bo").pawn[orchard.Basket].favourite is young
    world.levels.load(world.scope, "shed", now=True)
    assert named("ladder").position == (8, 8)
    game.travel("/orchard/pond")
    assert (named("boat").position, game.game_state[orchard.Calendar].day) == ((5, 6), 12)
    assert (game.world.faults, caplog.messages) == ([], [])
