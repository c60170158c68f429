"""A tick in arrays, against an esper processor: `python tests/benchmarks/columns.py`."""

import statistics
import time
from collections import deque
from dataclasses import dataclass

import esper

from gamefeatures import Actor, Engine
from gamefeatures_columns import ColumnComponent

COUNT, TURNS, TICKS = 10_000, 21, 30


@dataclass
class Drifter(ColumnComponent):
    x: float = 0.0
    y: float = 0.0
    dx: float = 1.0
    dy: float = 2.0

    @classmethod
    def tick_columns(cls, columns, dt):
        columns.x += columns.dx * dt
        columns.y += columns.dy * dt


@dataclass
class Place:
    x: float = 0.0
    y: float = 0.0


@dataclass
class Drift:
    dx: float = 1.0
    dy: float = 2.0


class Processor(esper.Processor):
    def process(self, dt):
        for _, (place, drift) in esper.get_components(Place, Drift):
            place.x += drift.dx * dt
            place.y += drift.dy * dt


def seconds_of(work):
    start = time.process_time()
    for _ in range(TICKS):
        work()
    return (time.process_time() - start) / TICKS


def compare(name, ours, theirs):
    turns = [(seconds_of(ours), seconds_of(theirs)) for _ in range(TURNS)]
    ratio = statistics.median(one / other for one, other in turns)
    one, other = (statistics.median(each) * 1e6 for each in zip(*turns, strict=True))
    print(f"{name:50}{ratio:7.3f}{one:9.1f} us{other:9.1f} us")


def main():
    esper.add_processor(Processor())
    entities = deque(esper.create_entity(Place(), Drift()) for _ in range(COUNT))
    with Engine(project=None, strict=True) as engine:
        game = engine.open()
        world = game.world
        actors = deque(world.spawn(world.scope, Actor, Drifter()) for _ in range(COUNT))

        def our_churn():
            actors.popleft().destroy()
            actors.append(world.spawn(world.scope, Actor, Drifter()))
            game.advance(ticks=1)

        def their_churn():
            esper.delete_entity(entities.popleft())
            entities.append(esper.create_entity(Place(), Drift()))
            esper.process(1 / 60)

        compare(f"Tick {COUNT:,}", lambda: game.advance(ticks=1), lambda: esper.process(1 / 60))
        assert abs(actors[0][Drifter].y - esper.component_for_entity(entities[0], Place).y) < 1e-9
        compare("With a spawn and a destroy in each, on both sides", our_churn, their_churn)
        compare("The same, against esper with none", our_churn, lambda: esper.process(1 / 60))


if __name__ == "__main__":
    main()
