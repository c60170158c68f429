"""What a wheel or a project needs of Python and of other distributions, checked as pip would."""

import platform

import importlib_metadata
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from gamefeatures.kernel.base.errors import DataError


def check_requirements(distribution: importlib_metadata.Distribution, origin: str) -> None:
    """Refuse a distribution that needs another Python, or a package that is not there."""
    try:
        python = SpecifierSet(distribution.metadata.get("Requires-Python") or "")
        needs = [Requirement(each) for each in distribution.requires or ()]
        needs = [each for each in needs if not each.marker or each.marker.evaluate({"extra": ""})]
    except ValueError as error:
        raise DataError(f"{origin} has damaged metadata: {error}") from None
    if not python.contains(running := platform.python_version().rstrip("+"), prereleases=True):
        raise DataError(f"{origin} needs Python {python}, and this is Python {running}.")
    for need in needs:
        wanted = f"{need.name}{need.specifier}"
        try:
            version = importlib_metadata.version(need.name)
        except importlib_metadata.PackageNotFoundError:
            found = "which is not installed"
        else:
            if not need.specifier or need.specifier.contains(version, prereleases=True):
                continue
            found = f"but {version} is installed"
        # Ours are on no package index, where the name might be a stranger's.
        is_ours = canonicalize_name(need.name).partition("-")[0] == "gamefeatures"
        cure = "Install it from its source." if is_ours else f'Run: pip install "{wanted}"'
        raise DataError(f"{origin} needs {wanted}, {found}. {cure}")
