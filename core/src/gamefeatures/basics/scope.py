"""Scopes: everything that lasts is owned by one, and closing it is the only way to undo."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from gamefeatures.basics.errors import GameFeaturesError, describe

HOST = "(host)"
GAME = "(game)"

T = TypeVar("T")

Failures = list[tuple["Owner", BaseException]]
Runner = Callable[..., Any]
"""Is given a function and its arguments, and calls it."""


class ScopeClosedError(GameFeaturesError):
    """Something was added under a scope that has ended."""


class UndoError(GameFeaturesError):
    """Undo steps raised. Every other step still ran; `errors` holds what was raised."""

    def __init__(self, failures: Failures) -> None:
        causes = "".join(f"\n  {owner.name}: {describe(error)}" for owner, error in failures)
        super().__init__(f"Everything else was undone, but these undo steps raised:{causes}")
        self.errors: list[BaseException] = [error for _, error in failures]


class ClashError(GameFeaturesError):
    """Two owners want what only one can have. `holder` names the one that has it."""

    def __init__(self, message: str, holder: str) -> None:
        super().__init__(message)
        self.holder = holder


class LedgerLine(NamedTuple):
    """One lasting thing and its owner. It holds no ids, so equal worlds have equal ledgers."""

    feature: str
    kind: str
    what: str


class Entry(Protocol):
    """What a scope owns."""

    def _undo_(self, failures: Failures) -> None: ...

    def _ledger_(self, holder: Scope) -> Iterator[LedgerLine]: ...


class Owner:
    """A feature as one world sees it: what `scope.feature` returns."""

    __slots__ = ("_settings", "name", "scope", "version")

    scope: Scope
    """Lasts as long as the feature is in this world."""

    def __init__(
        self, name: str, version: str = "", settings: Mapping[str, Mapping[str, Any]] | None = None
    ) -> None:
        self.name: str = name
        self.version: str = version
        self._settings = settings

    @property
    def settings(self) -> Mapping[str, Any]:
        """The feature's settings in this world. Always current, and read-only."""
        return {} if self._settings is None else self._settings[self.name]

    def _open(self) -> Scope:
        self.scope = Scope(self)
        return self.scope

    def __repr__(self) -> str:
        return f"<feature {self.name}>"


class Scope:
    """A lifetime. Closing it undoes all that was added under it, newest first, exactly once."""

    __slots__ = (
        "__weakref__",
        "_entries",
        "_parent",
        "_partner",
        "_presenter",
        "closed",
        "feature",
    )

    def __init__(self, feature: Owner | None = None) -> None:
        if feature is None:
            feature = Owner(HOST)
            feature.scope = self
        self.feature: Owner = feature
        self.closed: bool = False
        # Keyed by id(): an entry may be an unhashable dataclass, and must leave in O(1).
        self._entries: dict[int, Entry] = {}
        self._parent: Scope | None = None
        self._partner: Scope | None = None
        self._presenter: Runner | None = None
        """Set where all that is under the scope is presentation: what runs its code."""

    def defer(self, undo: Callable[[], object]) -> None:
        """Call `undo` when this scope closes."""
        self._record("undo", callable_name(undo), self._bind(undo))

    def child(self, until: Scope | None = None) -> Scope:
        """Return a scope that ends with this one, with `until`, or when it is closed itself."""
        child = self._unowned_child()
        self._own(child, until)
        child._parent, child._partner = self, until
        return child

    def close(self) -> None:
        """Undo everything. If steps raise, the rest still run and one UndoError follows."""
        failures: Failures = []
        self._undo_(failures)
        raise_failures(failures)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{'closed ' if self.closed else ''}scope of {self.feature.name}>"

    def _unowned_child(self) -> Scope:
        """Return a scope like a child, but which only the caller will close."""
        child = Scope(self.feature)
        child._presenter = self._presenter
        return child

    def _bind(self, call: Callable[..., T]) -> Callable[..., T]:
        """Return a function of the scope's owner, in the form in which to call it."""
        return call if self._presenter is None else partial(self._presenter, call)

    def _record(
        self, kind: str, what: str, undo: Callable[[], object], until: Scope | None = None
    ) -> Step:
        """Own a change that is about to be made. Call this first: it is what refuses."""
        step = Step(kind, what, undo, self, until)
        self._own(step, until)
        return step

    def _own(self, entry: Entry, until: Scope | None = None) -> None:
        if self.closed:
            raise self._refusal()
        if until is not None:
            if until.closed:
                raise until._refusal()
            until._entries[id(entry)] = entry
        self._entries[id(entry)] = entry

    def _refusal(self) -> ScopeClosedError:
        return ScopeClosedError(
            f"A scope of {self.feature.name} has closed, so nothing more can be added under it. "
            "What must outlive its maker belongs under `scope.feature.scope`."
        )

    def _undo_(self, failures: Failures) -> None:
        if self.closed:
            return
        self.closed = True
        _disown(self, self._parent, self._partner)
        self._parent = self._partner = None
        entries = self._entries
        while entries:
            try:
                entries.popitem()[1]._undo_(failures)
            except BaseException as error:
                failures.append((self.feature, error))

    def _ledger_(self, holder: Scope | None = None) -> Iterator[LedgerLine]:
        if holder is None or holder is self._parent:
            for entry in self._entries.values():
                yield from entry._ledger_(self)

    def _hand_to(self, heir: Owner) -> None:
        """Pass this scope and its children to a feature that outlasts the one that made them."""
        self.feature = heir
        for entry in self._entries.values():
            if isinstance(entry, Scope) and entry._parent is self:
                entry._hand_to(heir)


class Step:
    """One recorded change, which ends with either of two scopes."""

    __slots__ = ("kind", "scope", "undo", "until", "what")

    def __init__(
        self, kind: str, what: str, undo: Callable[[], object], scope: Scope, until: Scope | None
    ) -> None:
        self.kind = kind
        self.what = what
        self.undo = undo
        self.scope = scope
        self.until = until

    def end(self) -> None:
        """Undo the change ahead of its scopes. A second call does nothing."""
        _disown(self, self.scope, self.until)
        undo, self.undo = self.undo, _nothing
        undo()

    def _undo_(self, failures: Failures) -> None:
        try:
            self.end()
        except BaseException as error:
            failures.append((self.scope.feature, error))

    def _ledger_(self, holder: Scope) -> Iterator[LedgerLine]:
        if holder is self.scope:
            yield LedgerLine(holder.feature.name, self.kind, self.what)


def raise_failures(failures: Failures) -> None:
    raise_interrupt(failures)
    if failures:
        raise UndoError(failures) from failures[0][1]


def raise_interrupt(failures: Failures) -> None:
    """Let Ctrl-C through, now that the undo which it hit has finished."""
    for _, error in failures:
        if isinstance(error, KeyboardInterrupt):
            raise error


def callable_name(function: object) -> str:
    function = getattr(function, "func", function)
    return str(getattr(function, "__qualname__", type(function).__qualname__))


def _disown(entry: Entry, first: Scope | None, second: Scope | None) -> None:
    if first is not None:
        first._entries.pop(id(entry), None)
    if second is not None:
        second._entries.pop(id(entry), None)


def _nothing() -> None:
    pass
