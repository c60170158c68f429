"""Dedicated servers that save, stop and start again, as processes of their own on loopback."""

import signal
import socket
import time
from pathlib import Path

import pytest
from processes import PATIENT, hear, result, send, serve, starter, until

from gamefeatures import PlayerInput
from gamefeatures_saves import Slots, load, save
from shooter_core import Equipment, Match

ARENA = f"/shooter_maps/warehouse?bots=0?warm_up_seconds=0{PATIENT}?net.relevance=9999"
STOPS = {"SIGTERM": 0, "SIGINT": 130, "SIGBREAK": 0}
WORLD = Path("world.save")


@pytest.fixture
def start(tmp_path):
    yield from starter(tmp_path)


def join(engine, port, name):
    return engine.open(f"127.0.0.1:{port}?name={name}{PATIENT}")


def looks(player):
    return player.name, player.pawn.id, player.pawn.position, player.pawn[Equipment].held


def agreed(games):
    """Play until all clients see the same, at rest. Only the server can have told them so."""
    seen = []

    def is_settled():
        time.sleep(0.01)
        for game in games:
            game.advance(ticks=1)
            seen.append(sorted(map(looks, game.players)))
        return len(seen) > 40 and all(each == seen[-1] for each in seen[-40:]) and seen[-1]

    return until(is_settled)


@pytest.mark.parametrize("how", ["SIGTERM", "SIGKILL"])
def test_a_server_restarts_under_two_clients(start, engine, monkeypatch, how):
    often = "?saves.autosave_seconds=0.2" * (how == "SIGKILL")
    server, port = serve(start, ARENA + often, "--save", WORLD)
    games = [join(engine, port, name) for name in ("Ada", "Bo")]
    before = fresh = agreed(games)
    while before[0][2] == fresh[0][2] or before[1][3] == fresh[1][3]:
        games[0].local_player.set_axis("Input.Move", (1, 1))
        games[1].local_player.press("Input.Weapon.Next")
        for game in games:
            game.advance(ticks=6)
            game.local_player.feed(PlayerInput())
        before = agreed(games)
    if often:  # The next one may have been captured already.
        hear(server, "Saved to", times=server.wrote("errors").count("Saved to") + 2)
    send(server, how)
    assert bool(server.wait(120)) == bool(often)
    for game in games:
        game.close()

    server, port = serve(start, PATIENT, "--load", WORLD, "--save", WORLD)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("GAMEFEATURES_DATA", "another")
        impostor = looks(join(engine, port, "Ada").local_player)
    assert (impostor[1] in (before[0][1], before[1][1]), impostor[3]) == (False, fresh[0][3])
    returned = [looks(join(engine, port, name).local_player) for name in ("Bo", "Ada")]
    assert returned == before[::-1]
    send(server, "SIGTERM")
    assert result(server)["faults"] == []


@pytest.mark.parametrize(("how", "status"), [e for e in STOPS.items() if hasattr(signal, e[0])])
def test_a_server_saves_to_the_data_folder_as_it_goes_and_when_stopped(start, how, status):
    server, _ = serve(start, "?saves.autosave_seconds=0.1")
    hear(server, "Saved to", times=2)
    send(server, how)
    ticks = result(server, status)["ticks"]
    saved = [each.summary.game.ticks for each in Slots().all()]
    assert (len(saved), saved[0], saved[-1] < ticks) == (3, ticks, True)
    assert Slots().folder == Path("data/saves").resolve()


def test_the_save_of_a_finished_match_ends_or_goes_on_to_the_next_map(engine):
    game = engine.open(f"{ARENA}?score_limit=1?post_game_seconds=0.1")
    Match.of(game.world).add_score("Red")
    game.advance(seconds=1)
    save(game, WORLD)
    games = [game, load(engine, WORLD), load(engine, WORLD, url="?rotation=courtyard")]
    for each in games:
        each.advance(ticks=5)
    assert [each.ended for each in games] == [True, True, False]
    assert games[2].map == "/shooter_maps/courtyard"


def test_a_server_whose_last_save_fails_exits_1(start):
    Path("disk").mkdir()
    server, _ = serve(start, "", "--save", "disk/world.save")
    Path("disk").rmdir()
    send(server, "SIGTERM")
    assert "The game was not saved" in result(server, status=1)["errors"]


def test_a_server_that_does_not_start_overwrites_no_save(cli, game):
    game.advance(ticks=5)
    save(game, WORLD)
    before = WORLD.read_bytes()
    refused = cli("serve", "", "--port", 0, "--save", WORLD, status=2)
    assert "holds a game. Go on with it by `--load world.save`" in refused.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for target in (["--save", WORLD], []):
            port = taken.getsockname()[1]
            failed = cli("serve", "--load", WORLD, *target, "--port", port, status=2)
            assert "Cannot listen" in failed.stderr
    assert (WORLD.read_bytes(), Slots().all()) == (before, [])
