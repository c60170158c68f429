"""Notes which line of a feature added each lasting thing, and can make one of them fail."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache

from gamefeatures.kernel.base.scope import HOST, LedgerLine, Scope, Undoable, UndoStep
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.importer import lies_in
from gamefeatures.kernel.world.origins import Maker
from gamefeatures.kernel.world.ownership import AddedComponent

Site = tuple[str, str]
"""What was added, and the line of the feature's code that added it."""

_lies_in = cache(lies_in)  # It is asked of every frame, each time that anything is added.


class InjectedError(Exception):
    """The failure that the check causes."""


class Tracer:
    """An observer of scopes, which notes what one feature adds to an engine's worlds."""

    def __init__(self, feature: FeatureRecord, running: Callable[[], Maker | None]) -> None:
        self.sites: dict[Site, None] = {}
        """Each place from which the feature's set-up code added something."""
        self.fail_at: Site | None = None
        self._feature = feature
        self._running = running
        self._made: list[tuple[Scope, Undoable, str]] = []

    def observe(self, scope: Scope, entry: Undoable) -> None:
        name, maker = self._feature.name, self._running()
        if maker is not None and maker.scope.feature.name != name:
            return
        line, is_direct = self._calling_line()
        if line and (is_direct or scope.feature.name == HOST):
            self._made.append((scope, entry, line))
        if maker is not None and scope.feature.name == name:
            site = _described(entry), line
            self.sites[site] = None
            if site == self.fail_at:
                self.fail_at = None
                raise InjectedError

    def leaks(self) -> list[str]:
        """Say what the feature's code added that is still there, and forget it all."""
        made, self._made = self._made, []
        left = {}
        for scope, entry, line in reversed(made):
            if scope.owns(entry) and not isinstance(entry, Scope):
                owner = (
                    "`world.scope`"
                    if scope.feature.name == HOST
                    else f"a scope of {scope.feature.name}"
                )
                left[line] = (
                    f"{line} left {_described(entry)} behind, under {owner}. "
                    "Use the scope that you were given, or `scope.child(until=actor.scope)`."
                )
        return list(left.values())[::-1]

    def line_of(self, wanted: LedgerLine) -> str:
        """Return "file:line: " for where the feature last added such a thing, if that is known."""
        for _, entry, line in reversed(self._made):
            if _described(entry) in (f'the {wanted.kind} "{wanted.what}"', f"the {wanted.what}"):
                return f"{line}: "
        return ""

    def _calling_line(self) -> tuple[str, bool]:
        """Return the feature's innermost line, and whether no other plugin's code lies below it."""
        package, is_direct = self._feature.source.package, True
        frame = sys._getframe() if package else None
        while frame is not None:  # `traceback.walk_stack` would work out each frame's line.
            module = str(frame.f_globals.get("__name__", ""))
            if not _lies_in(module, "gamefeatures"):
                if _lies_in(module, package):
                    return f"{frame.f_code.co_filename}:{frame.f_lineno}", is_direct
                is_direct = False
            frame = frame.f_back
        return "", False


def _described(entry: Undoable) -> str:
    if isinstance(entry, UndoStep):
        return f'the {entry.kind} "{entry.what}"'
    return f"the {(entry.cls if isinstance(entry, AddedComponent) else type(entry)).__name__}"
