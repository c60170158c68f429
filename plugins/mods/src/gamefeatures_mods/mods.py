"""`Mods`: the one door to a project's installed mods, for the command and for a screen."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from gamefeatures import Engine, Needed, local_file
from gamefeatures.modding import mod_places, mod_problem
from gamefeatures.project import ProjectEditor
from gamefeatures_mods import operations, sharing
from gamefeatures_mods.game_distributions import game_distributions
from gamefeatures_mods.history import History
from gamefeatures_mods.indexes import Index
from gamefeatures_mods.installed import Lock, parse_lock, read_lock
from gamefeatures_mods.packs import open_pack, write_pack
from gamefeatures_mods.plan import Plan
from gamefeatures_mods.planning import Planner
from gamefeatures_mods.progress import ModsError, Watch
from gamefeatures_mods.project_choices import (
    Edit,
    Table,
    edits_for_pack,
    edits_to_forget,
    shareable,
)
from gamefeatures_mods.store import disk_errors, turn

File = str | os.PathLike[str]


class Mods:
    """Plans changes to the mods of an engine's project.

    Make a new one, on the game's thread, for each piece of work. Its methods never touch the
    engine, so any thread may call them. Those that return a `Plan` download what the plan needs and
    change nothing.

    `indexes` are tried before the project's, and applying a plan remembers them. `watch` is told of
    progress. Call `apply_mods` after each change, since a `Mods` knows only the manifests that the
    engine has read.
    """

    def __init__(
        self, engine: Engine, *, indexes: Iterable[File] = (), watch: Watch | None = None
    ) -> None:
        self._places = mod_places(engine)
        project_file = self._places.project_file
        self._folder = project_file.parent.resolve()
        self._file = local_file(self._folder / project_file.name)
        self._watch = watch or Watch()
        self._given = [Index.at(os.fspath(each), self._folder, Path.cwd()) for each in indexes]
        for each in self._given:
            if each.folder and not each.folder.is_dir():
                raise ModsError(f"There is no folder {each.folder}. An index is a folder or a URL.")
            if not (each.folder or each.url):
                raise ModsError(f"{each.place} stands for a URL that is unknown here. Give that.")
        features = list(engine.features)
        self._personal = {each.name: each.personal for each in features}
        self._requires = {e.name: e.requires for e in features if e.is_mod}
        self._broken = {name for name in self._requires if mod_problem(engine, name)}
        self._games_own = {each.name: each.version for each in features if not each.is_mod}

    def indexes(self) -> list[str]:
        """Return the game's indexes and then the player's, as they are tried, without secrets."""
        return [each.place for each in self._indexes(read_lock(self._folder))]

    def available(self) -> dict[str, str]:
        """Return each name on the indexes that is not installed, with the first that has it."""
        lock = read_lock(self._folder)
        found = {name: e.place for e in reversed(self._indexes(lock)) for name in e.names()}
        return {n: found[n] for n in sorted(found.keys() - {*lock.packages, *game_distributions()})}

    def updates(self) -> dict[str, str]:
        """Return the newest version of each installed mod whose own index has a newer one."""
        lock = read_lock(self._folder)
        with disk_errors():
            return operations.newer_versions(Planner(lock, self._indexes(lock), self._watch))

    def add(self, *items: File) -> Plan:
        """Plan to install requirements, such as "ropes<2", or wheels, with all that they need."""
        return self._plan(lambda planner: operations.add(planner, [os.fspath(e) for e in items]))

    def remove(self, *names: str) -> Plan:
        """Plan to remove mods, and what only they needed. It raises if another needs one."""

        def work(planner: Planner) -> list[Edit]:
            operations.remove(planner, names, self._requires)
            going = (e for name, e in planner.lock.packages.items() if name not in planner.packages)
            return edits_to_forget(self._table(), {name for e in going for name in e.features})

        return self._plan(work)

    def update(self, *names: str) -> Plan:
        """Plan to update some mods, or all, each from the index that it came from."""
        return self._plan(lambda planner: operations.update(planner, names))

    def sync(self, needs: Iterable[Needed] = ()) -> Plan:
        """Plan to get exactly these features, and any locked files that are missing.

        `engine.needs` and `MissingFeaturesError.features` give them. The player's other mods stay.
        """
        present = self._games_own | self._drop_ins().versions
        return self._plan(lambda planner: operations.sync(planner, needs, present))

    def import_pack(self, path: File) -> Plan:
        """Plan to take a pack's mods and choices, in the place of the last pack's."""

        def work(planner: Planner) -> list[Edit]:
            with open_pack(local_file(Path(path))) as file:
                sharing.follow(planner, file, self._drop_ins().mods)
            packages = (planner.packages.get(each.name) for each in file.pack.packages)
            features = {*file.pack.loose, *(n for e in packages if e for n in e.features)}
            theirs = self._shareable(file.pack.choices, planner.notes, features)
            last, planner.pack_choices = planner.pack_choices, theirs
            return edits_for_pack(self._table(), last, theirs, features)

        return self._plan(work)

    def export_pack(self, path: File, *, with_files: bool = False) -> list[str]:
        """Write a pack, and return notes of what it leaves out."""
        notes, dropped = list[str](), self._drop_ins()
        with disk_errors(), turn(self._watch):
            lock = History(self._file).lock()
            choices = self._shareable(self._table(), notes)
            write_pack(Path(path), *sharing.pack_of(lock, dropped, choices, with_files))
        if dropped.broken:
            notes.append(f"These cannot start, and are left out: {', '.join(dropped.broken)}.")
        if dropped.mods and not with_files:
            names = ", ".join(each.name for each in dropped.mods)
            notes.append(f"From your mods folder, {names} can be shared only `--with-files`.")
        return notes

    def remove_index(self, place: File) -> Plan:
        """Plan to forget one of the player's indexes. Its mods stay, and get no updates."""

        def work(planner: Planner) -> None:
            going = Index.at(os.fspath(place), self._folder, Path.cwd()).place
            if going not in planner.places:
                raise ModsError(f"{going} is not an index that you added.")
            planner.places.remove(going)

        return self._plan(work)

    def add_indexes(self) -> Plan:
        """Plan only to remember the `indexes` that were given, once each has answered."""

        def work(planner: Planner) -> None:
            for each in self._given:
                planner.on(each, "gamefeatures")

        return self._plan(work)

    def undo(self) -> Plan:
        """Plan to undo the last change. If the lock file is damaged, plan to restore it instead."""
        with disk_errors():
            with turn(self._watch):
                history = History(self._file)
                before, (step, undos) = history.text(), history.way_back()
            lock, old = parse_lock(step.lock) or Lock(), history.last_whole()
            planner = Planner(lock, self._indexes(lock), self._watch)
            planner.notes += planner.mend()
            return Plan(self._file, before, planner, old, step.edits, undos)

    def _plan(self, work: Callable[[Planner], Sequence[Edit] | None]) -> Plan:
        with disk_errors():
            with turn(self._watch):
                history = History(self._file)
                before, lock = history.text(), history.lock()
            planner = Planner(lock, self._indexes(lock), self._watch)
            planner.places += {
                each.place: 0 for each in self._given if each.place not in lock.indexes
            }
            edits = work(planner) or ()
            return Plan(self._file, before, planner, lock, edits)

    def _indexes(self, lock: Lock) -> list[Index]:
        places = (*ProjectEditor(self._file).project().mod_indexes, *lock.indexes)
        found: dict[str, Index] = {}
        for each in (*self._given, *(Index.at(each, self._folder) for each in places)):
            if each.folder or each.url:
                found.setdefault(each.place, each)
        return list(found.values())

    def _drop_ins(self) -> sharing.DropIns:
        return sharing.drop_ins(self._places, self._broken | self._games_own.keys())

    def _table(self) -> Table:
        return ProjectEditor(self._file).table()

    def _shareable(self, table: Table, notes: list[str], coming: Iterable[str] = ()) -> Table:
        choices, left_out = shareable(table, dict.fromkeys(coming, ()) | self._personal)
        if left_out:
            notes.append(f"These are each player's own, and left out: {', '.join(left_out)}.")
        # As the pack will hold it, so that the next one is compared with its like.
        plain: Table = msgspec.json.decode(msgspec.json.encode(choices))
        return plain
