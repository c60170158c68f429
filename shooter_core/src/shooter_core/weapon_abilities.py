"""Firing, reloading, switching and striking."""

from __future__ import annotations

import math
from dataclasses import dataclass

from gamefeatures import Ability, Actor, ActorTemplate, Cost, Scope
from gamefeatures_topdown import Mover, Space, Vec, position_of, unit
from shooter_core.equipment import Equipment
from shooter_core.health import Health, hurt
from shooter_core.projectiles import Projectile
from shooter_core.teams import are_allies, player_of
from shooter_core.weapon import Weapon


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
    """Fire one round of the weapon in hand. It passes through allies."""

    grants = ("Status.Attacking.Firing",)
    blocked_by = ("Status.Reloading", "Status.Attacking.Melee")
    custom_costs = (Rounds(),)
    predicted = True

    async def run(self, scope: Scope) -> None:
        equipment = self.actor[Equipment]
        weapon, (x, y) = equipment.weapon, self.actor[Mover].facing
        stray = (self.world.random.random() - 0.5) * equipment.spread
        equipment.warm(weapon.interval)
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
            for tag in weapon.tags:
                bolt.tags.add(scope, tag)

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


@dataclass
class SelectWeapon(Ability):
    """Take the weapon in one slot, or with none the next, once the last shot's interval is over."""

    tags = cancels = ("Ability.SelectWeapon",)
    predicted = True

    slot: int | None = None

    async def run(self, scope: Scope) -> None:
        await self.until_tag("Status.Attacking.Firing", present=False)
        equipment = self.actor[Equipment]
        equipment.select(self.slot or equipment.slot % len(equipment.carried) + 1)


@dataclass
class Melee(Ability):
    """Strike all that is in reach, in front, and not behind a wall."""

    tags = ("Ability.Use.Close",)
    grants = ("Status.Attacking.Melee",)
    cancels = ("Status.Reloading",)
    predicted = True

    damage: float = 45.0
    reach: float = 40.0
    seconds: float = 0.3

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
