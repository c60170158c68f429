"""A change of mods that has been worked out and fetched, and can be looked at before it is made."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gamefeatures_mods.code import holds_code
from gamefeatures_mods.history import History, Step, lock_text
from gamefeatures_mods.indexes import keep_secrets
from gamefeatures_mods.installed import Lock
from gamefeatures_mods.planning import Planner
from gamefeatures_mods.progress import ModsError, Watch
from gamefeatures_mods.project_choices import Edit, try_edits
from gamefeatures_mods.store import disk_errors, is_stored, turn


@dataclass(frozen=True)
class PlannedChange:
    """One distribution that a plan installs, removes or changes."""

    name: str
    """The distribution's name."""
    old: str | None
    """The version that is installed now, or None if there is none."""
    new: str | None
    """The version afterwards, or None if it is removed. If it equals `old`, only files change."""
    features: tuple[str, ...]
    """The names of the features in the distribution. A library has none."""
    code: bool = False
    """Whether code comes with it, which can do all that a program can."""
    index: str = ""
    """The index that it comes from, or nothing if it comes from a file."""


class Plan:
    """What a method of `Mods` would do. Nothing changes until `apply`."""

    def __init__(
        self,
        project_file: Path,
        before: str,
        planner: Planner,
        old: Lock,
        edits: Sequence[Edit] = (),
        undos: list[Step] | None = None,
    ) -> None:
        """:meta private:"""
        try_edits(project_file, edits)
        self._project_file, self._before, self._planner = project_file, before, planner
        self._lock, self._edits, self._undos = planner.result(), list(edits), undos
        self._old = old
        self.changes: list[PlannedChange] = _changes(old, self._lock, planner)
        """The distributions that it would install, remove or change."""
        self.choices: dict[str, object] = {".".join(each.keys): each.new for each in edits}
        """The new values for `gamefeatures.toml`, by dotted key. None removes one."""
        self.notes: list[str] = planner.notes
        """Sentences to show the player with the changes, such as what was left out."""

    @property
    def code(self) -> bool:
        """Whether any of the changes installs code."""
        return any(each.code for each in self.changes)

    def apply(self, watch: Watch | None = None) -> None:
        """Make the whole change; or raise, and leave all as it was. It needs no network."""
        watch, draft = watch or Watch(), self._planner.draft
        with disk_errors(), turn(watch):
            history = History(self._project_file)
            if history.text() != self._before or not draft.folder.exists():
                raise ModsError("The mods have changed since this was planned. Try again.")
            coming = [each for each in self._lock.packages.values() if draft.holds(each)]
            for done, package in enumerate(coming):
                watch.tell("installing", package.name, done, len(coming))
                draft.put_in_store(package)
            watch.tell("installing", "", len(coming), len(coming))
            keep_secrets(self._planner.indexes.values())
            if self._before or self._edits or self._lock != self._old:
                history.commit(Step(lock_text(self._lock), self._edits), self._undos)
        draft.discard()


def _changes(old: Lock, new: Lock, planner: Planner) -> list[PlannedChange]:
    changes = []
    repaired = {
        name for name, e in new.packages.items() if planner.draft.holds(e) and not is_stored(e)
    }
    for name in sorted({*old.packages, *new.packages}):
        was, now = old.packages.get(name), new.packages.get(name)
        if now and (not was or was.sha256 != now.sha256 or name in repaired):
            code = holds_code(planner.draft.unpacked(now.sha256))
            version = was.version if was else None
            changes.append(PlannedChange(name, version, now.version, now.features, code, now.index))
        elif was and not now:
            changes.append(PlannedChange(name, was.version, None, was.features))
    return changes
