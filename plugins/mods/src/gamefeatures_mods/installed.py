"""Reads a project's lock file. Every game's start does this, so it needs no network and no uv."""

import os
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from gamefeatures import DataError, read_text
from gamefeatures.files import data_folder, parse_toml
from gamefeatures_mods.formats import NewerFormatError, check_format

LOCK_FILE = "pylock.toml"
FORMAT = 1
MEND = "Run `gamefeatures mods sync` to fetch it again."

Name = Annotated[str, Meta(pattern=r"\A[a-z0-9]+(-[a-z0-9]+)*\Z", max_length=200)]
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
VersionText = Annotated[str, Meta(pattern=r"\A[0-9][0-9A-Za-z.!+]*\Z", max_length=200)]
WheelName = Annotated[str, Meta(pattern=r"\A\w[\w.!+-]*\.whl\Z", max_length=250)]


class Locked(msgspec.Struct, frozen=True, kw_only=True):
    """One distribution of a lock: a mod, or a library that a mod needs."""

    name: str
    version: str
    file: str
    """The name of its wheel."""
    sha256: str
    needs: tuple[str, ...] = ()
    """The names of the locked distributions that it needs."""
    features: tuple[str, ...] = ()
    """The features in it. A library has none."""
    index: str = ""
    """The index that it came from, or nothing if it came as a file."""
    url: str = ""

    @property
    def folder(self) -> Path:
        """Where it is unpacked, as in `site-packages`. If that is gone, `MEND` says what to do."""
        return store_folder() / "unpacked" / self.sha256

    @property
    def wheel(self) -> Path:
        """Where its wheel is kept."""
        return store_folder() / "wheels" / self.sha256 / self.file


class Lock(msgspec.Struct, frozen=True, kw_only=True):
    """All that a project's lock file says."""

    packages: dict[str, Locked] = {}
    wanted: dict[str, str] = {}
    """The requirements that the player asked for, by name."""
    indexes: tuple[str, ...] = ()
    packed: dict[str, str] = {}
    """The requirements that the last pack brought, by name."""
    pack_choices: dict[str, Any] = {}
    """What the last pack put in `gamefeatures.toml`."""


def store_folder() -> Path:
    """Return the folder in which all of a user's projects keep their mods' files."""
    # A trial of `bisect` has a data folder of its own, and the same mods.
    return Path(os.environ.get("GAMEFEATURES_MODS") or data_folder() / "mods").absolute()


def installed(project: Path) -> list[Locked]:
    """Return what is locked in a project's folder, by name; or raise a DataError."""
    return list(read_lock(project).packages.values())


def read_lock(project: Path) -> Lock:
    """Read the lock in a project's folder. One that another tool wrote holds no mods."""
    path = project / LOCK_FILE
    return (parse_lock(read_text(path)) if path.exists() else None) or Lock()


def parse_lock(text: str) -> Lock | None:
    """Return what a lock's text says, or None if another tool wrote it."""
    try:
        table = parse_toml(text, "it")
        tools = table.get("tool")
        has_ours = isinstance(tools, dict) and "gamefeatures" in tools
        if not has_ours and table.get("created-by", "gamefeatures") != "gamefeatures":
            return None
        check_format(LOCK_FILE, msgspec.convert(table, _Head).tool.gamefeatures.format, FORMAT)
        file = msgspec.convert(table, _File)
    except NewerFormatError:
        raise
    except (DataError, msgspec.ValidationError) as error:
        raise damage(error) from None
    ours = file.tool.gamefeatures
    return Lock(
        packages={each.name: each.locked() for each in file.packages},
        wanted=ours.wanted,
        indexes=ours.indexes,
        packed=ours.packed,
        pack_choices=ours.pack_choices,
    )


def damage(cause: Exception) -> DataError:
    """Return the error for a lock that cannot be used."""
    advice = "`gamefeatures mods undo` puts back the last one."
    return DataError(f"{LOCK_FILE} is damaged: {str(cause).splitlines()[0].rstrip('.')}. {advice}")


class _Hashes(msgspec.Struct):
    sha256: Digest


class _Wheel(msgspec.Struct):
    name: WheelName
    hashes: _Hashes
    url: str = ""


class _Dependency(msgspec.Struct):
    name: Name


class _OfPackage(msgspec.Struct):
    features: tuple[str, ...] = ()
    index: str = ""


class _PackageTools(msgspec.Struct):
    gamefeatures: _OfPackage


class _Package(msgspec.Struct):
    name: Name
    version: VersionText
    wheels: tuple[_Wheel]
    tool: _PackageTools
    dependencies: tuple[_Dependency, ...] = ()

    def locked(self) -> Locked:
        (wheel,), ours = self.wheels, self.tool.gamefeatures
        return Locked(
            name=self.name,
            version=self.version,
            file=wheel.name,
            sha256=wheel.hashes.sha256,
            needs=tuple(each.name for each in self.dependencies),
            features=ours.features,
            index=ours.index,
            url=wheel.url,
        )


class _OfLock(msgspec.Struct, rename="kebab"):
    format: int
    wanted: dict[Name, str] = {}
    indexes: tuple[str, ...] = ()
    packed: dict[Name, str] = {}
    pack_choices: dict[str, Any] = {}


class _LockTools(msgspec.Struct):
    gamefeatures: _OfLock


class _Head(msgspec.Struct):
    tool: _LockTools


class _File(_Head):
    packages: tuple[_Package, ...]
