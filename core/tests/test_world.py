import sys
from dataclasses import dataclass

import pytest

from gamefeatures import (
    Ability,
    Action,
    Actor,
    Component,
    Engine,
    FaultError,
    GameFeaturesError,
    Widget,
    WorldAction,
)


@pytest.mark.parametrize(
    ("seconds", "tick"),
    [(0, 1), (1 / 60, 1), (0.017, 2), (0.1, 6), (0.12, 8), (1 / 3, 20), (1, 60)],
)
def test_a_time_falls_due_on_the_first_tick_at_or_after_it(game, world, scope, log, seconds, tick):
    game.advance(ticks=7)
    world.after(scope, seconds, lambda: log.append(world.ticks - 7))
    game.advance(seconds=2)
    assert log == [tick]


@pytest.mark.parametrize(("period", "count"), [(0.12, 5000), (1 / 60, 36000), (0.005, 120000)])
def test_an_interval_never_drifts(game, world, scope, log, period, count):
    world.every(scope, period, lambda: log.append(None))
    game.advance(seconds=600)
    assert len(log) == count


def test_a_timer_that_sets_itself_again_at_once_waits_a_tick(game, world, scope, log):
    def again():
        log.append(world.ticks)
        world.after(scope, 0, again)

    again()
    game.advance(ticks=2)
    assert log == [0, 1, 2]


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_a_senseless_interval_is_refused(world, scope, seconds):
    with pytest.raises(GameFeaturesError, match="or more"):
        world.every(scope, seconds, print)


def test_cancelled_timers_never_ring_and_the_rest_do(game, world, scope, log):
    for number in range(200):
        world.after(scope if number % 50 else world.scope, 1, lambda n=number: log.append(n))
    scope.close()
    game.advance(seconds=1)
    assert log == [0, 50, 100, 150]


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


def test_an_event_reaches_listeners_of_its_bases_in_order(world, scope, log):
    world.on(scope, int, lambda event: log.append("int"))
    world.on(scope, bool, lambda event: log.append("bool"))
    world.on(scope, str, lambda event: log.append("str"))
    world.emit(True)
    assert log == ["int", "bool"]


def test_listeners_may_come_and_go_while_an_event_is_sent(world, scope, log):
    def first(event):
        scope.close()
        world.on(world.scope, int, lambda event: log.append("late"))

    world.on(world.scope, int, first)
    world.on(scope, int, lambda event: log.append("gone"))
    world.emit(1)
    assert log == []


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


def test_a_strict_engine_raises_once_the_tick_is_whole(log):
    with Engine(strict=True) as engine:
        game = engine.open("")
        game.world.after(game.world.scope, 0, explode)
        game.world.after(game.world.scope, 0, lambda: log.append("the rest of the tick"))
        with pytest.raises(FaultError, match="bad luck"):
            game.advance(seconds=1)
        assert (game.world.ticks, log) == (1, ["the rest of the tick"])
        bad = type("Bad", (Component,), {"begin_play": explode})
        with pytest.raises(FaultError, match=r"Bad\.begin_play"):
            game.world.spawn(game.world.scope, Actor, bad())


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


def test_only_the_first_and_the_latest_faults_are_kept(game, world, scope):
    for number in range(1200):
        world.after(scope, 0, lambda number=number: {}[number])
    game.advance(ticks=1)
    numbers = [int(fault.message.split()[-1]) for fault in world.faults]
    assert numbers == [*range(500), *range(700, 1200)]
