"""Saves a game at intervals. Only capturing it holds the game up."""

from __future__ import annotations

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from gamefeatures import Game, GameFeaturesError, LoadState
from gamefeatures.state import SavedGame
from gamefeatures_saves import file
from gamefeatures_saves.file import Label
from gamefeatures_saves.saving import captured

log = logging.getLogger("gamefeatures.saves")


def _log(path: Path | None, error: GameFeaturesError | None) -> None:
    if error is not None:
        log.error("The autosave failed: %s", error)


class Autosaver:
    """Saves a game each `saves.autosave_seconds` of game time, until either is closed.

    `target` says where the next one goes. `picture` is called on the game's thread, and returns a
    function that gives the PNG on another. `report` hears of each save's end, between ticks.
    """

    def __init__(
        self,
        game: Game,
        target: Callable[[], Path],
        *,
        title: str = "Autosave",
        picture: Callable[[], Callable[[], bytes]] = lambda: bytes,
        report: Callable[[Path | None, GameFeaturesError | None], object] = _log,
    ) -> None:
        self._game, self._target, self._title = game, target, title
        self._picture, self._report = picture, report
        self._saved_at, self._said = game.ticks, set[str]()
        self._writing: Future[Path] | None = None
        self._thread = ThreadPoolExecutor(1, "gamefeatures: saving")
        self._scope = game.scope.child()
        self._scope.defer(self._stop)
        game.between_ticks(self._scope, self._between_ticks)

    def start(self) -> None:
        """Capture the game now, between ticks, and write it in the background."""
        self.wait()
        self._saved_at = self._game.ticks
        try:
            saved, losses = captured(self._game)
        except GameFeaturesError as error:
            self._report(None, error)
            return
        for loss in (each for each in losses if each not in self._said):
            self._said.add(loss)
            log.warning("%s", loss)
        label = Label(self._title, datetime.now(UTC))
        self._writing = self._thread.submit(self._write, saved, label, self._picture())

    def wait(self) -> None:
        """Return once the save that is under way, if any, has been written or has failed."""
        writing, self._writing = self._writing, None
        if writing is not None:
            try:
                path = writing.result()
            except GameFeaturesError as error:
                self._report(None, error)
            else:
                self._report(path, None)

    def close(self) -> None:
        """Finish the save that is under way, and start no more."""
        self._scope.close()

    def _between_ticks(self) -> None:
        game = self._game
        if self._writing is not None and self._writing.done():
            self.wait()
        interval = game.world.settings["saves"]["autosave_seconds"] * game.engine.tick_rate
        is_due = 0 < interval <= game.ticks - self._saved_at
        if is_due and self._writing is None and game.state is not LoadState.LOADING:
            self.start()

    def _write(self, saved: SavedGame, label: Label, picture: Callable[[], bytes]) -> Path:
        path = self._target()
        file.write(path, saved, label, picture())
        return path

    def _stop(self) -> None:
        self.wait()
        self._thread.shutdown()
