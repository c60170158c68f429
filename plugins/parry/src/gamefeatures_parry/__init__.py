"""Send slow projectiles back where they came from.

The ability only holds a tag, and the rule only asks for it. So anything else that gives a pawn
`Status.Parrying`, such as an effect or a pick-up, parries too.
"""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Ability, Scope, World, WorldAction
from shooter_core import ProjectileArrived, player_of

__all__ = ["Parry"]


@dataclass
class Parry(Ability):
    """The ability that holds the tag `Status.Parrying` for the setting `parry.seconds`."""

    tags = ("Ability.Use.Defend",)  # Tells bots when to use it.
    grants = ("Status.Parrying",)
    predicted = True  # Over the network, it shows at once.

    async def run(self, scope: Scope) -> None:
        self.world.cue("Cue.Parry", self.actor)
        await self.wait(scope.feature.settings["seconds"])


class ReflectProjectiles(WorldAction):
    """Turn round each projectile that meets a parrying pawn."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.on(scope, ProjectileArrived, reflect)


def reflect(event: ProjectileArrived) -> None:
    projectile, pawn = event.projectile, event.target
    if pawn.tags.has("Status.Parrying"):
        x, y = projectile.heading
        projectile.heading, projectile.flown = (-x, -y), 0.0
        projectile.instigator, projectile.owner = pawn, player_of(pawn)
        pawn.world.cue("Cue.Parry.Return", projectile)
