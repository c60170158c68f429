"""Changes asked for inside a tick, or without waiting."""

import threading

import pytest

from gamefeatures import FeatureError, GameFeaturesError

GATED = "import kit, threading\nkit.thread = threading.current_thread()\nkit.gate.wait(30)"


@pytest.fixture
def gate(kit):
    kit.gate = threading.Event()
    yield kit.gate
    kit.gate.set()


def test_a_request_inside_a_tick_is_applied_after_it(engine, add, game, world, scope, log):
    add("late")
    leases = []

    def ask():
        leases.append(engine.features.activate("late", world))
        log.append(leases[0].state)

    world.after(scope, 0, ask)
    world.after(scope, 0, lambda: log.append("same tick"))
    world.after(scope, 0.02, lambda: (leases[0].close(), log.append("closed")))
    game.advance(ticks=2)
    assert log == ["loading", "same tick", "+late", "closed", "-late"]


def test_a_request_that_fails_inside_a_tick_holds_its_error(engine, add, game, world, scope, log):
    add("faulty", actions=['{ type = "kit:Boom" }'])
    leases = []
    world.after(scope, 0, lambda: leases.append(engine.features.activate("faulty", world)))
    game.advance(ticks=5)
    assert (leases[0].state, world.ticks, game.features) == ("failed", 5, [])
    assert "out of fuel" in str(leases[0].error)


def test_a_game_runs_on_while_a_feature_is_imported(engine, add, game, gate, kit):
    lease = engine.features.activate(add("big", code=GATED), game.world, wait=False)
    game.advance(ticks=10)
    assert (lease.state, lease.waiting_for, game.world.ticks) == ("loading", "loading big", 10)
    gate.set()
    while not lease.done:
        game.advance(ticks=1)
    assert (lease.state, lease.progress, game.features) == ("loaded", 1, ["big"])
    assert kit.thread is not threading.current_thread()


def test_a_lease_closed_while_it_loads_never_activates(engine, add, game, gate, log):
    lease = engine.features.activate(add("big", code=GATED), game.world, wait=False)
    game.advance(ticks=1)
    lease.close()
    gate.set()
    engine.features.load("big")
    game.advance(ticks=5)
    assert (lease.state, log) == ("unloaded", [])


def test_a_player_who_joins_early_is_spawned_when_the_game_has_loaded(engine, add, gate):
    game = engine.open("", enable=[add("big", code=GATED)], wait=False)
    player = game.add_player("Ada")
    game.advance(seconds=1)
    assert (game.state, game.waiting_for, game.world.ticks) == ("loading", "loading big", 0)
    assert (player.pawn, game.players) == (None, [player])
    assert game.progress < 1
    gate.set()
    game.wait()
    assert (game.state, game.progress, game.waiting_for) == ("loaded", 1, "")
    assert player.pawn.controller is player


def test_a_game_that_fails_to_open_in_the_background_holds_the_cause(engine, add):
    game = engine.open("", enable=[add("faulty", actions=['{ type = "kit:Boom" }'])], wait=False)
    game.add_player("Ada")
    with pytest.raises(FeatureError, match="out of fuel"):
        game.wait()
    assert (game.state, engine.games, game.world.ledger()) == ("failed", [], [])


def test_a_later_change_waits_for_one_that_is_loading(add, game, gate, log):
    first = game.set_experience(enable=[add("big", code=GATED)], wait=False)
    second = game.set_experience(enable=[add("small")], wait=False)
    game.advance(ticks=5)
    assert (first.done, second.done, log) == (False, False, [])
    gate.set()
    second.wait()
    assert (first.state, log) == ("loaded", ["+big", "+small", "-big"])


def test_a_game_closed_inside_a_tick_finishes_the_tick(game, world, scope, log):
    world.after(scope, 0, game.close)
    world.after(scope, 0, lambda: log.append("same tick"))
    game.advance(seconds=1)
    assert (log, world.ticks, game.state) == (["same tick"], 1, "unloaded")
    with pytest.raises(GameFeaturesError, match="closed"):
        game.advance(ticks=1)


def test_a_tick_cannot_advance_the_game(game, world, scope):
    world.after(scope, 0, lambda: game.advance(ticks=1))
    game.advance(ticks=1)
    assert "inside a tick" in world.faults[0].message
