"""Firing, reloading and switching."""

import math
from dataclasses import dataclass

from gamefeatures import Ability, Cost, Scope
from gamefeatures_topdown import Mover, Space, position_of
from shooter_core.equipment import Equipment, Weapon
from shooter_core.health import Health


@dataclass
class Rounds(Cost):
    """The cost of a shot: rounds from the magazine of the weapon in hand."""

    name = "ammunition"

    count: int = 1

    def can_pay(self, ability: Ability) -> bool:
        return ability.actor[Equipment].loaded >= self.count

    def pay(self, ability: Ability) -> None:
        ability.actor[Equipment].spend(self.count)


@dataclass
class Fire(Ability):
    """Fire one round of the weapon in hand. It hits at once."""

    grants = ("Status.Firing",)
    blocked_by = ("Status.Reloading",)
    custom_costs = (Rounds(),)

    async def run(self, scope: Scope) -> None:
        weapon = self.actor[Equipment].weapon
        x, y = self.actor[Mover].facing
        for pellet in range(weapon.pellets):
            across = pellet / (weapon.pellets - 1) - 0.5 if weapon.pellets > 1 else 0.0
            self._shoot(weapon, math.atan2(y, x) + math.radians(weapon.fan_degrees) * across)
        await self.wait(weapon.interval)

    def _shoot(self, weapon: Weapon, angle: float) -> None:
        origin, direction = position_of(self.actor), (math.cos(angle), math.sin(angle))
        hit = self.world[Space].raycast(origin, direction, weapon.range, ignore=self.actor)
        if hit and Health in hit.actor:
            self.apply("shooter_core/damage", hit.actor, damage=weapon.damage)


@dataclass
class Reload(Ability):
    """Fill the magazine from the reserve. The rounds move at the end, so switching loses none."""

    grants = ("Status.Reloading",)

    async def run(self, scope: Scope) -> None:
        equipment = self.actor[Equipment]
        if equipment.reserve and equipment.loaded < equipment.weapon.magazine:
            await self.wait(equipment.weapon.reload_seconds)
            equipment.refill()


@dataclass
class SelectWeapon(Ability):
    """Take the weapon in one slot, once the last shot's interval is over."""

    tags = cancels = ("Ability.SelectWeapon",)

    slot: int = 1

    async def run(self, scope: Scope) -> None:
        await self.until_tag("Status.Firing", present=False)
        self.actor[Equipment].select(self.slot)
