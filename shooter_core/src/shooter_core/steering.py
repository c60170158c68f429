"""From a player's axes to the movement of the hero."""

from dataclasses import dataclass

from gamefeatures import Abilities, Ability, Attribute, Component, Pawn, Scope
from gamefeatures_topdown import Mover, unit


@dataclass
class Steering(Component):
    """Moves by `Input.Move`, and faces `Input.Aim` or else the way that it moves.

    It gives its actor the attribute `speed`, which starts at the value of the field.
    """

    speed: float = 200.0

    def begin_play(self, scope: Scope) -> None:
        Abilities.of(self.actor).add_attributes(scope, speed=Attribute(self.speed, min=0))

    def tick(self, dt: float) -> None:
        mover = self.actor[Mover]
        player = self.actor.controller if isinstance(self.actor, Pawn) else None
        if player is None:
            mover.direction = (0.0, 0.0)
            return
        mover.speed = Abilities.of(self.actor).value("speed")
        move, aim = player.axis("Input.Move"), player.axis("Input.Aim")
        if any(aim) or any(move):
            mover.facing = unit(aim if any(aim) else move)
        running_ahead = not any(move) and self.actor.tags.has("Status.AutoRunning")
        mover.direction = mover.facing if running_ahead else move


@dataclass
class AutoRun(Ability):
    """Run ahead from one press to the next."""

    grants = ("Status.AutoRunning",)

    async def run(self, scope: Scope) -> None:
        await self.pressed()
