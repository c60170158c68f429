import pytest

from gamefeatures import Abilities, Actor, DataError, Effect, FeatureError, Modifier
from gamefeatures_input import Keys
from gamefeatures_topdown import Collider, Mover, Wall
from shooter_core import Damaged, Equipment, Health, heal, hurt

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
    assert player.hud.text("HUD.Slot.TeamScore") == "Red\n0  12:00\nFirst to 15  Blue\n0"
    assert player.hud.text("HUD.Slot.Health") == "Health 100 / 100"
    assert player.hud.text("HUD.Slot.Equipment") == "1 Rifle  2 Pistol  3 Shotgun\n30 / 60"
    assert player.hud.text("HUD.Slot.Reticle") == "+"
    game.advance(seconds=61)
    assert "10:59" in player.hud.text("HUD.Slot.Top")


def test_the_rifle_fires_each_interval_while_held_until_it_is_empty(game, player):
    player.press(FIRE)
    game.advance(seconds=1)
    assert rounds(player) == "21 / 60"
    game.advance(seconds=10)
    assert rounds(player) == "0 / 60"
    assert player.hud.text("HUD.Slot.Reticle") == "+\nReload"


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
    assert (rounds(player), player.hud.text("HUD.Slot.Reticle")) == ("29 / 60", "+\nReloading")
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
    assert (target.alive, player.hud.text("HUD.Slot.Feed")) == (False, "Ada  eliminated  Dummy")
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


def test_damage_falls_off_with_distance(target, tap):
    target.position = (250, 0)
    tap("Input.Weapon.Slot3")
    hits = []
    target.world.on(target.world.scope, Damaged, hits.append)
    tap(FIRE)
    pellet = target.world.data("shooter_core/shotgun").damage_at
    assert (pellet(100), pellet(230), pellet(320)) == (10, pytest.approx(6.5), pytest.approx(3))
    assert 2 * pellet(250) < hits[0].amount < 6 * pellet(230)


def test_sustained_fire_spreads_and_aiming_narrows_it_and_slows(game, player):
    equipment = player.pawn[Equipment]
    player.press(FIRE)
    game.advance(seconds=2)
    player.release(FIRE)
    assert equipment.spread == pytest.approx(7, abs=0.3)
    game.advance(seconds=1)
    assert equipment.spread == 2
    player.press("Input.Weapon.Aim")
    game.advance(ticks=1)
    assert (equipment.spread, player.pawn.abilities.value("speed")) == (0.6, 132)
    player.release("Input.Weapon.Aim")
    game.advance(ticks=1)
    assert (equipment.spread, player.pawn.abilities.value("speed")) == (2, 220)


@pytest.mark.parametrize(("position", "left"), [((50, 0), 55), ((-50, 0), 100), ((70, 0), 100)])
def test_melee_strikes_what_is_near_and_in_front(target, tap, position, left):
    target.position = position
    tap("Input.Melee")
    assert health(target) == left


def test_the_hero_faces_the_pointer_unless_a_stick_aims(game, player):
    player[Keys].move("mouse_position", 0, -80)
    game.advance(ticks=1)
    assert player.pawn[Mover].facing == (0, -1)
    player[Keys].move("pad_right_stick", -1, 0)
    game.advance(ticks=1)
    assert player.pawn[Mover].facing == (-1, 0)


def test_a_given_weapon_goes_with_its_last_giver(game, world, player, tap):
    equipment, before = player.pawn[Equipment], world.ledger()
    first, second = world.scope.child(), world.scope.child()
    for giver in (first, second):
        equipment.give(giver, "shooter_core/marksman")
    tap("Input.Weapon.Slot4")
    tap(FIRE)
    first.close()
    assert (equipment.weapon.name, rounds(player)) == ("Marksman", "3 / 8")
    second.close()
    assert (equipment.weapon.name, world.ledger()) == ("Rifle", before)
    assert equipment.rounds("shooter_core/marksman") == (4, 8)


def test_a_pick_up_waits_for_one_who_needs_it_and_comes_back(game, world, scope, player):
    world.spawn(scope, Actor, template=world.data("shooter_core/health_pickup"), position=(0, 0))
    game.advance(seconds=1)
    hurt(scope, player.pawn, 90)
    game.advance(seconds=14)
    assert health(player.pawn) == 60
    game.advance(seconds=2)
    assert health(player.pawn) == 100


def test_a_weapon_pick_up_restocks(game, world, scope, player, tap):
    tap(FIRE)
    world.spawn(scope, Actor, template=world.data("shooter_core/weapon_pickup"), position=(0, 0))
    game.advance(ticks=2)
    assert rounds(player) == "30 / 60"


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize(("slot", "left"), [(2, "11 / 48"), (1, "29 / 60")])
def test_a_weapon_fires_once_in_the_tick_of_the_switch_to_it(game, player, tap, slot, left, held):
    tap("Input.Weapon.Slot3")
    player.press(f"Input.Weapon.Slot{slot}")
    player.press(FIRE)
    if not held:
        player.release(FIRE)
    game.advance(ticks=5)
    assert (rounds(player), player.pawn[Equipment].rounds("shooter_core/shotgun")[0]) == (left, 6)


def test_a_trigger_that_was_already_held_does_not_fire_the_next_pistol(game, player):
    player.press(FIRE)
    game.advance(ticks=1)
    player.press("Input.Weapon.Slot2")
    player.press("Input.AutoRun")
    game.advance(seconds=1)
    assert rounds(player) == "12 / 48"


def test_a_weapon_is_one_weapon_however_its_id_is_spelt(scope, player):
    equipment = player.pawn[Equipment]
    for spelling in (
        "Shooter-Core/Marksman",
        "shooter_core/weapons/marksman",
        "shooter_core/RIFLE",
    ):
        equipment.give(scope, spelling)
    equipment.spend(5)
    assert equipment.carried[3:] == ("shooter_core/marksman",)
    assert equipment.rounds("Shooter-Core/Rifle") == (25, 60)
    equipment.restock("Shooter-Core/Rifle")
    assert equipment.loaded == 30


@pytest.mark.parametrize(("change", "name"), [(hurt, "damage"), (heal, "healing")])
def test_damage_and_healing_are_never_negative(scope, target, change, name):
    with pytest.raises(DataError, match=f"`{name}` must be 0 or more, not -5"):
        change(scope, target, -5)


@pytest.mark.parametrize(
    ("data", "key", "value"),
    [
        ("shooter_core/rifle", "pellets", "1000000"),
        ("shooter_core/hero", 'components."shooter_core:Health".maximum', "0"),
        ("shooter_core/hero", 'components."shooter_core:Steering".speed', "inf"),
        ("shooter_core/hero_moves", 'abilities."shooter_core:Melee".seconds', "-1"),
        ("shooter_core/hero_moves", "abilities.3.slot", "0"),
        ("shooter_core/health_pickup", "respawn_seconds", "-1"),
        ("shooter_grenades/grenade", "radius", "inf"),
    ],
)
def test_a_nonsensical_figure_is_refused_before_it_is_used(engine, add, world, data, key, value):
    feature = data.partition("/")[0]
    mod = add("odd", f'requires = ["{feature}"]\npatches."{data}".{key} = {value}')
    with pytest.raises(FeatureError, match=f"{key.rpartition('.')[2]}`: expected"):
        engine.features.activate(mod, world)
