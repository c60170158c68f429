"""Cards that grant tags, and locks that ask for them.

A lock does not know what a card is. Whatever gives a pawn the tag opens it, and since a tag
implies its parents, a lock that asks for `Key` opens for `Key.Gold` too.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Annotated

from gamefeatures import (
    Actor,
    Effect,
    Element,
    Image,
    Pawn,
    Refers,
    Row,
    Scope,
    Tag,
    Widget,
    translatable,
)
from gamefeatures_topdown import Collider, Space, Sprite, Vec, position_of
from shooter_core import Announced, Equipment, Pickup, team_of

__all__ = ["Card", "Chest", "Door", "Lock"]

COLOURS = {"key.gold": "#ffc24b", "key.green": "#5be3a1", "key.violet": "#c9a2ff"}


def colour(key: str) -> str:
    return COLOURS.get(key.casefold(), "#e8edf5")


def paint(actor: Actor, key: str) -> None:
    if sprite := actor.get(Sprite):
        red, green, blue = bytes.fromhex(colour(key)[1:])
        sprite.tint = red, green, blue, 255


@dataclass(eq=False)
class Card(Pickup):
    """A pick-up that grants its tag for the rest of the pawn's life."""

    key: Tag = "Key.Gold"
    """The tag that it grants, which opens each Lock with the same `key`."""

    def post_initialize(self) -> None:
        paint(self, self.key)

    def appeal(self, pawn: Pawn) -> float:
        return 0.0 if pawn.tags.has(self.key) else 0.7

    def give(self, pawn: Pawn, scope: Scope) -> None:
        # An effect is part of the game's state, so a reload keeps it. A bare tag is not.
        pawn.abilities.apply(scope, Effect(duration=math.inf, grants=(self.key,)))


@dataclass(eq=False)
class Lock(Actor):
    """A wall that opens once, when a pawn with its tag comes near."""

    replicated = True

    key: Tag = "Key.Gold"
    """The tag that a pawn needs to open it."""
    size: Vec = (32.0, 32.0)
    """The width and height of its wall, in units of the world."""
    _opened: bool = field(default=False, init=False)

    def open(self, pawn: Pawn, scope: Scope) -> None:
        """Override this to act when it opens. What is added under `scope` ends with the lock."""

    def begin_play(self, scope: Scope) -> None:
        paint(self, self.key)
        if not self._opened:
            self._locked = scope.child()
            self.add(self._locked, Collider("wall", size=self.size))
            self.world.every(self._locked, 0.1, lambda: self._try_keys(scope))

    def _try_keys(self, scope: Scope) -> None:
        for pawn in self.world[Space].within(position_of(self), max(self.size) / 2 + 12):
            if isinstance(pawn, Pawn) and pawn.tags.has(self.key):
                self._opened = True
                self._locked.close()  # The wall and the timer go with it.
                self.open(pawn, scope)
                self.world.cue("Cue.Unlock", self)
                did, what = translatable("opened"), self.name or translatable("a lock")
                teams, words = (team_of(pawn), ""), (False, True)
                self.world.emit(
                    Announced(who=pawn.name, did=did, what=what, teams=teams, translate=words)
                )
                return


@dataclass(eq=False)
class Door(Lock):
    """A wall of its `size`, until it opens for everyone."""

    def pre_initialize(self) -> None:
        self.add(self.scope, Sprite("keycards/images/door.png", size=self.size, order=2))

    def open(self, pawn: Pawn, scope: Scope) -> None:
        self[Sprite].opacity = 0.15


@dataclass(eq=False)
class Chest(Lock):
    """A lock that holds a weapon."""

    weapon: Annotated[str, Refers("weapons")] = "shooter_core/marksman"
    """The id of the weapon that is given to the pawn that opens it."""

    def open(self, pawn: Pawn, scope: Scope) -> None:
        if sprite := self.get(Sprite):
            sprite.image = "keycards/images/chest_open.png"
        if equipment := pawn.get(Equipment):
            equipment.give(scope, self.weapon)
            if self.weapon in equipment.carried:  # Unless the weapon's feature is not active.
                equipment.select(equipment.carried.index(self.weapon) + 1)


@dataclass
class Wallet(Widget):
    """The cards that the player's pawn holds."""

    def view(self) -> Element:
        tags = self.player.pawn.tags if self.player.pawn else ()
        keys = [tag for tag in tags if tag.casefold().startswith("key.")]
        image = "keycards/images/card.png"
        return Row(*(Image(image, key, f"tint {colour(key)}", size=(42, 42)) for key in keys))
