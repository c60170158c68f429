"""The files of all projects' mods: each wheel, and a folder with it unpacked, named by its hash."""

import contextlib
import hashlib
import os
import re
import secrets
import shutil
import tempfile
import time
import weakref
from collections.abc import Collection, Iterator
from importlib.metadata import Distribution
from pathlib import Path

import filelock
from packaging.utils import canonicalize_name
from packaging.version import Version

from gamefeatures import DataError
from gamefeatures.files import move
from gamefeatures.wheels import is_unpacked, unpack_wheel
from gamefeatures_mods.indexes import Wheel, name_and_version
from gamefeatures_mods.installed import Locked, store_folder
from gamefeatures_mods.progress import ModsError, Watch

_SPARE_SECONDS = 24 * 3600
"""Until then, a game may be running a mod that has gone, and a command may be using its draft."""


class Draft:
    """A folder beside the store, for the wheels of a plan. It goes when the plan does."""

    def __init__(self) -> None:
        # Not `mkdtemp`: on Windows it tries for ever where it may not write.
        self.folder = store_folder() / "drafts" / secrets.token_hex(4)
        self.folder.mkdir(parents=True)
        self.discard = weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def new_file(self, name: str) -> Path:
        """Return a path of that name, where nothing is yet."""
        return Path(tempfile.mkdtemp(dir=self.folder)) / name

    def take(self, file: Path, expected: str = "", index: str = "") -> Wheel:
        """Check and unpack the wheel at a `new_file`. Its metadata says what it is."""
        if expected not in ("", digest := sha256_of(file)):
            raise ModsError(
                f"{file.name} is not the file that was promised: its SHA-256 is {digest}, "
                f"not {expected}. It was not used."
            )
        try:
            info = next(unpack_wheel(file, self.folder / "unpacked", digest).glob("*.dist-info"))
            metadata = Distribution.at(info).metadata
            name = canonicalize_name(metadata["Name"], validate=True)
            version = Version(metadata["Version"])
        except DataError as error:
            raise ModsError(str(error).replace(str(file), file.name)) from None
        except (ValueError, TypeError, LookupError):
            raise ModsError(f"{file.name} has damaged metadata. Tell its author.") from None
        proper = file.name
        if name_and_version(proper) != (name, version):  # A browser may have added " (1)".
            tag = re.search(r"^Tag: *([\w.-]+)", (info / "WHEEL").read_text("utf-8"), re.MULTILINE)
            proper = f"{name.replace('-', '_')}-{version}-{tag[1] if tag else 'py3-none-any'}.whl"
        (kept := self.folder / "wheels" / digest).mkdir(parents=True, exist_ok=True)
        return Wheel(name, version, proper, move(file, kept / proper), digest, index)

    def unpacked(self, sha256: str) -> Path:
        """Return where a wheel is unpacked: here if it was taken, and else in the store."""
        here = self.folder / "unpacked" / sha256
        return here if here.exists() else store_folder() / "unpacked" / sha256

    def wheel(self, package: Locked) -> Path:
        """Return where a wheel is: here if it was taken, and else in the store."""
        here = self.folder / "wheels" / package.sha256 / package.file
        return here if here.exists() else package.wheel

    def holds(self, package: Locked) -> bool:
        """Return whether a wheel was taken, and is not in the store yet."""
        return self.wheel(package) != package.wheel

    def put_in_store(self, package: Locked) -> None:
        """Move a wheel that was taken into the store, unless that has it whole."""
        if not is_unpacked(package.folder):
            package.folder.parent.mkdir(exist_ok=True)
            shutil.rmtree(package.folder, ignore_errors=True)
            move(self.unpacked(package.sha256), package.folder)
        package.wheel.parent.mkdir(parents=True, exist_ok=True)
        move(self.wheel(package), package.wheel)


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_stored(package: Locked) -> bool:
    """Return whether the store has a locked distribution's wheel, and all its files."""
    return package.wheel.is_file() and is_unpacked(package.folder)


@contextlib.contextmanager
def turn(watch: Watch) -> Iterator[None]:
    """Wait until no other command or thread is changing the store. A thread may nest these."""
    store_folder().mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(store_folder() / "turn.lock", is_singleton=True)
    while True:
        try:
            lock.acquire(timeout=0.1)
            break
        except filelock.Timeout:
            watch.tell("waiting")
    try:
        yield
    finally:
        lock.release()


def tidy(needed: Collection[str], until_now: Collection[str]) -> None:
    """Delete the wheels that are not `needed`, a day after they were last locked.

    Both hold hashes. What is in use on Windows waits for next time.
    """
    store, bin_ = store_folder(), Draft()
    for folder in (*store.glob("unpacked/*"), *store.glob("wheels/*"), *store.glob("drafts/*")):
        with contextlib.suppress(OSError):
            if folder.name in until_now:
                os.utime(folder)
            if folder.name not in needed and time.time() - folder.stat().st_mtime > _SPARE_SECONDS:
                folder.rename(bin_.new_file(folder.name))  # So that no half of it is ever seen.
    bin_.discard()


@contextlib.contextmanager
def disk_errors() -> Iterator[None]:
    """Turn an error of the disk into one for the player."""
    try:
        yield
    except OSError as error:
        where = error.filename or store_folder()
        raise ModsError(f"{where}: {error.strerror or error}. No mod has changed.") from None
