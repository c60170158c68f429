"""Servers and clients as processes of their own, on loopback."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from random import Random

import pytest
from relay import Relay

from gamefeatures import Engine
from gamefeatures_net import Options
from gamefeatures_net import messages as m
from gamefeatures_net.transports.websocket import WebSockets

ARENA = "/shooter_maps/warehouse?warm_up_seconds=0?net.relevance=9999?score_limit=0"
PROBE = """
    import dataclasses, sys
    from random import Random
    from gamefeatures import Controller, GameState, Pawn, WorldAction, replicated_fields
    from shooter_core.bots.brain import Brain

    def dump(world):
        def fields(part):
            names = [name for name, to in replicated_fields(type(part)).items() if to == "all"]
            return {f"{type(part).__name__}.{name}": getattr(part, name) for name in names}

        return {
            "game" if isinstance(actor, GameState) else str(actor.id): {
                "is": [type(actor).__name__, actor.name, actor.position, list(actor.tags)],
                "attributes": actor.abilities.attributes if isinstance(actor, Pawn) else {},
                **{key: value for part in actor.components for key, value in fields(part).items()},
            }
            for actor in world.actors()
            if actor.replicated
        }

    class Report(WorldAction):
        def add_to_world(self, world, scope):
            report = lambda: {"actors": dump(world), "pygame": "pygame" in sys.modules}
            world.game.add_report(scope, report)

    class Fight(WorldAction):
        '''Once two clients are in, everyone fights, then stands still, and it ends.'''

        def add_to_world(self, world, scope):
            random, state, waiting = Random(1), world.game.game_state, scope.child()

            def play():
                for player in (each for each in world.game.players if each.local and not each.bot):
                    on = state.tags.has("Fighting")
                    player.set_axis("Input.Move", [on * random.uniform(-1, 1) for _ in "xy"])
                    for tag in ("Input.Weapon.Fire", "Input.Dash", "Input.Weapon.Next"):
                        (player.press if on and random.random() < 0.4 else player.release)(tag)

            def begin():
                if sum(not each.local for each in world.game.players) == 2:
                    waiting.close()
                    state.tags.add(fight := scope.child(), "Fighting")
                    world.after(scope, 4, fight.close)
                    calm = {"enable": ["probe"], "options": {"bots": "0"}}
                    world.after(scope, 4, lambda: world.game.set_experience(**calm))
                    world.after(scope, 7.5, world.game.end)

            world.every(scope, 0.2, play)
            if world.authority:
                world.every(waiting, 0.1, begin)

    class Tour(WorldAction):
        '''Travels on once every client has pressed a key here.'''

        def add_to_world(self, world, scope):
            game, heard = world.game, set()
            trips = vars(game).setdefault("trips", [])
            trips.append(game.map)
            game.add_report(scope, lambda: {"trips": len(trips) - 1})

            def work():
                for player in game.players:
                    if player.local:
                        player.set_axis("Input.Aim", (1 + game.map.endswith("pads"), 0))
                here = (1 + game.map.endswith("pads"), 0)
                if world.authority and {each.axis("Input.Aim") for each in game.players} == {here}:
                    if len(trips) > 10:
                        game.end()
                    else:
                        game.travel("auto_run" if here[0] == 2 else "pads", seamless=True)
                        print("travelling", flush=True)

            world.every(scope, 0.1, work)
"""


@pytest.fixture
def probe(write):
    def probe(*actions):
        listed = ", ".join(f'{{ type = "probe:{name}" }}' for name in ("Report", *actions))
        return "--enable", write("probe", f"actions = [{listed}]", code=PROBE)

    return probe


@pytest.fixture
def start():
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "gamefeatures", *map(str, arguments), "--json"]
            pipe = subprocess.PIPE
            process = stack.enter_context(
                subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True)
            )
            stack.callback(process.kill)
            return process

        yield start


def hear(process, words):
    for line in process.stderr:
        if words in line:
            return line
    pytest.fail(f"It never said {words!r}.")


def serve(start, *arguments):
    server = start("serve", *arguments, "--port", 0)
    return server, int(hear(server, "Serving").rpartition(":")[2])


def result(process, status=0):
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in errors) == (status, False), errors
    return json.loads(output) | {"errors": errors}


@pytest.mark.parametrize("scheme", ["ws", "udp"])
def test_clients_end_equal_to_the_server_over_a_bad_network(start, probe, scheme):
    if udp := scheme == "udp":
        pytest.importorskip("enet")
    mod = probe("Fight")
    server, port = serve(start, f"{ARENA}?bots=6?respawn_seconds=0.5", *mod, "--transport", scheme)
    with Relay(port, udp, delay=0.15, loss=0.05 * udp) as relay:
        url = f"{scheme}://127.0.0.1:{relay.port}"
        clients = [start("run", f"{url}?name={name}", *mod) for name in ("Ada", "Bo")]
        truth, *copies = (result(each)["reports"] for each in (server, *clients))
    assert (copies, truth["probe"]["pygame"], relay.lost > 0) == ([truth] * 2, False, udp)
    assert sum(each["is"][0] == "Pawn" for each in truth["probe"]["actors"].values()) == 2


def test_one_connection_survives_ten_seamless_travels(start, probe):
    mod = probe("Tour")
    server, port = serve(start, "/shooter_tests/auto_run", *mod)
    client, server = result(start("run", f"127.0.0.1:{port}?name=Ada", *mod)), result(server)
    assert (client["reports"], client["reports"]["probe"]["trips"]) == (server["reports"], 10)
    assert (server["errors"].count("joined"), "is out" in server["errors"]) == (1, False)


def test_a_client_killed_in_mid_travel_harms_no_one(start, probe):
    mod = probe("Tour")
    server, port = serve(start, "/shooter_tests/auto_run", *mod)
    with Engine() as engine:
        # It never presses the key, and so holds the tour until both of the others are in.
        holder = engine.open(f"127.0.0.1:{port}?name=Cy", enable=[mod[1]])
        doomed, other = (
            start("run", f"127.0.0.1:{port}?name={name}", *mod) for name in ("Ada", "Bo")
        )
        for _ in range(3):
            hear(server, "joined")
        holder.close()
    for _ in range(3):
        hear(server, "travelling")
    doomed.kill()
    survivor = result(other)
    assert (
        survivor["reports"]["probe"]["trips"],
        [each["name"] for each in survivor["players"]],
    ) == (10, ["Bo"])
    assert result(server)["faults"] == []


def test_fuzzed_messages_never_crash_the_server(start):
    server, port = serve(start, f"{ARENA}?bots=2")
    random = Random(5)
    frame = (("input.weapon.fire",), ("input.dash",), (), (("input.move", 1.0, 0.5),))
    seeds = [
        m.Hello(1, "Ada"),
        m.Ready(1),
        m.Inputs(0, 0, 3, (frame, frame), 1.0),
        m.Bye("so long"),
    ]

    def mangled(message):
        data = bytearray(m.encode(message))
        for _ in range(random.randrange(3)):
            at = random.randrange(len(data))
            data[at : at + random.randrange(3)] = random.randbytes(random.randrange(1, 4))
        return bytes(data)

    for attempt in range(150):
        connection = WebSockets(secure=False).connect("127.0.0.1", port, Options(largest=2**24))
        for message in seeds[: attempt % 3]:
            connection.send(m.encode(message))
        for _ in range(4):
            connection.send(mangled(random.choice(seeds)))
        connection.send(b"\xc1")
        while connection.closed is None:
            connection.receive()
            time.sleep(0.001)
        connection.close()
        with socket.create_connection(("127.0.0.1", port)) as raw:
            raw.sendall(random.randbytes(random.randrange(1, 300)))
    assert len(result(start("run", f"127.0.0.1:{port}", "--seconds", 0.2))["players"]) == 3
    assert server.poll() is None


@pytest.mark.skipif(os.name == "nt", reason="has no SIGTERM")
@pytest.mark.parametrize(
    ("how", "status", "words"), [("SIGTERM", 0, "shut down"), ("SIGKILL", 1, "is gone")]
)
def test_a_client_is_told_when_its_server_stops(start, how, status, words):
    server, port = serve(start, f"{ARENA}?bots=1")
    client = start("run", f"127.0.0.1:{port}")
    hear(server, "joined")
    with Engine() as engine:
        watcher = engine.open(f"127.0.0.1:{port}")
        while len(watcher.players) < 3:
            watcher.advance(ticks=1)
            time.sleep(0.02)
    time.sleep(0.3)
    server.send_signal(getattr(signal, how))
    assert words in result(client, status)["errors"]
    assert how == "SIGKILL" or result(server)["faults"] == []


def test_a_refused_client_exits_2(start, cli):
    _, port = serve(start, ARENA, "--password", "sesame")
    done = cli("run", f"127.0.0.1:{port}?password=secret", status=2)
    assert done.stderr == f"Error: 127.0.0.1:{port} refused: The password is wrong.\n"
