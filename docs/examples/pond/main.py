"""A pond in the terminal, on esper: `pip install esper`. esper keeps the objects, and we the loop.

Enter lets a second pass. +pike puts that mod in, and -pike takes it out.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import esper

from gamefeatures import Engine, GameFeaturesError, Lease

WIDTH = 60


@dataclass
class Swimmer:
    look: str
    x: float
    speed: float


class Swimming(esper.Processor):
    def process(self, seconds: float) -> None:
        for entity, swimmer in esper.get_component(Swimmer):
            laps, swimmer.x = divmod(swimmer.x + swimmer.speed * seconds, WIDTH)
            if laps:
                esper.dispatch_event("lap", entity)


class Pond:
    """The game. `gamefeatures check` makes one too, and uses `game`, `frame` and `objects`."""

    def __init__(self, engine: Engine) -> None:
        self.game = engine.open()
        # esper's objects are global, and the check makes one pond after another.
        esper.clear_database()
        for processor in list(esper._processors):  # It has no public list of them.
            esper.remove_processor(type(processor))
        esper.add_processor(Swimming())
        for number in range(1, 6):
            esper.create_entity(Swimmer("><>", x=10 * number, speed=number))

    def frame(self, seconds: float) -> None:
        esper.process(seconds)
        self.game.advance(seconds=seconds)

    def objects(self) -> Iterator[object]:
        for entity in filter(esper.entity_exists, esper.get_entities()):
            yield from esper.components_for_entity(entity)
        yield from esper._processors
        for handlers in esper.event_registry.values():
            yield from (reference() for reference in handlers)


def draw() -> None:
    water = "~" * WIDTH
    for _, swimmer in esper.get_component(Swimmer):
        at = int(swimmer.x)
        water = water[:at] + swimmer.look + water[at + len(swimmer.look) :]
    print(water[:WIDTH])


def main() -> None:
    with Engine() as engine:
        pond, mods = Pond(engine), dict[str, Lease]()
        print("Enter, +pike, -pike or q")
        for line in map(str.strip, sys.stdin):
            sign, name = line[:1], line[1:]
            if line == "q":
                break
            if sign == "+" and name not in mods:
                try:
                    mods[name] = engine.features.activate(Path(__file__).parent / "mods" / name)
                except GameFeaturesError as error:
                    print(error)
            elif sign == "-" and name in mods:
                mods.pop(name).close()
            for _ in range(60):
                pond.frame(1 / 60)
            draw()


if __name__ == "__main__":
    main()
