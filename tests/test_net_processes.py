"""Servers and clients as processes of their own, on loopback."""

import contextlib
import os
import re
import socket
import subprocess
import sys
from random import Random

import pytest
from processes import PATIENT, hear, result, send, serve, starter, until, watch
from relay import Relay

from gamefeatures import Engine
from gamefeatures_net import Options
from gamefeatures_net import messages as m
from gamefeatures_net.transports.websocket import WebSockets

ARENA = f"/shooter_maps/warehouse?warm_up_seconds=0?net.relevance=9999?score_limit=0{PATIENT}"
TOUR = f"/shooter_tests/auto_run{PATIENT}"
PROBE = """
    import sys
    from random import Random
    from gamefeatures import GameState, Pawn, WorldAction, replicated_fields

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
                    player.set_axis("Input.Calm", not on and len(world.game.players) == 2)
                    for tag in ("Input.Weapon.Fire", "Input.Dash", "Input.Weapon.Next"):
                        (player.press if on and random.random() < 0.4 else player.release)(tag)

            def begin():
                if sum(not each.local for each in world.game.players) == 2:
                    waiting.close()
                    state.tags.add(fight := scope.child(), "Fighting")
                    world.after(scope, 4, fight.close)
                    calm = {"enable": ["probe"], "options": {"bots": "0"}}
                    world.after(scope, 4, lambda: world.game.set_experience(**calm))
                    world.every(ending := scope.child(), 0.1, lambda: end_if_calm(ending))

            def end_if_calm(ending):
                # No time is sure to be enough for the clients to follow the change.
                if all(each.axis("Input.Calm")[0] for each in world.game.players):
                    ending.close()
                    world.after(scope, 3, world.game.end)

            world.every(scope, 0.2, play)
            if world.authority:
                world.every(waiting, 0.1, begin)

    class Tour(WorldAction):
        '''Travels on once every client has pressed a key here.'''

        def add_to_world(self, world, scope):
            game = world.game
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
def start(tmp_path):
    yield from starter(tmp_path)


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
    server, port = serve(start, TOUR, *mod)
    client, server = result(start("run", f"127.0.0.1:{port}?name=Ada", *mod)), result(server)
    assert (client["reports"], client["reports"]["probe"]["trips"]) == (server["reports"], 10)
    assert (server["errors"].count("joined"), "is out" in server["errors"]) == (1, False)


def test_a_client_killed_in_mid_travel_harms_no_one(start, probe):
    mod = probe("Tour")
    server, port = serve(start, TOUR, *mod)
    with Engine() as engine:
        # It never presses the key, and so holds the tour until both of the others are in.
        holder = engine.open(f"127.0.0.1:{port}?name=Cy", enable=[mod[1]])
        doomed, other = (
            start("run", f"127.0.0.1:{port}?name={name}", *mod) for name in ("Ada", "Bo")
        )
        watch(holder, players=3)
        holder.close()
    hear(server, "travelling", times=3)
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
    frame = (("input.weapon.fire",), ("input.dash",), (), (("input.move", 1.0, 0.5),), "")
    seeds = [
        m.Hello(m.PROTOCOL, "Ada"),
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
        until(lambda: not connection.receive() and connection.closed)  # noqa: B023
        connection.close()
        with socket.create_connection(("127.0.0.1", port)) as raw:
            raw.sendall(random.randbytes(random.randrange(1, 300)))
    assert len(result(start("run", f"127.0.0.1:{port}", "--seconds", 0.2))["players"]) == 3
    assert server.poll() is None


@pytest.mark.skipif(sys.platform != "linux", reason="cannot cap memory")
def test_a_message_larger_than_memory_is_refused_by_its_first_bytes(start):
    server, port = serve(start, PATIENT, memory=150 * 2**20)
    with Engine() as engine:
        watcher = engine.open(f"127.0.0.1:{port}?name=Ada{PATIENT}")
        flood = WebSockets(secure=False).connect("127.0.0.1", port, Options(largest=2**20))
        with contextlib.closing(flood):
            flood.send(m.encode(m.Hello(m.PROTOCOL, "Flood")))
            until(flood.receive)
            flood.sock.sendall(b"\x82\xff" + (2**30).to_bytes(8) + bytes(1000))
            assert "exceeds limit of 8192 bytes" in hear(server, "Flood is out")
        watcher.advance(ticks=0)
        assert (server.poll(), watcher.ended) == (None, False)


@pytest.mark.skipif(sys.platform != "linux", reason="cannot cap memory")
@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (m.encode(m.Bye("[b]No[/b]\n\x1b[2Jroom")), "refused: [b]No[/b] [2Jroom"),
        # Lists within lists, each of which claims to fill the rest of the message.
        (
            b"\x92\x06\x91\x92\xa0\x81\xa0" + b"\xdd\x00\x30\x00\x00" * 90 + bytes(3_200_000),
            "trunc",
        ),
        (bytes(5 * 2**20), "exceeds limit of 4194304 bytes"),
    ],
    ids=["text", "lengths", "large"],
)
def test_what_a_bad_server_says_costs_a_client_one_plain_line(start, said, shown):
    listener = WebSockets(secure=False).listen("127.0.0.1", 0, Options(largest=2**20))
    with contextlib.closing(listener):
        client = start("run", f"127.0.0.1:{listener.port}{PATIENT}", memory=150 * 2**20)
        (connection,) = until(listener.poll)
        until(lambda: listener.poll() or connection.receive())
        connection.send(said)
        until(lambda: listener.poll() or client.poll() is not None)
    (line,) = client.wrote("errors").splitlines()
    assert (client.returncode, shown in line) == (2, True), line


@pytest.mark.parametrize(
    ("how", "status", "words"), [("SIGTERM", 0, "shut down"), ("SIGKILL", 1, "is gone")]
)
def test_a_client_is_told_when_its_server_stops(start, how, status, words):
    server, port = serve(start, f"{ARENA}?bots=1")
    client = start("run", f"127.0.0.1:{port}")
    hear(server, "joined")
    with Engine() as engine:
        # The snapshot that shows us the client's player has gone to that client first.
        watch(engine.open(f"127.0.0.1:{port}"), players=3)
    send(server, how)
    assert words in result(client, status)["errors"]
    assert how == "SIGKILL" or result(server)["faults"] == []


def test_a_refused_client_exits_2(start, cli):
    _, port = serve(start, ARENA, "--password", "sesame")
    done = cli("run", f"127.0.0.1:{port}?password=secret", status=2)
    assert done.stderr == f"Error: 127.0.0.1:{port} refused: The password is wrong.\n"


def test_an_empty_password_opens_no_server(cli):
    assert "--password is empty" in cli("serve", ARENA, "--password", "", status=2).stderr


@pytest.mark.skipif(os.name == "nt", reason="has no pseudo-terminal")
def test_a_terminal_is_asked_for_the_password_and_does_not_show_it(start):
    server, port = serve(start, f"{PATIENT}?password=open%20sesame", "-v")
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "gamefeatures", "run", f"127.0.0.1:{port}?name=Ada", "-v"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([*command, "--seconds=0"], **streams, start_new_session=True) as client:
        os.close(terminal)
        shown = b""
        while not re.search(rb"Password for \S+: ", shown):
            shown += os.read(keyboard, 999)
        os.write(keyboard, b"open sesame\n")
        with contextlib.suppress(OSError), os.fdopen(keyboard, "rb", buffering=0) as screen:
            while more := screen.read(999):
                shown += more
    assert (client.returncode, hear(server, "joined")) == (0, "Ada joined.")
    assert "sesame" not in shown.decode() + server.wrote("errors")
