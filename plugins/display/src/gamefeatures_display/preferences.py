"""Small files of a player's own choices, which last from one run to the next."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomlkit

from gamefeatures import DataError, normal_name, read_bytes, read_text, write_atomically
from gamefeatures.files import parse_toml

T = TypeVar("T")

_FORMAT = 1
_MOST_BYTES = 2**16


class Preferences:
    """One TOML file. What is wrong in it is told to `complain`, and costs only that much.

    A value that cannot be written still holds until the window closes.
    """

    def __init__(self, path: Path, complain: Callable[[str], object]) -> None:
        self._path, self._complain = path, complain
        self._told: set[str] = set()
        self._values: dict[str, Any] = {}
        try:
            self._values = self._read()
        except DataError as error:
            self._tell(f"{error} The defaults are used.")

    def get(self, key: str, default: T, kind: object = None) -> T:
        """Return a value that is of this `kind`, or of the default's type; or else the default."""
        if (key := normal_name(key)) not in self._values:
            return default
        try:
            value: T = msgspec.convert(self._values[key], kind or type(default))
        except msgspec.ValidationError as error:
            self._tell(f"{self._path}: `{key}`: {error}. Its default is used.")
            return default
        return value

    def update(self, /, **values: object) -> None:
        values = {normal_name(key): value for key, value in values.items()}
        self._values |= values
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            text = tomlkit.dumps({"format": _FORMAT} | self._to_keep() | values)
            if len(text) > _MOST_BYTES:  # It could not be read again, and all of it would be lost.
                raise DataError(f"{self._path} would pass the limit of {_MOST_BYTES // 1024} KiB.")
            write_atomically(self._path, text.encode(errors="replace"))
        except (DataError, OSError) as error:
            self._tell(f"Your choices will not last: {error}")

    def _to_keep(self) -> dict[str, Any]:
        """Return what is in the file now, since another window may have written it."""
        try:
            return self._read()
        except _NewerError:
            raise
        except DataError:
            write_atomically(self._path.with_suffix(".damaged"), read_bytes(self._path))
            return self._values

    def _read(self) -> dict[str, Any]:
        if not os.path.lexists(self._path):
            return {}
        if len(text := read_text(self._path)) > _MOST_BYTES:
            raise DataError(f"{self._path} is larger than the limit of {_MOST_BYTES // 1024} KiB.")
        values: dict[str, Any] = {}
        for key, value in parse_toml(text, str(self._path)).items():
            if values.setdefault(normal_name(key), value) is not value:
                raise DataError(f'{self._path}: "{key}" is given twice, in two spellings.')
        if not isinstance(found := values.pop("format", _FORMAT), int):
            raise DataError(f"{self._path} is damaged: `format` is {found!r}, not a number.")
        if found > _FORMAT:
            raise _NewerError(
                f"{self._path} has format {found!r}, not {_FORMAT}. Upgrade gamefeatures-display."
            )
        return values

    def _tell(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self._complain(text)


class _NewerError(DataError):
    """The error for a file of a later release, which is never overwritten."""
