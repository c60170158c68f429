import pytest

from gamefeatures import (
    Actor,
    Component,
    FaultError,
    GameFeaturesError,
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


def explode(*arguments):
    raise ValueError("bad luck")


def test_a_strict_engine_raises_once_the_tick_is_whole(log, new_game):
    game = new_game(strict=True)
    game.world.after(game.world.scope, 0, explode)
    game.world.after(game.world.scope, 0, lambda: log.append("the rest of the tick"))
    with pytest.raises(FaultError, match="bad luck"):
        game.advance(seconds=1)
    assert (game.world.ticks, log) == (1, ["the rest of the tick"])
    bad = type("Bad", (Component,), {"begin_play": explode})
    with pytest.raises(FaultError, match=r"Bad\.begin_play"):
        game.world.spawn(game.world.scope, Actor, bad())


def test_only_the_first_and_the_latest_faults_are_kept(game, world, scope):
    for number in range(1200):
        world.after(scope, 0, lambda number=number: {}[number])
    game.advance(ticks=1)
    numbers = [int(fault.message.split()[-1]) for fault in world.faults]
    assert numbers == [*range(500), *range(700, 1200)]
