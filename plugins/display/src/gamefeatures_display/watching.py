"""`play --watch`: reloads what is edited while the game runs."""

from __future__ import annotations

import logging
import queue
import threading
from pathlib import Path

import watchfiles

from gamefeatures import Game, GameFeaturesError

log = logging.getLogger("gamefeatures.display")

# The window itself is made of these, and would be left holding their old classes.
_THE_WINDOWS_OWN = ("display", "input", "topdown", "net")


class Watcher:
    """Watches the folders of one game's features, and its map if that is a loose file."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._folders: dict[str, Path] = {}
        self._changes: queue.SimpleQueue[Path] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def poll(self) -> tuple[str, bool] | None:
        """Reload what has changed. Return what happened, and whether it went well."""
        self._follow_features()
        paths = {self._changes.get() for _ in range(self._changes.qsize())}
        done, features = [], self._game.engine.features
        try:
            for name, folder in self._folders.items():
                changed = [
                    p.relative_to(folder).as_posix() for p in paths if p.is_relative_to(folder)
                ]
                if name and changed:
                    features.reload(name, changed)
                elif any(
                    path.suffix == Path(self._game.url.file).suffix for path in map(Path, changed)
                ):
                    self._game.reload_map()
                else:
                    continue
                done.append(name or "the map")
        except GameFeaturesError as error:
            return str(error), False
        return (f"Reloaded {', '.join(done)}", True) if done else None

    def close(self) -> None:
        self._stop.set()
        if self._thread is not None:
            self._thread.join()

    def _follow_features(self) -> None:
        game = self._game
        files = {name: game.engine.features[name].files for name in game.features}
        folders = {
            n: f.resolve()
            for n, f in files.items()
            if isinstance(f, Path) and n not in _THE_WINDOWS_OWN
        }
        folders |= {"": Path(game.url.file).resolve().parent} if game.url.file else {}
        if folders != self._folders:
            self.close()
            self._folders, self._stop, started = folders, threading.Event(), threading.Event()
            if folders:
                self._thread = threading.Thread(target=self._watch, args=(started,), daemon=True)
                self._thread.start()
                started.wait(2)

    def _watch(self, started: threading.Event) -> None:
        try:
            for batch in watchfiles.watch(
                *self._folders.values(),
                stop_event=self._stop,
                rust_timeout=50,
                yield_on_timeout=True,
            ):
                started.set()
                for _, path in batch:
                    # An editor's own passing files have gone again by now.
                    if Path(path).is_file() or Path(path).suffix in (".py", ".toml"):
                        self._changes.put(Path(path))
        except (OSError, RuntimeError) as error:
            log.warning("Saved files will not be reloaded: %s", error)
        finally:
            started.set()
