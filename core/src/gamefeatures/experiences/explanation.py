"""What a URL would start, and why, worked out without starting it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gamefeatures.experiences.plan import Plan
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.names import normal_name, spelling_in
from gamefeatures.kernel.data.decode import PASSWORD
from gamefeatures.kernel.data.patches import SETTINGS, Patch, checked_settings, leaves
from gamefeatures.kernel.data.tags import lineage
from gamefeatures.kernel.discovery.manifest import MANIFEST
from gamefeatures.kernel.discovery.resolver import check_together, ordered


@dataclass(frozen=True)
class ChosenFeature:
    """A feature that the game would have, and why."""

    name: str
    version: str
    reason: str


@dataclass(frozen=True)
class DisabledFeature:
    """A feature that is switched off, and the file that does so."""

    name: str
    by: str


@dataclass(frozen=True)
class Opinion:
    """A value that one file gives a key."""

    value: Any
    set_by: str


@dataclass(frozen=True)
class ChosenValue:
    """A setting or a patched value, with the file that had the last word."""

    id: str
    """A data file's full id, or `feature/settings`."""
    key: str
    value: Any
    set_by: str
    overrides: list[Opinion]
    """The latest first."""
    contested_by: list[str]
    """The features that each set it, or a part of it, if there are two or more."""


@dataclass(frozen=True)
class Explanation:
    """What `engine.explain` returns, and `gamefeatures explain --json` prints."""

    map: str
    experience: str
    experience_source: str
    extends: list[str]
    pawn: str | None
    features: list[ChosenFeature]
    """In activation order, each with `name`, `version` and `reason`."""
    disabled: list[DisabledFeature]
    actions_from: list[str]
    values: list[ChosenValue]

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """What `world.settings` would hold for each of the features."""
        settings: dict[str, dict[str, Any]] = {each.name: {} for each in self.features}
        for chosen in self.values:
            feature, _, name = chosen.id.partition("/")
            if name == SETTINGS and feature in settings:
                settings[feature][chosen.key] = chosen.value
        return settings


def explanation(features: FeatureRegistry, plan: Plan) -> Explanation:
    everywhere = features.leased_everywhere(plan.disabled)
    reasons = dict.fromkeys(everywhere, "active in every game") | plan.features
    check_together(reasons)
    active = ordered(reasons)
    defaults = [
        Patch(f"{each.name}/{SETTINGS}", each.manifest.settings, features.library.place(file))
        for each in active
        for file in [f"{each.name}/{MANIFEST}"]
    ]
    patches = [
        patch
        for each in active
        for optional in (None, *(other.name for other in active))
        for patch in features.loader.patches(each, optional)
    ]
    return Explanation(
        map=plan.map.id,
        experience=plan.experience,
        experience_source=plan.source,
        extends=plan.chain[-2::-1],
        pawn=plan.pawn,
        features=[ChosenFeature(each.name, each.version, reasons[each]) for each in active],
        disabled=[DisabledFeature(each.name, str(by)) for each, by in plan.disabled.items()],
        actions_from=[extra.place.file for extra in plan.action_sets],
        values=list(_values(features, defaults, patches, [*plan.overrides, *plan.url_overrides])),
    )


def _values(
    features: FeatureRegistry, defaults: list[Patch], rivals: list[Patch], overrides: list[Patch]
) -> Iterator[ChosenValue]:
    history: dict[tuple[str, str], list[Opinion]] = {}
    spellings: dict[tuple[str, str], str] = {}
    setters: dict[tuple[str, str], set[str]] = {}
    setters_below: dict[tuple[str, str], set[str]] = {}
    for patch in rivals:
        author = patch.place.file.partition("/")[0]
        for key, _ in leaves(patch.values):
            setters.setdefault((patch.target, normal_name(key)), set()).add(author)
            for level in lineage(normal_name(key)):
                setters_below.setdefault((patch.target, level), set()).add(author)
    for patch in (*defaults, *rivals, *overrides):
        feature, _, name = patch.target.partition("/")
        values = patch.values
        if name == SETTINGS:
            values = checked_settings(features.library.defaults(feature), patch)
        for written, value in leaves(values):
            key = spellings.setdefault((patch.target, normal_name(written)), written)
            if name != SETTINGS and (patch.target, key) not in history:
                original = _at(features.library.table(patch.target), key)
                own = [] if original is None else [Opinion(original, f"{patch.target}.toml")]
                history[patch.target, key] = own
            history.setdefault((patch.target, key), []).append(Opinion(value, patch.place.file))
    for (target, key), (*earlier, last) in history.items():
        if key == PASSWORD and SETTINGS in features[target.partition("/")[0]].manifest.personal:
            continue
        above = (setters.get((target, level), ()) for level in lineage(normal_name(key)))
        by = sorted(setters_below.get((target, normal_name(key)), set()).union(*above))
        yield ChosenValue(
            target, key, last.value, last.set_by, earlier[::-1], by if len(by) > 1 else []
        )


def _at(table: Any, key: str) -> Any:
    for part in key.split("."):
        table = table.get(spelling_in(table, part)) if isinstance(table, dict) else None
    return table
