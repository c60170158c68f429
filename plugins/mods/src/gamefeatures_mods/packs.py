"""The pack file: a zip of a list of mods and choices, and perhaps the mods' wheels."""

import contextlib
import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from gamefeatures import DataError, write_atomically
from gamefeatures.files import check_nesting, check_replaceable
from gamefeatures_mods.formats import Versioned, decode_json
from gamefeatures_mods.installed import Digest, Name, VersionText, WheelName

FORMAT = 1
LIST = "gamefeatures-pack.json"
LARGEST_LIST = 2**20
LARGEST_FILES = 2**30
MOST_PACKAGES = 2000

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    UnicodeError,
    msgspec.DecodeError,
)


class Packed(msgspec.Struct, frozen=True, kw_only=True):
    """One distribution of a pack. Nothing says where it came from."""

    name: Name
    version: VersionText
    file: WheelName
    sha256: Digest
    wanted: bool
    """Whether it was asked for, and is not only needed by another."""
    extras: tuple[Name, ...] = ()


class Pack(Versioned, frozen=True):
    """All that a pack says."""

    packages: Annotated[tuple[Packed, ...], Meta(max_length=MOST_PACKAGES)]
    choices: dict[str, Any] = msgspec.field(default_factory=dict)
    """Laid out as in `gamefeatures.toml`."""
    loose: Annotated[dict[str, str], Meta(max_length=MOST_PACKAGES)] = msgspec.field(
        default_factory=dict
    )
    """The version of each mod from the maker's drop-in folder."""


def write_pack(path: Path, pack: Pack, wheels: Mapping[str, bytes]) -> None:
    """Write a pack whole, with these wheels by their file names. Only a pack is replaced."""
    listed = msgspec.json.format(msgspec.json.encode(pack)) + b"\n"
    if len(pack.packages) > MOST_PACKAGES:
        raise DataError(f"A pack holds up to {MOST_PACKAGES:,} mods and libraries.")
    _check_sizes(path, len(listed), sum(map(len, wheels.values())))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {LIST: listed, **wheels}.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    check_replaceable(path, "a pack", lambda start: start[:2] == b"PK" and LIST.encode() in start)
    write_atomically(path, buffer.getvalue())


class PackFile:
    """A pack that is open for reading."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        # Someone may have unpacked it, and zipped its folder again.
        self._archive, self._members = (
            archive,
            {
                each.filename.replace("\\", "/").rpartition("/")[2]: each
                for each in archive.infolist()
            },
        )
        if LIST not in self._members:
            raise DataError(f"{path} is not a pack. `gamefeatures mods add` installs a single mod.")
        infos = archive.infolist()
        _check_sizes(path, self._members[LIST].file_size, sum(each.file_size for each in infos))
        # Only these two are unpacked no further than they are read.
        if any(
            each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in infos
        ):
            raise zipfile.BadZipFile("it is neither stored nor deflated")
        with archive.open(self._members[LIST]) as stream:
            text = stream.read(LARGEST_LIST).decode("utf-8-sig")
        self.pack = decode_json(text, Pack, path, FORMAT)
        check_nesting(self.pack.choices, _holders_in, str(path))

    def holds(self, package: Packed) -> bool:
        """Return whether a distribution's wheel is inside."""
        return package.file in self._members

    def extract(self, package: Packed, target: Path) -> None:
        """Write a wheel that is inside to a file."""
        with self._archive.open(self._members[package.file]) as source, target.open("wb") as stream:
            shutil.copyfileobj(source, stream)


@contextlib.contextmanager
def open_pack(path: Path) -> Iterator[PackFile]:
    """Open a pack. Damage that is found at any time is a DataError."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield PackFile(path, archive)
    except _DAMAGE as error:
        if "not a zip" in str(error):
            raise DataError(f"{path} is not a pack, or its end is missing.") from None
        raise DataError(f"{path} is damaged: {error}.") from None


def _holders_in(holder: Any) -> list[Any]:
    items = holder.values() if isinstance(holder, dict) else holder
    return [each for each in items if isinstance(each, dict | list)]


def _check_sizes(path: Path, listed: int, files: int) -> None:
    if listed > LARGEST_LIST:
        raise DataError(f"The list in {path} is over the limit of {LARGEST_LIST // 2**20} MiB.")
    if files > LARGEST_FILES:
        raise DataError(f"The files in {path} are over the limit of {LARGEST_FILES // 2**30} GiB.")


def is_pack(path: Path) -> bool:
    """Return whether a file is a pack, whatever it is called."""
    try:
        with zipfile.ZipFile(path) as archive:
            return any(
                each.replace("\\", "/").split("/")[-1] == LIST for each in archive.namelist()
            )
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False  # Installing it as a mod will say what is wrong.
