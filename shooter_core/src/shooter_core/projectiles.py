"""Shots that take time to arrive."""

from __future__ import annotations

import math
from dataclasses import dataclass

from gamefeatures import Actor, Scope
from gamefeatures_topdown import Space, Sprite, Vec, position_of
from shooter_core.field_types import Amount, Positive
from shooter_core.health import hurt
from shooter_core.teams import are_allies


@dataclass(frozen=True)
class ProjectileArrived:
    """The event sent when a projectile meets a wall or a body, before it does any harm.

    If a listener makes `target` the projectile's instigator, it does none, and flies on.
    """

    projectile: Projectile
    """The projectile, which is at the point where it hit."""
    target: Actor
    """The actor that it met, which may be a wall."""


@dataclass(eq=False)
class Projectile(Actor):
    """A shot that flies straight, through its instigator and allies.

    Its weapon sets `damage` and `range`.
    """

    replicated = True

    speed: Positive = 300.0
    """How fast it flies, in units a second."""
    heading: Vec = (1.0, 0.0)
    """The direction in which it flies, of length 1."""
    damage: Amount = 0.0
    """The damage to the actor that it hits."""
    range: Amount = 1000.0
    """How far it flies before it is destroyed, in units of the world."""
    flown: Amount = 0.0
    """How far it has come. It ends at `range`."""

    def begin_play(self, scope: Scope) -> None:
        self._play = scope

    def tick(self, dt: float) -> None:
        (x, y), (dx, dy), step = position_of(self), self.heading, self.speed * dt
        if sprite := self.get(Sprite):
            sprite.rotation = math.degrees(math.atan2(dy, dx))
        hit = self.world[Space].raycast((x, y), self.heading, step, ignore=self._passes)
        self.position = hit.point if hit else (x + dx * step, y + dy * step)
        self.flown += step
        if hit is not None:
            self._arrive(hit.actor)
        elif self.flown >= self.range:
            self.destroy()

    def _arrive(self, target: Actor) -> None:
        self.world.emit(ProjectileArrived(self, target))
        if self.alive and self.instigator is not target:
            self.world.cue("Cue.Impact", self)
            hurt(self._play.feature.scope, target, self.damage, self)
            self.destroy()

    def _passes(self, other: Actor) -> bool:
        return other is self.instigator or are_allies(other, self)
