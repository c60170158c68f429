"""Entries of `gamefeatures.toml` for features that are gone. They wait there, and stop no game."""

import importlib.util
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from gamefeatures.experiences.files import EMPTY_EXPERIENCE, Defaults, Layer
from gamefeatures.experiences.project import EVERY_EXPERIENCE, PROJECT_FILE, Project
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.data.decode import Place
from gamefeatures.kernel.discovery.feature_urls import named_feature
from gamefeatures.players.roles import ROLES

T = TypeVar("T", bound=Defaults)


def without_leftovers(project: Project, features: FeatureRegistry) -> Project:
    """Return the project without what names an absent feature, with a notice for each entry."""

    def keep(place: Place, problem: str) -> bool:
        if problem:
            features.notice(f"{place} is ignored: {problem}")
        return not problem

    def absent(name: str) -> str:
        if name in features:
            return ""
        return f'"{name}" is not installed.{features.catalog.advice(name)}'

    def absent_owner(data_id: str) -> str:
        name, _, rest = data_id.lstrip("/").partition("/")
        return absent(name) if named_feature(name) and rest else ""

    def absent_experience(name: str) -> str:
        try:
            if name not in (EVERY_EXPERIENCE, EMPTY_EXPERIENCE):
                features.library.find("experiences", name, short=name == project.experience)
        except DataError as error:
            return str(error)
        return ""

    def clean(layer: T, place: Place, checks: dict[str, Callable[[str], str]]) -> T:
        changes: dict[str, Any] = {}
        for key, problem in checks.items():
            value = getattr(layer, key)
            if isinstance(value, dict):
                changes[key] = {k: v for k, v in value.items() if keep(place / key / k, problem(k))}
            elif isinstance(value, tuple):
                listed = enumerate(value)
                changes[key] = tuple(v for at, v in listed if keep(place / key / at, problem(v)))
            elif value and not keep(place / key, problem(value)):
                changes[key] = None
        return msgspec.structs.replace(layer, **changes)

    shared = {"settings": absent, "patches": absent_owner, "pawn": absent_owner}
    checks: dict[str, Callable[[str], str]] = {**shared, **dict.fromkeys(ROLES, _absent_code)}
    root = Place(PROJECT_FILE)
    own = {"experience": absent_experience, "experiences": absent_experience}
    project = clean(project, root, checks | own | {"transition_map": absent_owner})
    layers: dict[str, Layer] = {
        name: clean(layer, root / "experiences" / name, checks | {"enable": absent})
        for name, layer in project.experiences.items()
    }
    return msgspec.structs.replace(project, experiences=layers)


def _absent_code(reference: str) -> str:
    module, colon, _ = reference.partition(":")
    top = module.partition(".")[0]
    if not (colon and top) or top in sys.modules or importlib.util.find_spec(top):
        return ""
    return f'no installed feature has the package "{top}".'
