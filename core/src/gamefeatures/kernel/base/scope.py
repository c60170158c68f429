"""Scopes: everything that lasts is owned by one, and closing it is the only way to undo."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from gamefeatures.kernel.base.errors import GameFeaturesError, describe
from gamefeatures.kernel.base.profiler import FeatureProfiler, profiling

HOST = "(host)"
GAME = "(game)"
_DEEPEST = 30

T = TypeVar("T")

Failures = list[tuple["Owner", BaseException]]
Runner = Callable[..., Any]
"""Is given a function and its arguments, and calls it."""
Observer = Callable[["Scope", "Undoable"], None]
"""Is told of all that is about to be added under an owner's scopes. Raising refuses it."""


class ScopeClosedError(GameFeaturesError):
    """Something was added under a scope that has ended."""


class UndoError(GameFeaturesError):
    """Undo steps raised. Every other step still ran; `errors` holds what was raised."""

    def __init__(self, failures: Failures) -> None:
        """:meta private:"""
        causes = "".join(f"\n  {owner.name}: {describe(error)}" for owner, error in failures)
        super().__init__(f"Everything else was undone, but these undo steps raised:{causes}")
        self.errors: list[BaseException] = [error for _, error in failures]
        """What each failing step raised, in the order in which the steps ran."""


class ClashError(GameFeaturesError):
    """Two owners want what only one can have. `holder` names the one that has it."""

    def __init__(self, message: str, holder: str) -> None:
        super().__init__(message)
        self.holder = holder


class LedgerLine(NamedTuple):
    """One lasting thing and its owner. It holds no ids, so equal worlds have equal ledgers."""

    feature: str
    """The name of the feature that owns it."""
    kind: str
    """What sort of thing it is, such as "actor", "component" or "tag"."""
    what: str
    """Which one it is, such as "Health on Pawn"."""


class Undoable(Protocol):
    """What a scope owns."""

    def _undo_(self, failures: Failures) -> None: ...

    def _ledger_(self, holder: Scope) -> Iterator[LedgerLine | Scope]:
        """Yield its own lines, and the scopes whose contents are listed with it."""


class Owner:
    """A feature as one world sees it: what `scope.feature` returns."""

    __slots__ = ("_settings", "name", "observer", "profiler", "scope", "version")

    def __init__(
        self,
        name: str,
        version: str = "",
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        observer: Observer | None = None,
    ) -> None:
        """:meta private:"""
        self.name: str = name
        """The feature's name. The main program's scopes belong to "(host)"."""
        self.version: str = version
        """The feature's version. Empty for the main program."""
        self.observer = observer
        """:meta private:"""
        self.profiler: FeatureProfiler | None = None
        """:meta private:"""
        self._settings = settings
        self.scope: Scope = Scope(self)
        """A scope that lasts as long as the feature is in this world."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """The feature's settings in this world. Always current, and read-only."""
        return {} if self._settings is None else self._settings[self.name]

    def __repr__(self) -> str:
        return f"<feature {self.name}>"


class Scope:
    """A lifetime. Closing it undoes all that was added under it, newest first, exactly once."""

    __slots__ = (
        *("__weakref__", "_entries", "closed", "feature"),
        *("label", "parent", "presenter", "until"),
    )

    def __init__(self, feature: Owner | None = None) -> None:
        if feature is None:
            feature = Owner(HOST)
            feature.scope = self
        self.feature: Owner = feature
        """The feature that owns what is added under it, and is blamed if that raises."""
        self.closed: bool = False
        """Whether it has been closed. Adding anything under a closed scope raises."""
        self.parent: Scope | None = None
        """The scope that owns it. :meta private:"""
        self.until: Scope | None = None
        """A second scope that it ends with. :meta private:"""
        self.presenter: Runner | None = None
        """Runs its callbacks, if they only present. :meta private:"""
        self.label: Any = None
        """What a captured state knows it by. :meta private:"""
        # Keyed by id(): an entry may be an unhashable dataclass, and must leave in O(1).
        self._entries: dict[int, Undoable] = {}

    def defer(self, undo: Callable[[], object]) -> None:
        """Call `undo` when this scope closes. This is how to take back a change of your own."""
        self.record("undo", callable_name(undo), self.bind(undo))

    def child(self, until: Scope | None = None) -> Scope:
        """Return a scope that ends with this one, with `until`, or when it is closed itself."""
        child = self.detached_child()
        self.own(child, until)
        child.parent, child.until = self, until
        return child

    def close(self) -> None:
        """Undo everything. If steps raise, the rest still run and one UndoError follows."""
        raise_failures(self.undo())

    def record(
        self, kind: str, what: str, undo: Callable[[], object], until: Scope | None = None
    ) -> UndoStep:
        """Like `defer`, with a line for the ledger. Call it before the change: it may refuse.

        :meta private:
        """
        step = UndoStep(kind, what, undo, self, until)
        self.own(step, until)
        return step

    def bind(self, call: Callable[..., T]) -> Callable[..., T]:
        """Return a callback in the form in which to call it: presentation has its own chance.

        :meta private:
        """
        return call if self.presenter is None else partial(self.presenter, call)

    def __enter__(self) -> Self:
        """Return the scope, which is closed at the end of the `with` block."""
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{'closed ' if self.closed else ''}scope of {self.feature.name}>"

    # The rest serves the kernel and its layers.

    def timed(self, call: Callable[..., T]) -> Callable[..., T]:
        """Wrap a call that is made now, so that a profile charges it here. :meta private:"""
        if profiling and (profiler := self.feature.profiler) and profiler.readers:
            return partial(profiler.time, self.feature.name, call)
        return call

    def bind_now(self, call: Callable[..., T]) -> Callable[..., T]:
        """Do `bind` and `timed`, at no cost where neither has anything to do. :meta private:"""
        return self.timed(self.bind(call)) if profiling or self.presenter else call

    def detached_child(self) -> Scope:
        """Return a scope like a child, which only the caller will close. :meta private:"""
        child = Scope(self.feature)
        child.presenter = self.presenter
        return child

    def check_open(self) -> None:
        """Raise if it has closed. :meta private:"""
        if self.closed:
            raise ScopeClosedError(
                f"A scope of {self.feature.name} has closed, so nothing more can be added under "
                "it. What must outlive its maker belongs under `scope.feature.scope`."
            )

    def own(self, entry: Undoable, until: Scope | None = None) -> None:
        """Take an entry, which is undone with this scope or with `until`. :meta private:"""
        if self.closed or (until is not None and until.closed):
            (self if self.closed or until is None else until).check_open()
        if self.feature.observer is not None:
            self.feature.observer(self, entry)
        if until is not None:
            until._entries[id(entry)] = entry
        self._entries[id(entry)] = entry

    def owns(self, entry: Undoable) -> bool:
        """Return whether it holds an entry. :meta private:"""
        return id(entry) in self._entries

    def disown(self, entry: Undoable) -> None:
        """Let go of an entry without undoing it. :meta private:"""
        self._entries.pop(id(entry), None)

    def adopt(self, scope: Scope) -> None:
        """Become the parent of a detached scope. :meta private:"""
        self.own(scope)
        scope.parent = self

    def end_with(self, until: Scope) -> None:
        """Close when `until` does. :meta private:"""
        until.own(self)
        self.until = until

    def hand_to(self, heir: Owner) -> None:
        """Give it, with its children, to a feature that outlasts their maker. :meta private:"""
        scopes = [self]
        for scope in scopes:
            scope.feature = heir
            entries = scope._entries.values()
            scopes += [e for e in entries if isinstance(e, Scope) and e.parent is scope]

    def undo(self) -> Failures:
        """Do as `close`, but return what the steps raised. :meta private:"""
        failures: Failures = []
        self._undo_(failures)
        return failures

    def undo_newest(self) -> Failures | None:
        """Undo one entry, or return None if there is none. :meta private:"""
        if not self._entries:
            return None
        failures: Failures = []
        self._entries.popitem()[1]._undo_(failures)
        return failures

    def ledger(self, with_presentation: bool = True) -> Iterator[LedgerLine]:
        """Yield a line for all that is under it. :meta private:"""
        scopes = [self]
        for scope in scopes:
            for entry in scope._entries.values():
                for found in entry._ledger_(scope):
                    if isinstance(found, Scope):
                        scopes += [found] if with_presentation or not found.presenter else []
                    else:
                        yield found

    def _undo_(self, failures: Failures) -> None:
        if not self.closed:
            self.closed = True
            if self.parent is not None or self.until is not None:
                _disown(self, self.parent, self.until)
            self.parent = self.until = self.label = None
            if self._entries:
                _closing.empty(self, failures)

    def _ledger_(self, holder: Scope) -> Iterator[LedgerLine | Scope]:
        if holder is self.parent:
            yield self


class _Closing(threading.local):
    """Empties scopes. Past a depth, it leaves them to the outermost call, so any chain ends."""

    def __init__(self) -> None:
        self._depth = 0
        self._postponed: list[Scope] = []

    def empty(self, scope: Scope, failures: Failures) -> None:
        if self._depth >= _DEEPEST:
            self._postponed.append(scope)
            return
        self._depth += 1
        try:
            while True:
                while scope._entries:
                    try:
                        scope._entries.popitem()[1]._undo_(failures)
                    except BaseException as error:
                        failures.append((scope.feature, error))
                if self._depth > 1 or not self._postponed:
                    return
                scope = self._postponed.pop()
        finally:
            self._depth -= 1


_closing = _Closing()


class UndoStep:
    """One recorded change, which ends with either of two scopes: what `scope.record` returns."""

    __slots__ = ("_undo", "kind", "scope", "until", "what")

    def __init__(
        self, kind: str, what: str, undo: Callable[[], object], scope: Scope, until: Scope | None
    ) -> None:
        self.kind = kind
        self.what = what
        self.scope = scope
        self.until = until
        self._undo: Callable[[], object] | None = undo

    def end(self) -> None:
        """Undo the change ahead of its scopes. A second call does nothing."""
        _disown(self, self.scope, self.until)
        undo, self._undo = self._undo, None
        if undo is not None:
            undo()

    def _undo_(self, failures: Failures) -> None:
        try:
            self.end()
        except BaseException as error:
            failures.append((self.scope.feature, error))

    def _ledger_(self, holder: Scope) -> Iterator[LedgerLine | Scope]:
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


def _disown(entry: Undoable, first: Scope | None, second: Scope | None) -> None:
    if first is not None:
        first._entries.pop(id(entry), None)
    if second is not None:
        second._entries.pop(id(entry), None)
