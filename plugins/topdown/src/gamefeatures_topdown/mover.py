"""The component that moves an actor each tick."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gamefeatures import Component, replicated
from gamefeatures_topdown.collider import Collider, position_of
from gamefeatures_topdown.movement import slide
from gamefeatures_topdown.shapes import Vec
from gamefeatures_topdown.space import Space


@dataclass
class Mover(Component):
    """The component that moves its actor in `direction`, as a circle that slides along walls."""

    waits_for = (Collider,)
    on_clients = "owner"

    speed: float = replicated(200.0)
    """How fast it moves, in units a second."""
    direction: Vec = (0.0, 0.0)
    """The way to go. A length below 1 is slower, one above 1 counts as 1, and (0, 0) stands."""
    facing: Vec = replicated((1.0, 0.0))
    """The way that the actor looks, of length 1. Moving does not change it."""

    def initialize(self) -> None:
        self._last: tuple[Vec, float, float] | None = None

    def tick(self, dt: float) -> None:
        self._last, direction = None, self.direction
        if direction[0] or direction[1]:
            self._last = direction, self.speed, dt
            here = position_of(self.actor)
            if (there := self._moved(direction, self.speed, dt, here)) != here:
                self.actor.position = there

    def last_step(self) -> Callable[[tuple[float, ...]], Vec] | None:
        return partial(self._moved, *self._last) if self._last else None

    def _moved(self, direction: Vec, speed: float, dt: float, start: tuple[float, ...]) -> Vec:
        collider = self.actor[Collider]
        radius = collider.radius or max(map(abs, collider.shape_at((0, 0)).bounds))
        return slide((start[0], start[1]), radius, direction, speed, dt, self.world[Space].walls)
