"""Clients stay right through each kind of change that a server's game can make."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from gamefeatures import Actor, Component, Controller, FeatureError, WorldAction, replicated


@dataclass
class Purse(Component):
    coins: int = replicated(0)
    size: int = 1


@dataclass
class Calendar(Component):
    outlasts_travel = True
    day: int = replicated(1)


class Chest(Actor):
    replicated = True


class Miner(Controller):
    pass


class Start(WorldAction):
    """Spawn a chest with its feature's name."""

    fails: bool = False
    lingers: bool = False

    def add_to_world(self, world, scope):
        world.spawn(scope, Chest, Purse(coins=5)).name = scope.feature.name
        if self.lingers:
            world.before_leaving(scope, lambda hold: world.after(hold, 2, hold.close))
        if self.fails:
            raise ValueError("a slip")


PURSE = 'components = [{ type = "@:Purse" }]'
BIG = 'side = "%s"\nrequires = ["mine"]\n[patches."mine/%s"]\ncomponents.0.size = 9'
FILES = {
    "pawns/hero.toml": PURSE,
    "actors/chest.toml": f'type = "@:Chest"\n{PURSE}',
    "maps/pit.toml": '[[objects]]\ntemplate = "mine/chest"\nname = "placed"\nposition = [5, 5]',
    "experiences/dig.toml": 'pawn = "mine/hero"\ncontroller = "@:Miner"',
}
BY_WAY_OF_PIT = {"transition": "/mine/pit", "transition_seconds": 0.2}
CALENDARS = """
    requires = ["mine"]
    actions = [
        { type = "AddComponents", to = "GameState", components = ["@:Calendar"] },
        { type = "AddComponents", to = "PlayerState", components = ["@:Calendar"] },
    ]
"""
FARM = {
    "experiences/tend.toml": 'pawn = "mine/hero"\nremember = true',
    "maps/barn.toml": 'experience = "farm/tend"',
    "maps/field.toml": """
        experience = "farm/tend"
        objects = [
            { template = "mine/chest", name = "gone", position = [1, 1] },
            { template = "mine/chest", name = "moved", position = [2, 2] },
        ]
    """,
}


@pytest.fixture
def mod(write):
    def mod(name, options="", files=None):
        return write(name, f'[[actions]]\ntype = "@:Start"\nside = "server"\n{options}', files)

    return mod


@pytest.fixture
def play(lan, mod):
    """Serve a game with one client, in which play has filled every purse."""

    def play(*offered):
        engines = lan.engine(dedicated=True), lan.engine()
        for folder in (mod("mine", files=FILES), *offered):
            for engine in engines:
                engine.features.register(folder)
        game = lan.serve("/mine/pit?experience=mine/dig", engine=engines[0])
        client, *_ = lan.join(engine=engines[1])
        for actor, purse in purses(game):
            purse.coins = actor.id
        assert_follows(lan, client)
        return game, client

    return play


def purses(game):
    return [(actor, actor[Purse]) for actor in game.world.actors(Purse)]


def seen(game):
    return {
        actor.id: (type(actor).__name__, actor.name, actor.position, purse.coins, purse.size)
        for actor, purse in purses(game)
    }


def assert_follows(lan, client):
    """The client has the server's actors, and their later changes, and its input counts."""
    game = lan.game
    lan.step(6)
    lan.until(lambda: client.state != "loading")
    lan.step(12)
    assert seen(client) == seen(game)
    game.players[0].pawn[Purse].coins += 1
    client.local_player.set_axis("Input.Move", (game.ticks, 0))
    expected = game.ticks, 0
    lan.step(12)
    assert seen(client) == seen(game)
    assert client.local_player.pawn.id == game.players[0].pawn.id
    assert (game.players[0].axis("Input.Move"), lan.news) == (expected, ["Ada joined."])


@pytest.mark.parametrize("side", ["both", "server"])
@pytest.mark.parametrize("target", ["hero", "chest"])
def test_an_actor_that_a_patch_rebuilds_keeps_its_id_and_values(lan, play, write, target, side):
    game, client = play(write("big", BIG % (side, target)))
    ids = set(seen(game))
    with game.engine.features.activate("big", game.world):
        assert sorted(purse.size for _, purse in purses(game)) == [1, 1, 9]
        assert_follows(lan, client)
    assert_follows(lan, client)
    assert set(seen(client)) == ids


@pytest.mark.parametrize("target", ["hero", "chest"])
def test_a_clients_own_patch_loses_none_of_the_servers_actors(lan, play, write, target):
    game, client = play(write("big", BIG % ("client", target)))
    client.set_experience(enable=["big"])
    lan.step(6)
    assert sorted(purse.size for _, purse in purses(client)) == [1, 1, 9]
    there, here = ({a.id: purse.coins for a, purse in purses(each)} for each in (game, client))
    assert here == there


def test_a_client_plays_on_when_the_server_reloads_a_feature(lan, play):
    game, client = play()
    ids = set(seen(game))
    game.engine.features.reload("mine")
    assert_follows(lan, client)
    assert set(seen(client)) == ids


def test_what_the_servers_new_code_does_reaches_a_client(lan, play, write):
    code = """
        from gamefeatures import WorldAction
        from test_server_changes import Chest, Purse
        class Safe(Chest):
            pass
        class Start(WorldAction):
            def add_to_world(self, world, scope):
                world.spawn(scope, Safe, Purse(coins=%d))
    """
    manifest = 'side = "server"\nactions = [{ type = "bank:Start" }]'
    game, client = play(write("bank", manifest, code=code % 100))
    game.set_experience(enable=["bank"])
    assert_follows(lan, client)
    write("bank", manifest, code=code % 2000)
    game.engine.features.reload("bank")
    assert_follows(lan, client)
    assert max(purse.coins for _, purse in purses(client)) == 2000


def test_a_client_is_told_when_the_server_reloads_data_that_it_lacks(lan, write):
    here, there = (write("mod", files={"pawns/a.toml": ""}, parent=each) for each in "ab")
    game = lan.serve("", enable=[there])
    client, *_ = lan.join(enable=[here])
    Path(there, "pawns/a.toml").write_text("tags = []")
    game.engine.features.reload("mod", ["pawns/a.toml"])
    lan.until(lambda: client.ended)
    assert "differ from those here: pawns/a.toml" in client.reason


def test_a_client_plays_on_when_the_server_reloads_its_map(lan, play):
    game, client = play()
    game.reload_map()
    assert_follows(lan, client)


def test_a_refused_change_leaves_no_trace_on_a_client(lan, play, mod):
    game, client = play(mod("broken", "fails = true"))
    changes, actors = [], client.world.actors()
    client.on_change(client.scope, changes.append)
    for experience in (None, "gamefeatures/empty"):
        with pytest.raises(FeatureError, match="a slip"):
            game.set_experience(experience, enable=["broken"])
        assert_follows(lan, client)
    assert (changes, client.world.actors()) == ([], actors)


def test_the_actors_of_a_feature_that_leaves_slowly_stay_until_it_has_left(lan, play, mod):
    game, client = play(mod("fade", "lingers = true"))
    with game.engine.features.activate("fade", game.world):
        assert_follows(lan, client)
    assert_follows(lan, client)
    assert "fade" in [actor.name for actor in client.world.actors()]
    lan.until(lambda: "fade" not in game.features)
    assert_follows(lan, client)
    assert ("fade" in [actor.name for actor in client.world.actors()], client.features) == (
        False,
        game.features,
    )


@pytest.mark.parametrize("how", [{}, {"seamless": True}, {"seamless": True, **BY_WAY_OF_PIT}])
def test_clients_see_what_outlasts_travel_and_a_map_as_it_was_left(lan, play, write, how):
    game, client = play(write("farm", CALENDARS, FARM))

    def travel(url):
        game.travel(url, **how)
        lan.until(lambda: game.map == client.map == url and client.state != "loading")
        assert_follows(lan, client)

    def on_the_map(game):
        return {e.name: (e.position, e[Purse].coins) for e in game.world.actors(Chest)}

    travel("/farm/field")
    game.game_state[Calendar].day, game.players[0].state[Calendar].day = 5, 6
    chests = {each.name: each for each in game.world.actors(Chest)}
    chests["gone"].destroy()
    chests["moved"].position, chests["moved"][Purse].coins = (9.0, 9.0), 3
    game.world.spawn(game.world.scope_of("farm"), Chest, Purse(coins=8)).name = "new"
    left = on_the_map(game)
    for url in ("/farm/barn", "/farm/field"):
        travel(url)
        days = client.game_state[Calendar].day, client.local_player.state[Calendar].day
        assert (days, on_the_map(client) == left) == ((5, 6), url == "/farm/field")


def test_changes_between_the_same_ticks_all_reach_a_client(lan, play, mod):
    game, client = play(mod("gems"))
    game.travel("/mine/pit?experience=mine/dig", seamless=True)
    game.engine.features.activate("gems", game.world).close()
    game.travel("/mine/pit?experience=mine/dig")
    game.set_experience(enable=["gems"])
    assert_follows(lan, client)
