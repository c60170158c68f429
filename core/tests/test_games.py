"""Ticks, services, faults and endings in a whole game, with the layers above the kernel."""

import sys
from dataclasses import dataclass

import pytest

from gamefeatures import (
    Ability,
    Action,
    Actor,
    Component,
    Controller,
    GameFeaturesError,
    Pawn,
    SpawnError,
    Widget,
    WorldAction,
    replicated,
    replicated_fields,
)


@dataclass
class Part(Component):
    log: list
    name: str = "part"

    def initialize(self):
        self.log.append(f"{self.name}.initialize")

    def begin_play(self, scope):
        self.log.append(f"{self.name}.begin")

    def tick(self, dt):
        self.log.append(f"{self.name}.tick")

    def end_play(self, reason):
        self.log.append(f"{self.name}.end {reason}")


def test_the_reason_tells_a_removal_from_a_quit(game, world, scope, log):
    world.spawn(scope, Actor, Part(log, "a"))
    world.spawn(world.scope, Actor, Part(log, "b"))
    scope.close()
    game.close()
    assert log[-2:] == ["a.end removed", "b.end quit"]


def test_only_the_authority_spawns_and_destroys_replicated_actors(engine):
    game = engine.open("", authority=False)
    assert (game.world.authority, game.game_mode, game.add_player("Ada").pawn) == (
        False,
        None,
        None,
    )
    with pytest.raises(SpawnError, match="only the server"):
        game.world.spawn(game.world.scope, Pawn)
    with pytest.raises(GameFeaturesError, match="only the server"):
        game.game_state.destroy()
    assert game.world.spawn(game.world.scope, Actor).alive


@pytest.mark.parametrize(
    "call",
    [
        lambda world, actor, scope: world.spawn(scope, Actor),
        lambda world, actor, scope: world.on(scope, int, print),
        lambda world, actor, scope: world.after(scope, 1, print),
        lambda world, actor, scope: world.every(scope, 1, print),
        lambda world, actor, scope: world.each(scope, Actor, print),
        lambda world, actor, scope: world.provide(scope, int, 1),
        lambda world, actor, scope: world.game.add_player("Late", scope=scope),
        lambda world, actor, scope: actor.add(scope, Component()),
        lambda world, actor, scope: actor.tags.add(scope, "A"),
        lambda world, actor, scope: scope.child(),
    ],
)
def test_a_closed_scope_is_refused_before_anything_changes(world, scope, call):
    actor = world.spawn(world.scope, Actor)
    scope.close()
    before = world.ledger(), world.game.state_hash(), world.game.players
    with pytest.raises(GameFeaturesError, match="has closed"):
        call(world, actor, scope)
    assert (world.ledger(), world.game.state_hash(), world.game.players) == before


def test_parts_of_a_tick_are_carried_over(game):
    for _ in range(144):
        game.advance(seconds=1 / 144)
    assert game.world.ticks == 60


def test_a_tick_runs_waiting_abilities_then_input_then_timers_then_components(
    game, world, scope, player, log
):
    class Ticker(Component):
        def tick(self, dt):
            log.append("component")

    class Pressed(Ability):
        def run(self, scope):
            log.append("input")

    class Waiting(Ability):
        policy = "on_spawn"

        async def run(self, scope):
            await self.wait(0)
            log.append("ability")

    player.pawn.add(scope, Ticker())
    world.after(scope, 0, lambda: log.append("timer"))
    player.pawn.abilities.grant(scope, Pressed(), input="Input.Go")
    player.pawn.abilities.grant(scope, Waiting())
    player.press("Input.Go")
    game.advance(ticks=1)
    assert log == ["ability", "input", "timer", "component"]


class Weather:
    pass


class ProvideWeather(Action):
    def on_load(self, feature, scope):
        feature.provide(scope, Weather, "everywhere")


def test_a_worlds_service_hides_the_engines(engine, add, world, scope):
    with pytest.raises(KeyError, match="No active feature provides Weather"):
        world[Weather]
    engine.features.load(add("sky", actions=['{ type = "@:ProvideWeather" }']))
    world.provide(scope, Weather, "here")
    with pytest.raises(GameFeaturesError, match="already provides"):
        world.provide(scope, Weather, "twice")
    assert world[Weather] == "here"
    scope.close()
    assert world[Weather] == "everywhere"
    engine.features.unload("sky")
    assert world.get(Weather) is None


def explode(*arguments):
    raise ValueError("bad luck")


class Sabotage(WorldAction):
    part: str

    def add_to_world(self, world, scope):
        player = world.game.players[0]
        match self.part:
            case "component":
                player.pawn.add(scope, type("Bad", (Component,), {"tick": explode})())
            case "exit":
                world.every(scope, 0.01, sys.exit)
            case "timer":
                world.every(scope, 0.01, explode)
            case "listener":
                world.on(scope, int, explode)
            case "ability":
                bad = type("Bad", (Ability,), {"run": explode, "policy": "while_held"})
                player.pawn.abilities.grant(scope, bad(), input="Input.Go")
            case "widget":
                player.hud.add(scope, type("Bad", (Widget,), {"view": explode})(), "HUD.Slot.Top")


@pytest.mark.parametrize("part", ["component", "timer", "exit", "listener", "ability", "widget"])
def test_what_raises_stops_alone_and_names_its_feature(engine, add, game, world, player, part):
    @dataclass
    class Bystander(Component):
        ticks: int = 0

        def tick(self, dt):
            self.ticks += 1

    before = world.ledger()
    add("gremlin", 'version = "1.2"', [f'{{ type = "@:Sabotage", part = "{part}" }}'])
    with engine.features.activate("gremlin", world) as lease:
        bystander = world.spawn(lease, Actor, Bystander())
        player.press("Input.Go")
        for _ in range(3):
            game.advance(ticks=1)
            world.emit(1)
            player.hud.text("HUD.Slot.Top")
        assert bystander[Bystander].ticks == 3
    (fault,) = world.faults
    assert (fault.feature, fault.version) == ("gremlin", "1.2")
    assert ("SystemExit" if part == "exit" else "in explode") in fault.traceback
    assert (fault.actor is not None) == (part in ("component", "ability", "widget"))
    assert world.ledger() == before


def test_the_same_seed_gives_the_same_game(engine):
    def play(seed):
        game = engine.open("", seed=seed)
        game.add_player("Ada").pawn.position = (game.world.random.random(), 0)
        return game.state_hash()

    assert play(1) == play(1) != play(2)


def test_the_state_hash_covers_components_and_tags(game, scope, player):
    @dataclass
    class Purse(Component):
        coins: int = 0

    purse = player.pawn.add(scope, Purse())
    hashes = {game.state_hash()}
    purse.coins += 1
    hashes.add(game.state_hash())
    player.pawn.tags.add(scope, "Rich")
    assert len(hashes | {game.state_hash()}) == 3


def test_the_state_hash_sees_to_the_bottom_of_a_deeply_nested_value(game, world, scope):
    @dataclass
    class Plans(Component):
        tree: list

    tree = leaf = ["it's", b"\x00"]
    for _ in range(40):
        tree = [{"then": tree}]
    world.spawn(scope, Actor, Plans(tree))
    before = game.state_hash()
    leaf[1] = b"\x01"
    assert game.state_hash() != before


def test_replicated_marks_fields_and_shares_no_default():
    @dataclass
    class Bag(Component):
        weight: float = replicated(1.0)
        items: list = replicated([], to="owner")
        secret: int = 0

    assert replicated_fields(Bag) == {"weight": "all", "items": "owner"}
    assert Bag().items is not Bag().items


def test_a_player_is_not_made_by_spawn(world, scope):
    with pytest.raises(SpawnError, match="add_player"):
        world.spawn(scope, Controller)
