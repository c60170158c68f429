"""Which of a player's mods a game has. One that does not fit is skipped, and stops nothing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from gamefeatures.experiences.selection import Selection
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import FeatureError, GameFeaturesError
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.resolver import Company


@dataclass(frozen=True)
class Skipped:
    """A mod that a game goes without, though it is switched on."""

    feature: str
    """The mod's name."""
    reason: str
    """Why it was left out, in words for the player."""


def add_mods(
    features: FeatureRegistry,
    selection: Selection,
    mods: Collection[FeatureRecord],
    failed: Mapping[str, str],
) -> tuple[set[FeatureRecord], dict[str, str]]:
    """Switch on those that fit. Return the features that this adds, and why others are skipped."""
    added, skipped = set[FeatureRecord](), dict(features.catalog.refused)
    if not mods:
        return added, skipped
    loader, leased = features.loader, features.leased_everywhere(selection.disabled)
    own = set(loader.needed([*selection.roots, *leased]))
    company = Company(own)
    # Of two that conflict, the one that the player has named stays.
    for mod in sorted(mods, key=lambda each: each not in selection.wished):
        if mod in selection.disabled or mod in own:
            continue
        if mod not in selection.wished and not _belongs(features, mod, own, set()):
            continue
        try:
            needed = loader.needed([mod])
            for each in needed:
                if each.name in failed or each in selection.disabled:
                    state = "is skipped" if each.name in failed else "is switched off"
                    raise FeatureError(
                        failed[mod.name] if mod.name in failed else _requires(each, state)
                    )
            company.check(needed)
            for each in needed:
                features.catalog.open_mod(each)
        except GameFeaturesError as error:
            skipped[mod.name] = str(error)
        else:
            added |= {*needed} - own
            company.add(needed)
            selection.add(mod, selection.wished.get(mod, "a mod that is not switched off"))
    return added, skipped


def _requires(feature: FeatureRecord, state: str) -> str:
    return f'It requires "{feature.name}", which {state}.'


def _belongs(
    features: FeatureRegistry,
    feature: FeatureRecord,
    own: Collection[FeatureRecord],
    seen: set[FeatureRecord],
) -> bool:
    """Return whether the game has all that a mod requires, but for other mods and absent ones."""
    if feature in own or feature in seen or features.loader.skips(feature):
        return True
    seen.add(feature)
    if feature.source.mod is None or feature.manifest.first_map:  # It is of another game.
        return False
    required = filter(None, map(features.catalog.find, feature.requires))
    return all(_belongs(features, each, own, seen) for each in required)
