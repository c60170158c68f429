"""Works out a new lock, and fetches its wheels into a draft. The project and the store stay."""

import contextlib
import functools
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import Distribution
from pathlib import Path

import msgspec
from packaging.version import Version

from gamefeatures_mods.explaining import explain
from gamefeatures_mods.game_distributions import features_in, game_distributions
from gamefeatures_mods.indexes import Index, Wheel, fit
from gamefeatures_mods.installed import Lock, Locked
from gamefeatures_mods.needs import python_problem
from gamefeatures_mods.progress import ModsError, Watch
from gamefeatures_mods.resolving import Chosen, UnresolvedError, resolve
from gamefeatures_mods.store import Draft, is_stored, sha256_of
from gamefeatures_mods.writing_wheels import wheel_of


@functools.lru_cache(1024)
def _stand_in(name: str, version: str, requires: tuple[str, ...]) -> tuple[str, bytes]:
    return wheel_of(name, version, {}, requires)


class Planner:
    """The making of one plan. `packages` begin as the lock's, and end as the plan's."""

    def __init__(self, lock: Lock, indexes: Sequence[Index], watch: Watch) -> None:
        self.lock, self.watch, self.draft = lock, watch, Draft()
        self.packages = dict(lock.packages)
        self.wanted, self.packed = dict(lock.wanted), dict(lock.packed)
        self.places, self.pack_choices = list(lock.indexes), lock.pack_choices
        self.indexes = {each.place: each for each in indexes}
        self.host = game_distributions()
        self.exact: dict[str, Wheel] = {}
        """The wheels that must be used, if their names are needed at all."""
        self.held: set[str] = set()
        """The names that must keep their locked versions."""
        self.notes: list[str] = []
        self._listed: dict[tuple[str, str], list[Wheel] | None] = {}
        self._down: dict[str, ModsError] = {}
        self._taken: dict[Path | str, Wheel] = {}

    def on(self, index: Index, name: str) -> list[Wheel] | None:
        """Return a name's wheels on an index, which is asked once."""
        self.watch.tell("resolving")
        if index.place in self._down:
            raise self._down[index.place]
        if (index.place, name) not in self._listed:
            try:
                self._listed[index.place, name] = index.wheels(name)
            except ModsError as error:
                self._down[index.place] = error
                raise
        return self._listed[index.place, name]

    def offered(self, name: str) -> list[Wheel] | None:
        """Return a name's wheels: on the index that it came from, or on the first that has it."""
        if package := self.packages.get(name):
            index = self.indexes.get(package.index)
            return self.on(index, name) if index else None
        found = (self.on(index, name) for index in self.indexes.values())
        return next((each for each in found if each is not None), None)

    def take(self, wheel: Wheel) -> Wheel:
        """Fetch a wheel into the draft, check its hash and unpack it."""
        if wheel.where not in self._taken:
            file = self.draft.new_file(wheel.file)
            if isinstance(wheel.where, Path):
                shutil.copyfile(wheel.where, file)
            else:
                with file.open("wb") as stream:
                    self.indexes[wheel.index].fetch(wheel, stream, self.watch)
            taken = self.draft.take(file, wheel.sha256, wheel.index)
            if wheel.name and (taken.name, taken.version) != (wheel.name, wheel.version):
                raise ModsError(
                    f"{wheel.file} holds {taken.name} {taken.version}. It was not used."
                )
            is_public = isinstance(wheel.where, str) and not self.indexes[wheel.index].has_secrets
            url = str(wheel.where).partition("?")[0] if is_public else ""
            self._taken[wheel.where] = self._taken[taken.where] = replace(taken, url=url)
        return self._taken[wheel.where]

    def find(self, name: str, version: str, sha256: str) -> Wheel:
        """Fetch the wheel with this very hash, from whichever of the player's indexes has it."""
        why = "is on none of your indexes"
        for index in self.indexes.values():
            try:
                for each in self.on(index, name) or ():
                    if each.version == Version(version):
                        if each.sha256 in ("", sha256) and self.take(each).sha256 == sha256:
                            return self.take(each)
                        why = f"on {index.place} is another file: its hash differs"
            except ModsError as error:
                why = f"was not found: {str(error).rstrip('.')}"
        raise ModsError(f"{name} {version} {why}.")

    def mend(self) -> list[str]:
        """Fetch again what the store lacks, and return why for each that cannot be."""
        failures = []
        for package in list(self.packages.values()):
            is_here = is_stored(package) or self.draft.holds(package)
            if package.name in self.exact or (is_here and fit(package.file)):
                continue
            try:
                self.packages[package.name] = self._locked(self._again(package), package.needs)
            except ModsError as error:
                failures.append(
                    f"The files of {package.name} are missing. {error} Add its wheel or its index "
                    f"with `gamefeatures mods add`, or remove it."
                )
        return failures

    def solve(self, newest: Collection[str] = ()) -> None:
        """Choose versions: the newest for these names, and for others those that are locked."""
        self.notes += self.mend()
        asked = [*self.wanted.items(), *self.packed.items()]
        # uv lets those that come first have their way.
        requirements = [text for name, text in sorted(asked, key=lambda e: e[0] not in newest)]
        preferred = {
            name: each.version for name, each in self.packages.items() if name not in newest
        }
        settled = {name: [self._kept(each)] for name, each in self.packages.items()}
        for name, each in self.host.items():
            settled[name] = [self._empty_wheel(name, str(each.version), each.extras)]
        settled |= {name: [each] for name, each in self.exact.items() if name not in self.host}

        def attempt() -> dict[str, Chosen]:
            indexes = list(self.indexes.values())
            return resolve(requirements, settled, indexes, preferred, self.draft.folder, self.watch)

        def wheels_of(name: str) -> list[Wheel] | None:
            listed = settled.get(name) or self.offered(name)
            return listed and ([each for each in listed if not each.yanked] or listed)

        chosen = None
        with contextlib.suppress(UnresolvedError):  # If what is here will do, ask no index.
            chosen = None if newest else attempt()
        try:
            if chosen is None:
                settled |= self._with_other_versions(settled, newest)
                chosen = attempt()
        except UnresolvedError as error:
            why = explain(requirements, self.host, wheels_of, self._opened)
            raise ModsError(
                why or f"No set of versions suits all your mods. uv says: {error}"
            ) from None
        self._adopt(chosen, settled)

    def result(self) -> Lock:
        """Return the lock that has been worked out."""
        return Lock(
            packages=self.packages,
            wanted=self.wanted,
            indexes=tuple(self.places),
            packed=self.packed,
            pack_choices=self.pack_choices,
        )

    def _with_other_versions(
        self, settled: Mapping[str, list[Wheel]], newest: Collection[str]
    ) -> dict[str, list[Wheel]]:
        def listed(name: str) -> list[Wheel]:
            (kept,) = settled[name]
            try:
                others = [e for e in self.offered(name) or () if e.version != kept.version]
            except ModsError:
                if name in newest:
                    raise
                others = []
            usable = [kept, *(each for each in others if not each.yanked)]
            return sorted(usable, key=lambda each: each.version)

        names = list(self.packages.keys() - {*self.exact, *self.held, *self.host})
        with ThreadPoolExecutor(8) as threads:
            return dict(zip(names, threads.map(listed, names), strict=True))

    def _adopt(self, chosen: Mapping[str, Chosen], settled: Mapping[str, list[Wheel]]) -> None:
        needs: dict[str, set[str]] = {}
        for name in chosen.keys() - self.host.keys():
            for parent in chosen[
                name
            ].needed_by:  # One of the host's stands for who needs its extra.
                for each in chosen[parent].needed_by if parent in self.host else (parent,):
                    needs.setdefault(each, set()).add(name)
        packages, owners = {}, {f: "the game" for each in self.host.values() for f in each.features}
        for name in sorted(chosen.keys() - self.host.keys()):
            listed = settled.get(name) or self.offered(name) or ()
            fitting = [each for each in listed if each.version == chosen[name].version]
            if not fitting:
                raise ModsError(f"{name} {chosen[name].version} has left its index. Try again.")
            own, old = tuple(sorted(needs.get(name, set()) - {name})), self.packages.get(name)
            if old and old.sha256 == fitting[-1].sha256 and name not in self.exact:
                packages[name] = msgspec.structs.replace(old, needs=own)
            else:
                packages[name] = self._locked(self.take(fitting[-1]), own)
            for feature in packages[name].features:
                if (owner := owners.setdefault(feature, name)) != name:
                    raise ModsError(f'{name} and {owner} both have a feature named "{feature}".')
        self.packages = packages

    def _again(self, package: Locked) -> Wheel:
        version = Version(package.version)
        if not fit(package.file):  # The lock was made on another system.
            if others := [e for e in self.offered(package.name) or () if e.version == version]:
                return self.take(others[-1])
            raise ModsError(f"{package.file} does not suit this Python and system.")
        if package.wheel.is_file() and sha256_of(package.wheel) == package.sha256:
            kept = Wheel(package.name, version, package.file, package.wheel, package.sha256)
            return replace(self.take(kept), index=package.index, url=package.url)
        return self.find(package.name, package.version, package.sha256)

    def _kept(self, package: Locked) -> Wheel:
        """One whose wheel is lost stays as it is, so that it does not hold up the others."""
        wheel = self.draft.wheel(package)
        if not (wheel.is_file() and fit(package.file)):
            empty = self._empty_wheel(package.name, package.version, package.needs)
            return replace(empty, sha256=package.sha256)
        return Wheel(package.name, Version(package.version), package.file, wheel, package.sha256)

    def _empty_wheel(self, name: str, version: str, requires: Iterable[str]) -> Wheel:
        file, data = _stand_in(name, version, tuple(requires))
        (path := self.draft.folder / file).write_bytes(data)
        return Wheel(name, Version(version), file, path)

    def _opened(self, wheel: Wheel) -> Distribution:
        if wheel.where == self.draft.folder / wheel.file:
            wheel = replace(wheel, sha256="")
        folder = self.draft.unpacked(self.take(wheel).sha256)
        return Distribution.at(next(folder.glob("*.dist-info")))

    def _locked(self, wheel: Wheel, needs: tuple[str, ...]) -> Locked:
        opened = self._opened(wheel)
        # uv overlooks an upper bound.
        if problem := python_problem(opened.metadata, f"{wheel.name} {wheel.version}"):
            raise ModsError(problem)
        return Locked(
            name=wheel.name,
            version=str(wheel.version),
            file=wheel.file,
            sha256=wheel.sha256,
            needs=needs,
            features=features_in(opened),
            index=wheel.index,
            url=wheel.url,
        )
