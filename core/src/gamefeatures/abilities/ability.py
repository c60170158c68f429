"""Abilities: what an actor can do."""

from __future__ import annotations

from collections.abc import Awaitable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Literal

from gamefeatures.abilities.waits import Wait
from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.prototypes import Declarable
from gamefeatures.basics.scope import Scope
from gamefeatures.basics.tags import Tag
from gamefeatures.world.actor import Actor
from gamefeatures.world.world import World

if TYPE_CHECKING:
    from gamefeatures.abilities.grants import Grant
    from gamefeatures.abilities.runs import Run
    from gamefeatures.abilities.system import Abilities

Policy = Literal["on_press", "while_held", "on_spawn"]


class Refusal(StrEnum):
    """Why an ability did not start."""

    NO_PAWN = "no_pawn"
    FAULTED = "faulted"
    RUNNING = "running"
    BLOCKED = "blocked"
    MISSING_TAG = "missing_tag"


@dataclass(frozen=True)
class Outcome:
    """The answer to starting an ability. It is true if the ability started."""

    reason: Refusal | None = None
    detail: str = ""
    """What stood in the way, such as the blocking tag."""

    def __bool__(self) -> bool:
        return self.reason is None


class Ability(Declarable):
    """Subclass it as a dataclass and write `run`. A data file may set each class field below."""

    name: str = ""
    """What `abilities.start` knows it by, besides its class's name."""
    input: Tag | None = None
    """The input tag that starts it."""
    policy: Policy = "on_press"
    grants: tuple[Tag, ...] = ()
    """Tags that the actor holds while the ability runs."""
    blocked_by: tuple[Tag, ...] = ()
    requires: tuple[Tag, ...] = ()
    survives_death: bool = False
    """Whether a grant to a player's state goes on running, and can start, without a pawn."""

    _options = ("name", "input", "policy", "grants", "blocked_by", "requires", "survives_death")
    _grant: Grant | None = None

    def run(self, scope: Scope) -> Awaitable[None] | None:
        """Do it. May be `async`. The ability ends, and `scope` closes, when this returns."""
        return None

    @property
    def actor(self) -> Actor:
        """The current pawn. While a player has none, it is the player's state."""
        return self.abilities.actor

    @property
    def abilities(self) -> Abilities:
        """The abilities of `actor`, this one among them."""
        return self._granted().system._front

    @property
    def world(self) -> World:
        """The world of `actor`."""
        return self._granted().system.actor.world

    @property
    def running(self) -> bool:
        """Whether the ability has started and not yet ended."""
        return self._grant is not None and self._grant.run is not None

    def wait(self, seconds: float) -> Wait[None]:
        """Await game time. Waits that follow each other do not drift."""
        return self._run().sleep(seconds)

    def pressed(self) -> Wait[None]:
        """Await the next press of the ability's input."""
        return self._run().next_press()

    def released(self) -> Wait[None]:
        """Await the release of the ability's input. Returns at once if that has happened."""
        return self._run().release()

    def _granted(self) -> Grant:
        if self._grant is None:
            raise GameFeaturesError(f"This {type(self).__name__} has not been granted to an actor.")
        return self._grant

    def _run(self) -> Run:
        run = self._granted().latest_run
        if run is None:
            raise GameFeaturesError(f"{type(self).__name__} can only wait inside its `run`.")
        return run
