import gc
import weakref
from dataclasses import dataclass
from pathlib import Path

import pytest

from gamefeatures import (
    Actor,
    Component,
    DataError,
    GameFeaturesError,
    GameUrl,
    Pawn,
    WorldAction,
)


@pytest.mark.parametrize(
    ("kind", "target", "result"),
    [
        ("absolute", "/m/b", "/m/b"),
        ("partial", "/m/b?team=2", "/m/b?name=Bo?team=2"),
        ("relative", "?-team#east", "10.0.0.1:7778/m/a?name=Bo#east"),
        ("relative", "/m/b", "10.0.0.1:7778/m/b?name=Bo?team=1"),
        ("relative", "10.0.0.2:9000", "10.0.0.2:9000?name=Bo?team=1"),
        ("relative", "?x=1", "10.0.0.1:7778/m/a?name=Bo?team=1?x=1#west"),
    ],
)
def test_what_each_kind_of_url_inherits(kind, target, result):
    here = GameUrl.parse("10.0.0.1:7778/m/a?name=Bo?team=1#west")
    assert str(GameUrl.parse(target).seen_from(here, kind)) == result


@dataclass
class Bag(Component):
    coins: int = 0

    def begin_play(self, scope):
        self.ticked = []

    def tick(self, dt):
        self.ticked.append(self.world)

    def end_play(self, reason):
        self.reason = reason


class Hat(Component):
    pass


class Bots(WorldAction):
    def add_to_world(self, world, scope):
        assert world.game.world is world
        world.game.when_loaded(scope, lambda: world.game.add_player("Bot", bot=True, scope=scope))


def giving(component, to="Pawn"):
    return f'{{ type = "AddComponents", to = "{to}", components = ["@:{component}"] }}'


def place(experience, x):
    start = f'{{ type = "PlayerStart", name = "gate", position = [{x}, 0] }}'
    return f'experience = "m/{experience}"\nactors = [{start}]'


@pytest.fixture
def game(engine, add):
    add("bags", "settings.size = 1", [giving("Bag"), giving("Bag", "PlayerState")])
    add("hats", "settings.brim = 1", [giving("Hat")])
    files = {
        "experiences/one.toml": 'enable = ["bags", "hats"]',
        "experiences/two.toml": 'enable = ["bags"]\npawn = "m/giant"',
        "experiences/bad.toml": 'actions = [{ type = "kit:Boom" }]',
        "pawns/giant.toml": 'tags = ["HUD"]',
        "maps/a.toml": place("one", 1),
        "maps/b.toml": place("two", 2),
        "maps/cursed.toml": place("bad", 3),
        "maps/torn.toml": "actors = [",
        "maps/hall.toml": "",
    }
    add("m", files=files)
    game = engine.open("/m/a?size=5?brim=7")
    yield game
    assert game.world.faults == []


def test_hard_travel_rebuilds_everything_and_players_join_again(game, player):
    old_world, bag = game.world, player.pawn[Bag]
    bag.coins = 9
    player.pawn.keep(old_world.scope)
    game.travel("/m/b")
    (arrived,) = game.players
    assert (game.map, game.experience, game.features) == ("/m/b", "m/two", ["bags", "m"])
    assert (arrived is player, arrived.name, arrived.pawn.position) == (False, "Ada", (2, 0))
    assert (arrived.pawn[Bag].coins, bag.reason, old_world.ledger()) == (0, "travel", [])
    assert game.world.settings["bags"]["size"] == 1


def test_seamless_travel_keeps_the_player_and_values_that_both_maps_have(game, player):
    state, pawn, mode, old_state = player.state, player.pawn, game.game_mode, game.game_state
    state[Bag].coins = pawn[Bag].coins = 9
    game.travel("/m/b", seamless=True)
    assert (game.players, player.state, player.world) == ([player], state, game.world)
    assert (state[Bag].coins, player.pawn[Bag].coins, pawn.alive) == (9, 0, False)
    assert game.game_mode is not mode
    assert game.game_state is not old_state


def test_a_kept_pawn_stays_possessed_and_takes_the_next_experiences_data(game, player, scope):
    pawn, number = player.pawn, player.pawn.id
    pawn[Bag].coins = 9
    pawn.keep(scope)
    for target, x in [("/m/b", 2), ("/m/a", 1)]:
        game.travel(target, seamless=True)
        assert (player.pawn, pawn.id, pawn.position, pawn[Bag].coins) == (pawn, number, (x, 0), 9)
        assert (Hat in pawn, pawn.tags.has("HUD")) == (x == 1, x == 2)
    assert game.world.actors(Pawn) == [pawn]


def test_a_kept_actor_belongs_to_the_game_and_lives_in_the_new_world(game, world, scope):
    chest, litter = (world.spawn(scope, Actor, Bag(3), position=(5, 5)) for _ in range(2))
    bag = chest[Bag]
    chest.keep(scope)
    with scope.child() as whim:
        litter.keep(whim)
    game.travel("/m/b", seamless=True)
    game.advance(ticks=1)
    assert (chest.alive, litter.alive, chest.position) == (True, False, (5, 5))
    assert (chest[Bag], bag.coins, bag.ticked) == (bag, 3, [game.world])
    assert ("(game)", "actor", "Actor") in game.world.ledger()


@pytest.mark.parametrize("seamless", [False, True])
@pytest.mark.parametrize("target", ["/m/nowhere", "/m/torn", "/m/cursed", "/m/b#wall", "/m/b?oops"])
def test_a_failed_travel_leaves_the_game_running_where_it_was(game, player, seamless, target):
    before = game.world, game.world.ledger(), game.state_hash(), player.pawn
    with pytest.raises(GameFeaturesError):
        game.travel(target, seamless=seamless)
    assert (game.world, game.world.ledger(), game.state_hash(), player.pawn) == before
    game.advance(ticks=1)
    assert (game.map, game.state, player.pawn[Bag].ticked) == ("/m/a", "loaded", [game.world])


def test_inherited_options_are_kept_where_known_and_dropped_where_not(game):
    game.travel("?experience=m/two", kind="relative")
    assert (game.map, game.experience, game.world.settings["bags"]["size"]) == ("/m/a", "m/two", 5)
    game.travel("?size=6", kind="partial")
    assert game.experience == "m/two"
    game.travel("/m/hall", kind="partial")
    assert game.experience == "gamefeatures/empty"
    with pytest.raises(DataError, match='option "brim"'):
        game.travel("/m/b?brim=1", kind="partial")


def test_seamless_travel_passes_through_the_transition_map(game, player):
    Path("gamefeatures.toml").write_text('transition_map = "/m/hall"\ntransition_seconds = 1')
    game.travel("/m/b", seamless=True)
    game.advance(seconds=0.5)
    late = game.add_player("Bo")
    assert (game.map, game.state, player.world) == ("/m/hall", "loading", game.world)
    game.advance(seconds=0.5)
    assert (game.map, game.state, game.players) == ("/m/b", "loaded", [player, late])
    assert (game.ticks, game.world.ticks) == (60, 0)


def test_a_game_closed_on_the_transition_map_leaves_no_world_behind(engine, game):
    game.travel("/m/b", seamless=True, transition="/m/hall", transition_seconds=9)
    game.close()
    assert engine.features.state("bags") == "loaded"


def test_travel_inside_a_tick_takes_effect_after_it(game, world, scope, log):
    world.after(scope, 0, lambda: log.append(game.travel("/m/b").state))
    world.after(scope, 0, lambda: log.append(game.map))
    log.clear()
    game.advance(ticks=3)
    assert (log[:2], game.map, game.world.ticks) == (["loading", "/m/a"], "/m/b", 2)


def test_the_old_worlds_leases_close_and_the_calls_features_come_along(engine, add, game):
    game.set_experience(enable=[add("chosen", actions=['{ type = "@:Bots" }'])])
    engine.features.activate(add("local"), game.world)
    engine.features.activate(add("global"))
    game.travel("/m/b", seamless=True)
    assert game.features == ["bags", "chosen", "global", "m"]
    assert ([each.name for each in game.players], engine.features.state("local")) == (
        ["Bot"],
        "loaded",
    )


def test_a_client_cannot_start_seamless_travel(engine):
    with pytest.raises(GameFeaturesError, match="Only the server"):
        engine.open(authority=False).travel("", seamless=True)


def test_nothing_keeps_the_old_world_alive(game, player):
    player.pawn.keep(game.world.scope)
    game.world.spawn(game.world.scope, Actor, Bag()).keep(game.world.scope)
    old = weakref.ref(game.world)
    game.travel("/m/b", seamless=True)
    gc.collect()
    assert old() is None


def test_the_game_is_changing_only_inside_a_change(game, scope):
    seen = []
    game.world.after(scope, 0, lambda: seen.append(("tick", game.changing)))
    game.on_change(game.scope, lambda change: seen.append((change.travel, game.changing)))
    game.advance(ticks=1)
    game.travel("")
    assert (seen, game.changing) == ([("tick", False), ("hard", True)], False)
