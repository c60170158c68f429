"""The save file: a zip of a summary, the state and perhaps a picture."""

from __future__ import annotations

import contextlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec

from gamefeatures import DataError, read_bytes, write_atomically
from gamefeatures.files import check_replaceable
from gamefeatures.state import GameFacts, SavedGame
from gamefeatures_saves.packing import pack, unpack

FORMAT = 1
SUMMARY, STATE, PICTURE = "gamefeatures-save.json", "state.msgpack", "picture.png"
LARGEST = {SUMMARY: 2**20, STATE: 64 * 2**20, PICTURE: 2**20}
"""In bytes, once unpacked."""

File = str | os.PathLike[str]

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class Label(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a menu shows of a save."""

    title: Annotated[str, msgspec.Meta(max_length=200)] = ""
    """The name to show, of at most 200 characters. If it is empty, menus show the file's name."""
    time: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    """When it was saved, with a time zone. With None, menus show when the file last changed."""


class _Versioned(msgspec.Struct, frozen=True):
    format: int


class Summary(_Versioned, frozen=True):
    """All that can be known of a save without unpacking its state."""

    game: GameFacts
    """What the saved game is made of, such as its map, its experience and its features."""
    parked: tuple[str, ...]
    """The names of the features that are not in the game, but whose state the save keeps."""
    label: Label
    """The title and the time that it was saved with."""


def check_target(path: Path) -> None:
    check_replaceable(path, "a saved game", looks_like_one)
    if is_newer(path):
        raise DataError(
            f"{path} has a newer format, and was left as it is. "
            "Upgrade gamefeatures-saves, or save under another name."
        )
    if not path.resolve().parent.is_dir():
        raise DataError(f"{path} cannot be written: there is no such folder.")


def is_newer(path: Path) -> bool:
    """Return whether a file is a later release's save, which this one must not replace."""
    with contextlib.suppress(*_DAMAGE, msgspec.DecodeError, DataError):
        if path.is_file():
            with zipfile.ZipFile(path) as archive:
                text = _member(archive, SUMMARY, path)
            return msgspec.json.decode(text, type=_Versioned).format > FORMAT
    return False


def write(path: Path, saved: SavedGame, label: Label, picture: bytes) -> None:
    """Replace a save whole, or leave it as it was and raise. Any thread may call this."""
    summary = Summary(FORMAT, saved.facts, tuple(saved.parked), label)
    try:
        members = {SUMMARY: msgspec.json.encode(summary), STATE: pack(saved), PICTURE: picture}
        msgspec.json.decode(members[SUMMARY], type=Summary)
    except (ValueError, msgspec.DecodeError) as error:
        raise DataError(f"{path} was not written, since it could not be read: {error}.") from None
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            if len(data) > LARGEST[name]:
                raise DataError(f"{path} was not written: {_over_limit(name)}")
            if data:  # With a ZipInfo's fixed date, equal games give equal files.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    check_target(path)
    write_atomically(path, buffer.getvalue())


def read(path: File) -> tuple[Summary, SavedGame]:
    with _opened(path) as archive:
        summary = _summary(archive, path)
        return summary, unpack(_member(archive, STATE, path), summary.game)


def read_summary(path: File) -> Summary:
    """Read what a saved game is made of. No feature is imported."""
    with _opened(path) as archive:
        return _summary(archive, path)


def read_picture(path: File) -> bytes:
    """Return the picture that was passed to `save`, or empty bytes if there was none."""
    with _opened(path) as archive:
        return _member(archive, PICTURE, path) if PICTURE in archive.namelist() else b""


@contextlib.contextmanager
def _opened(path: File) -> Iterator[zipfile.ZipFile]:
    data = read_bytes(Path(path))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if SUMMARY not in archive.namelist():
                raise zipfile.BadZipFile("its list of contents is wrong")
            yield archive
    except (*_DAMAGE, msgspec.DecodeError) as error:
        if not (looks_like_one(data[:4096]) or SUMMARY.encode() in data[-4096:]):
            raise DataError(f"{path} is {'not a saved game' if data else 'empty'}.") from None
        cause = "its end is missing" if "not a zip" in str(error) else error
        raise DataError(f"{path} is damaged: {cause}.") from None


def _summary(archive: zipfile.ZipFile, path: File) -> Summary:
    text = _member(archive, SUMMARY, path)
    if (found := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
        raise DataError(
            f"{path} has format {found}, and this release reads up to {FORMAT}. "
            "Upgrade gamefeatures-saves."
        )
    return msgspec.json.decode(text, type=Summary)


def _member(archive: zipfile.ZipFile, name: str, path: File) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"it lacks {name}")
    info = archive.getinfo(name)
    if info.file_size > LARGEST[name]:
        raise DataError(f"{path} cannot be read: {_over_limit(name)}")
    # Only these two are unpacked no further than they are read.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is neither stored nor deflated")
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def _over_limit(name: str) -> str:
    return f"{name} in it is larger than the limit of {LARGEST[name] // 2**20} MiB."


def looks_like_one(start: bytes) -> bool:
    return start.startswith(b"PK") and SUMMARY.encode() in start
