"""Installs wheels into a cache that never shows half of one: a folder for each, named by hash."""

import configparser
import hashlib
import io
import lzma
import re
import shutil
import sys
import tempfile
import warnings
import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import cast
from urllib.parse import unquote, urlsplit

import filelock
import installer
from installer.destinations import SchemeDictionaryDestination
from installer.exceptions import InstallerError
from installer.records import InvalidRecordEntry, parse_record_file
from installer.sources import WheelFile
from installer.utils import get_launcher_kind, parse_metadata_file
from packaging.tags import parse_tag, sys_tags

from gamefeatures.kernel.base.errors import DataError, FeatureError
from gamefeatures.kernel.base.files import MAX_NESTING, move
from gamefeatures.packages.downloads import check_download_url, download

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MEMBERS = 100_000

_DRAFT = ".unpacking"
_TAGS_IN_NAME = re.compile(r"\w+-[^-]+(?:-\d\w*)?-((?:[\w.]+-){2}[\w.]+)\.whl")
_DAMAGED = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, FileExistsError),
    *(InstallerError, InvalidRecordEntry, configparser.Error, AssertionError, KeyError, ValueError),
)


def remote_wheel(url: str, cache: Path, *, may_download: bool) -> Path | None:
    """Return the folder of the wheel at a URL, or None if that would take a forbidden download."""
    digest, address = expected_digest(url), url.partition("#")[0]
    if digest is None:
        raise DataError(f"{url} needs its checksum. End the URL with #sha256=<64 hex digits>.")
    check_download_url(url)
    try:
        if is_unpacked(cache / digest):
            return _installed(None, address, cache / digest)
        if not may_download:
            return None
        cache.mkdir(parents=True, exist_ok=True)
        # Not in the cache: on Windows, this tries for ever where it may not write.
        with tempfile.TemporaryFile() as file:
            download(address, file)
            stream = cast(io.BufferedIOBase, file)  # On Windows it is a wrapper of one.
            return _installed(stream, address, cache / _digest(stream, address, digest))
    except OSError as error:
        raise FeatureError(f"{address} could not be unpacked into {cache}: {error}") from None


def unpack_wheel(path: Path, cache: Path, digest: str | None) -> Path:
    """Unpack a wheel into a folder of `cache` that is named by its SHA-256, and return that.

    The folder appears whole or not at all. A wheel that is damaged, is for another Python, or
    differs from a given `digest` is a DataError.
    """
    try:
        with path.open("rb") as stream:
            return _installed(stream, str(path), cache / _digest(stream, str(path), digest))
    except OSError as error:
        raise FeatureError(f"{path} could not be unpacked into {cache}: {error}") from None


def expected_digest(url: str) -> str | None:
    found = re.fullmatch(r"sha256=([0-9a-fA-F]{64})", urlsplit(url).fragment.strip())
    return found[1].lower() if found else None


def _digest(stream: io.BufferedIOBase, label: str, expected: str | None) -> str:
    stream.seek(0)
    digest = hashlib.file_digest(stream, "sha256").hexdigest()
    if expected not in (None, digest):
        raise DataError(f"{label} has the SHA-256 {digest}, not {expected}. It was not used.")
    return digest


def _installed(stream: io.BufferedIOBase | None, label: str, folder: Path) -> Path:
    """Return a wheel's folder, filled from `stream` if need be, once it is known to run here."""
    cache = folder.parent
    if (stream and not is_unpacked(folder)) or any(cache.glob(f"{_DRAFT}*")):
        cache.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(cache.with_suffix(".lock")):
            for abandoned in cache.glob(f"{_DRAFT}*"):  # Its maker would hold the lock.
                shutil.rmtree(abandoned, ignore_errors=True)
            if stream and not is_unpacked(folder):
                _install(stream, label, folder)
    # Several Pythons share the cache, so a wheel that is there may not suit this one.
    _check_tags(label, next(folder.glob("*.dist-info/WHEEL")).read_text("utf-8"))
    return folder


def is_unpacked(folder: Path) -> bool:
    """Return whether a folder from `unpack_wheel` is there, and still has all its files."""
    # Cleaners of caches delete files one by one, and leave the folders.
    marker = next(folder.glob("*.dist-info/INSTALLER"), None)
    if marker is None or not (record := marker.with_name("RECORD")).is_file():
        return False
    rows = parse_record_file(record.read_text("utf-8").splitlines())
    return all((folder / path).exists() for path, *_ in rows)


def _install(stream: io.BufferedIOBase, label: str, folder: Path) -> None:
    draft = folder.with_name(_DRAFT)
    schemes = {name: str(draft / f".{name}") for name in ("scripts", "headers", "data")}
    schemes["purelib"] = schemes["platlib"] = str(draft)
    destination = SchemeDictionaryDestination(schemes, sys.executable, get_launcher_kind())
    try:
        with zipfile.ZipFile(stream) as archive, warnings.catch_warnings(action="ignore"):
            _check_members(archive, label)
            # installer reads the name of the file, which a browser or a server may have changed.
            archive.filename = f"{_metadata_stem(archive, label)}-py3-none-any.whl"
            installer.install(WheelFile(archive), destination, {"INSTALLER": b"gamefeatures\n"})
        shutil.rmtree(folder, ignore_errors=True)
        move(draft, folder)
    except _DAMAGED as error:
        cause = error.args[-1] if error.args else "its entry points are damaged"
        raise DataError(f"{label} is not a usable wheel: {str(cause).rstrip('.')}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _metadata_stem(archive: zipfile.ZipFile, label: str) -> str:
    for name in archive.namelist():
        if (top := name.partition("/")[0]).endswith(".dist-info"):
            return top.removesuffix(".dist-info")
    raise DataError(f"{label} is not a wheel: it has no .dist-info folder.")


def _check_tags(label: str, wheel_file: str) -> None:
    name = unquote(PureWindowsPath(label.partition("?")[0]).name)
    inside = parse_metadata_file(wheel_file).get_all("Tag", [])
    named = _TAGS_IN_NAME.fullmatch(name)
    for tags in filter(None, (inside, named and [named[1]])):
        if {each for tag in tags for each in parse_tag(tag)}.isdisjoint(sys_tags()):
            raise DataError(
                f"{label} was built for {', '.join(tags)}, and this Python is {next(sys_tags())}. "
                "Use a wheel for this Python and system."
            )


def _check_members(archive: zipfile.ZipFile, label: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // 2**30
        raise DataError(f"{label} unpacks to more than the limit of {limit} GiB.")
    if len(archive.infolist()) > MAX_MEMBERS:
        raise DataError(f"{label} holds more than the limit of {MAX_MEMBERS:,} files.")
    for name in archive.namelist():
        path = PureWindowsPath(name)  # It knows both kinds of slash.
        if path.anchor or ".." in path.parts:
            raise DataError(f"{label} is refused: its file {name!r} lies outside the wheel.")
        if len(path.parts) > MAX_NESTING:
            raise DataError(f"{label} has folders that are nested more than {MAX_NESTING} deep.")
