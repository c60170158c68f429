"""From one weapon to another."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from msgspec import Meta

from gamefeatures import Ability, Controller, PlayerInput, Scope, World, WorldAction
from shooter_core.equipment import Equipment


@dataclass
class SelectWeapon(Ability):
    """Take the weapon in one slot, or with none the next, once the last shot's interval is over."""

    tags = cancels = ("Ability.SelectWeapon",)
    predicted = True

    slot: Annotated[int, Meta(ge=1)] | None = None

    async def run(self, scope: Scope) -> None:
        await self.until_tag("Status.Attacking.Firing", present=False)
        equipment = self.actor[Equipment]
        equipment.select(self.slot or equipment.slot % len(equipment.carried) + 1)


class PassOnPresses(WorldAction):
    """Give a weapon what was pressed in the tick in which it was taken up.

    A tick's input reaches only the abilities that were there when it began, and a switch
    replaces the weapon's.
    """

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.each(scope, Controller, _listen)


def _listen(player: Controller, scope: Scope) -> None:
    if not player.bot:  # A bot never switches and fires in one thought.
        player.on_input(scope, partial(_watch_for_switch, player, scope))


def _watch_for_switch(player: Controller, scope: Scope, given: PlayerInput) -> None:
    pawn = player.pawn
    if len(given.pressed) < 2 or pawn is None or (equipment := pawn.get(Equipment)) is None:
        return
    held, before = equipment.held, list(pawn.abilities)

    def pass_on() -> None:
        if pawn is player.pawn and equipment.held != held:
            new = [each for each in pawn.abilities if not any(each is old for old in before)]
            for tag in given.pressed:
                if pawn.alive and any(tag == (each.input or "").casefold() for each in new):
                    pawn.abilities.start(tag)

    player.world.after(scope, 0, pass_on)
