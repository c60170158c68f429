"""From a player's axes to the movement of the hero."""

from dataclasses import dataclass

from gamefeatures import Ability, Component, Pawn, Scope
from gamefeatures_topdown import Mover, unit


@dataclass
class Steering(Component):
    """Moves by `Input.Move`, and faces `Input.Aim` or else the way that it moves."""

    def tick(self, dt: float) -> None:
        mover = self.actor[Mover]
        player = self.actor.controller if isinstance(self.actor, Pawn) else None
        if player is None:
            mover.direction = (0.0, 0.0)
            return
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
