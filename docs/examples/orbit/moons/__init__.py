import math
from dataclasses import dataclass

from gamefeatures import Actor, Component, Scope


@dataclass
class Moons(Component):
    count: int = 1

    def begin_play(self, scope: Scope) -> None:
        where = self.actor.position
        self.moons = [self.world.spawn(scope, Actor, position=where) for _ in range(self.count)]
        for moon in self.moons:
            moon.name = "moon"
            moon.tags.add(scope, "Catcher")

    def tick(self, dt: float) -> None:
        x, y, z = self.actor.position or (0, 0, 0)
        for index, moon in enumerate(self.moons):
            angle = 2 * self.world.time + math.tau * index / self.count
            moon.position = x + 2.5 * math.cos(angle), y + 2.5 * math.sin(angle), z
