"""Edits `gamefeatures.toml`, keeping its comments, layout and encoding."""

import contextlib
import json
import os
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from gamefeatures.experiences.project import Project, read_project
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.files import encoding_of, read_bytes, read_text, write_atomically
from gamefeatures.kernel.base.names import normal_name, spelling_in
from gamefeatures.kernel.base.paths import local_file
from gamefeatures.kernel.data.decode import Place, decode_as

_LOCK_SECONDS = 60


@contextlib.contextmanager
def editing(path: Path) -> Iterator["ProjectEditor"]:
    """Edit a project file and save it. Other commands that edit it wait their turn."""
    path = local_file(path)
    real = Path(os.path.realpath(path))
    # This kind of lock leaves no file in the user's folder.
    lock = filelock.SoftFileLock(real.with_name(f".{real.name}.lock"), timeout=_LOCK_SECONDS)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise DataError(
            f"Another command is editing {path}. If none is running, delete {lock.lock_file}."
        ) from None
    except OSError as error:
        raise DataError(f"{real} cannot be written: {error.strerror}. It is unchanged.") from None
    try:
        yield (editor := ProjectEditor(path))
        editor.save()
    finally:
        lock.release()


class ProjectEditor:
    """The text of a project file, changed in memory until `save`."""

    def __init__(self, path: Path) -> None:
        read_project(path)  # It names what is wrong with a file better than tomlkit would.
        self._path = path
        text = read_text(path, path.name) if path.exists() else ""
        self._encoding = encoding_of(read_bytes(path, path.name)) if path.exists() else "utf-8"
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._text = text.replace("\r\n", "\n")

    def project(self) -> Project:
        """Return what the file will say once it is saved."""
        return decode_as(Project, tomllib.loads(self._text), Place(self._path.name))

    def add_feature_url(self, url: str) -> None:
        self._edit_list(["features"], add=url)

    def switch(self, experience: str, name: str, verb: str, installed: bool) -> None:
        """List a feature under `verb`, and take it off the opposite list."""
        opposite = "disable" if verb == "enable" else "enable"
        self._edit_list(["experiences", experience, opposite], remove=name)
        if installed:
            self._edit_list(["experiences", experience, verb], add=name)

    def save(self) -> None:
        try:
            data = self._text.replace("\n", self._newline).encode(self._encoding)
        except UnicodeEncodeError:
            raise DataError(f"{self._path} cannot hold a path that is not text.") from None
        write_atomically(self._path, data)

    def _edit_list(self, keys: list[str], add: str = "", remove: str = "") -> None:
        wanted = tomllib.loads(self._text)
        if not _edit(wanted, keys, add, remove, dict):
            return
        # Beside dotted keys, tomlkit may put a new table where it takes over the lines after it.
        for new_table in (tomlkit.table, tomlkit.inline_table):
            with contextlib.suppress(TOMLKitError, ValueError):
                document = tomlkit.parse(self._text)
                _edit(document, keys, add, remove, new_table)
                if _same(tomllib.loads(text := tomlkit.dumps(document)), wanted):
                    self._text = text
                    return
        raise DataError(
            f"{self._path} is laid out in a way that cannot be edited safely, and is unchanged. "
            f"Change `{'.'.join(keys)}` by hand."
        )


def _edit(table: Any, keys: list[str], add: str, remove: str, new_table: Callable[[], Any]) -> bool:
    """Add a name to the list at `keys`, or remove one, and return whether that changed it."""
    *parents, last = keys
    for parent in parents:
        if (key := spelling_in(table, parent)) not in table:
            table[key] = tomlkit.inline_table() if isinstance(table, InlineTable) else new_table()
        table = table[key]
    key = spelling_in(table, last)
    fold = normal_name if parents else str  # At the top are paths, in which case counts.
    present = [each for each in table.get(key, ()) if fold(each) == (add or remove)]
    for each in present if remove else ():
        table[key].remove(each)
    if add and not present:
        table.setdefault(key, []).append(add)
    return bool(present) == bool(remove)


def _same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Unlike `==`, this holds for `nan` too."""
    return json.dumps(one, sort_keys=True, default=str) == json.dumps(
        other, sort_keys=True, default=str
    )
