"""Where a file is, and where the paths in it lead."""

from __future__ import annotations

import os
import posixpath
import re
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path, PurePath

from gamefeatures import DataError
from gamefeatures_topdown import ImageFile

_ABSOLUTE = re.compile(r"/|[A-Za-z]:")


@dataclass(frozen=True)
class Source:
    """A file on a disk or in a wheel. Paths are followed as text, as Tiled follows them."""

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
        path = PurePath(os.path.relpath(str(file), str(root))).as_posix()
        if _leaves(path):
            raise DataError(f"{file} is outside its feature's folder, {root}.")
        return cls(root, path, file.name)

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
        written = reference.replace("\\", "/")
        absolute = _ABSOLUTE.match(written)
        path, name = (
            posixpath.normpath(
                written if absolute else posixpath.join(posixpath.dirname(start), written)
            )
            for start in (self.path, self.name)
        )
        if self.root is not None and (absolute or _leaves(path)):
            raise DataError(
                f'{place}: "{reference}" is outside the feature\'s folder. Move the file into it.'
            )
        return Source(self.root, path, name)

    def find(self, reference: str, kind: str, place: str) -> Source:
        """Follow a path, and refuse it unless a file is there."""
        found = self.follow(reference, place)
        try:
            exists = found.file.is_file()
        except (OSError, ValueError):
            exists = False
        if not exists:
            raise DataError(f'{place}: the {kind} "{reference}" is missing. It belongs at {found}.')
        return found

    def image(self, reference: str, place: str) -> ImageFile:
        found = self.find(reference, "image", place)
        return ImageFile.at(found.name, found.file)

    def _at(self, path: str) -> Traversable:
        if self.root is None:
            return Path(path).absolute()
        return self.root.joinpath(path) if path else self.root


def _leaves(path: str) -> bool:
    return path.partition("/")[0] == ".."
