"""Actors: the things in a world."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from gamefeatures.kernel.base.errors import GameFeaturesError, NotFoundError
from gamefeatures.kernel.base.listeners import Listeners, Report
from gamefeatures.kernel.base.scope import Failures, LedgerLine, Scope, ScopeClosedError
from gamefeatures.kernel.data.tags import Tags
from gamefeatures.kernel.world.component import ENDING, GONE, NEW, Component, EndReason

if TYPE_CHECKING:
    from gamefeatures.game.world import World
    from gamefeatures.kernel.world.index import ClassInfo
    from gamefeatures.kernel.world.origins import Origin
    from gamefeatures.kernel.world.templates import ActorTemplate

C = TypeVar("C", bound=Component)
T = TypeVar("T")

Position = tuple[float, ...]

_DESTROYED = EndReason.DESTROYED  # An enum's members are slow to look up.


def shifted(position: Sequence[float], offset: Sequence[float]) -> Position:
    return tuple(map(sum, zip_longest(position, offset, fillvalue=0.0)))


class _Link:
    """A reference to another actor, which reads as None once that actor is destroyed."""

    def __set_name__(self, cls: type, name: str) -> None:
        self._key = f"_{name}_"

    def __get__(self, actor: Actor | None, cls: type | None = None) -> Actor | None:
        reference = getattr(actor, self._key, None)
        other: Actor | None = reference() if reference else None
        return other if other is not None and other.alive else None

    def __set__(self, actor: Actor, other: Actor | None) -> None:
        setattr(actor, self._key, None if other is None else weakref.ref(other))


@dataclass(eq=False)
class Attachment:
    """One `attach` that still holds. Closing `bond` ends it."""

    actor: Actor
    parent: Actor
    offset: Position
    scope: Scope
    bond: Scope
    origin: Origin | None


class Actor:
    """A thing in a world, made by `world.spawn`. Its hooks never need a `super()` call."""

    id: int = 0
    """A number that is unique in its world, and is never used again."""
    world: World
    """The world that it is in. Seamless travel moves a kept actor to the new one."""
    name: str = ""
    """The name that its map or template gave it, or a player's name. It need not be unique."""
    level: str | None = None
    """The id of the map, or the name of the streamed level, that placed the actor."""
    owner = _Link()
    """The actor that this one belongs to, or None."""
    instigator = _Link()
    """The actor that is to blame for what this one does, or None."""

    replicated: ClassVar[bool] = False
    """Whether clients get a copy. Then only the authority spawns and destroys it."""
    always_relevant: ClassVar[bool] = False
    """Whether clients get their copy however far away it is."""
    abstract: ClassVar[bool] = False
    """Set on a class to refuse spawning it. Its subclasses do not inherit that."""

    _made_by_: ClassVar[str] = ""
    _info_: ClassInfo
    _components_: dict[type[Component], Component]
    _spawner_: Scope
    _class_owner_: Scope | None = None
    """The feature that chose the class of an actor which the game spawned."""
    _phase_: int = NEW
    _began_: bool = False
    _tick_slot_: int = -1
    # Parts that most actors never need, made on first use.
    _scope_: Scope | None = None
    _play_scope_: Scope | None = None
    _tags_: Tags | None = None
    _extensions_: dict[Any, Any] | None = None
    _position_: Position | None = None
    _move_listeners_: Listeners | None = None
    _keepers_: int = 0
    _has_additions_: bool = False
    """Whether `add` has ever been called on it."""
    _has_set_up_: bool = False
    """Whether a component's `initialize` or a `world.each` has ever applied to it."""
    _origin_: Origin | None = None
    _declared_: ActorTemplate | None = None
    _born_: tuple[str, Position | None] | None = None
    """The name and the position that its constructor gave it."""
    _template_: str = ""
    """The id of the file that play spawned it from."""
    _owner_: object = None
    _instigator_: object = None
    _attachment_: Attachment | None = None
    _attached_: dict[int, Scope] | None = None
    _once_playing_: Sequence[Callable[[], None]] = ()

    def pre_initialize(self) -> None:
        """Called before the actor's components are created."""

    def post_initialize(self) -> None:
        """Called when every component is initialized."""

    def begin_play(self, scope: Scope) -> None:
        """Called after the components begin. What is added under `scope` ends with the actor."""

    def tick(self, dt: float) -> None:
        """Advance by one tick of `dt` seconds."""

    def end_play(self, reason: EndReason) -> None:
        """Called first when the actor ends, while its components still work."""

    @property
    def alive(self) -> bool:
        """False from the moment that the actor starts to be destroyed."""
        return self._phase_ < ENDING

    @property
    def scope(self) -> Scope:
        """A scope that ends with the actor, to use as in `scope.child(until=actor.scope)`."""
        if self._scope_ is None:
            if self._phase_ == GONE:
                raise ScopeClosedError(f"{self!r} was destroyed, so nothing can be added to it.")
            self._scope_ = self._spawner_.detached_child()
            self._scope_.label = self
        return self._scope_

    @property
    def tags(self) -> Tags:
        """The tags that the actor holds."""
        if self._tags_ is None:
            self._tags_ = Tags(self, reporter(self))
        return self._tags_

    @property
    def position(self) -> Position | None:
        """Where the actor is, in as many dimensions as the game has; or None."""
        return self._position_

    @position.setter
    def position(self, position: Sequence[float] | None) -> None:
        self._position_ = None if position is None else tuple(position)
        if self._move_listeners_ is not None:
            self._move_listeners_.notify(self)

    @property
    def components(self) -> list[Component]:
        """The actor's components, oldest first."""
        return list(self._components_.values())

    @property
    def parent(self) -> Actor | None:
        """The actor that this one is attached to."""
        return self._attachment_.parent if self._attachment_ else None

    def __getitem__(self, cls: type[C]) -> C:
        """Return the component of this class or a subclass, or raise a KeyError."""
        found: Any = self._components_.get(cls)
        if found is None and (found := self.get(cls)) is None:
            raise NotFoundError(f"{self!r} has no {cls.__name__} component.")
        return found  # type: ignore[no-any-return]

    def __contains__(self, cls: type[Component]) -> bool:
        """Return whether it has a component of this class or a subclass."""
        return self.get(cls) is not None

    def get(self, cls: type[C]) -> C | None:
        """Return the component of this class or a subclass, or None."""
        found: Any = self._components_.get(cls)
        if found is not None:
            return found  # type: ignore[no-any-return]
        for component in self._components_.values():
            if isinstance(component, cls):
                return component
        return None

    def add(self, scope: Scope, component: C) -> C:
        """Add a component until `scope` or the actor ends, and return it.

        If the actor already has one that was declared equal, that one is shared and returned.
        """
        kernel, self._has_additions_ = self.world.kernel, True
        with kernel.activity:
            return kernel.components.add(self, scope, component)

    def map_object(self, id: int) -> Actor | None:
        """Return the living actor of the object that has this id in this actor's own map.

        All of a map's actors exist by `post_initialize`. Keep the id and not the answer, since an
        object is made afresh when the feature of its class returns.
        """
        return self.world.map_object(id, self.level)

    def on_move(self, scope: Scope, listener: Callable[[Actor], object]) -> None:
        """Call `listener(actor)` each time `position` is set."""
        if self._move_listeners_ is None:
            self._move_listeners_ = Listeners(reporter(self))
        self._move_listeners_.add(scope, listener, "moves", self.scope)

    def attach(self, scope: Scope, parent: Actor, offset: Sequence[float] = ()) -> None:
        """Follow `parent` until `scope` or either actor ends, or this one is attached elsewhere."""
        ancestor: Actor | None = parent
        while ancestor is not None:
            if ancestor is self:
                raise GameFeaturesError(f"Attaching {self!r} to {parent!r} would make a loop.")
            ancestor = ancestor.parent
        if not parent.alive:
            raise ScopeClosedError(f"{parent!r} was destroyed, so nothing can be attached to it.")
        bond = scope.child(until=self.scope)
        if self._attachment_:
            self._attachment_.bond.close()
        origins = self.world.kernel.origins
        made = Attachment(self, parent, tuple(offset), scope, bond, origins.claim("attachment"))
        attached = parent._attached_ = parent._attached_ or {}

        def follow(leader: Actor) -> None:
            position = leader.position and shifted(leader.position, offset)
            self.world.kernel.extension(_AttachedMoves).move(self, position)

        def detach() -> None:
            self._attachment_ = None
            del attached[self.id]
            origins.ended(made.origin, scope)

        bond.record("attachment", f"{type(self).__name__} to {type(parent).__name__}", detach)
        self._attachment_, attached[self.id] = made, bond
        parent.on_move(bond, follow)
        follow(parent)

    def keep(self, scope: Scope) -> None:
        """Take this actor along on seamless travel, unless `scope` has closed by then.

        From its arrival it belongs to the game, and is kept for good.
        """
        if not self.world.kernel.authority.decides(self):
            raise GameFeaturesError(f"{self!r} is replicated, so only the server can keep it.")
        mark_kept(self, scope)

    @property
    def kept(self) -> bool:
        """Whether seamless travel would take the actor along."""
        return self._keepers_ > 0

    def destroy(self) -> None:
        """End the actor and all that was added to it. A second call does nothing."""
        if self._phase_ < ENDING:
            kernel = self.world.kernel
            if not (kernel.authority.complete or kernel.authority.decides(self)):
                raise GameFeaturesError(f"{self!r} is replicated, so only the server destroys it.")
            activity = kernel.activity  # As `with activity`, which would add a tenth to the cost.
            activity.depth += 1
            try:
                kernel.actors.destroy(self, _DESTROYED)
            finally:
                activity.depth -= 1
            if activity.unraised or activity.when_idle:
                activity.finish_up()

    def __repr__(self) -> str:
        return f"{type(self).__name__}#{self.id}" + (f" {self.name!r}" if self.name else "")

    def __deepcopy__(self, memo: object) -> Self:
        # A value that mentions an actor means that actor, also in a copy of the value.
        return self

    def _undo_(self, failures: Failures) -> None:
        kernel = self.world.kernel
        kernel.actors.destroy(self, kernel.components.removal)

    def _ledger_(self, holder: Scope) -> Iterator[LedgerLine | Scope]:
        name = type(self).__name__
        yield LedgerLine(holder.feature.name, "actor", name)
        scopes = [self._scope_, self._play_scope_]
        for cls, component in self._components_.items():
            for scope in [each.scope for each in component._owners_] or [holder]:
                yield LedgerLine(scope.feature.name, "component", f"{cls.__name__} on {name}")
            scopes.append(component._play_scope_)
        yield from filter(None, scopes)


class _AttachedMoves:
    """Moves attached actors one after another, so that a chain of any length can follow."""

    def __init__(self, kernel: object) -> None:
        self._due: deque[tuple[Actor, Position | None]] = deque()

    def move(self, actor: Actor, position: Position | None) -> None:
        self._due.append((actor, position))
        if len(self._due) == 1:
            try:
                while self._due:
                    actor, actor.position = self._due[0]
                    self._due.popleft()
            finally:
                self._due.clear()


def destroyed_actor(cls: type[Actor], world: World, name: str, position: Sequence[float]) -> Actor:
    """Return a stand-in for an actor that had been destroyed when a reference to it was saved."""
    actor = object.__new__(cls)
    actor.world, actor.name, actor.position = world, name, position or None
    actor._phase_, actor._components_ = GONE, {}
    return actor


def extension(actor: Actor, cls: Callable[[Actor], T]) -> T:
    """Return the object in which a layer keeps its data for an actor. It is made on first use."""
    extensions = actor._extensions_ = actor._extensions_ or {}
    if cls not in extensions:
        extensions[cls] = cls(actor)
    found: T = extensions[cls]
    return found


def extensions_of(actor: Actor) -> dict[Any, Any]:
    """Return the extensions that have been made for an actor, by class."""
    return actor._extensions_ or {}


def reporter(actor: Actor) -> Report:
    """Return the function that records a fault on an actor, in whichever world it is by then."""
    return partial(report_on, actor)


def report_on(actor: Actor, error: BaseException, scope: Scope, doing: str) -> None:
    actor.world.kernel.faults.report(error, scope, doing, actor)


def is_replica(actor: Actor) -> bool:
    """Return whether another world decides what happens to an actor."""
    return not actor.world.kernel.authority.decides(actor)


def spawner_of(actor: Actor) -> Scope:
    """Return the scope that an actor was spawned under."""
    return actor._spawner_


def origin_of(actor: Actor) -> Origin | None:
    return actor._origin_


def fault_scope(actor: Actor) -> Scope:
    """Return the scope whose owner is to blame for an actor's hooks."""
    return actor._class_owner_ or actor._spawner_


def mark_kept(actor: Actor, scope: Scope) -> None:
    def forget() -> None:
        actor._keepers_ -= 1

    scope.record("kept", type(actor).__name__, forget, actor.scope)
    actor._keepers_ += 1


def set_kept(actor: Actor, kept: bool) -> None:
    """On a client: take the server's word for whether an actor is kept."""
    actor._keepers_ = int(kept)
