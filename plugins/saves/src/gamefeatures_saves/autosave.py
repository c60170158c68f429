"""Saves a game at intervals. Only capturing it holds the game up."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from gamefeatures import DataError, Game, GameFeaturesError, LoadState, translatable
from gamefeatures.state import SavedGame
from gamefeatures_saves import file
from gamefeatures_saves.file import Label
from gamefeatures_saves.saving import captured

log = logging.getLogger("gamefeatures.saves")

Report = Callable[[Path | None, GameFeaturesError | None], object]


def _log(path: Path | None, error: GameFeaturesError | None) -> None:
    if error is not None:
        log.error("The autosave failed: %s", error)


class Autosaver:
    """Saves a game in the background, until it or the game is closed.

    It saves every `saves.autosave_seconds` of game time, to the path that `target` returns. With no
    `target`, it saves only when `start` is called.

    `picture` is called on the game's thread, and returns a function that gives a PNG on another
    thread. `report` is called between ticks when a save has ended, with its path or its error.
    """

    def __init__(
        self,
        game: Game,
        target: Callable[[], Path] | None,
        *,
        title: str = translatable("Autosave"),
        picture: Callable[[], Callable[[], bytes]] = lambda: bytes,
        report: Report = _log,
    ) -> None:
        self._game, self._target, self._title = game, target, title
        self._picture, self._report = picture, report
        self._saved_at, self._said = game.ticks, set[str]()
        self._writing = deque[tuple[Future[Path], Report]]()
        self._thread = ThreadPoolExecutor(1, "gamefeatures: saving")
        self._scope = game.scope.child()
        self._scope.defer(self._stop)
        game.between_ticks(self._scope, self._between_ticks)

    def start(
        self,
        target: Callable[[], Path] | None = None,
        title: str = "",
        report: Report | None = None,
    ) -> None:
        """Capture the game now, between ticks, and write it in the background, after any others.

        The arguments take the place of the Autosaver's own, for this save.
        """
        if target is None:
            self._saved_at = self._game.ticks
        target, report = target or self._target, report or self._report
        if target is None:
            raise GameFeaturesError("This Autosaver has no `target`, so `start` needs one.")
        try:
            saved, losses = captured(self._game)
        except GameFeaturesError as error:
            report(None, error)
            return
        for loss in (each for each in losses if each not in self._said):
            self._said.add(loss)
            log.warning("%s", loss)
        label = Label(title or self._title, datetime.now(UTC))
        writing = self._thread.submit(_write, target, saved, label, self._picture())
        self._writing.append((writing, report))

    def wait(self) -> None:
        """Return once each save that is under way has been written or has failed."""
        while self._writing:
            self._finish_oldest()

    def close(self) -> None:
        """Finish the saves that are under way, and start no more."""
        self._scope.close()

    def _between_ticks(self) -> None:
        game = self._game
        while self._writing and self._writing[0][0].done():
            self._finish_oldest()
        interval = game.world.settings["saves"]["autosave_seconds"] * game.engine.tick_rate
        is_due = 0 < interval <= game.ticks - self._saved_at
        if is_due and self._target and not self._writing and game.state is not LoadState.LOADING:
            self.start()

    def _finish_oldest(self) -> None:
        writing, report = self._writing.popleft()
        try:
            path = writing.result()
        except GameFeaturesError as error:
            report(None, error)
        else:
            report(path, None)

    def _stop(self) -> None:
        self.wait()
        self._thread.shutdown()


def _write(
    target: Callable[[], Path], saved: SavedGame, label: Label, picture: Callable[[], bytes]
) -> Path:
    try:
        file.write(path := target(), saved, label, picture())
    except OSError as error:  # Such as a folder that may not be looked into.
        raise DataError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return path
