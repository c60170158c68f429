"""What a URL would start, and why, worked out without starting it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from gamefeatures.experiences.mods import Skipped
from gamefeatures.experiences.plan import Plan
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.data.decode import PASSWORD
from gamefeatures.kernel.data.patch_stack import Clash, Layer, PatchStack, clashes
from gamefeatures.kernel.data.patches import SETTINGS, Patch, kind_of
from gamefeatures.kernel.data.tags import lineage
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import MANIFEST
from gamefeatures.kernel.discovery.media import replacement_clashes
from gamefeatures.kernel.discovery.resolver import check_together, ordered


@dataclass(frozen=True)
class ChosenFeature:
    """A feature that the game would have, and why."""

    name: str
    """The name by which `engine.features` knows it."""
    version: str
    """The version that is installed."""
    reason: str
    """Why it is on, in words: for example, which file enables it or which feature requires it."""


@dataclass(frozen=True)
class DisabledFeature:
    """A feature that is switched off, and the file that does so."""

    name: str
    """The name by which `engine.features` knows it."""
    by: str
    """The file and key, or the option, that switches it off."""


@dataclass(frozen=True)
class Opinion:
    """One step in the history of a value: what one file made of it."""

    value: Any
    """The value after this step."""
    set_by: str
    """The file that took the step."""
    how: str = ""
    """An operation, such as "multiply 1.5". Empty if the file gives the value itself."""


@dataclass(frozen=True)
class ChosenValue:
    """A setting or a patched value, with the file that had the last word."""

    id: str
    """A data file's full id, or `feature/settings`."""
    key: str
    """The setting's name, or the dotted path of the value in its data file."""
    value: Any
    """The value that the game would use."""
    set_by: str
    """The file that changed it last."""
    overrides: list[Opinion]
    """The values that it had before, the latest first."""
    contested_by: list[str]
    """The names of the features that clash over it. Usually empty."""
    how: str = ""
    """The last file's operation, such as "multiply 1.5". Empty if it gives the value itself."""


@dataclass(frozen=True)
class Explanation:
    """What `engine.explain` returns, and `gamefeatures explain --json` prints."""

    map: str
    """The map's id. Empty for the empty map."""
    experience: str
    """The id of the experience that would be played."""
    experience_source: str
    """Who chose the experience, in the words of `Game.experience_source`."""
    extends: list[str]
    """The ids of the experiences that it extends, the nearest first."""
    pawn: str | None
    """The id of the players' pawn data, or None for a plain `Pawn`."""
    features: list[ChosenFeature]
    """The features that would be active, in activation order."""
    disabled: list[DisabledFeature]
    """The features that a file or an option switches off."""
    actions_from: list[str]
    """The files of the experiences and action sets whose own actions would run."""
    values: list[ChosenValue]
    """Each setting of the features, and each value that a patch changes."""
    clashes: list[Clash]
    """Where one feature's change would undo another's."""
    skipped: list[Skipped]
    """The mods that would be left out, as far as can be told without importing them."""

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
    active = ordered(reasons, plan.order)
    stacks = patch_stacks(features, active, [*plan.overrides, *plan.url_overrides])
    for target, layers in stacks.items():
        for error in filter(None, (each.error for each in layers)):
            features.notice(f"A patch does not fit {target}, and is not shown: {error}")
    return Explanation(
        map=plan.map.id,
        experience=plan.experience,
        experience_source=plan.source,
        extends=plan.chain[-2::-1],
        pawn=plan.pawn,
        features=[ChosenFeature(each.name, each.version, reasons[each]) for each in active],
        disabled=[DisabledFeature(each.name, str(by)) for each, by in plan.disabled.items()],
        actions_from=[extra.place.file for extra in plan.action_sets],
        values=[each for target in stacks for each in _values(features, target, stacks[target])],
        clashes=clashes_among(active, stacks),
        skipped=[Skipped(*each) for each in plan.skipped.items()],
    )


def clashes_among(
    active: Sequence[FeatureRecord], stacks: Mapping[str, Sequence[Layer]]
) -> list[Clash]:
    of_files = replacement_clashes((each.name, each.manifest.replaces) for each in active)
    return [each for target in stacks for each in clashes(target, stacks[target])] + of_files


def patch_stacks(
    features: FeatureRegistry, active: Sequence[FeatureRecord], overrides: Sequence[Patch] = ()
) -> dict[str, list[Layer]]:
    """Return what features' patches, in order, would do to each target."""
    library, names = features.library, {each.name for each in active}
    patches = [patch for each in active for patch in features.loader.patches_among(each, names)]
    by_target: dict[str, list[Patch]] = {f"{each.name}/{SETTINGS}": [] for each in active}

    @cache
    def files_of(wide: str) -> list[str]:
        owners = (each.name for each in active if wide.partition("/")[0] in ("*", each.name))
        return [each for name in owners for each in library.full_ids(name).get(kind_of(wide), ())]

    for patch in (*patches, *overrides):
        files = files_of(patch.target) if patch.is_wide else []
        for target in (
            (e for e in files if library.reaches(patch, e)) if patch.is_wide else [patch.target]
        ):
            by_target.setdefault(target, []).append(patch)
    stacks = {}
    for target, each in by_target.items():
        # A game goes on without a wide patch that does not fit, which only building can tell.
        stack, is_wide = PatchStack(library, target), any(patch.is_wide for patch in each)
        stacks[target] = stack.checked_layers(each) if is_wide else stack.layers(each)
    return stacks


def _values(features: FeatureRegistry, target: str, layers: list[Layer]) -> Iterator[ChosenValue]:
    feature, history = features[target.partition("/")[0]], dict[str, list[Opinion]]()
    is_settings = target.endswith(f"/{SETTINGS}")
    for key, value in feature.manifest.settings.items() if is_settings else ():
        history[key] = [Opinion(value, f"{feature.name}/{MANIFEST}")]
    for layer in layers:
        for edit in layer.edits:
            own = [] if edit.before is None else [Opinion(edit.before, f"{target}.toml")]
            steps = history.setdefault(edit.path[0] if is_settings else ".".join(edit.path), own)
            steps.append(Opinion(edit.after, layer.patch.place.file, edit.how))
    rivals = {each.key: sorted([each.winner, *each.losers]) for each in clashes(target, layers)}
    for key, (*earlier, last) in history.items():
        if key != PASSWORD or SETTINGS not in feature.manifest.personal:
            by = next((rivals[each] for each in lineage(key) if each in rivals), [])
            yield ChosenValue(target, key, last.value, last.set_by, earlier[::-1], by, last.how)
