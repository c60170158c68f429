import pytest

from gamefeatures_keycards import Card, Chest, Door, Lock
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


def test_in_someone_elses_map_cards_and_doors_come_and_go_with_the_feature(engine, tmp_path):
    things = '<object id="1" type="Card" x="200" y="0"/><object id="2" type="Door" x="300" y="0"/>'
    size = 'width="9" height="9" tilewidth="32" tileheight="32"'
    (tmp_path / "hall.tmx").write_text(
        f'<map orientation="orthogonal" {size}><objectgroup>{things}</objectgroup></map>'
    )
    game = engine.open("hall.tmx", experience="shooter_tests/basic")
    player, before = game.add_player("Ada"), game.world.ledger()
    for _ in range(2):
        with engine.features.activate("keycards", game.world):
            walk_into(game, player, card(game, "Key.Gold"))
            assert (player.pawn.tags.has("Key.Gold"), len(game.world.actors(Door))) == (True, 1)
        game.advance(seconds=6)  # The feed forgets.
        assert (game.world.ledger(), game.world.faults) == (before, [])
    born_with = engine.open("hall.tmx", experience="shooter_tests/basic", enable=["keycards"])
    walk_into(born_with, born_with.add_player("Ada"), card(born_with, "Key.Gold"))
    born_with.set_experience()
    born_with.advance(seconds=6)
    assert born_with.world.ledger() == before


def test_a_chest_puts_its_weapon_in_the_hand_of_one_who_has_it_already(game, scope, player):
    (chest,) = game.world.actors(Chest)
    chest.weapon = "shooter_core/pistol"
    player.pawn.tags.add(scope, "Key.Gold")
    walk_into(game, player, chest)
    assert player.pawn[Equipment].weapon.name == "Pistol"


def test_a_lock_needs_no_picture(game, scope, player):
    lock = game.world.spawn(scope, Lock, position=(-500, 0))
    assert not walk_into(game, player, lock)
    player.pawn.tags.add(scope, "Key.Gold")
    assert walk_into(game, player, lock)
