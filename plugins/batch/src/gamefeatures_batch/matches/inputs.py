"""The files that a batch's results depend on, and whether they are still what they were."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from gamefeatures import Feature

Digests = dict[str, str]
"""By absolute path. A file that cannot be read has the empty one."""


def digests(paths: Iterable[Path | str]) -> Digests:
    return {str(path): _digest(Path(path)) for path in paths}


def files_of(feature: Feature, ending: str = "") -> Iterator[Path]:
    """Yield the files in a feature's folder but hidden ones, in the same order on every system."""
    if not isinstance(feature.files, Path):
        return
    for folder, inner, names in os.walk(feature.files):
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__pycache__")))
        for name in sorted(names):
            file = Path(folder, name)
            if name.endswith(ending) and not name.startswith(".") and file.is_file():
                yield file


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    except OSError:
        return ""
