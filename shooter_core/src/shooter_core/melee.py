"""Striking by hand."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Ability, Scope
from gamefeatures_topdown import Mover, Space, position_of, unit
from shooter_core.field_types import Amount
from shooter_core.health import hurt


@dataclass
class Melee(Ability):
    """Strike all that is in reach, in front, and not behind a wall."""

    tags = ("Ability.Use.Close",)
    grants = ("Status.Attacking.Melee",)
    cancels = ("Status.Reloading",)
    predicted = True

    damage: Amount = 45.0
    """The damage to each actor that is struck."""
    reach: Amount = 40.0
    """How far it reaches from the attacker's centre, in units of the world."""
    seconds: Amount = 0.3
    """How long the ability runs after the strike."""

    async def run(self, scope: Scope) -> None:
        actor, space, here = self.actor, self.world[Space], position_of(self.actor)
        x, y = actor[Mover].facing
        self.world.cue("Cue.Melee", actor, x=here[0] + x * self.reach, y=here[1] + y * self.reach)
        for other in space.within(here, self.reach):
            there = position_of(other)
            towards = unit((there[0] - here[0], there[1] - here[1]))
            in_front = towards[0] * x + towards[1] * y >= 0
            if other is not actor and in_front and space.sees(here, there):
                hurt(scope.feature.scope, other, self.damage, actor)
        await self.wait(self.seconds)
