"""What searches for paths cost a tick: `python tests/benchmarks/paths.py`.

Bots are called to the far corner of a maze. Every tick is timed, from the first on a new map.
A match is the same in every run, so each tick counts with the best of its times.
"""

import gc
import random
import statistics
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from gamefeatures import Actor, Engine
from gamefeatures_topdown import Pathfinder, Space, Wall
from shooter_core import Objective

TILE = 32
TICKS, RUNS = 600, 3
OPTIONS = "?warm_up_seconds=0?score_limit=0?time_limit=0?experience=shooter_core/elimination"
TILES = files("gamefeatures_shooter_maps") / "tilesets/tiles.tsx"
MAP = """<map orientation="orthogonal" width="{side}" height="{side}"
tilewidth="32" tileheight="32">
<tileset firstgid="1" source="{tiles}"/>
<layer id="1" name="walls" width="{side}" height="{side}">
<properties><property name="solid" type="bool" value="true"/></properties>
<data encoding="csv">{cells}</data></layer>
<objectgroup id="2" name="starts">{starts}</objectgroup></map>"""


def write_maze(path, side, pitch, bots):
    """Write a maze with one way between any two rooms, and return the middle of its last room."""
    chance, rooms, solid = random.Random(1), (side - 1) // pitch, [1] * side**2
    seen, trail = {(0, 0)}, [(0, 0)]
    while trail:
        x, y = trail[-1]
        around = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        if not (new := [e for e in around if e not in seen and 0 <= min(e) <= max(e) < rooms]):
            trail.pop()
            continue
        trail.append(other := chance.choice(new))
        seen.add(other)
        for row in range(min(y, other[1]) * pitch + 1, (max(y, other[1]) + 1) * pitch):
            for column in range(min(x, other[0]) * pitch + 1, (max(x, other[0]) + 1) * pitch):
                solid[row * side + column] = 0

    def middle(room):
        return (room * pitch + (pitch + 1) / 2) * TILE

    starts = "".join(
        f'<object id="{n + 1}" type="PlayerStart" x="{middle(chance.randrange(rooms))}" '
        f'y="{middle(chance.randrange(rooms))}"><point/></object>'
        for n in range(bots)
    )
    path.write_text(
        MAP.format(side=side, tiles=TILES, cells=",".join(map(str, solid)), starts=starts)
    )
    return middle(rooms - 1), middle(rooms - 1)


def play(path, side, pitch, bots, *, walled_in=False, restless=False):
    goal = write_maze(path, side, pitch, bots)
    with Engine(seed=1, strict=True, project=None) as engine:
        game = engine.open(f"{path}{OPTIONS}?bots={bots}")
        world, times, searching = game.world, [], 0
        if walled_in:
            goal = -500, -500
        world.spawn(world.scope, Actor, Objective(value=100), position=goal)
        door = world.spawn(world.scope, Wall, position=(-100, 0))
        gc.collect()  # Loading leaves a full pass of the collector due, whatever comes next.
        for tick in range(TICKS):
            start = time.process_time()
            if restless:
                door.position = -100, tick % 100
            game.advance(ticks=1)
            times.append((time.process_time() - start) * engine.tick_rate)
            searching += any(each[Pathfinder].searching for each in game.players)
        walls = len(world[Space].walls.shapes)
        return times, f"{walls:,} walls; searching in {searching} ticks of {TICKS}"


def measure(label, *maze, **options):
    runs, facts = zip(*(play(*maze, **options) for _ in range(RUNS)), strict=True)
    times = [*map(min, *runs)]
    print(f"{label}: {max(times):.2f}, mean {statistics.mean(times):.2f} ({facts[0]})")


if __name__ == "__main__":
    print("The slowest tick / a tick's time (below 1)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "maze.tmx")
        measure("4 bots, 202 by 202 tiles", path, 202, 2, 4)
        measure("  with no way to the goal", path, 202, 2, 4, walled_in=True)
        measure("  with a wall that moves in every tick", path, 202, 2, 4, restless=True)
        measure("64 bots", path, 202, 2, 64)
        measure("4 bots, 1,000 by 1,000 tiles", path, 1000, 3, 4)
