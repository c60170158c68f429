"""A mod for Outpost: an action that lets a kind of enemy heal the others."""

from dataclasses import dataclass
from typing import Annotated

from gamefeatures import Actor, Component, Refers, Scope, World, WorldAction
from gamefeatures_topdown import position_of
from outpost import Enemy, enemies_near


@dataclass
class Mender(Component):
    """Heals the other enemies around its actor, once a second."""

    radius: float = 0
    share: float = 0
    wait: float = 1

    def tick(self, dt: float) -> None:
        self.wait -= dt
        if self.wait <= 0:
            self.wait += 1
            for enemy in enemies_near(self.world, position_of(self.actor), self.radius):
                if enemy.actor is not self.actor:
                    enemy.heal(self.share)
            self.world.cue("Cue.Outpost.Mend", self.actor, radius=self.radius)


class Mend(WorldAction):
    """Make every enemy of one kind a mender. `share` is of the healed one's full health."""

    enemy: Annotated[str, Refers("enemies")]
    radius: float
    share: float

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.each(scope, Enemy, self._teach)

    def _teach(self, actor: Actor, scope: Scope) -> None:
        if actor[Enemy].kind_id == self.enemy:
            actor.add(scope, Mender(self.radius, self.share))
