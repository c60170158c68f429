"""Notices that a feature has changed since its state was captured."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import DataError, FeatureError
from gamefeatures.kernel.data.decode import named_function
from gamefeatures.kernel.data.introspection import state_fields
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import MANIFEST
from gamefeatures.kernel.state.records import StateData, feature_of_class


@dataclass(frozen=True)
class StateChange:
    """What a feature's `[state]` says has happened since some state was captured."""

    feature: str
    """The name of the feature that has changed."""
    package: str
    """The first part of its package's name, by which a state's keys mention its classes."""
    renames: Mapping[str, str]
    """The new name of each class, and of each "Class.field", that the state does not know yet."""
    versions: range
    """Each version that the state must be taken to, in order."""
    migrate: Callable[..., Any] | None
    """The function that `[state] migrate` names. None if `versions` is empty."""


def stamp_of(feature: FeatureRecord) -> tuple[int, tuple[str, ...]]:
    rules = feature.manifest.state
    return rules.version, tuple(rules.renames)


def migration_of(feature: FeatureRecord, registry: FeatureRegistry) -> Callable[..., Any]:
    place = registry.library.place(f"{feature.name}/{MANIFEST}") / "state" / "migrate"
    return named_function(feature.manifest.state.migrate, place)


def brought_up_to_date(
    data: StateData, features: Collection[str], registry: FeatureRegistry
) -> StateData:
    changes = []
    for feature in [registry[name] for name in data.features if name in features]:
        (version, known), rules = data.features[feature.name], feature.manifest.state
        if version > rules.version:
            raise FeatureError(
                f'"{feature.name}" is older than its saved state: that has state version '
                f"{version}, and the feature knows {rules.version}. Upgrade the feature."
            )
        if version < 1:
            raise DataError(f'"{feature.name}" has no state version {version}.')
        # An old name that was already known may have been put to a new use since.
        renames = {old: new for old, new in rules.renames.items() if old not in known}
        if renames or version < rules.version:
            change = StateChange(
                feature.name,
                feature.source.package.partition(".")[0],
                renames,
                range(version + 1, rules.version + 1),
                migration_of(feature, registry) if version < rules.version else None,
            )
            changes.append(change)
    if changes and (newer := registry.hooks.call("update_state", data=data, changes=changes)):
        stamps = {each.feature: stamp_of(registry[each.feature]) for each in changes}
        data = replace(newer, features=data.features | stamps)
    return data


def dropped_parts(data: StateData, registry: FeatureRegistry) -> Iterator[str]:
    for name, fields in data.classes.items():
        feature, (label, *_) = feature_of_class(name), name.partition(":")[2].partition("@")
        if feature in data.features and feature in registry:
            if (cls := registry.library.class_named(name)) is not None:
                gone = [f"{label}.{each}" for each in fields if each not in state_fields(cls)]
            else:  # A dedicated server never imports what only clients use.
                gone = [] if registry.loader.dedicated else [label]
            for each in gone:
                yield f'"{feature}" no longer has {each}, so what was saved of that is dropped.'
