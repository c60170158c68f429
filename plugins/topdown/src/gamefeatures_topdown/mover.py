"""The component that moves an actor each tick."""

from dataclasses import dataclass

from gamefeatures import Component, replicated
from gamefeatures_topdown.collider import Collider, position_of
from gamefeatures_topdown.movement import Body, Move, step
from gamefeatures_topdown.shapes import Vec
from gamefeatures_topdown.space import Space


@dataclass
class Mover(Component):
    """Moves its actor in `direction`, as a circle that slides along walls."""

    waits_for = (Collider,)

    speed: float = replicated(200.0)
    """Units a second."""
    direction: Vec = (0.0, 0.0)
    facing: Vec = replicated((1.0, 0.0))

    def tick(self, dt: float) -> None:
        if self.direction[0] or self.direction[1]:
            collider = self.actor[Collider]
            radius = collider.radius or max(map(abs, collider.shape_at((0, 0)).bounds))
            body = Body(position_of(self.actor), radius)
            moved = step(body, Move(self.direction, self.speed, dt), self.world[Space].walls)
            if moved != body:
                self.actor.position = moved.position
