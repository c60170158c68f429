import pytest

from gamefeatures import Abilities, Actor, Effect, Modifier
from gamefeatures_input import Keys
from gamefeatures_topdown import Collider, Wall
from shooter_core import Damaged, Equipment, Health

FIRE, RELOAD = "Input.Weapon.Fire", "Input.Weapon.Reload"


@pytest.fixture
def game(engine, write):
    experience = 'pawn = "shooter_core/hero"\naction_sets = ["shooter_core/hud"]'
    url = write("range", files={"experiences/practice.toml": experience})
    game = engine.open(experience="range/practice", enable=[url])
    yield game
    assert game.world.faults == []


@pytest.fixture
def target(world, scope):
    target = world.spawn(scope, Actor, Collider(radius=20), Health(), position=(100, 0))
    target.name = "Dummy"
    return target


@pytest.fixture
def tap(game, player):
    def tap(tag, then=0.05):
        player.press(tag)
        player.release(tag)
        game.advance(seconds=then)

    return tap


def health(actor):
    return Abilities.of(actor).value("health")


def rounds(player):
    return player.hud.text("HUD.Slot.Equipment").splitlines()[-1]


def test_the_hud_at_the_start(game, player):
    assert player.hud.text("HUD.Slot.TeamScore") == "Red 0  Blue 0  First to 15  12:00"
    assert player.hud.text("HUD.Slot.Health") == "Health 100 / 100"
    assert player.hud.text("HUD.Slot.Equipment") == "[1 Rifle]  2 Pistol  3 Shotgun\n30 / 60"
    assert player.hud.text("HUD.Slot.Reticle") == "+"
    game.advance(seconds=61)
    assert player.hud.text("HUD.Slot.Top").endswith("10:59")


def test_the_rifle_fires_each_interval_while_held_until_it_is_empty(game, player):
    player.press(FIRE)
    game.advance(seconds=1)
    assert rounds(player) == "21 / 60"
    game.advance(seconds=10)
    assert rounds(player) == "0 / 60"
    assert player.hud.text("HUD.Slot.Reticle") == "Not enough ammunition"


def test_damage_carries_the_tags_of_its_source(world, scope, player, target, tap, log):
    world.on(scope, Damaged, log.append)
    tap(FIRE)
    (event,) = log
    assert (event.target, event.amount, event.instigator) == (target, 12, player.pawn)
    assert "Weapon.Rifle" in event.tags


def test_a_wall_stops_a_shot(world, scope, target, tap, player):
    world.spawn(scope, Wall, position=(50, 0))
    tap(FIRE)
    assert (health(target), rounds(player)) == (100, "29 / 60")


def test_reloading_takes_time_and_blocks_firing(game, player, tap):
    tap(FIRE, then=0.2)
    tap(RELOAD)
    tap(FIRE)
    assert (rounds(player), player.hud.text("HUD.Slot.Reticle")) == ("29 / 60", "Reloading")
    game.advance(seconds=1.6)
    assert rounds(player) == "30 / 59"


def test_switching_interrupts_a_reload_and_each_weapon_keeps_its_rounds(game, player, tap):
    tap(FIRE, then=0.2)
    tap(RELOAD)
    tap("Input.Weapon.Slot2", then=3)
    assert (rounds(player), list(player.pawn.tags)) == ("12 / 48", ["Weapon.Pistol"])
    player.press(FIRE)
    game.advance(seconds=1)
    player.release(FIRE)
    assert rounds(player) == "11 / 48"
    tap("Input.Weapon.Slot1")
    assert rounds(player) == "29 / 60"


def test_the_shotgun_spends_one_round_on_all_its_pellets(player, target, tap):
    tap("Input.Weapon.Slot3")
    tap(FIRE)
    assert (health(target), player.pawn[Equipment].loaded) == (20, 5)


def test_an_elimination_shows_in_the_feed_for_a_while(game, player, target):
    player.press(FIRE)
    game.advance(seconds=2)
    assert (target.alive, player.hud.text("HUD.Slot.Feed")) == (False, "Ada eliminated Dummy")
    game.advance(seconds=5)
    assert player.hud.text("HUD.Slot.Feed") == ""


def test_the_hero_moves_by_its_axis_and_auto_runs_from_press_to_press(game, player, tap):
    player.set_axis("Input.Move", (0, 1))
    game.advance(seconds=1)
    player.set_axis("Input.Move", (0, 0))
    assert player.pawn.position == pytest.approx((0, 220))
    tap("Input.AutoRun", then=1)
    tap("Input.AutoRun", then=1)
    assert player.pawn.position == pytest.approx((0, 440))


def test_another_feature_patches_a_weapon_in_mid_game(engine, add, world, target, tap):
    with engine.features.activate(add("hot", 'patches."shooter_core/rifle".damage = 50'), world):
        tap(FIRE, then=0.2)
    tap(FIRE)
    assert health(target) == 100 - 50 - 12


def test_the_shooter_leaves_in_mid_burst_without_a_trace(engine, game, player):
    empty = engine.open()
    empty.add_player("Ada")
    player.press(FIRE)
    game.advance(seconds=0.3)
    game.set_experience("gamefeatures/empty")
    game.advance(seconds=1)
    assert (game.world.ledger(), player.pawn.components) == (empty.world.ledger(), [])


def test_speed_and_health_are_attributes_that_effects_change(game, scope, player):
    boon = [Modifier("speed", "percent", 50), Modifier("max_health", "add", 50)]
    abilities = player.pawn.abilities
    abilities.apply(scope, Effect(modifiers=boon, duration=1.01))
    abilities.apply(scope, "shooter_core/heal", amounts={"healing": 500})
    assert player.hud.text("HUD.Slot.Health") == "Health 150 / 150"
    player.set_axis("Input.Move", (1, 0))
    game.advance(seconds=2)
    assert player.pawn.position == pytest.approx((330 + 220, 0))
    abilities.apply(scope, "shooter_core/damage", amounts={"damage": 30})
    assert player.hud.text("HUD.Slot.Health") == "Health 70 / 100"


def test_a_listener_may_save_an_actor_from_elimination(world, scope, target):
    world.on(scope, Damaged, lambda event: Abilities.of(target).set_base("health", 1))
    Abilities.of(target).apply(scope, "shooter_core/damage", amounts={"damage": 500})
    assert (target.alive, health(target)) == (True, 1)


def test_the_hero_is_played_with_keys(game, player):
    for key in ("w", "mouse_left"):
        player[Keys].press(key)
    game.advance(seconds=1)
    assert (player.pawn.position, rounds(player)) == (pytest.approx((0, -220)), "21 / 60")


def test_a_lasting_bonus_does_not_make_an_actor_immortal(scope, target):
    abilities = Abilities.of(target)
    abilities.apply(scope, Effect(modifiers=[Modifier("health", "add", 10)], duration=60))
    abilities.apply(scope, "shooter_core/damage", amounts={"damage": 1000})
    assert not target.alive


def test_switching_away_and_back_does_not_skip_the_interval(player, tap):
    tap("Input.Weapon.Slot3")
    for _ in range(4):
        for tag in (FIRE, "Input.Weapon.Slot2", "Input.Weapon.Slot3"):
            tap(tag)
    assert rounds(player) == "5 / 18"
