"""The classes that an experience chooses for the game's and the players' own actors."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from gamefeatures.kernel.world.actor import Actor
from gamefeatures.players.actors import Controller, GameMode, GameState, PlayerState

A = TypeVar("A", bound=Actor)

ROLES: dict[str, type[Actor]] = {
    "game_mode": GameMode,
    "game_state": GameState,
    "controller": Controller,
    "player_state": PlayerState,
}
"""The keys by which an experience names subclasses, with the class that each must extend."""


@dataclass(frozen=True)
class RoleClasses:
    """The classes and pawn data that an experience chooses."""

    classes: dict[type[Actor], tuple[type[Any], str]] = field(default_factory=dict)
    """For a role's base class: the subclass, and the feature that named it."""
    pawn: str | None = None

    def of(self, role: type[A]) -> tuple[type[A], str]:
        return self.classes.get(role, (role, ""))
