"""Which features must be active together, and in what order. Nothing here changes anything."""

import heapq
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from gamefeatures.kernel.base.errors import FeatureError, GameFeaturesError
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import MANIFEST, Requirement, Side

Chain = tuple[str, ...]
"""Feature names, each of which requires the next."""


class UnmetError(FeatureError):
    """A requirement is missing, too old or circular, so no feature in `chain` can load."""

    def __init__(self, message: str, chain: Chain = ()) -> None:
        super().__init__(message)
        self.chain = chain


def with_dependencies(
    roots: Iterable[FeatureRecord],
    find: Callable[[str], FeatureRecord],
    skip: Callable[[FeatureRecord], bool],
) -> dict[FeatureRecord, Chain]:
    """Return the roots and all that they require, each with a chain that leads to it."""
    chains: dict[FeatureRecord, Chain] = {}
    for root in sorted(roots, key=lambda feature: feature.name):
        if root in chains or skip(root):
            continue
        chains[root] = (root.name,)
        trail = [(root, iter(root.manifest.requires))]
        while trail:
            if (need := next(trail[-1][1], None)) is None:
                trail.pop()
                continue
            chain = tuple(each.name for each, _ in trail)
            found = _satisfy(need, chain, find)
            if found.name in chain:
                cycle = _describe_chain(chain, need)
                raise UnmetError(f"Features require each other in a cycle: {cycle}.", chain)
            if found not in chains and not skip(found):
                chains[found] = (*chain, found.name)
                trail.append((found, iter(found.manifest.requires)))
    return chains


def sides(
    features: Collection[FeatureRecord], roots: Collection[FeatureRecord], late: Sequence[str]
) -> dict[FeatureRecord, Side]:
    """Return each one's side. A `both` feature that is no root has that of those that need it."""
    found: dict[FeatureRecord, Side] = {}
    needed_on: dict[str, set[Side]] = {}
    for feature in reversed(ordered(features, late)):
        side, needers = feature.manifest.side, needed_on.get(feature.name, ())
        if side == "both" and feature not in roots and len(needers) == 1:
            (side,) = needers
        found[feature] = side
        for name in feature.requires:
            needed_on.setdefault(name, set()).add(side)
    return found


def check_together(features: Collection[FeatureRecord]) -> None:
    """Refuse features that conflict, or an optional dependency in a version that will not do."""
    present = {feature.name: feature for feature in features}
    for name, feature in sorted(present.items()):
        for other in present.values() if feature.manifest.conflicts else ():
            if declares_conflict(feature, other):
                raise FeatureError(
                    f"{name} and {other.name} cannot be active together: "
                    f"{name}/{MANIFEST} declares that they conflict. Disable one."
                )
        for wish in feature.manifest.optional:
            if wish.name in present and not _allows(wish, present[wish.name]):
                raise FeatureError(
                    f"{name} works only with {wish}, but {present[wish.name].version} is installed."
                )


def declares_conflict(feature: FeatureRecord, other: FeatureRecord) -> bool:
    return other is not feature and any(
        conflict.name == other.name and _allows(conflict, other)
        for conflict in feature.manifest.conflicts
    )


def ordered(features: Collection[FeatureRecord], late: Sequence[str] = ()) -> list[FeatureRecord]:
    """Return them in activation order. `late` is the user's `order`."""
    every = _ordered(features, late)
    if not any(each.cosmetic for each in every):
        return every
    # Another machine may lack the cosmetic ones, so they have no say in the order of the rest.
    rest = iter(_ordered([each for each in every if not each.cosmetic], late))
    return [each if each.cosmetic else next(rest) for each in every]


def _ordered(features: Collection[FeatureRecord], late: Sequence[str]) -> list[FeatureRecord]:
    present, chosen = {feature.name: feature for feature in features}, set(late)
    requires = {f.name: [need.name for need in f.manifest.requires] for f in features}
    optional = {f.name: [wish.name for wish in f.manifest.optional] for f in features}
    for feature in features:
        for later in feature.manifest.before:
            if later in present and not {later, feature.name} <= chosen:
                optional[later].append(feature.name)
    return [present[name] for name in activation_order(requires, optional, late)]


def activation_order(
    requires: Mapping[str, Collection[str]],
    optional: Mapping[str, Collection[str]],
    late: Sequence[str] = (),
) -> list[str]:
    """Repeatedly take the first name whose dependencies are placed. Absent ones do not count.

    One of `late` is taken only when no other can be, and those in their own order.
    """
    edges = {name: {*requires[name], *optional[name]} & requires.keys() for name in requires}
    # A wish that is part of a loop cannot be met, so it is dropped.
    waits = {
        name: {each for each in others if each in requires[name] or not _reaches(edges, each, name)}
        for name, others in edges.items()
    }
    places = _places(late, waits)
    followers: dict[str, list[str]] = {name: [] for name in waits}
    for name, others in waits.items():
        for other in others:
            followers[other].append(name)
    ready = sorted((places.get(name, -1), name) for name, others in waits.items() if not others)
    order = []
    while ready:
        order.append(placed := heapq.heappop(ready)[1])
        for name in followers[placed]:
            waits[name].remove(placed)
            if not waits[name]:
                heapq.heappush(ready, (places.get(name, -1), name))
    # Only a cycle leaves any over. None is ever activated, but each must still be unregistered.
    return order + sorted(waits.keys() - order)


def _places(late: Sequence[str], waits: Mapping[str, set[str]]) -> dict[str, int]:
    """Give each of them its place, or that of an earlier one which waits for it."""
    reached: dict[str, int] = {}
    for place, name in enumerate(late):
        unvisited = [name] if name in waits else []
        while unvisited:
            if (each := unvisited.pop()) not in reached:
                reached[each] = place
                unvisited += waits[each]
    return {name: reached[name] for name in late if name in reached}


def _reaches(edges: Mapping[str, set[str]], start: str, goal: str) -> bool:
    seen, unvisited = {start}, [start]
    while unvisited and goal not in seen:
        new = edges[unvisited.pop()] - seen
        seen |= new
        unvisited += new
    return goal in seen


def _satisfy(
    need: Requirement, chain: Chain, find: Callable[[str], FeatureRecord]
) -> FeatureRecord:
    where = f"{chain[-1]}/{MANIFEST}: {_describe_chain(chain, need)}"
    try:
        found = find(need.name)
    except GameFeaturesError as error:
        raise UnmetError(f"{where}. {error}", chain) from None
    if not _allows(need, found):
        unknown = f" Its version is not written down: put one in {found.name}/{MANIFEST}."
        hint = unknown if found.version == "0" else ""
        raise UnmetError(f"{where}, but {found.name} {found.version} is installed.{hint}", chain)
    return found


def _allows(requirement: Requirement, feature: FeatureRecord) -> bool:
    return not requirement.versions or requirement.allows(feature.version)


def _describe_chain(chain: Chain, need: Requirement) -> str:
    return f"{chain[0]} requires " + ", which requires ".join([*chain[1:], str(need)])
