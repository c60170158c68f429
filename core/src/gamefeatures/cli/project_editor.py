"""Edits `gamefeatures.toml`, keeping its comments, layout and encoding."""

import contextlib
import json
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from gamefeatures.experiences.project import EVERY_EXPERIENCE, Project, over_base, read_project
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.files import (
    encoding_of,
    parse_toml,
    read_bytes,
    read_text,
    write_atomically,
)
from gamefeatures.kernel.base.names import normal_name, spelling_in
from gamefeatures.kernel.base.paths import local_file
from gamefeatures.kernel.data.decode import Place, decode_as

_LOCK_SECONDS = 60


@contextlib.contextmanager
def edit_project(path: Path) -> Iterator["ProjectEditor"]:
    """Give a `with` block an editor of a project file, and save the file if the block succeeds.

    The file keeps its comments, layout and encoding. Other processes that edit it wait their turn.
    """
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
    """The text of a project file, which need not exist. Its changes are only in memory.

    Make one to read a file or to try changes out. To save them, get it from `edit_project`.
    """

    def __init__(self, path: Path) -> None:
        read_project(path)  # It names what is wrong with a file better than tomlkit would.
        self._path = path
        text = read_text(path, path.name) if path.exists() else ""
        self._encoding = encoding_of(read_bytes(path, path.name)) if path.exists() else "utf-8"
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._text = self._saved = text.replace("\r\n", "\n")

    def project(self) -> Project:
        """Return what the file says now, with the defaults of `GAMEFEATURES_BASE_PROJECT`."""
        name = self._path.name
        return over_base(decode_as(Project, parse_toml(self._text, name), Place(name)))

    def table(self) -> dict[str, Any]:
        """Return the file as plain data."""
        return tomllib.loads(self._text)

    def put(self, values: Mapping[tuple[str, ...], object]) -> None:
        """Set values, each by its path of keys, such as `("settings", "dash", "speed")`.

        None removes a key. If the result is no valid project file, this raises a DataError and
        changes nothing.
        """

        def edit(table: Any, new_table: Callable[[], Any]) -> bool:
            return sum(_put(table, keys, value, new_table) for keys, value in values.items()) > 0

        before = self._text
        self._rewrite(next(iter(values), ()), edit)
        try:
            self.project()
        except DataError:
            self._text = before
            raise

    def add_feature_url(self, url: str) -> None:
        """Add a URL to `features`.

        :meta private:
        """
        self._edit_list(["features"], add=url)

    def switch(self, experience: str, name: str, *, on: bool, listed: bool = True) -> None:
        """Move a feature into an experience's `enable` list, or into its `disable` list.

        With the experience "*", the feature leaves the opposite list of every experience. With
        `listed=False` it only leaves the opposite list, and goes back to its default.
        """
        verb, opposite = ("enable", "disable") if on else ("disable", "enable")
        for each in self.project().experiences if experience == EVERY_EXPERIENCE else [experience]:
            self._edit_list(["experiences", each, opposite], remove=name)
        if listed:
            self._edit_list(["experiences", experience, verb], add=name)

    def save(self) -> None:
        """Write the file, unless nothing has changed.

        :meta private:
        """
        if self._text == self._saved:
            return
        try:
            data = self._text.replace("\n", self._newline).encode(self._encoding)
        except UnicodeEncodeError:
            raise DataError(f"{self._path} cannot hold a path that is not text.") from None
        write_atomically(self._path, data)
        self._saved = self._text

    def _edit_list(self, keys: list[str], add: str = "", remove: str = "") -> None:
        self._rewrite(keys, lambda table, new_table: _edit(table, keys, add, remove, new_table))

    def _rewrite(self, keys: Sequence[str], edit: Callable[[Any, Callable[[], Any]], bool]) -> None:
        if not edit(wanted := self.table(), dict):
            return
        # Beside dotted keys, tomlkit may put a new table where it takes over the lines after it.
        for new_table in (tomlkit.table, tomlkit.inline_table):
            with contextlib.suppress(TOMLKitError, ValueError):
                document = tomlkit.parse(self._text)
                edit(document, new_table)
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
    table = _table_at(table, parents, new_table)
    key = spelling_in(table, last)
    fold = normal_name if parents else str  # At the top are paths, in which case counts.
    present = [each for each in table.get(key, ()) if fold(each) == (add or remove)]
    for each in present if remove else ():
        table[key].remove(each)
    if add and not present:
        table.setdefault(key, []).append(add)
    return bool(present) == bool(remove)


def _put(table: Any, keys: Sequence[str], value: object, new_table: Callable[[], Any]) -> bool:
    *parents, last = keys
    holder = _table_at(table, parents, new_table)
    if holder.get(key := spelling_in(holder, last)) == value:
        return False
    if value is not None:
        holder[key] = value
    elif len(holder) == 1 and parents:
        _put(table, parents, None, new_table)
    else:
        del holder[key]
    return True


def _table_at(table: Any, keys: Sequence[str], new_table: Callable[[], Any]) -> Any:
    for each in keys:
        if not isinstance(table.get(key := spelling_in(table, each)), Mapping):
            table[key] = tomlkit.inline_table() if isinstance(table, InlineTable) else new_table()
        table = table[key]
    return table


def _same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Unlike `==`, this holds for `nan` too."""
    return json.dumps(one, sort_keys=True, default=str) == json.dumps(
        other, sort_keys=True, default=str
    )
