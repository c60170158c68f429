"""Who made each actor, timer and effect. That gives them keys which outlast a reload or a save.

Set-up code, such as an action or a `begin_play`, runs as a *maker*. What it makes is *declared*:
running the same code again makes it again, under the same key. All else comes from play.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from weakref import WeakSet

from gamefeatures.kernel.base.profiler import profiling
from gamefeatures.kernel.base.scope import Scope

if TYPE_CHECKING:
    from gamefeatures.kernel.world.actor import Actor
    from gamefeatures.kernel.world.component import Component

T = TypeVar("T")

Numbering = Callable[["Actor"], object]
"""Gives the serial number of an actor that came from play."""

FLEETING = "fleeting"
"""The label of a scope that no restoration opens again, so that its contents do not come back."""


def code_label(code: Any) -> str:
    """Return how a key mentions a class or function: "{package.Name}", which a rename can find."""
    code = getattr(code, "func", code)
    named = code if hasattr(code, "__qualname__") else type(code)
    return (
        f"{{{(getattr(named, '__module__', None) or '').partition('.')[0]}.{named.__qualname__}}}"
    )


def name_label(name: str) -> str:
    """Return how a key mentions a name that may hold anything."""
    return name.replace("%", "%25").replace("/", "%2F").replace("~", "%7E")


def by_id(actor: Actor) -> int:
    return actor.id


def key_of(actor: Actor, number: Numbering = by_id) -> str:
    """Return an actor's lasting key, such as "map/object 12", "player Ada/pawn" or "#41"."""
    origin = actor._origin_
    return origin.key(number) if origin and origin.maker.open else f"#{number(actor)}"


class Maker:
    """One run of set-up code, for as long as its scope is open."""

    __slots__ = ("__weakref__", "_counts", "actor", "label", "scope", "spent", "used_chance")

    def __init__(self, label: Label, scope: Scope, actor: Actor | None = None) -> None:
        self.label, self.scope, self.actor = label, scope, actor
        self.spent: set[str] | None = None
        """The names of its things that play has ended."""
        self.used_chance = False
        self._counts: dict[str, int] | None = None

    @property
    def open(self) -> bool:
        return not self.scope.closed

    def name(self, number: Numbering = by_id) -> str:
        label = self.label if isinstance(self.label, str) else self.label.key(number)
        return f"{key_of(self.actor, number)}/{label}" if self.actor else label

    def next_name(self, what: str) -> str:
        """Number like things only among themselves, so that an edit renames few of them."""
        counts = self._counts = self._counts or {}
        what = what.replace("/", "%2F")
        count = counts[what] = counts.get(what, 0) + 1
        return what if count == 1 else f"{what}~{count}"

    def take_scope(self) -> None:
        """Have a scope of its own, which keeps it alive. Until now it may have borrowed one."""
        if self.scope.label is not self and self.open and (not self.actor or self.actor.alive):
            self.scope = self.scope.child(until=self.actor.scope if self.actor else None)
            self.scope.label = self


class Origin:
    """Where a declared thing came from: its maker, and which of that maker's things it is."""

    __slots__ = ("maker", "name")

    def __init__(self, maker: Maker, name: str) -> None:
        self.maker, self.name = maker, name

    @property
    def spent(self) -> bool:
        return self.name in (self.maker.spent or ())

    def key(self, number: Numbering = by_id) -> str:
        return f"{self.maker.name(number)}/{self.name}"


Label = str | Origin


class Restorer(Protocol):
    """What lets things that are made again go on from where they were."""

    def note(self, maker: Maker) -> None:
        """A maker is about to run, or to make something."""

    def was_spent(self, origin: Origin) -> bool: ...

    def recall(self, origin: Origin, cls: type[Actor]) -> Actor | None:
        """Return the object, with its id, in which to make a declared actor again."""

    def let_go(self, actor: Actor) -> None:
        """An actor that it has recalled has been taken down again, and may be made once more."""

    def fill(self, part: Actor | Component) -> None:
        """Give an actor or component the fields that were captured for it."""

    def saved_part(self, actor: Actor, cls: type) -> list[dict[str, Any]]:
        """Return what was captured of one of an actor's extensions."""


class Origins:
    """Knows which maker is running in a world, and which declared things play has ended."""

    def __init__(self) -> None:
        self.current: Maker | None = None
        self.restorer: Restorer | None = None
        self._spenders = WeakSet[Maker]()

    def maker(self, label: Label, scope: Scope, actor: Actor | None = None) -> Maker:
        """Return a maker that gives its name to `scope`."""
        maker = scope.label = Maker(label, scope, actor)
        if self.restorer is not None:
            self.restorer.note(maker)
        return maker

    def run(self, maker: Maker | None, call: Callable[..., T], *arguments: object) -> T:
        """Call set-up code; or with None, code whose doings are play."""
        outer, self.current = self.current, maker
        try:
            return call(*arguments)
        finally:
            self.current = outer

    def run_hook(
        self, maker: Maker | None, scope: Scope, hook: Callable[[T], object], argument: T
    ) -> None:
        """Like `run`, as the feature of `scope`. A fixed count of arguments halves the cost."""
        outer, self.current = self.current, maker
        try:
            (scope.bind_now(hook) if profiling or scope.presenter else hook)(argument)
        finally:
            self.current = outer

    def label_for(self, what: str) -> Label:
        """Return a lasting name for set-up code that is handed over now, to run later."""
        maker = self.current
        return Origin(maker, maker.next_name(what)) if maker else what

    def claim(self, what: str) -> Origin | None:
        """Return the origin of a thing that is being made, or None if it comes from play."""
        if (maker := self.current) is None:
            return None
        maker.take_scope()
        if self.restorer is not None:
            self.restorer.note(maker)
        return self.admit(Origin(maker, maker.next_name(what)))

    def admit(self, origin: Origin) -> Origin:
        if self.restorer is not None and self.restorer.was_spent(origin):
            self.spend(origin)
        return origin

    def ended(self, origin: Origin | None, scope: Scope) -> None:
        """Note the end of a thing that was under `scope`, unless it only left with its feature."""
        if origin is not None and not scope.feature.scope.closed:
            self.spend(origin)

    def spend(self, origin: Origin | None) -> None:
        if origin is not None and origin.maker.open:
            spent = origin.maker.spent = origin.maker.spent or set()
            spent.add(origin.name)
            self._spenders.add(origin.maker)

    def unspend(self, origin: Origin | None) -> None:
        if origin is not None and origin.maker.spent:
            origin.maker.spent.discard(origin.name)

    def spent(self) -> list[Origin]:
        makers = [each for each in self._spenders if each.open]
        return [Origin(maker, name) for maker in makers for name in maker.spent or ()]
