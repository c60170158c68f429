"""Saving and loading."""

from __future__ import annotations

import contextlib
import gc
import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from gamefeatures import (
    DataError,
    Engine,
    Game,
    GameFeaturesError,
    MissingFeaturesError,
    normal_name,
)
from gamefeatures.state import SavedGame, capture_game, resume_game
from gamefeatures_saves import file
from gamefeatures_saves.file import File, Label

log = logging.getLogger("gamefeatures.saves")


def save(game: Game, path: File, *, label: Label | None = None, picture: bytes = b"") -> list[str]:
    """Save a game now; or, inside a tick, just after it. Only an older save is replaced.

    What cannot come back, such as a closure's timer, is logged by file and line, and put in the
    list that is returned. An error is raised; or, after a tick, logged.
    """
    lost: list[str] = []

    def now() -> None:
        with _no_collecting():
            saved, losses = captured(game)
            file.write(Path(path), saved, label or Label(), picture)
            del saved  # Or the collector would go through it when it is back on.
        lost.extend(losses)
        for each in losses:
            log.warning("%s", each)

    game.after_tick(now)
    return lost


def captured(game: Game) -> tuple[SavedGame, list[str]]:
    with _no_collecting():
        saved, losses = capture_game(game)
    return saved, [message for _, message in losses]


def load(
    engine: Engine,
    path: File,
    *,
    enable: Iterable[str | os.PathLike[str]] = (),
    disable: Iterable[str] = (),
    url: str = "",
    classes: Iterable[type] = (),
) -> Game:
    """Open a new game from a save. If that fails, the file and all other games are as they were.

    `enable` and `disable` are as for `engine.open`, over the save's own features. The state of a
    feature that is left out is parked. `url` says where a loose map is, and may add options.
    `classes` are the host's own actors, components and dataclasses, which no feature holds.
    """
    with _no_collecting():
        saved = file.read(path)[1]
        engine.features.load("saves")  # Its hook applies renames and migrations.
        try:
            return resume_game(
                engine, saved, url=url, enable=enable, disable=disable, classes=classes
            )
        except GameFeaturesError as error:
            error.args = (f"{path} cannot be loaded: {error}",)
            if isinstance(error, MissingFeaturesError):
                error.source = str(path)
            raise
        finally:
            del saved


def mods_left_off(game: Game, path: File, disable: Iterable[str]) -> list[str]:
    """Return the mods that a new game would have, but not this one, just loaded from `path`."""
    facts = file.read_summary(path).game
    known = {*facts.switches, *facts.missing, *map(normal_name, disable)}
    known |= {each.name for each in facts.features}
    return [name for name, on in game.switches.items() if not on and name not in known]


def discard_parked(path: File, features: Iterable[str]) -> None:
    """Rewrite a save without the parked state of some features."""
    summary, saved = file.read(path)
    for name in features:
        if name not in summary.parked:
            parked = ", ".join(summary.parked) or "none"
            raise DataError(f'{path} has no parked state of "{name}". Parked features: {parked}.')
        saved = saved.without_parked(name)
    file.write(Path(path), saved, summary.label, file.read_picture(path))


@contextlib.contextmanager
def _no_collecting() -> Iterator[None]:
    """Making many objects sets off passes of Python's collector that find nothing to free."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
