"""The look of a hero."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Component
from gamefeatures_topdown import Sprite
from shooter_core.equipment import Equipment
from shooter_core.teams import team_of, tint_of


@dataclass
class Uniform(Component):
    """The component that shows a hero's team, weapon and protection through its Sprite."""

    waits_for = (Sprite, Equipment)

    def initialize(self) -> None:
        self._worn: object = None

    def tick(self, dt: float) -> None:
        actor = self.actor
        equipment, protected = actor[Equipment], actor.tags.has("Status.Protected")
        # Looking once a second also catches a change of team, or a patch to a team or weapon.
        # Each has its own moment, so that no tick has all of that work.
        second = int(self.world.time + actor.id % 61 / 61)
        wanted = equipment.slot, equipment.given, protected, second
        if wanted != self._worn:
            self._worn, sprite = wanted, actor[Sprite]
            sprite.tint = tint_of(self.world, team_of(actor))
            sprite.image = equipment.weapon.held or sprite.image
            sprite.opacity = 0.55 if protected else 1.0
