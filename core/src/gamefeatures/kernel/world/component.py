"""Components: the state and behaviour that features add to actors."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Final, Literal, Protocol, Self, TypeVar

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.introspection import TRANSIENT
from gamefeatures.kernel.data.prototypes import Declarable
from gamefeatures.kernel.world.batches import Batch, ListBatch

if TYPE_CHECKING:
    from gamefeatures.game.world import World
    from gamefeatures.kernel.world.actor import Actor, Position
    from gamefeatures.kernel.world.index import ClassInfo

T = TypeVar("T")

# The phases of an actor's or component's life. Plain ints: these are compared on every spawn.
NEW: Final = 0
CREATED: Final = 1
INITIALIZED: Final = 2
WAITING: Final = 3
PLAYING: Final = 4
STOPPED: Final = 5
ENDING: Final = 6
GONE: Final = 7


class EndReason(StrEnum):
    """Why an actor or component ends play."""

    DESTROYED = "destroyed"
    """`destroy` was called on the actor."""
    REMOVED = "removed"
    """The scope that it was added under closed, as when its feature or level leaves."""
    TRAVEL = "travel"
    """The game moved to another world."""
    QUIT = "quit"
    """The game was closed, or failed to open."""


class ComponentOwner(Protocol):
    """One of those who asked for a component. It stays until the last of them lets go."""

    scope: Scope

    def declared(self, cls: type[Component]) -> dict[str, Any]: ...


class Component(Declarable):
    """Part of an actor. Subclass it as a dataclass, and override only the hooks that you need.

    A hook that is not overridden is never called, and so costs nothing.
    """

    actor: Actor
    """The actor that it is part of. It is set before `initialize`."""
    world: World
    """The world of that actor. It is set before `initialize`."""

    waits_for: ClassVar[tuple[type[Component], ...]] = ()
    """Components of the same actor that must be in play before this one begins, and while it is."""

    on_clients: ClassVar[Literal["idle", "owner", "all"]] = "idle"
    """Which clients play and tick it, besides the server, if its actor is replicated.

    With "idle", none does. With "owner", the client of the player whose actor it is. With "all",
    every client. A component that a `client` action adds always plays.
    """

    outlasts_travel: ClassVar[bool] = False
    """Whether its fields last for the whole game, if it is on the game state or on a player."""

    is_state: ClassVar[bool] = True
    """False for a component that only presents, such as a camera. Saves and hashes leave it out."""

    _info_: ClassInfo
    _idle_: bool = False
    _declared_: Mapping[str, Any] | None = None
    """The values that a template or set-up code gave to one of an actor's own."""
    _phase_: int = NEW
    _owners_: tuple[ComponentOwner, ...] = ()
    """Empty when the component is the actor's own."""
    _play_scope_: Scope | None = None
    _tick_slot_: int = -1
    _began_: bool = False
    _leaving_: bool = False

    @property
    def ready(self) -> bool:
        """Whether the component is in play: begun, not ended, and not stopped by a fault.

        One with no hooks has nothing to begin or end, so it is in play whenever its actor is.
        """
        phase = self._phase_
        is_due = phase == PLAYING or (phase == INITIALIZED and not self._info_.has_hooks)
        return is_due and self.actor._phase_ >= PLAYING

    def initialize(self) -> None:
        """Set up. The actor's other components exist, but may not be initialized yet."""

    def begin_play(self, scope: Scope) -> None:
        """Start. What is added under `scope` ends with this component."""

    def tick(self, dt: float) -> None:
        """Advance by one tick of `dt` seconds."""

    @classmethod
    def tick_all(cls, components: list[Self], dt: float) -> None:
        """Define this instead of `tick` to advance all of a world's instances with one call.

        Do not change the list.
        """

    @classmethod
    def new_batch(cls, world: World) -> Batch:
        """Return what keeps and ticks a world's instances. By default, a list for `tick_all`."""
        return ListBatch(cls.tick_all)

    def last_step(self) -> Callable[[Position], Position] | None:
        """Return a pure function that moves a position as the last tick moved the actor, or None.

        A client repeats these steps from where the server says that its own pawn was.
        """
        return None

    def end_play(self, reason: EndReason) -> None:
        """Called once for each `begin_play` that finished, just before its scope closes."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # A value that mentions a component in play means that one, also in a copy of the value.
        if self._phase_ != NEW:
            return self
        made = memo[id(self)] = copy.copy(self)
        vars(made).update(copy.deepcopy(vars(self), memo))
        for name in getattr(self, "__slots__", ()):
            setattr(made, name, copy.deepcopy(getattr(self, name), memo))
        return made


def transient(default: T) -> T:
    """Declare a dataclass field that saves, reloads and hashes leave out.

    Use it for what `begin_play` works out again, such as a cache.
    """
    return marked_field(default, {TRANSIENT: True})


def marked_field(default: T, metadata: Mapping[str, object]) -> T:
    if type(default).__hash__ is None:
        return dataclasses.field(default_factory=lambda: copy.deepcopy(default), metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)
