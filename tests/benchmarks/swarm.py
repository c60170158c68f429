"""Outpost's frames through the swarm's last wave: `python tests/benchmarks/swarm.py`.

With `--online`, the game is also served to a client on this machine, which draws nothing.
"""

import os
import statistics
import sys
import time
from contextlib import ExitStack
from itertools import pairwise

from gamefeatures import Engine
from gamefeatures_display import Screen
from gamefeatures_net import Server
from outpost import Battle, Build, Campaign, Upgrade
from outpost.commands import attempt
from outpost.swarm_picture import SwarmPicture

MANY, MOD = 5000, ["outpost_swarm"]
TOWERS = {
    ("mortar", "bombard", "quake"): [(19, 6), (21, 6), (20, 8), (24, 8), (25, 9)],
    ("mortar", "bombard", "flak"): [(20, 5), (22, 7), (24, 6), (22, 9)],
    ("frost", "rime", "glacier"): [(14, 9), (17, 9), (19, 5), (22, 5)],
    ("archer", "ranger", "volley"): [(14, 5), (15, 8), (17, 7), (20, 3)],
    ("spark", "coil", "storm"): [(12, 6), (14, 7), (19, 8)],
}


def timed(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def report(name, times):
    times = sorted(times)
    middle, late = statistics.median(times), times[len(times) * 99 // 100]
    print(f"{name:44}mean {statistics.mean(times):5.1f}  median {middle:5.1f}", end="")
    print(f"  99% {late:5.1f}  worst {times[-1]:5.1f} ms, of {len(times)}")


def join(stack, game):
    server = Server(game, port=0)
    engine = stack.enter_context(Engine(project=None))
    client = engine.open(f"{server.address}?name=Bo", enable=MOD, wait=False)
    while client.state == "loading":
        game.advance(ticks=1)
        client.advance(ticks=1)
        time.sleep(0.005)
    return client


def main():
    os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    with ExitStack() as stack:
        engine = stack.enter_context(Engine(project=None, seed=1, strict=True))
        screen = stack.enter_context(Screen(engine))
        game = engine.open("/outpost/meadow", enable=MOD)
        screen.show(game, game.add_player("Ada"))
        client = join(stack, game) if "--online" in sys.argv else None
        battle, game.game_state[Campaign].gold = game.game_state[Battle], 10_000
        for (first, *upgrades), cells in TOWERS.items():
            for cell in cells:
                assert attempt(battle, Build(f"outpost/{first}", cell))
                assert all(attempt(battle, Upgrade(f"outpost/{e}", cell)) for e in upgrades)

        def tick():
            screen.before_tick()
            game.advance(ticks=1)

        def draw():
            screen.pump()
            screen.draw(1 / 60, between=0.5)

        for _ in range(3):
            draw()
        battle.wave, frames = 6, []
        battle.call_wave()
        while not battle.won and battle.lives and not (client and len(frames) > 1000):
            ticking, drawing = timed(tick), timed(draw)
            following = timed(lambda: client.advance(ticks=1)) if client else 0
            frames.append((battle.enemies, ticking, drawing, following))
        if client:
            size = sum(map(len, client.game_state[SwarmPicture].packed.values()))
            print(f"The client's last picture of the swarm has {size:,} bytes")
        assert not (client and (client.ended or client.world.faults))
    counts = [each[0] for each in frames]
    fall = max(before - after for before, after in pairwise(counts))
    print(f"At most {max(counts):,} enemies, and {fall:,} fewer in one tick")
    full = [each for each in frames if each[0] >= MANY]
    report(f"With {MANY:,} or more: tick", [each[1] for each in full])
    report("  drawing", [each[2] for each in full])
    report("  both", [each[1] + each[2] for each in full])
    if client:
        report("  the client's tick", [each[3] for each in full])
    report("All the wave, with its spawning and dying", [each[1] + each[2] for each in frames])


if __name__ == "__main__":
    main()
