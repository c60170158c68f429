"""Times saving and loading against pickle, in turns: `python tests/benchmarks/saves.py`.

Both sides write and read a real file. Each ratio is the median of its turns, in CPU time.
"""

import gc
import os
import pickle
import statistics
import tempfile
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path
from random import Random

from gamefeatures import Actor, Component, Engine
from gamefeatures_saves import Autosaver, load, save

COUNT = 10_000
TURNS = 21


@dataclass
class PlainSheep:
    position: tuple
    wool: float
    age: int
    breed: str


@dataclass
class PlainFleece:
    wool: float
    age: int
    breed: str


@dataclass
class PlainBody:
    position: tuple
    fleece: PlainFleece


@dataclass
class Sheep(Actor):
    wool: float = 0.0
    age: int = 0
    breed: str = ""


@dataclass
class Fleece(Component):
    wool: float = 0.0
    age: int = 0
    breed: str = ""


def flock(count):
    random = Random(1)
    return [
        PlainSheep((random.random(), random.random()), random.random(), n % 9 + 1, f"no. {n % 50}")
        for n in range(count)
    ]


def as_actors(world, plain):
    for each in plain:
        sheep = world.spawn(world.scope, Sheep, position=each.position)
        sheep.wool, sheep.age, sheep.breed = each.wool, each.age, each.breed
    return plain


def as_components(world, plain):
    for each in plain:
        fleece = Fleece(each.wool, each.age, each.breed)
        world.spawn(world.scope, Actor, fleece, position=each.position)
    return [PlainBody(e.position, PlainFleece(e.wool, e.age, e.breed)) for e in plain]


def timed(work):
    gc.collect()
    start = time.process_time()
    result = work()
    spent = time.process_time() - start
    getattr(result, "close", bool)()
    return spent


def peak_memory(work):
    tracemalloc.start()
    result, (_, peak) = work(), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    getattr(result, "close", bool)()
    return peak


def measure(populate, count, turns):
    """Return each turn's times to pickle, unpickle, save and load; and the last two's memory."""
    file = Path("flock.pickle")
    with Engine(seed=1, project=None) as engine:
        game = engine.open("")
        plain = populate(game.world, flock(count))  # A dataclass for each actor and component.
        works = (
            lambda: file.write_bytes(pickle.dumps(plain)),
            lambda: pickle.loads(file.read_bytes()),
            lambda: save(game, "flock.save"),
            lambda: load(engine, "flock.save", classes=[Sheep, Fleece]),
        )
        times = [[*map(timed, works)] for _ in range(turns)]
        memory = [*map(peak_memory, works[2:])]
        assert works[3]().state_hash() == game.state_hash()
    return times, memory


def autosave():
    """Return how long autosaves hold the game up: the median and the most, in frames."""
    with Engine(seed=1, project=None) as engine:
        game = engine.open("/shooter_maps/warehouse?bots=16?score_limit=0")
        saver, delays = Autosaver(game, lambda: Path("auto.save")), []
        for _ in range(30):
            game.advance(seconds=1)
            start = time.perf_counter()
            saver.start()
            delays.append(time.perf_counter() - start)
            saver.wait()
        return statistics.median(delays) * engine.tick_rate, max(delays) * engine.tick_rate


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for populate in (as_actors, as_components):
            small, little = measure(populate, COUNT, TURNS)
            saving, loading = (statistics.median(e[at + 2] / e[at] for e in small) for at in (0, 1))
            print(f"{populate.__name__}: saving {saving:.1f} of pickle, loading {loading:.1f}")
            large, much = measure(populate, 10 * COUNT, 5)
            ratios = [min(e[at] for e in large) / min(e[at] for e in small) for at in (2, 3)]
            ratios += [one / other for one, other in zip(much, little, strict=True)]
            print("  ten times: time {:.1f} and {:.1f}, memory {:.1f} and {:.1f}".format(*ratios))
        print("An autosave of 16 bots: {:.2f} frames, at worst {:.2f}".format(*autosave()))
        os.chdir("..")
