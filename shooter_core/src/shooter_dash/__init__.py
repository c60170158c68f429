"""A short burst of speed."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Ability, Scope
from gamefeatures_topdown import Mover, unit

__all__ = ["Dash"]


@dataclass
class Dash(Ability):
    """Leap the way that the hero is moving, or else the way that it faces."""

    tags = ("Ability.Use.Evade",)
    grants = ("Status.Driven",)
    predicted = True

    async def run(self, scope: Scope) -> None:
        mover, settings = self.actor[Mover], scope.feature.settings
        mover.direction = unit(mover.direction) if any(mover.direction) else mover.facing
        mover.speed = settings["distance"] / settings["seconds"]
        self.abilities.apply(scope, "shooter_dash/dashing", source=self.actor)
        await self.wait(settings["seconds"])
