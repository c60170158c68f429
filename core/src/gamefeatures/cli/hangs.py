"""Reports a tick that does not end. It only looks at the stack, so a tick pays nothing for it."""

from __future__ import annotations

import contextlib
import logging
import threading
import traceback
from itertools import takewhile
from pathlib import Path
from sys import _current_frames
from types import FrameType

from gamefeatures.game.engine import Engine
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.scope import GAME
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.players.hud import Hud

log = logging.getLogger("gamefeatures")

HANG_SECONDS = 5.0
_LOOKS = 20
_WATCHED = (Kernel.tick.__code__, Hud._guard.__code__)
_DEBUGGERS = ("bdb", "pdb", "pydevd", "debugpy")


class HangWatch:
    """Watches the thread that enters it.

    It counts its own looks and reads no clock, so time for which the whole process stood still,
    as in a laptop that sleeps, does not count.
    """

    def __init__(self, engine: Engine, seconds: float) -> None:
        self.hung_at: list[int] | None = None
        """The ticks of the engine's games at the latest report."""
        self._engine, self._seconds = engine, seconds
        self._over = threading.Event()

    def ticks(self) -> list[int]:
        return [game.ticks for game in self._engine.games]

    def __enter__(self) -> None:
        name, watched = "gamefeatures: hangs", [threading.get_ident()]
        self._thread = threading.Thread(target=self._watch, name=name, args=watched, daemon=True)
        self._thread.start()

    def __exit__(self, *exception: object) -> None:
        self._over.set()
        self._thread.join()

    def _watch(self, thread: int) -> None:
        ticks, looks = self.ticks(), 0
        stuck: list[FrameType] = []
        while not self._over.wait(self._seconds / _LOOKS):
            before, ticks = ticks, self.ticks()
            stack = _watched_frames(thread) if ticks == before else []
            # What a loop calls comes and goes. The calls that stay lead to the loop itself.
            stayed = [frame for frame, _ in takewhile(_same, zip(stuck, stack, strict=False))]
            stuck, looks = (stayed, looks + 1) if stayed else (stack, 0)
            if looks == _LOOKS:
                self.hung_at = ticks
                self._report(stuck)

    def _report(self, stuck: list[FrameType]) -> None:
        folders = {}
        for name in (name for game in self._engine.games for name in game.features):
            with contextlib.suppress(GameFeaturesError):
                folders[Path(str(self._engine.features[name].files))] = name
        places = (up for each in stuck[::-1] for up in Path(each.f_code.co_filename).parents)
        lines = traceback.StackSummary.extract((each, each.f_lineno or 0) for each in stuck)
        log.error(
            "Hang in %s: tick %d has not ended after %g s. It is at:\n%s",
            next((folders[each] for each in places if each in folders), GAME),
            max(self.ticks(), default=0),
            self._seconds,
            "".join(lines.format()).rstrip(),
        )


def _same(pair: tuple[FrameType, FrameType]) -> bool:
    return pair[0] is pair[1]


def _watched_frames(thread: int) -> list[FrameType]:
    """Return the calls from a tick or a widget inwards; or none, if a debugger holds them."""
    stack = [frame for frame, _ in traceback.walk_stack(_current_frames()[thread])][::-1]
    inside = stack[next((n for n, e in enumerate(stack) if e.f_code in _WATCHED), len(stack)) :]
    packages = (str(frame.f_globals.get("__name__")).partition(".")[0] for frame in inside)
    return [] if any(e in _DEBUGGERS or e.startswith("_pydevd") for e in packages) else inside
