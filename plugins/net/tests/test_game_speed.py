"""Fast-forward and slow motion."""

import math
from types import SimpleNamespace

import pytest
from lan import QUIET
from rogues import Rogue

from gamefeatures import GameSpeed
from gamefeatures.commands import Launch
from gamefeatures_display import Screen
from gamefeatures_display.app import App
from gamefeatures_net import Server
from gamefeatures_net import messages as m
from shooter_core import Health

ADDS = 'actions = [{ type = "AddComponents", to = "GameState", components = ["GameSpeed"] }]'


@pytest.mark.parametrize(("asked", "speed"), [(3, 3), (0, 0.25), (math.inf, 4), (math.nan, 1)])
def test_the_speed_stays_in_bounds_and_leaves_with_its_feature(engine, game, write, asked, speed):
    with engine.features.activate(write("hurry", ADDS), game.world):
        game.game_state[GameSpeed].times = asked
        assert game.speed == speed
    assert game.speed == 1


def test_the_window_ticks_at_the_games_speed(engine, write, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    folder = write("hurry", ADDS, {"maps/flat.toml": ""})
    with Screen(engine, (200, 200)) as screen:
        app = App(Launch(engine, "/hurry/flat", players=1, enable=(folder,)), screen)
        game = app.game
        game.wait()
        for times, ticks in (3, 90), (1, 30), (0.5, 15):
            game.game_state[GameSpeed].times, before = times, game.ticks
            app.frame(0.5)
            assert game.ticks - before == ticks


@pytest.mark.parametrize("times", [0.5, 3])
def test_serve_and_run_tick_at_the_games_speed_while_online(engine, write, monkeypatch, times):
    naps = [1000.0]
    clock = SimpleNamespace(perf_counter=lambda: sum(naps), sleep=lambda e: naps.append(e + 1e-9))
    monkeypatch.setattr("gamefeatures.cli.launch.time", clock)
    game = engine.open("", enable=[write("hurry", ADDS), "net"])
    game.game_state[GameSpeed].times = times
    Server(game, port=0)
    assert Launch(engine, seconds=times / 2).play(game)
    assert (game.ticks, sum(naps[1:])) == (30 * times, pytest.approx(0.5, abs=0.04))


def test_snapshots_keep_their_pace_in_real_time_and_tell_at_once_of_slowing_down(lan, write):
    hurry = write("hurry", ADDS)
    game = lan.serve("", enable=[hurry])
    client, _, _ = lan.join(enable=[hurry])
    store = lan.server._changes.broadcast.store
    for times in 0.5, 1, 4:
        game.game_state[GameSpeed].times, before = times, store.number
        lan.step(int(24 * times))
        assert (store.number - before, client.speed) == (6 if times < 1 else 8, times)
    lan.until(lambda before=store.number: store.number > before)
    game.game_state[GameSpeed].times = 0.25
    lan.step()
    lan.until(lambda: client.speed == 0.25, ticks=0)


def test_a_faster_game_takes_more_messages_and_plays_their_bursts_tick_by_tick(lan, write):
    game = lan.serve("", enable=[write("hurry", ADDS)])
    game.game_state[GameSpeed].times = 4
    peer, played = Rogue(lan).join(), []
    player = game.world.actor(peer.id)
    player.on_input(game.world.scope, lambda _: played.append(player.axis("Input.Move")[0]))
    frames = tuple(((), (), (), (("input.move", tick, 0.0),), "") for tick in range(1, 17))
    for _ in range(1000):
        peer.say(m.Inputs(0, peer.id, 16, frames, 0.0))
        frames = ()
    peer.say(m.Inputs(lan.server._changes.broadcast.store.number, peer.id, 0, (), 0.0))
    connection = lan.server._client_of(player)
    lan.until(lambda: connection.baseline.acknowledged or not player.alive, ticks=0)
    lan.step(80)
    assert player.alive
    assert played == [*range(1, 17), *[16] * 59, *[0] * 5]


def test_a_shot_in_a_faster_game_is_judged_where_its_player_saw_the_target(lan, write):
    hurry = [write("hurry", ADDS)]
    game = lan.serve(QUIET, enable=hurry)
    (client, ada, ada_there), bo = lan.join(enable=hurry), game.add_player("Bo")
    game.game_state[GameSpeed].times = 4
    ada_there.pawn.position, bo.pawn.position = (640, 330), (560, 230)
    lan.step(48)
    bo.set_axis("Input.Move", (1, 0))
    lan.step(47)
    seen = client.world.actor(bo.pawn.id).position
    assert math.dist(seen, bo.pawn.position) > 70
    ada.set_axis("Input.AimAt", (seen[0] - 640, seen[1] - 330))
    lan.step()
    ada.press("Input.Weapon.Fire")
    ada.release("Input.Weapon.Fire")
    lan.step(20)
    assert bo.pawn[Health].fraction < 1
