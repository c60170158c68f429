"""Where a file is, and where the paths in it lead."""

from __future__ import annotations

import os
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path, PurePath, PurePosixPath

from gamefeatures import DataError, file_at, local_file, read_bytes
from gamefeatures_tiled.limits import MAX_PATH
from gamefeatures_topdown import ImageFile

_ABSOLUTE = re.compile(r"/|[A-Za-z]:")
_ROOTED = re.compile(r"/|[\w+.-]*:")


@dataclass(frozen=True)
class Source:
    """A file on a disk or in a wheel. A `..` is worked out as text, as Tiled does it."""

    root: Traversable | None
    """The feature's folder, which no path may leave. A loose map has none."""
    path: str
    """From `root` if there is one, with forward slashes."""
    name: str
    """The path from the folder of the map or world that was opened."""

    @classmethod
    def of(cls, file: Traversable, root: Traversable | None) -> Source:
        if root is None:
            return cls(None, PurePath(str(file)).as_posix(), file.name)
        return cls(root, PurePath(os.path.relpath(str(file), str(root))).as_posix(), file.name)

    def __str__(self) -> str:
        return self.path if self.root is None else f"{self.root.name}/{self.path}"

    @property
    def file(self) -> Traversable:
        return self._at(self.path)

    @property
    def folder(self) -> Traversable:
        return self._at(posixpath.dirname(self.path))

    def follow(self, reference: str, place: str) -> Source:
        """Return where a path that is written in this file leads, without looking there."""
        if len(reference) > MAX_PATH:
            raise DataError(f"{place}: a path is longer than the limit of {MAX_PATH:,} characters.")
        written = reference.replace("\\", "/")
        absolute = _ABSOLUTE.match(written)
        path, name = (
            posixpath.normpath(
                written if absolute else posixpath.join(posixpath.dirname(start), written)
            )
            for start in (self.path, self.name)
        )
        if self.root is not None and (absolute or path.partition("/")[0] == ".."):
            raise DataError(
                f'{place}: "{reference}" is outside the feature\'s folder. Move the file into it.'
            )
        # On Windows, even looking there would call that machine.
        if written.startswith("//"):
            raise DataError(f'{place}: "{reference}" is on another machine. Use a relative path.')
        return Source(self.root, path, name)

    def from_map(self, reference: str) -> PurePosixPath | str:
        """Return a path that is written in this file as the map would write it.

        What is no relative path, such as a URL or nothing at all, stays text.
        """
        written = reference.replace("\\", "/")
        if not written or _ROOTED.match(written):
            return reference
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), written))
        return path if _ROOTED.match(path) else PurePosixPath(path)

    def find(self, reference: str, kind: str, place: str) -> Source:
        """Follow a path to a file that must be there, and return it as the disk spells it."""
        wanted = self.follow(reference, place)
        try:
            file = wanted.file
            exists = file.is_file()
        except DataError as error:
            raise DataError(f"{place}: {error}") from None
        except (OSError, ValueError):
            exists = False
        if not exists:
            _note_missing(wanted)
            raise DataError(
                f'{place}: the {kind} "{reference}" is missing. It belongs at {wanted}.'
            )
        spelt = PurePath(str(file)).as_posix().split("/")
        return Source(self.root, _respelt(wanted.path, spelt), _respelt(wanted.name, spelt))

    def image(self, reference: str, place: str) -> ImageFile:
        found = self.find(reference, "image", place)
        return ImageFile.at(found.name, found.file)

    def _at(self, path: str) -> Traversable:
        return local_file(Path(path)).absolute() if self.root is None else file_at(self.root, path)


def _note_missing(wanted: Source) -> None:
    """Try the file all the same, so that whoever follows `files_read` sees it appear."""
    with suppress(DataError, OSError, ValueError):
        if isinstance(file := wanted.file, Path) and not file.exists():
            read_bytes(file)


def _respelt(path: str, spelt: list[str]) -> str:
    """Return a path with its names taken from the end of `spelt`."""
    parts = path.split("/")
    ups = parts.count("..")
    return "/".join(parts[:ups] + spelt[ups - len(parts) :])
