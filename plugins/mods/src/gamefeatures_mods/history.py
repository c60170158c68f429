"""Writes a project's lock, and keeps the earlier ones for `undo`.

Replacing the lock is what makes a change happen. The change is noted first, so that if the process
is killed, the next one can tell whether it happened, and finish it.
"""

import contextlib
import hashlib
import os
import re
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from packaging.requirements import Requirement
from packaging.version import Version

from gamefeatures import DataError, read_text, write_atomically
from gamefeatures_mods.formats import NewerFormatError, Versioned, read_own_file
from gamefeatures_mods.installed import (
    FORMAT,
    LOCK_FILE,
    Lock,
    Locked,
    damage,
    parse_lock,
    store_folder,
)
from gamefeatures_mods.progress import ModsError
from gamefeatures_mods.project_choices import Edit, make_edits
from gamefeatures_mods.store import tidy

MOST_UNDOS = 10
_RECORD_FORMAT = 1


class Step(msgspec.Struct, frozen=True):
    """A way to go: the lock's text to write, and the edits to make to `gamefeatures.toml`."""

    lock: str
    edits: list[Edit] = []


class _Record(Versioned, frozen=True):
    project: bytes
    lock: str = ""
    """As it was last written. It keeps the mods of a project that has been moved."""
    undos: list[Step] = msgspec.field(default_factory=list)
    pending: Step | None = None
    undos_then: list[Step] = msgspec.field(default_factory=list)


class History:
    """One project's locks. Use it only during one's `turn`."""

    def __init__(self, project_file: Path) -> None:
        self._project_file, self._lock = project_file, project_file.with_name(LOCK_FILE)
        folder = os.fsencode(project_file.parent)
        self._file = store_folder() / "projects" / f"{hashlib.sha256(folder).hexdigest()[:32]}.json"
        self._record = _read(self._file) or _Record(_RECORD_FORMAT, folder)
        if pending := self._record.pending:
            if self.text() == pending.lock:
                make_edits(project_file, pending.edits)
                self._write(_Record(_RECORD_FORMAT, folder, pending.lock, self._record.undos_then))
            else:
                self._write(_Record(_RECORD_FORMAT, folder, self._record.lock, self._record.undos))

    def text(self) -> str:
        """Return the lock's text, or nothing if there is no lock."""
        try:
            return read_text(self._lock, LOCK_FILE) if self._lock.exists() else ""
        except DataError as error:  # `undo` must get past it.
            return str(error)

    def lock(self) -> Lock:
        """Return the lock, or raise if it is not ours to replace."""
        lock = parse_lock(read_text(self._lock, LOCK_FILE)) if self._lock.exists() else Lock()
        if lock is None:
            raise ModsError(
                f"{self._lock} is another tool's, and was left as it is. "
                "Rename it, such as to pylock.dev.toml."
            )
        try:  # A game's start has no need of these, so its reader leaves them unchecked.
            for each in lock.packages.values():
                Version(each.version)
            for text in (*lock.wanted.values(), *lock.packed.values()):
                if Requirement(text).url:
                    raise ValueError("a requirement has a URL")
        except ValueError as error:
            raise damage(error) from None
        return lock

    def last_whole(self) -> Lock:
        """Return the lock, or an empty one if it is damaged."""
        try:
            return self.lock()
        except NewerFormatError:
            raise
        except DataError:
            return Lock()

    def way_back(self) -> tuple[Step, list[Step]]:
        """Return the step that undoes the last change, and the undos that are left after it."""
        record = self._record
        if record.lock and self.last_whole() != parse_lock(record.lock):
            return Step(record.lock), record.undos
        if not record.undos:
            self.lock()
            raise ModsError(
                "There is no change of mods to undo. Undo covers what came from an index, a wheel "
                "or a pack. It does not cover switches, zip files or folders."
            )
        return record.undos[-1], record.undos[:-1]

    def commit(self, step: Step, undos: list[Step] | None) -> None:
        """Take a step, or raise and leave all as it was. With no `undos`, it adds its own."""
        record, before = self._record, self._lock.read_bytes() if self._lock.exists() else None
        if undos is None:
            back = Step(self.text() or lock_text(Lock()), [each.reversed() for each in step.edits])
            is_change = step.edits or parse_lock(back.lock) != parse_lock(step.lock)
            undos = [*record.undos, back][-MOST_UNDOS:] if is_change else record.undos
        self._write(msgspec.structs.replace(record, pending=step, undos_then=undos))
        try:
            self._lock.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._lock, step.lock.encode())
            make_edits(self._project_file, step.edits)
        except BaseException:
            make_edits(self._project_file, [each.reversed() for each in step.edits])
            if before is None:
                self._lock.unlink(missing_ok=True)
            elif self._lock.read_bytes() != before:
                write_atomically(self._lock, before)
            self._write(record)
            raise
        with contextlib.suppress(DataError, OSError):  # It has happened. The rest can wait.
            self._write(_Record(_RECORD_FORMAT, record.project, step.lock, undos))
            tidy(_hashes_in_use(), _hashes_in(record.lock))

    def _write(self, record: _Record) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._file, msgspec.json.encode(record))
        self._record = record


def lock_text(lock: Lock) -> str:
    """Return a lock as a standard `pylock.toml`."""
    ours = {"format": FORMAT, "indexes": lock.indexes, "wanted": dict(sorted(lock.wanted.items()))}
    if lock.packed or lock.pack_choices:
        ours |= {"packed": lock.packed, "pack-choices": lock.pack_choices}
    packages = [_package(lock.packages[name]) for name in sorted(lock.packages)]
    head = {"lock-version": "1.0", "created-by": "gamefeatures"}
    return tomlkit.dumps({**head, "packages": packages, "tool": {"gamefeatures": ours}})


def _package(package: Locked) -> dict[str, Any]:
    folder = "" if "://" in package.index else package.index
    place = {"url": package.url} if package.url else {"path": Path(folder, package.file).as_posix()}
    return {
        "name": package.name,
        "version": package.version,
        "dependencies": [{"name": each} for each in package.needs],
        "wheels": [{"name": package.file, **place, "hashes": {"sha256": package.sha256}}],
        "tool": {"gamefeatures": {"features": package.features, "index": package.index}},
    }


def _read(file: Path) -> _Record | None:
    return read_own_file(file, _Record, _RECORD_FORMAT)


def _hashes_in_use() -> set[str]:
    """Any hash in a lock or a record counts, so that damage to one costs no mod."""
    texts = []
    for file in store_folder().glob("projects/*.json"):
        texts.append(file.read_text("utf-8", "replace"))
        if (record := _read(file)) and (
            lock := Path(os.fsdecode(record.project), LOCK_FILE)
        ).exists():
            texts.append(read_text(lock))
    return _hashes_in("\n".join(texts))


def _hashes_in(text: str) -> set[str]:
    return set(re.findall(r"\b[0-9a-f]{64}\b", text))
