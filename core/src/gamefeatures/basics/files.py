"""The one place where data files are read, and where a user's file is written."""

import codecs
import os
import shutil
import tomllib
import uuid
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from gamefeatures.basics.errors import DataError

MAX_NESTING = 100
MAX_FILE_BYTES = 64 * 2**20


def read_text(file: Traversable, label: str = "") -> str:
    """Read UTF-8, with or without a byte-order mark, or UTF-16 with one; or raise a DataError."""
    label = label or str(file)
    data = read_bytes(file, label)
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError(f"{label}: line {line} is not UTF-8. Save the file as UTF-8.") from None
    if "\0" in text:
        raise DataError(f"{label} is not UTF-8 or UTF-16 text. Save the file as UTF-8.")
    return text


def read_bytes(file: Traversable, label: str = "") -> bytes:
    """Read a file of up to 64 MiB, or raise a DataError."""
    label = label or str(file)
    try:
        with file.open("rb") as stream:
            # Asking for the whole limit at once would allocate it for every small file.
            data = stream.read(2**16)
            if len(data) == 2**16:
                data += stream.read(MAX_FILE_BYTES)
    except OSError as error:
        raise DataError(f"{label} cannot be read: {error.strerror or error}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise DataError(f"{label} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    return data


def encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"


def read_toml(file: Traversable, label: str) -> dict[str, Any]:
    too_deep = f"{label} is nested more than {MAX_NESTING} deep."
    try:
        table = tomllib.loads(read_text(file, label))
    except RecursionError:
        raise DataError(too_deep) from None
    except ValueError as error:
        raise DataError(f"{label} is not valid TOML: {error}.") from None
    if _depth(table) > MAX_NESTING:
        raise DataError(too_deep)
    return table


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file whole, or leave it as it was."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}. It is unchanged.") from None
    finally:
        if draft.exists():
            draft.unlink()


def _depth(table: dict[str, Any]) -> int:
    depth = 0
    level: list[Any] = [table]
    while level and depth <= MAX_NESTING:
        depth += 1
        level = [
            item
            for holder in level
            for item in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(item, dict | list)
        ]
    return depth


def walk(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    """Yield every file under a folder, with its path from there, in name order."""
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        if file.is_dir():
            yield from walk(file, f"{prefix}{file.name}/")
        else:
            yield prefix + file.name, file
