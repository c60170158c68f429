"""Unpacks dropped zip files and wheels into the cache, once for each state of the file."""

import contextlib
import hashlib
import os
import sys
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
_UTF8_FLAG = 0x800


def unpacked(archive: Path, cache: Path, *, thorough: bool = False) -> Path:
    """Return the folder of an archive's files, or raise a DataError.

    Cleaners of caches delete single files. Only if `thorough` are more than TOML files looked for.
    """
    try:
        status = archive.stat()
        state = archive, status.st_size, status.st_mtime_ns, status.st_ctime_ns, sys.version
        folder = cache / f"dropped/mod-{hashlib.sha256(ascii(state).encode()).hexdigest()[:24]}"
        if not _is_whole(folder, thorough):
            _unpack(archive, folder)
    except OSError as error:
        raise DataError(f"{archive.name} cannot be unpacked: {error.strerror or error}.") from None
    return folder


def _is_whole(folder: Path, thorough: bool) -> bool:
    try:
        names = (folder / _CONTENTS).read_bytes().split(b"\0")
    except OSError:
        return False
    needed = (
        name
        for name in names
        if thorough or name.endswith((b".toml", b".txt", b"DATA", b".whl", b".zip"))
    )
    return all(os.path.exists(b"%s/%s" % (bytes(folder), name)) for name in needed)  # noqa: PTH110


def _unpack(archive: Path, folder: Path) -> None:
    import shutil

    import filelock

    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(".draft")
    with filelock.FileLock(folder.with_name(".lock")):
        if _is_whole(folder, thorough=True):  # Another process was quicker.
            return
        try:
            shutil.rmtree(draft, ignore_errors=True)
            made = _extract(archive, draft / "files")
            names = (bytes(each.relative_to(made)) for each in made.rglob("*"))
            (made / _CONTENTS).write_bytes(b"\0".join(list(names)))
            shutil.rmtree(folder, ignore_errors=True)
            made.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _extract(archive: Path, target: Path) -> Path:
    import lzma
    import shutil
    import zipfile
    import zlib

    from gamefeatures.wheels import local_wheel

    target.mkdir(parents=True)
    try:
        with zipfile.ZipFile(archive) as opened:
            members = _members(opened.infolist(), archive.name)
            if archive.suffix.lower() == ".whl":
                return local_wheel(archive, target, None)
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
