"""`play --watch`: reloads what is edited while the game runs."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from gamefeatures import Face, Game, GameFeaturesError, LoadState
from gamefeatures.files import files_read
from gamefeatures_display.assets import folders_of
from gamefeatures_display.saved_files import SavedFiles

# The window itself is made of these, and would be left holding their old classes.
_THE_WINDOWS_OWN = ("display", "input", "topdown", "net")
_LOOK_EVERY = 0.2


class Watcher:
    """A watcher of the files that are read until it is closed, over any number of games."""

    def __init__(self) -> None:
        self._open = contextlib.ExitStack()
        self._read = self._open.enter_context(files_read())
        self._files = SavedFiles()
        self._next_look = 0.0
        self._followed: set[str] = set()
        self._waiting: set[Path] = set()
        """What was saved, until its feature is in the game."""

    def close(self) -> None:
        self._open.close()

    def poll(self, game: Game, features: list[str], face: Face) -> tuple[str, bool] | None:
        """Reload what has changed of these. Return what happened, and whether it went well."""
        while self._read:  # Other threads add to it.
            self._files.follow([self._read.pop()])
        # A reload is refused during travel, and one of the map would wait for a change to load.
        if time.monotonic() < self._next_look or game.state is LoadState.LOADING:
            return None
        self._next_look = time.monotonic() + _LOOK_EVERY
        names = [name for name in features if name not in _THE_WINDOWS_OWN]
        folders = folders_of(game.engine.features[name] for name in names)
        self._follow(folders)
        self._waiting |= (saved := self._files.take())
        news = [self._reload(game, name, folder) for name, folder in folders.items()]
        news.append(_reload_map(game) if _is_map_among(game, saved) else None)
        own = {e.resolve() for e in (face.icon, face.backdrop, *face.fonts) if isinstance(e, Path)}
        news += [path.name for path in saved if path.resolve() in own]
        if errors := [each for each in news if isinstance(each, GameFeaturesError)]:
            return str(errors[0]), False
        done = ", ".join(each for each in news if isinstance(each, str))
        return (f"Reloaded {done}", True) if done else None

    def _follow(self, folders: dict[str, Path]) -> None:
        """Add what `files_read` cannot tell: code, early manifests and new data files."""
        self._files.follow(_imported_from(folders.values()))
        for name, folder in folders.items():
            self._files.follow([folder / "feature.toml"])
            self._files.follow(
                _matching(folder, "*/*.toml", "locale/*/*.po"), new=name in self._followed
            )
        self._followed.update(folders)

    def _reload(self, game: Game, name: str, folder: Path) -> str | GameFeaturesError | None:
        saved = {path for path in self._waiting if path.is_relative_to(folder)}
        if not saved:
            return None
        self._waiting -= saved
        try:
            game.engine.features.reload(name, [p.relative_to(folder).as_posix() for p in saved])
        except GameFeaturesError as error:
            # The cure may lie in a module that could not be imported.
            self._files.follow(_matching(folder, "*.py", "*/*.py"))
            return error
        return name


def _reload_map(game: Game) -> str | GameFeaturesError:
    try:
        game.reload_map()
    except GameFeaturesError as error:
        return error
    return "the map" if game.map else "gamefeatures.toml"


def _is_map_among(game: Game, saved: set[Path]) -> bool:
    """Return whether `gamefeatures.toml` was saved; or for a loose map, a file of no feature."""
    if not (saved and game.world.authority):
        return False
    if not game.url.file:
        return any(path.name == "gamefeatures.toml" for path in saved)
    loose_map, folders = Path(game.url.file).resolve(), folders_of(game.engine.features).values()
    others = [folder for folder in folders if not loose_map.is_relative_to(folder.resolve())]
    return any(path.suffix != ".py" and not any(map(path.is_relative_to, others)) for path in saved)


def _imported_from(folders: Iterable[Path]) -> Iterator[Path]:
    starts = tuple(f"{folder}{os.sep}" for folder in folders)
    for module in list(sys.modules.values()):
        # Asking a module for what it lacks may run its code.
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(starts):
            yield Path(file)


def _matching(folder: Path, *patterns: str) -> Iterator[Path]:
    for pattern in patterns:
        for path in folder.glob(pattern):
            if not (path.name.startswith((".", "#", "~")) or path.parent.name.startswith(".")):
                yield path
