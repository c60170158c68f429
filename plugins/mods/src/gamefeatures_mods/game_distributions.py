"""What the game itself has installed. Mods use it as it is, and never change it."""

import contextlib
import functools
import sys
from dataclasses import dataclass
from importlib.metadata import Distribution, DistributionFinder, MetadataPathFinder

from packaging.utils import canonicalize_name
from packaging.version import Version

from gamefeatures import normal_name

ENTRY_POINTS = "gamefeatures.features"


@dataclass(frozen=True)
class GameDistribution:
    """One of the game's own distributions."""

    version: Version
    extras: tuple[str, ...]
    """The requirements that only its extras have."""
    features: tuple[str, ...]


def game_distributions() -> dict[str, GameDistribution]:
    """Return what is on `sys.path`, by name. Mods that an engine has mounted are not."""
    return _distributions_on(tuple(sys.path))


@functools.lru_cache(1)
def _distributions_on(path: tuple[str, ...]) -> dict[str, GameDistribution]:
    found: dict[str, GameDistribution] = {}
    for each in MetadataPathFinder.find_distributions(DistributionFinder.Context(path=[*path])):
        # The engine gives a notice of damaged metadata.
        with contextlib.suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
            metadata = each.metadata
            extras = (text for text in metadata.get_all("Requires-Dist", ()) if "extra ==" in text)
            found.setdefault(
                canonicalize_name(metadata["Name"], validate=True),
                GameDistribution(Version(metadata["Version"]), tuple(extras), features_in(each)),
            )
    return found


def features_in(distribution: Distribution) -> tuple[str, ...]:
    """Return the names of the features that a distribution holds."""
    entries = distribution.entry_points.select(group=ENTRY_POINTS)
    return tuple(sorted({normal_name(each.name) for each in entries}))
