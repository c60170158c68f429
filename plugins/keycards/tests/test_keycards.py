import pytest

from gamefeatures_keycards import Card, Chest, Door
from shooter_core import Equipment


@pytest.fixture
def game(engine):
    game = engine.open("/keycards/vault")
    yield game
    assert game.world.faults == []


def walk_into(game, player, actor):
    """Walk east at an actor for a second, and return whether that got past it."""
    x, y = actor.position
    player.pawn.position = (x - 60, y)
    player.set_axis("Input.Move", (1, 0))
    game.advance(seconds=1)
    return player.pawn.position[0] > x


def card(game, key):
    return next(each for each in game.world.actors(Card) if each.key == key)


def test_a_door_opens_only_for_the_tag_that_it_asks_for(game, player):
    green = game.world.actors(Door)[0]
    walk_into(game, player, card(game, "Key.Gold"))
    assert not walk_into(game, player, green)
    walk_into(game, player, card(game, "Key.Green"))
    assert walk_into(game, player, green)
    assert player.hud.text("HUD.Slot.Feed") == "Ada  opened  the green door"
    assert player.hud.text("HUD.Slot.BottomLeft").startswith("Key.Gold  Key.Green")


def test_a_chest_gives_its_weapon_to_whoever_has_the_tag(game, scope, player):
    (chest,) = game.world.actors(Chest)
    walk_into(game, player, chest)
    assert player.pawn[Equipment].weapon.name == "Rifle"
    player.pawn.tags.add(scope, "Key.Gold")
    game.advance(seconds=0.2)
    assert player.pawn[Equipment].weapon.name == "Marksman"
