"""Notes which line of a feature added each lasting thing, and can make one of them fail."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from unittest import mock

from gamefeatures.basics.listeners import ignore
from gamefeatures.basics.scope import HOST, Entry, Scope, Step
from gamefeatures.features.action_list import run
from gamefeatures.features.feature import Feature
from gamefeatures.world.shortcuts import Shortcuts

Site = tuple[tuple[str, int], ...]

# A respawn is history, not a contribution of whoever asked for it.
_HISTORY = "gamefeatures.players.roster"


class InjectedError(Exception):
    """The failure that the check causes."""


class Tracer:
    def __init__(self, feature: Feature) -> None:
        self.sites: dict[Site, str] = {}
        """Each place from which something was added under the feature's scopes, described."""
        self.fail_at: Site | None = None
        self._feature = feature
        self._package = feature._source.package
        self._made: list[tuple[Scope, Entry, str]] = []

    @contextmanager
    def tracing(self) -> Iterator[None]:
        own = Scope._own

        def traced(scope: Scope, entry: Entry, until: Scope | None = None) -> None:
            self._note(scope, entry, sys._getframe(1))
            own(scope, entry, until)

        # A spawn that took the shortcut would not be seen.
        with (
            mock.patch.object(Scope, "_own", traced),
            mock.patch.object(Shortcuts, "spawn", ignore),
        ):
            yield

    def leaks(self) -> list[str]:
        """Say what the feature's code added that is still there, and forget it all."""
        made, self._made = self._made, []
        left = {}
        for scope, entry, line in reversed(made):
            if id(entry) in scope._entries and not isinstance(entry, Scope):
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

    def _note(self, scope: Scope, entry: Entry, caller: FrameType | None) -> None:
        frames = []
        while caller is not None and not _module(caller).startswith("gamefeatures.testing"):
            frames.append(caller)
            caller = caller.f_back
        outside = [each for each in frames if _module(each).partition(".")[0] != "gamefeatures"]
        ours = [each for each in outside if self._is_ours(each)]
        line = f"{ours[0].f_code.co_filename}:{ours[0].f_lineno}" if ours else ""
        if ours and (ours[0] is outside[0] or scope.feature.name == HOST):
            below = frames[: frames.index(ours[0])]
            if not any(
                _module(each) == _HISTORY and each.f_code.co_name != "join" for each in below
            ):
                self._made.append((scope, entry, line))
        in_an_action = any(each.f_code is run.__code__ for each in frames)
        if in_an_action and scope.feature.name == self._feature.name and not scope.closed:
            site = tuple((e.f_code.co_filename, e.f_lineno) for e in (*frames[:3], *ours[:1]))
            self.sites.setdefault(
                site, f"{_described(entry)} {f'at {line}' if line else ''}".strip()
            )
            if site == self.fail_at:
                self.fail_at = None
                raise InjectedError

    def _is_ours(self, frame: FrameType) -> bool:
        return bool(self._package) and f"{_module(frame)}.".startswith(f"{self._package}.")


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _described(entry: Entry) -> str:
    if isinstance(entry, Step):
        return f'the {entry.kind} "{entry.what}"'
    added = getattr(entry, "_cls", type(entry))
    return f"a {added.__name__}"
