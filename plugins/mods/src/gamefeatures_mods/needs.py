"""What a mod needs of Python, of the host, of libraries and of other mods."""

import importlib.metadata
import platform
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from gamefeatures import FeatureError, GameFeaturesError, Scope
from gamefeatures_mods.code import holds_code
from gamefeatures_mods.installed import MEND
from gamefeatures_mods.libraries import needs_restart, project_name, use_library
from gamefeatures_mods.parcels import Parcel

if TYPE_CHECKING:
    from packaging.requirements import Requirement


class Needs:
    """Follows the requirements among one project's mods and libraries."""

    def __init__(self, parcels: Iterable[Parcel]) -> None:
        self._parcels = {project_name(each.name): each for each in parcels}

    def of(self, parcel: Parcel) -> list[Parcel]:
        """Return the mods and libraries that a parcel needs, however indirectly."""
        found = [parcel]
        for each in found:
            names = each.needs
            if names is None:
                names = tuple(project_name(need.name) for need in _requirements(each))
            others = dict.fromkeys(filter(None, map(self._parcels.get, names)))
            found += [other for other in others if other not in found]
        return found[1:]

    def has_code(self, parcel: Parcel) -> bool:
        """Return whether a parcel, or one that it needs, can run code. In doubt, it can."""
        try:
            every = [parcel, *self.of(parcel)]
            _mend(every)
        except GameFeaturesError:
            return True
        return any(each.problem or not each.folder.is_dir() or _runs(each) for each in every)

    def needs_restart(self, parcel: Parcel) -> bool:
        """Return whether this process is stuck with another version of one of its libraries."""
        return any(needs_restart(e.name, e.folder) for e in self.of(parcel) if not e.sources)

    def check(self, parcel: Parcel) -> None:
        """Raise if something that a parcel needs is missing, or in a version that will not do."""
        _mend(every := [parcel, *self.of(parcel)])
        for each in every:
            who = "It" if each is parcel else f'It needs "{each.name}", which'
            if each.problem or not each.folder.is_dir():
                raise FeatureError(f"{who} has lost its files. {each.problem or MEND}")
            _check_python(each, who)
            for need in _requirements(each):
                self._check_version(need, who)

    def problem(self, parcel: Parcel) -> str:
        """Return what `check` would raise, or nothing."""
        try:
            self.check(parcel)
        except GameFeaturesError as error:
            return str(error)
        return ""

    def open(self, parcel: Parcel, scope: Scope) -> list[str]:
        """Make a parcel's libraries importable, and return the names of the mods that it needs."""
        self.check(parcel)
        needed = self.of(parcel)
        for library in (each for each in needed if not each.sources):
            use_library(scope, library.name, library.folder)
        return [source.name for each in needed for source in each.sources]

    def _check_version(self, need: "Requirement", who: str) -> None:
        wanted = f"{need.name}{need.specifier}"
        try:
            other = self._parcels.get(project_name(need.name))
            version = version_of(other) if other else importlib.metadata.version(need.name)
        except importlib.metadata.PackageNotFoundError:
            raise FeatureError(
                f'{who} needs "{wanted}", which is not installed. '
                f'Run: gamefeatures mods add "{wanted}"'
            ) from None
        if need.specifier and not need.specifier.contains(version, prereleases=True):
            raise FeatureError(f'{who} needs "{wanted}", but {version} is installed.')


def version_of(parcel: Parcel) -> str:
    """Return a parcel's version, or "0" if it has none."""
    return parcel.version or next((e.version() for e in parcel.sources if e.version), "0")


def _mend(parcels: list[Parcel]) -> None:
    for mend in filter(None, (each.mend for each in parcels)):
        mend()


def _runs(parcel: Parcel) -> bool:
    if parcel.version:
        return holds_code(parcel.folder)
    # Of a project, only the packages would be installed, and not its tests or build scripts.
    return any(holds_code(path) for each in parcel.sources for path in each.packages.values())


def _metadata(parcel: Parcel) -> Any:
    if not parcel.is_distribution:
        return None
    if parcel.sources and (distribution := parcel.sources[0].distribution):
        return distribution.metadata
    info = next(parcel.folder.glob("*.dist-info"), None)
    return info and importlib.metadata.PathDistribution(info).metadata


def _requirements(parcel: Parcel) -> "list[Requirement]":
    try:
        metadata = _metadata(parcel)
        if not (lines := metadata and metadata.get_all("Requires-Dist")):
            return []
        from packaging.requirements import Requirement

        every = map(Requirement, lines)
        return [each for each in every if not each.marker or each.marker.evaluate({"extra": ""})]
    except (OSError, ValueError, TypeError, LookupError) as error:
        raise FeatureError(f"{parcel.place.name} has damaged metadata: {error}") from None


def _check_python(parcel: Parcel, who: str) -> None:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    running = platform.python_version().rstrip("+")
    try:
        wanted = SpecifierSet((_metadata(parcel) or {}).get("Requires-Python") or "")
    except (InvalidSpecifier, OSError) as error:
        raise FeatureError(f"{parcel.place.name} has damaged metadata: {error}") from None
    if not wanted.contains(running, prereleases=True):
        raise FeatureError(f"{who} needs Python {wanted}, and this is Python {running}.")
