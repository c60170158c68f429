"""What 64 clients cost a server: `python tests/benchmarks/net.py [ws|udp]`.

The clients are whole games in a second process, each played by a bot's brain. They need more cores
than a small machine has, so the two processes take turns, and only the server's turns are timed.
"""

import multiprocessing
import statistics
import sys
import time
from collections import Counter

from gamefeatures import Engine
from gamefeatures.mirror import watch_cues
from gamefeatures_net import Server
from gamefeatures_net import messages as m
from gamefeatures_net.server.baseline import ClientBaseline
from gamefeatures_net.server.vicinity import Vicinity
from shooter_core.bots.brain import Brain

CLIENTS = 64
TICKS = 600
PATIENT = "?net.timeout=0"
ROOMY = f"?net.max_clients={CLIENTS}?net.max_per_address={CLIENTS}"
URL = f"/shooter_maps/warehouse?bots=0?warm_up_seconds=0?score_limit=0{PATIENT}{ROOMY}"


class TimedServer(Server):
    spent = 0.0

    def _work(self):
        start = time.process_time()
        super()._work()
        self.spent += time.process_time() - start


def play(address, turns):
    with Engine(project=None) as engine:
        games = []
        for seed in range(CLIENTS):
            games.append(engine.open(address + PATIENT, seed=seed))
            for game in games:
                game.advance(ticks=2)
        for game in games:
            next(each for each in game.players if each.local).add(game.world.scope, Brain())
        turns.send("joined")
        while turns.recv():
            for game in games:
                game.advance(ticks=1)
            turns.send("played")
        turns.send([str(fault) for game in games for fault in game.world.faults])


def places(game):
    return {each.id: each.pawn.position for each in game.players if each.pawn}


def measure(game, server, turns, moved):
    """Return the seconds that each tick spent on the network and in all, and the bytes sent."""
    connection, store = server._changes.clients[0], server._changes.broadcast.store
    network, whole, sizes = [], [], {"sent": 0, "full": 0}

    def counted_send(message, reliable=True, send=connection.connection.send):
        sent.append(message)
        send(message, reliable)

    connection.connection.send, sent = counted_send, []
    for _ in range(TICKS):
        server.spent, before = 0.0, places(game)
        start = time.process_time()
        game.advance(ticks=1)
        whole.append(time.process_time() - start)
        network.append(server.spent)
        moved.update(key for key, place in places(game).items() if place != before.get(key, place))
        for data in sent:
            sizes["sent"] += len(data)
            if isinstance(message := m.read_from_server(data), m.Snapshot):
                message.whole, message.changed = (
                    ClientBaseline(store).rows(connection.player, Vicinity(store.positions, 1e9))[
                        0
                    ],
                    {},
                )
            sizes["full"] += len(m.encode(message))
        sent.clear()
        turns.send(True)
        turns.recv()
    return network, whole, sizes


def main(scheme):
    with Engine(seed=1, dedicated=True, project=None) as engine:
        game = engine.open(URL)
        server = TimedServer(game, port=0, scheme=scheme)
        turns, theirs = multiprocessing.Pipe()
        clients = multiprocessing.get_context("spawn").Process(
            target=play, args=(server.address, theirs), daemon=True
        )
        clients.start()
        polls = joined = 0
        while not turns.poll(0.005):
            # Mostly a snapshot only for each who joins, or reading them all would take minutes.
            is_due, joined = len(game.players) > joined or polls % 400 == 0, len(game.players)
            game.advance(ticks=3 if is_due else 0)
            polls += 1
        turns.recv()
        cues, moved = Counter(), Counter()
        watch_cues(game.world, game.world.scope, lambda cue, _: cues.update([cue.tag]))
        network, whole, sizes = measure(game, server, turns, moved)
        assert (len(game.players), game.world.faults) == (CLIENTS, [])
        turns.send(False)
        assert turns.recv() == []
    clients.terminate()  # Each would wait for the server to hear its goodbye.
    rate, slow = engine.tick_rate, statistics.quantiles(whole, n=100)[98]
    shots = sum(count for tag, count in cues.items() if tag.startswith("Cue.Shot"))
    assert (len(moved), cues["Cue.Eliminated"] > 0) == (CLIENTS, True)
    print(
        f"In {TICKS / rate:.0f} s: {moved.total() / TICKS:.0f} moving in a tick, {shots} shots, "
        f"{cues['Cue.Damage']} hits, {cues['Cue.Eliminated']} deaths"
    )
    print(f"The mean tick / a tick's time: {sum(whole) * rate / TICKS:.2f} (at most 0.4)")
    print(f"The slowest tick in a hundred / a tick's time: {slow * rate:.2f} (at most 1)")
    print(f"Replication / simulation: {sum(network) / (sum(whole) - sum(network)):.2f} (at most 1)")
    print(f"Bytes to a client / full snapshots: {sizes['sent'] / sizes['full']:.2f} (at most 0.25)")
    print(f"  {sizes['sent'] * rate / TICKS / 1000:.0f} kB a second")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "ws")
