"""What a mod needs of Python, of the host, of libraries and of other mods."""

import importlib.metadata
import platform
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from gamefeatures import FeatureError, GameFeaturesError, Scope
from gamefeatures_mods.candidates import Candidate
from gamefeatures_mods.code import holds_code
from gamefeatures_mods.installed import MEND
from gamefeatures_mods.libraries import needs_restart, project_name, use_library

if TYPE_CHECKING:
    from packaging.requirements import Requirement


class Needs:
    """Follows the requirements among one project's mods and libraries."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self._candidates = {project_name(each.name): each for each in candidates}

    def of(self, candidate: Candidate) -> list[Candidate]:
        """Return the mods and libraries that a candidate needs, however indirectly."""
        found = [candidate]
        for each in found:
            names = each.needs
            if names is None:
                names = tuple(project_name(need.name) for need in _requirements(each))
            others = dict.fromkeys(filter(None, map(self._candidates.get, names)))
            found += [other for other in others if other not in found]
        return found[1:]

    def has_code(self, candidate: Candidate) -> bool:
        """Return whether a candidate, or one that it needs, can run code. In doubt, it can."""
        try:
            every = [candidate, *self.of(candidate)]
            _mend(every)
        except GameFeaturesError:
            return True
        return any(each.problem or not each.folder.is_dir() or _runs(each) for each in every)

    def needs_restart(self, candidate: Candidate) -> bool:
        """Return whether this process is stuck with another version of one of its libraries."""
        return any(needs_restart(e.name, e.folder) for e in self.of(candidate) if not e.sources)

    def check(self, candidate: Candidate) -> None:
        """Raise if something that it needs is missing, or in a version that will not do."""
        _mend(every := [candidate, *self.of(candidate)])
        for each in every:
            who = "It" if each is candidate else f'It needs "{each.name}", which'
            if each.problem or not each.folder.is_dir():
                raise FeatureError(f"{who} has lost its files. {each.problem or MEND}")
            requirements = _requirements(each)
            if problem := python_problem(_metadata(each) or {}, who):
                raise FeatureError(problem)
            for need in requirements:
                self._check_version(need, who)

    def problem(self, candidate: Candidate) -> str:
        """Return what `check` would raise, or nothing."""
        try:
            self.check(candidate)
        except GameFeaturesError as error:
            return str(error)
        return ""

    def open(self, candidate: Candidate, scope: Scope) -> list[str]:
        """Make its libraries importable, and return the names of the mods that it needs."""
        self.check(candidate)
        needed = self.of(candidate)
        for library in (each for each in needed if not each.sources):
            use_library(scope, library.name, library.folder)
        return [source.name for each in needed for source in each.sources]

    def _check_version(self, need: "Requirement", who: str) -> None:
        wanted = f"{need.name}{need.specifier}"
        try:
            other = self._candidates.get(project_name(need.name))
            version = version_of(other) if other else importlib.metadata.version(need.name)
        except importlib.metadata.PackageNotFoundError:
            raise FeatureError(
                f'{who} needs "{wanted}", which is not installed. '
                f'Run: gamefeatures mods add "{wanted}"'
            ) from None
        if need.specifier and not need.specifier.contains(version, prereleases=True):
            raise FeatureError(f'{who} needs "{wanted}", but {version} is installed.')


def version_of(candidate: Candidate) -> str:
    """Return a candidate's version, or "0" if it has none."""
    return candidate.version or next((e.version() for e in candidate.sources if e.version), "0")


def allows_this_python(specifier: str | None) -> bool:
    """Return whether a `Requires-Python` does. Installers pass over one that is malformed."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        allowed = SpecifierSet(specifier or "")
    except InvalidSpecifier:
        return True
    return allowed.contains(platform.python_version().rstrip("+"), prereleases=True)


def python_problem(metadata: Any, who: str) -> str:
    """Return why a distribution is not for this Python, or nothing."""
    if allows_this_python(wanted := metadata.get("Requires-Python")):
        return ""
    return f"{who} needs Python {wanted}, and the game has Python {platform.python_version()}."


def _mend(candidates: list[Candidate]) -> None:
    for mend in filter(None, (each.mend for each in candidates)):
        mend()


def _runs(candidate: Candidate) -> bool:
    if candidate.version:
        return holds_code(candidate.folder)
    # Of a project, only the packages would be installed, and not its tests or build scripts.
    return any(holds_code(path) for each in candidate.sources for path in each.packages.values())


def _metadata(candidate: Candidate) -> Any:
    if not candidate.is_distribution:
        return None
    if candidate.sources and (distribution := candidate.sources[0].distribution):
        return distribution.metadata
    info = next(candidate.folder.glob("*.dist-info"), None)
    return info and importlib.metadata.PathDistribution(info).metadata


def _requirements(candidate: Candidate) -> "list[Requirement]":
    try:
        metadata = _metadata(candidate)
        if not (lines := metadata and metadata.get_all("Requires-Dist")):
            return []
        from packaging.requirements import Requirement

        every = map(Requirement, lines)
        return [each for each in every if not each.marker or each.marker.evaluate({"extra": ""})]
    except (OSError, ValueError, TypeError, LookupError) as error:
        raise FeatureError(f"{candidate.place.name} has damaged metadata: {error}") from None
