"""Firing and reloading."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from gamefeatures import Ability, Actor, ActorTemplate, Cost, Scope
from gamefeatures_topdown import Mover, Space, Vec, position_of
from shooter_core.equipment import Equipment
from shooter_core.field_types import Count
from shooter_core.health import Health, hurt
from shooter_core.projectiles import Projectile
from shooter_core.teams import are_allies, player_of
from shooter_core.weapon import Weapon


@dataclass
class Rounds(Cost):
    """The cost of a shot: rounds from the magazine of the weapon in hand."""

    name = "ammunition"

    count: Count = 1
    """How many rounds it takes."""

    def can_pay(self, ability: Ability) -> bool:
        return ability.actor[Equipment].loaded >= self.count

    def pay(self, ability: Ability) -> None:
        ability.actor[Equipment].spend(self.count)


@dataclass
class Fire(Ability):
    """Fire one round of the weapon in hand. It passes through allies."""

    grants = ("Status.Attacking.Firing",)
    blocked_by = ("Status.Reloading", "Status.Attacking.Melee")
    custom_costs = (Rounds(),)
    predicted = True

    async def run(self, scope: Scope) -> None:
        equipment = self.actor[Equipment]
        weapon, (x, y) = equipment.weapon, self.actor[Mover].facing
        stray = (self.world.random.random() - 0.5) * equipment.spread
        equipment._warm(weapon.interval)
        headings = []
        for pellet in range(weapon.pellets):
            across = pellet / (weapon.pellets - 1) - 0.5 if weapon.pellets > 1 else 0.0
            angle = math.atan2(y, x) + math.radians(stray + weapon.fan_degrees * across)
            headings.append((math.cos(angle), math.sin(angle)))
        (self._launch if weapon.projectile else self._trace)(scope.feature.scope, weapon, headings)
        await self.wait(weapon.interval)

    def _trace(self, scope: Scope, weapon: Weapon, headings: list[Vec]) -> None:
        actor, world, origin = self.actor, self.world, position_of(self.actor)
        damage: dict[Actor, float] = {}
        for heading in headings:
            hit = world[Space].raycast(
                origin, heading, weapon.range, ignore=self._passes, seen_by=player_of(actor)
            )
            reach = hit.distance if hit else weapon.range
            x, y = origin[0] + heading[0] * reach, origin[1] + heading[1] * reach
            world.cue(weapon.cue, actor, x=x, y=y)
            if hit and Health in hit.actor:
                damage[hit.actor] = damage.get(hit.actor, 0.0) + weapon.damage_at(reach)
            elif hit:
                world.cue("Cue.Impact", actor, x=x, y=y)
        for target, total in damage.items():
            hurt(scope, target, total, actor)

    def _launch(self, scope: Scope, weapon: Weapon, headings: list[Vec]) -> None:
        actor, template = self.actor, self.world.data(weapon.projectile or "", ActorTemplate)
        template = replace(template, tags=(*template.tags, *weapon.tags))
        x, y = position_of(actor)
        for heading in headings:
            self.world.cue(weapon.cue, actor, x=x + heading[0] * 40, y=y + heading[1] * 40)
            if not self.world.authority:
                continue
            bolt = self.world.spawn(
                scope,
                Projectile,
                template=template,
                position=(x, y),
                owner=player_of(actor),
                instigator=actor,
            )
            bolt.heading, bolt.damage, bolt.range = heading, weapon.damage, weapon.range

    def _passes(self, other: Actor) -> bool:
        return other is self.actor or are_allies(other, self.actor)


@dataclass
class Reload(Ability):
    """Fill the magazine from the reserve. The rounds move at the end, so switching loses none."""

    grants = ("Status.Reloading",)
    predicted = True

    async def run(self, scope: Scope) -> None:
        equipment = self.actor[Equipment]
        if equipment.reserve and equipment.loaded < equipment.weapon.magazine:
            self.world.cue("Cue.Reload", self.actor)
            await self.wait(equipment.weapon.reload_seconds)
            equipment.refill()
