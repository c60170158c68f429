"""Throwing a grenade, and its flight."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from gamefeatures import Ability, Actor, ActorTemplate, Scope
from gamefeatures_topdown import Mover, Space, Sprite, Vec, position_of
from shooter_core import hurt, player_of

_DRAG = 4.0
"""A grenade rolls its speed divided by this, so a throw can choose where it stops."""
_BOUNCE = 0.6
_SKIN = 0.5

_Positive = Annotated[float, Meta(gt=0, le=1e6)]
_Amount = Annotated[float, Meta(ge=0, le=1e6)]


@dataclass(eq=False)
class Grenade(Actor):
    """A bomb that rolls until its fuse ends. Its blast weakens with distance and stops at walls."""

    replicated = True

    damage: _Amount = 100.0
    """The damage at the centre of the blast. At the edge it is a quarter of that."""
    radius: _Positive = 100.0
    """How far the blast reaches, in units of the world."""
    fuse_seconds: _Amount = 1.0
    """The seconds from its spawn until it explodes."""
    velocity: Vec = (0.0, 0.0)
    """Its speed along x and y, in units a second. It slows down as it rolls."""

    def begin_play(self, scope: Scope) -> None:
        self.world.after(scope, self.fuse_seconds, lambda: self._burst(scope.feature.scope))

    def tick(self, dt: float) -> None:
        (x, y), (dx, dy), kept = position_of(self), self.velocity, math.exp(-_DRAG * dt)
        time = (1 - kept) / _DRAG
        step = math.hypot(dx, dy) * time
        if hit := self.world[Space].raycast((x, y), self.velocity, step + _SKIN, walls_only=True):
            (x, y), (nx, ny) = hit.point, hit.normal
            into = 2 * (dx * nx + dy * ny)
            self.position = x + nx * _SKIN, y + ny * _SKIN
            self.velocity = (dx - into * nx) * _BOUNCE, (dy - into * ny) * _BOUNCE
            self.world.cue("Cue.Grenade.Bounce", self)
        else:
            self.position = x + dx * time, y + dy * time
            self.velocity = dx * kept, dy * kept
        if sprite := self.get(Sprite):
            sprite.rotation += 3 * step

    def _burst(self, scope: Scope) -> None:
        here, space = position_of(self), self.world[Space]
        self.world.cue("Cue.Grenade.Blast", self, radius=self.radius)
        for other in space.within(here, self.radius):
            if other.alive and space.sees(here, there := position_of(other)):
                strength = 1 - 0.75 * min(1.0, math.dist(here, there) / self.radius)
                hurt(scope, other, round(self.damage * strength), self)
        self.destroy()


@dataclass
class ThrowGrenade(Ability):
    """Throw as far as the pointer is, or with a stick as far as `reach`."""

    tags = ("Ability.Use.Attack",)
    grants = ("Status.Attacking",)

    reach: _Amount = 380.0
    """The farthest that it can be thrown, in units of the world."""

    def run(self, scope: Scope) -> None:
        actor, player = self.actor, player_of(self.actor)
        pointed = math.hypot(*player.axis("Input.AimAt")) if player else 0.0
        speed, (x, y) = _DRAG * min(pointed or self.reach, self.reach), actor[Mover].facing
        self.world.cue("Cue.Grenade.Throw", actor)
        # Under the feature's scope: it outlives this ability and its thrower, but not the feature.
        grenade = self.world.spawn(
            scope.feature.scope,
            Grenade,
            template=self.world.data("shooter_grenades/grenade", ActorTemplate),
            position=position_of(actor),
            owner=player,
            instigator=actor,
        )
        grenade.velocity = x * speed, y * speed
