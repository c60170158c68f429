import enum
from dataclasses import dataclass, field

from gamefeatures import Actor, Component


class Sort(enum.Enum):
    APPLE, PEAR = 1, 2


@dataclass
class Fruit:
    sort: Sort
    weight: float


@dataclass
class Basket(Component):
    held: list = field(default_factory=list)
    favourite: Actor | None = None


@dataclass
class Calendar(Component):
    outlasts_travel = True
    day: int = 1


@dataclass
class Tree(Actor):
    rings: int = 0
    height: int = 1

    def begin_play(self, scope):
        self.world.after(scope, 0.5, self.grow)
        self.world.every(scope, 2, self.grow)

    def grow(self):
        self.rings += 1
