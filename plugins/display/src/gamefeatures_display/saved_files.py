"""Notices that files were saved, by looking at them. A game reads few enough for that."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

_Stamp = tuple[int, int, int] | None


class SavedFiles:
    """A set of files that are followed, and those of them that have changed."""

    def __init__(self) -> None:
        self._stamps: dict[Path, _Stamp] = {}
        self._changed: set[Path] = set()

    def follow(self, paths: Iterable[Path], *, new: bool = False) -> None:
        """Follow files as they are now; or, if `new`, as if they had not been there until now."""
        for path in paths:
            if path not in self._stamps:
                self._stamps[path] = None if new else _stamp(path)

    def take(self) -> set[Path]:
        """Return what has changed, once nothing has since the last call: a save takes steps."""
        before, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        if before != self._stamps:
            self._changed.update(path for path in before if before[path] != self._stamps[path])
            return set()
        changed, self._changed = self._changed, set()
        return changed


def _stamp(path: Path) -> _Stamp:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
