import pytest

from shooter_core import Damaged, Equipment, Projectile


@pytest.fixture
def duel(engine, log):
    """Ada has just fired a bolt at Bo, which arrives in half a second."""
    game = engine.open("/shooter_tests/auto_run", enable=["parry"])
    ada, bo = game.add_player("Ada"), game.add_player("Bo")
    ada.pawn.position, bo.pawn.position = (64, 128), (264, 128)
    game.world.on(game.world.scope, Damaged, lambda e: log.append((e.target, e.instigator, e.tags)))
    ada.pawn[Equipment].select(4)
    ada.press("Input.Weapon.Fire")
    game.advance(seconds=0.3)
    yield game, ada, bo
    assert game.world.faults == []


def test_a_bolt_takes_time_and_then_harms(duel, log):
    game, ada, bo = duel
    assert log == []
    game.advance(seconds=1)
    assert log == [(bo.pawn, ada.pawn, ("Weapon.Launcher",))]


def test_a_parried_bolt_flies_back_and_the_parrier_is_its_instigator(duel, log):
    game, ada, bo = duel
    bo.press("Input.Parry")
    game.advance(seconds=1)
    assert log == [(ada.pawn, bo.pawn, ("Weapon.Launcher",))]


def test_the_tag_parries_whoever_gives_it(duel, log):
    game, ada, bo = duel
    bo.pawn.tags.add(game.world.scope, "Status.Parrying")
    game.advance(seconds=1)
    assert log[0][0] is ada.pawn


def test_the_launcher_and_its_bolts_leave_with_the_feature(duel):
    game, ada, _ = duel
    game.set_experience()
    assert (game.world.actors(Projectile), ada.pawn[Equipment].weapon.name) == ([], "Rifle")
    assert "parry" not in {line.feature for line in game.world.ledger()}
