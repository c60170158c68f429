"""Things that lie about, and are taken by walking over them."""

from __future__ import annotations

from dataclasses import dataclass, field

from gamefeatures import Actor, Pawn, Scope
from gamefeatures_topdown import Collider, Space, Sprite
from shooter_core.equipment import Equipment
from shooter_core.field_types import Amount, Delay
from shooter_core.health import Health, heal
from shooter_core.objectives import Objective
from shooter_core.weapon import Weapon, WeaponId


@dataclass(eq=False)
class Pickup(Actor):
    """An actor that pawns take by walking over it. Bots know what to do with it.

    Subclass it as a dataclass, and write `appeal` and `give`.
    It uses `pre_initialize` and `tick` itself, so set up in `post_initialize` or `begin_play`.
    """

    replicated = True

    respawn_seconds: Delay = 15.0
    """The seconds after it is taken until it can be taken again."""
    _available: bool = field(default=True, init=False)

    def appeal(self, pawn: Pawn) -> float:
        """Return how much a pawn wants it, as an Objective would. At 0 it is left lying."""
        return 0.5

    def give(self, pawn: Pawn, scope: Scope) -> None:
        """Hand it over. What is added under `scope` ends with the pawn or the pick-up's feature."""

    def pre_initialize(self) -> None:
        self.add(self.scope, Collider("trigger", radius=14))
        self.add(self.scope, _Lure(heard_within=1000))

    def tick(self, dt: float) -> None:
        for other in self.world[Space].overlapping(self) if self._available else ():
            if isinstance(other, Pawn) and self.appeal(other) > 0:
                self._show(available=False)
                self.world.after(self.scope, self.respawn_seconds, self._show)
                self.world.cue("Cue.Pickup", self)
                self.give(other, self.scope.feature.scope.child(until=other.scope))
                return

    def _show(self, available: bool = True) -> None:
        self._available = available
        if sprite := self.get(Sprite):
            sprite.opacity = 1.0 if available else 0.15


@dataclass
class _Lure(Objective):
    """The objective that draws bots to a pick-up while it is there."""

    def appeal(self, pawn: Pawn) -> float:
        pickup = self.actor
        return pickup.appeal(pawn) if isinstance(pickup, Pickup) and pickup._available else 0.0


@dataclass(eq=False)
class HealthPickup(Pickup):
    """A pick-up that heals a pawn which is hurt."""

    healing: Amount = 50.0

    def appeal(self, pawn: Pawn) -> float:
        return 2.5 * (1 - pawn[Health].fraction) ** 2 if Health in pawn else 0.0

    def give(self, pawn: Pawn, scope: Scope) -> None:
        heal(scope, pawn, self.healing, self)


@dataclass(eq=False)
class WeaponPickup(Pickup):
    """A pick-up that gives a weapon, or its rounds to one who has it."""

    weapon: WeaponId = "shooter_core/rifle"

    def post_initialize(self) -> None:
        if (sprite := self.get(Sprite)) and not sprite.image:
            sprite.image = self.world.data(self.weapon, Weapon).icon

    def appeal(self, pawn: Pawn) -> float:
        equipment = pawn.get(Equipment)
        if equipment is None or not self.world.scope_of(self.weapon.partition("/")[0]):
            return 0.0
        if self.weapon not in equipment.carried:
            return 0.6
        weapon = self.world.data(self.weapon, Weapon)
        capacity = weapon.magazine + weapon.reserve
        return 1 - sum(equipment.rounds(self.weapon)) / capacity if capacity else 0.0

    def give(self, pawn: Pawn, scope: Scope) -> None:
        equipment = pawn[Equipment]
        if self.weapon not in equipment.carried:
            equipment.give(scope, self.weapon)
            equipment.select(len(equipment.carried))
        equipment.restock(self.weapon)
