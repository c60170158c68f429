"""A folder of saves: named slots, a quick save, and autosaves that take turns."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from gamefeatures import DataError, Game
from gamefeatures.files import data_folder
from gamefeatures_saves.file import File, Summary, is_newer, read, read_summary

_ENDING = ".save"
QUICK = f"quick{_ENDING}"
_STALE_SECONDS = 3600
_SERVERS = re.compile(r"server-\w+-\d{1,3}")


@dataclass(frozen=True)
class Slot:
    """One saved game in a folder, as `Slots` lists it."""

    path: Path
    """The path of its file."""
    title: str
    """The title in its label, or else the file's name without its ending."""
    time: datetime
    """The time in its label, or else the time at which the file last changed."""
    summary: Summary | None
    """What the file says of the game, or None if it cannot be read."""
    error: str = ""
    """Why the file cannot be read. It is empty if it can."""

    @property
    def is_named(self) -> bool:
        """Whether a player chose its title: see `Slots.named`."""
        return is_named(self.path)


def is_named(path: Path) -> bool:
    return bool(re.fullmatch("(.*-)?[0-9a-f]{8}", path.stem))


class Slots:
    """The saved games in a folder. By default, that is `saves` in the user's data folder."""

    def __init__(self, folder: File = "") -> None:
        self.folder: Path = Path(folder).expanduser() if folder else data_folder() / "saves"
        """The folder, which need not exist yet."""

    @classmethod
    def of(cls, game: Game, inner: str = "") -> Slots:
        """Return the saves in the folder that the setting `saves.folder` names.

        With `inner`, return those in the subfolder of that name. The window keeps each game's saves
        in a subfolder that is named after the game.
        """
        return cls(cls(game.world.settings["saves"]["folder"]).folder / inner)

    def all(self, *, inner: bool = False) -> list[Slot]:
        """Return the saves, the newest first. With `inner`, those in subfolders are included."""
        found, deeper = [], self.folder.glob(f"*/*{_ENDING}") if inner else ()
        for path in (*self.folder.glob(f"*{_ENDING}"), *deeper):
            with contextlib.suppress(OSError):  # Another process may be replacing it.
                found.append(_slot(path))
        return sorted(found, key=lambda each: each.time, reverse=True)

    def latest(self) -> Slot | None:
        """Return the newest save that can be read whole, or None. It skips a server's autosaves."""
        for slot in self.all():
            if slot.summary and not _SERVERS.fullmatch(slot.path.stem):
                with contextlib.suppress(DataError):
                    read(slot.path)
                    return slot
        return None

    def named(self, title: str) -> Path:
        """Return where to save under a title, which may be any text. This makes the folder."""
        return self._file(stem_of(title))

    def quick(self) -> Path:
        """Return where the quick save is."""
        return self._file(QUICK.removesuffix(_ENDING))

    def next_autosave(self, count: int, stem: str = "auto", keep: Path | None = None) -> Path:
        """Return the path of the next of `count` autosaves: an unused one, or else the oldest.

        The files' names start with `stem`. The path `keep` is returned only if there is no other.
        """
        numbered = (self._file(f"{stem}-{number}") for number in itertools.count(1))
        paths = [*itertools.islice(itertools.filterfalse(is_newer, numbered), count)]
        paths = [each for each in paths if each != keep] or paths
        with contextlib.suppress(OSError):
            for draft in self.folder.glob(".gamefeatures-*.tmp"):  # A process was killed.
                if draft.stat().st_mtime < time.time() - _STALE_SECONDS:
                    draft.unlink()
        return min(paths, key=lambda each: each.stat().st_mtime_ns if each.exists() else -1)

    def delete(self, slot: Slot) -> None:
        """Delete a save, or raise a DataError."""
        try:
            slot.path.unlink(missing_ok=True)
        except OSError as error:
            raise DataError(f"{slot.path} cannot be deleted: {error.strerror}.") from None

    def _file(self, stem: str) -> Path:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DataError(f"{self.folder} cannot be made: {error.strerror}.") from None
        return self.folder / f"{stem}{_ENDING}"


def stem_of(title: str) -> str:
    title = " ".join(title.casefold().split())
    # The hash keeps titles apart, and away from the names that Windows reserves.
    digest = hashlib.sha256(title.encode(errors="replace")).hexdigest()[:8]
    return f"{'-'.join(re.findall('[a-z0-9]+', title))[:40]}-{digest}".lstrip("-")


def _slot(path: Path) -> Slot:
    changed = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    try:
        summary = read_summary(path)
    except DataError as error:
        return Slot(path, path.stem, changed, None, str(error))
    return Slot(path, summary.label.title or path.stem, summary.label.time or changed, summary)
