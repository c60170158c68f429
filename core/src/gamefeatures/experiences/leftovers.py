"""Entries of `gamefeatures.toml` for features that are gone. They wait there, and stop no game."""

import importlib.util
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from gamefeatures.experiences.files import EMPTY_EXPERIENCE, Defaults, Layer
from gamefeatures.experiences.project import EVERY_EXPERIENCE, PROJECT_FILE, Project
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import AbsentNameError, DataError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.decode import PASSWORD, Place
from gamefeatures.kernel.data.patches import Patch
from gamefeatures.kernel.discovery.feature_urls import named_feature
from gamefeatures.kernel.discovery.manifest import Table
from gamefeatures.players.roles import ROLES

T = TypeVar("T", bound=Defaults)


def without_leftovers(project: Project, features: FeatureRegistry) -> Project:
    """Return the project without what names an absent feature, with a notice for each entry."""

    _refuse_lost_password(project, features)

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

    def absent_target(target: str) -> str:
        kind = normal_name(target).partition("/")[2].removesuffix("/*")
        if (
            target.startswith("*/")
            and "/" not in kind
            and kind not in features.library.kind_names()
        ):
            return f'no installed feature declares the kind "{kind}".'
        return absent_owner(target)

    def absent_code(reference: str) -> str:
        top = reference.partition(":")[0].partition(".")[0]
        is_mods = any(e.source.mod and top in e.source.packages for e in features.catalog)
        return "" if is_mods else _absent_code(reference)

    shared = {"settings": absent, "patches": absent_target, "pawn": absent_owner}
    checks: dict[str, Callable[[str], str]] = {**shared, **dict.fromkeys(ROLES, absent_code)}
    root = Place(PROJECT_FILE)
    own = {"experience": absent_experience, "experiences": absent_experience}
    project = clean(project, root, checks | own | {"transition_map": absent_owner, "order": absent})
    layers: dict[str, Layer] = {
        name: clean(layer, root / "experiences" / name, checks | {"enable": absent})
        for name, layer in project.experiences.items()
    }
    return msgspec.structs.replace(project, experiences=layers)


def fitting_patch(features: FeatureRegistry, target: str, values: Table, place: Place) -> Patch:
    """Return one of the project's patches, without each entry that names what is gone."""
    library = features.library
    while True:
        try:
            patch = library.patch(target, values, place)
            if patch.is_for_one_file and not features.browsing:
                _build_to_find_absent(features, patch)
            return patch
        except DataError as error:
            absent = _absent_cause(error)
            if absent is None or (rest := _without(values, absent.name)) == values:
                raise
            features.notice(f'{place}: what names "{absent.name}" is ignored: {absent}')
            values = rest


def _build_to_find_absent(features: FeatureRegistry, patch: Patch) -> None:
    """Other errors wait for the world, where features' patches may make this one fit."""
    try:
        features.library.build_with(patch)
    except DataError as error:
        if (absent := _absent_cause(error)) and _names(patch.values, absent.name):
            raise


def _absent_cause(error: BaseException | None) -> AbsentNameError | None:
    while error is not None and not isinstance(error, AbsentNameError):
        error = error.__context__
    return error


def _without(table: Table, name: str) -> Table:
    """A list goes whole: it replaces the original, which a shorter one would spoil."""
    return {
        key: _without(value, name) if isinstance(value, dict) else value
        for key, value in table.items()
        if key != name and (isinstance(value, dict) or not _names(value, name))
    }


def _names(value: Any, name: str) -> bool:
    if isinstance(value, dict):
        return name in value or _names([*value.values()], name)
    return any(_names(each, name) for each in value) if isinstance(value, list) else value == name


def _refuse_lost_password(project: Project, features: FeatureRegistry) -> None:
    """To ignore a password that stands under a wrong name would leave a server open."""
    takers = [e.name for e in features.catalog.registered() if PASSWORD in e.manifest.settings]
    for layer in (
        (project, *project.experiences.values()) if takers and not features.browsing else ()
    ):
        for name, table in layer.settings.items():
            if name not in features and PASSWORD in map(normal_name, table):
                raise (Place(PROJECT_FILE) / "settings" / name).error(
                    f'"{name}" is not installed, so its password would protect nothing. '
                    f"Write `settings.{takers[0]}.{PASSWORD}`, or remove it."
                )


def _absent_code(reference: str) -> str:
    module, colon, _ = reference.partition(":")
    top = module.partition(".")[0]
    if not (colon and top) or top in sys.modules or importlib.util.find_spec(top):
        return ""
    return f'no installed feature has the package "{top}".'
