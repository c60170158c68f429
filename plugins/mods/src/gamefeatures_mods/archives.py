"""Unpacks dropped zip files and wheels into the cache, once for each state of the file."""

import contextlib
import hashlib
import os
import sys
import time
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from gamefeatures import DataError

if TYPE_CHECKING:
    import zipfile

MOST_BYTES = 2**30
MOST_FILES = 20_000
DEEPEST = 40

_CONTENTS = ".contents"
"""Holds the archive's path, and then the names of its files. It is touched at each use."""
_SPARE_SECONDS = 24 * 3600
"""A running game may still use a version that has been replaced."""
_UTF8_FLAG = 0x800


def unpacked(archive: Path, cache: Path, *, thorough: bool = False) -> Path:
    """Return the folder of an archive's files, or raise a DataError.

    Cleaners of caches delete single files. Only if `thorough` are more than TOML files looked for.
    """
    try:
        folder = cache / "dropped" / _name_for(archive)
        if not _is_whole(folder, thorough):
            _unpack(archive, folder)
    except OSError as error:
        raise DataError(f"{archive.name} cannot be unpacked: {error.strerror or error}.") from None
    with contextlib.suppress(OSError):
        os.utime(folder / _CONTENTS)
    return folder


def _name_for(archive: Path) -> str:
    status = archive.stat()
    state = str(archive), status.st_size, status.st_mtime_ns, status.st_ctime_ns, sys.version
    return f"mod-{hashlib.sha256(ascii(state).encode()).hexdigest()[:24]}"


def _is_outdated(folder: Path) -> bool:
    """Return whether a folder's archive has changed or gone, and it was not used lately."""
    try:
        if time.time() - (folder / _CONTENTS).stat().st_mtime < _SPARE_SECONDS:
            return False
        archive = os.fsdecode((folder / _CONTENTS).read_bytes().partition(b"\0")[0])
        return _name_for(Path(archive)) != folder.name
    except OSError:
        return True


def _is_whole(folder: Path, thorough: bool) -> bool:
    try:
        names = (folder / _CONTENTS).read_bytes().split(b"\0")[1:]
    except OSError:
        return False
    needed = (
        name
        for name in names
        if thorough or name.lower().endswith((b".toml", b".txt", b"metadata", b".whl", b".zip"))
    )
    return all(os.path.exists(b"%s/%s" % (bytes(folder), name)) for name in needed)  # noqa: PTH110


def _unpack(archive: Path, folder: Path) -> None:
    import shutil

    import filelock

    from gamefeatures.files import move

    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(".draft")
    with filelock.FileLock(folder.with_name(".lock")):
        if _is_whole(folder, thorough=True):  # Another process was quicker.
            return
        for old in filter(_is_outdated, folder.parent.glob("mod-*")):
            with contextlib.suppress(OSError):
                (old / _CONTENTS).unlink(missing_ok=True)  # So that no half passes for whole.
                shutil.rmtree(old)
        try:
            shutil.rmtree(draft, ignore_errors=True)
            made = _extract(archive, draft / "files")
            names = (bytes(each.relative_to(made)) for each in made.rglob("*"))
            (made / _CONTENTS).write_bytes(b"\0".join([bytes(archive), *names]))
            shutil.rmtree(folder, ignore_errors=True)
            move(made, folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _extract(archive: Path, target: Path) -> Path:
    import lzma
    import shutil
    import zipfile
    import zlib

    from gamefeatures.wheels import unpack_wheel

    target.mkdir(parents=True)
    try:
        with zipfile.ZipFile(archive) as opened:
            members = _members(opened.infolist(), archive.name)
            if archive.suffix.lower() == ".whl":
                return unpack_wheel(archive, target, None)
            for parts, member in members.items():
                (file := target.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
                with opened.open(member) as source, file.open("wb") as stream:
                    shutil.copyfileobj(source, stream)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError):
        raise DataError(
            f"{archive.name} is damaged, or only half copied. Download or copy it again."
        ) from None
    except NotImplementedError:
        raise DataError(
            f"{archive.name} is packed in a way that cannot be read. Unpack it yourself."
        ) from None
    return target


def sizes_in(archive: Path) -> list[int]:
    """Return the size of each file in an archive. One that is damaged has none."""
    import zipfile

    with contextlib.suppress(zipfile.BadZipFile, ValueError), zipfile.ZipFile(archive) as opened:
        return [each.file_size for each in opened.infolist()]
    return []


def check_limits(label: str, sizes: list[int]) -> None:
    """Refuse a mod whose files are too many or too large."""
    if len(sizes) > MOST_FILES:
        raise DataError(f"{label} holds more than the limit of {MOST_FILES:,} files.")
    if sum(sizes) > MOST_BYTES:
        raise DataError(f"{label} holds more than the limit of {MOST_BYTES // 2**30} GiB.")


def _members(
    every: "list[zipfile.ZipInfo]", label: str
) -> "dict[tuple[str, ...], zipfile.ZipInfo]":
    check_limits(label, [each.file_size for each in every])
    members = {}
    for member in every:
        name = _name_of(member)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        # To Windows a colon is a drive or a stream, and ".. " is "..".
        if name.startswith("/") or any(":" in e or not e.strip(". ") for e in parts):
            raise DataError(f"{label} is refused: its file {name!r} could lie outside the mod.")
        if len(parts) > DEEPEST:
            raise DataError(f"{label} has folders that are nested more than {DEEPEST} deep.")
        if member.flag_bits & 1:
            raise DataError(f"{label} has a password. Unpack it yourself.")
        if parts and not (name.endswith("/") or "__MACOSX" in parts or parts[-1][:2] == "._"):
            members[parts] = member
    return members


def _name_of(member: "zipfile.ZipInfo") -> str:
    """Many programs write UTF-8 without saying so, and macOS splits letters from their accents."""
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))
