"""From a player's axes to the movement of the hero."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Abilities, Ability, Attribute, Component, Pawn, Scope
from gamefeatures_topdown import Mover, unit
from shooter_core.field_types import Amount


@dataclass
class Steering(Component):
    """The component that turns a player's axes into the movement of a pawn.

    It moves by `Input.Move`. It faces `Input.Aim`, else `Input.AimAt`, else the way that it moves.

    It gives its actor the attribute `speed`, which starts at the value of the field. While the
    actor has `Status.Driven`, it leaves the Mover's speed and direction to whoever gave it that.
    """

    on_clients = "owner"

    speed: Amount = 200.0
    """The value at which the attribute `speed` starts, in units a second."""

    def begin_play(self, scope: Scope) -> None:
        self._abilities = Abilities.of(self.actor)
        self._abilities.add_attributes(scope, speed=Attribute(self.speed, min=0))

    def tick(self, dt: float) -> None:
        actor = self.actor
        mover = actor[Mover]
        player = actor.controller if isinstance(actor, Pawn) else None
        if player is None:
            mover.direction = (0.0, 0.0)
            return
        move = player.axis("Input.Move")
        for look in (player.axis("Input.Aim"), player.axis("Input.AimAt"), move):
            if look[0] or look[1]:
                mover.facing = unit(look)
                break
        if not actor.tags.has("Status.Driven"):
            mover.speed = self._abilities.value("speed")
            running_ahead = not (move[0] or move[1]) and actor.tags.has("Status.AutoRunning")
            mover.direction = mover.facing if running_ahead else move


@dataclass
class AutoRun(Ability):
    """Run ahead from one press to the next."""

    tags = ("Ability.Use.Never",)
    grants = ("Status.AutoRunning",)
    predicted = True

    async def run(self, scope: Scope) -> None:
        await self.pressed()


@dataclass
class Aim(Ability):
    """Trade speed for accuracy, while the input is held."""

    tags = ("Ability.Use.Never",)

    async def run(self, scope: Scope) -> None:
        self.abilities.apply(scope, "shooter_core/aiming", source=self.actor)
        await self.released()
