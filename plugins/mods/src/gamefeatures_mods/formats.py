"""The format numbers of this plugin's files. A later release's file is refused and left alone."""

from pathlib import Path
from typing import TypeVar

import msgspec

from gamefeatures import DataError, read_text


class NewerFormatError(DataError):
    """The error for a file of a later release. It is not damaged, so nothing replaces it."""


class Versioned(msgspec.Struct, frozen=True):
    """The one field that a JSON file has in every format."""

    format: int


V = TypeVar("V", bound=Versioned)


def check_format(label: object, found: int, newest: int) -> None:
    if found > newest:
        raise NewerFormatError(
            f"{label} has format {found}, and this release reads up to {newest}. "
            "Upgrade gamefeatures-mods."
        )


def decode_json(text: str, kind: type[V], label: object, newest: int) -> V:
    """Look at the number first, since a later format may have any other fields."""
    check_format(label, msgspec.json.decode(text, type=Versioned).format, newest)
    return msgspec.json.decode(text, type=kind)


def read_own_file(file: Path, kind: type[V], newest: int) -> V | None:
    """Read a file that only this plugin writes. One that is missing or damaged gives None."""
    try:
        return decode_json(read_text(file), kind, file, newest)
    except NewerFormatError:
        raise
    except (DataError, msgspec.DecodeError, RecursionError):
        return None
