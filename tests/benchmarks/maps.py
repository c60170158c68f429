"""What streaming and travel cost, as ratios within one run: `python tests/benchmarks/maps.py`."""

import gc
import json
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from gamefeatures import Engine

TILE = 320
PAWNS = 16
TICKS = 600
REPEATS = 5
# A game sleeps between ticks, and that is when levels are read. This is an eighth of real time.
PAUSE_SECONDS = 0.002
WALLS = "".join(
    f'<object id="{n + 1}" type="Wall" x="{32 * n}" y="0" width="24" height="16"/>'
    for n in range(10)
)
MAP = f"""<map version="1.10" orientation="orthogonal" width="10" height="10"
tilewidth="32" tileheight="32"><objectgroup id="1" name="walls">{WALLS}</objectgroup></map>"""


def write_world(folder, side):
    """Write a square world, in which each tile is a file with ten walls."""
    folder.mkdir()
    tiles = []
    for row in range(side):
        for column in range(side):
            name = f"tile_{column}_{row}.tmx"
            (folder / name).write_text(MAP)
            place = {"x": TILE * column, "y": TILE * row, "width": TILE, "height": TILE}
            tiles.append({"fileName": name, **place})
    (folder / "all.world").write_text(json.dumps({"type": "world", "maps": tiles}))
    return f"{folder / 'all.world'}?streaming.distance=300"


def line_up(engine, url):
    """Open a world, and set heroes running along its fifth row."""
    game = engine.open(url, experience="shooter_tests/basic")
    for number in range(PAWNS):
        player = game.add_player(str(number))
        player.pawn.position = (200 + 40 * (number % 4), 4 * TILE + 80 + 40 * (number // 4))
    game.advance(seconds=5)
    for player in game.players:
        player.set_axis("Input.Move", (1, 0))
    return game


def tick_times(engine, url):
    game, times = line_up(engine, url), []
    gc.collect()
    for _ in range(TICKS):
        start = time.perf_counter()
        game.advance(ticks=1)
        times.append(time.perf_counter() - start)
        time.sleep(PAUSE_SECONDS)
    assert game.players[0].pawn.position[0] > 7 * TILE
    assert (len(game.world.levels) > 6, game.world.faults) == (True, [])
    game.close()
    return times


def memory_in_use():
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def level_memory(engine, url):
    """Return what an open world takes with no level loaded, and what crossing it adds at most."""
    tracemalloc.start()
    empty = memory_in_use()
    idle = engine.open(url, experience="shooter_tests/basic")
    listing = memory_in_use() - empty
    idle.close()
    del idle
    before, game, peak = memory_in_use(), line_up(engine, url), 0
    for _ in range(TICKS // 60):
        game.advance(seconds=1)
        peak = max(peak, memory_in_use() - before - listing)
    tracemalloc.stop()
    game.close()
    return listing, peak


def memory_after_travels(engine):
    game = engine.open("/shooter_tests/pads")
    game.add_player("Ada")
    tracemalloc.start()
    readings = {}
    for number in range(1, 302):
        game.players[0].pawn.keep(game.world.scope)
        game.travel(["fire_weapon", "auto_run", "pads"][number % 3], seamless=number % 4 > 0)
        game.advance(ticks=5)
        if number in (97, 301):  # The same map, once Python's own caches have filled.
            readings[number] = memory_in_use()
    tracemalloc.stop()
    return readings.values()


def main():
    with tempfile.TemporaryDirectory() as folder, Engine(seed=0, project=None) as engine:
        small, large = (write_world(Path(folder, str(side)), side) for side in (10, 100))
        runs = [[tick_times(engine, url) for url in (small, large)] for _ in range(REPEATS)]
        # Every run is the same game, so each tick's best time is its cost without the noise.
        few, many = ([min(t) for t in zip(*each, strict=True)] for each in zip(*runs, strict=True))
        (_, few_bytes), (listing, many_bytes) = (level_memory(engine, u) for u in (small, large))
        early, late = memory_after_travels(engine)
    slowest, median = max(many), statistics.median(few)
    print(f"Tick time, 10,000 tiles to 100:    {sum(many) / sum(few):.2f} (at most 1.2)")
    print(f"Level memory, 10,000 tiles to 100: {many_bytes / few_bytes:.2f} (at most 1.5)")
    print(f"  and the list of 10,000 tiles takes {listing / 2**20:.1f} MiB")
    print(f"Slowest tick to the median:        {slowest / median:.2f} (at most 3)")
    print(f"  {slowest * 1000:.2f} ms and {median * 1000:.2f} ms, with {PAWNS} running heroes")
    print(f"Memory after 204 more travels:     {late / early:.2f} (of {early // 1024} KiB)")


if __name__ == "__main__":
    main()
