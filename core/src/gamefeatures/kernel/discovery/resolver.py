"""Which features must be active together, and in what order. Nothing here changes anything."""

import heapq
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from gamefeatures.kernel.base.errors import FeatureError, GameFeaturesError
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import MANIFEST, Requirement, Side

Chain = tuple[str, ...]
"""Feature names, each of which requires the next."""
Needers = dict[FeatureRecord, FeatureRecord | None]
"""Features, each with one that requires it, or with None if it was asked for first."""


class UnmetError(FeatureError):
    """A requirement is missing, too old or circular, so no feature in `chain` can load."""

    def __init__(self, message: str, chain: Chain = ()) -> None:
        super().__init__(message)
        self.chain = chain


def with_dependencies(
    roots: Iterable[FeatureRecord],
    find: Callable[[str], FeatureRecord],
    skip: Callable[[FeatureRecord], bool],
) -> Needers:
    """Return the roots and all that they require."""
    needers: Needers = {}
    for root in sorted(roots, key=lambda feature: feature.name):
        if root in needers or skip(root):
            continue
        needers[root] = None
        trail = {root: iter(root.manifest.requires)}
        while trail:
            if (need := next(trail[last := next(reversed(trail))], None)) is None:
                trail.popitem()
                continue
            found = _satisfy(need, trail, find)
            if found in trail:
                cycle = _describe_chain(chain := chain_to(last, needers), need)
                raise UnmetError(f"Features require each other in a cycle: {cycle}.", chain)
            if found not in needers and not skip(found):
                needers[found] = last
                trail[found] = iter(found.manifest.requires)
    return needers


def chain_to(feature: FeatureRecord, needers: Needers) -> Chain:
    names = [feature.name]
    while needer := needers[feature]:
        names.append((feature := needer).name)
    return tuple(reversed(names))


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
    check_among({feature.name: feature for feature in features}, features)


class Company:
    """Features that fit together, to which more are added if they fit too."""

    def __init__(self, features: Collection[FeatureRecord]) -> None:
        self._present: dict[str, FeatureRecord] = {}
        self._naming: dict[str, list[FeatureRecord]] = {}
        self._unchecked = [*features]
        self.add(features)

    def check(self, features: Collection[FeatureRecord]) -> None:
        """Do as `check_together` would with these added, asking only those who may object."""
        new = {each.name: each for each in features if each.name not in self._present}
        asked = [each for name in new for each in self._naming.get(name, ())]
        check_among(ChainMap(new, self._present), [*self._unchecked, *asked, *new.values()])
        self._unchecked = []

    def add(self, features: Iterable[FeatureRecord]) -> None:
        for feature in (each for each in features if each.name not in self._present):
            self._present[feature.name] = feature
            for each in (*feature.manifest.conflicts, *feature.manifest.optional):
                self._naming.setdefault(each.name, []).append(feature)


def check_among(present: Mapping[str, FeatureRecord], asked: Iterable[FeatureRecord]) -> None:
    for name, feature in sorted({each.name: each for each in asked}.items()):
        for other in conflicts_of(feature, present):
            raise FeatureError(
                f"{name} and {other.name} cannot be active together: "
                f"{name}/{MANIFEST} declares that they conflict. Disable one."
            )
        for wish in feature.manifest.optional:
            if wish.name in present and not _allows(wish, present[wish.name]):
                raise FeatureError(
                    f"{name} works only with {wish}, but {present[wish.name].version} is installed."
                )


def conflicts_of(
    feature: FeatureRecord, others: Mapping[str, FeatureRecord]
) -> list[FeatureRecord]:
    """Return those of the others with which a feature declares a conflict."""
    named = ((each, others.get(each.name, feature)) for each in feature.manifest.conflicts)
    return [other for each, other in named if other is not feature and _allows(each, other)]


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
    edges = {name: requires.keys() & {*requires[name], *optional[name]} for name in requires}
    waits = {name: {*others} for name, others in edges.items()}
    if len(order := _take_in_turn(waits, late)) == len(edges):
        return order
    # A wish that is part of a loop cannot be met, so it is dropped.
    waits = {
        name: {each for each in others if each in requires[name] or not _reaches(edges, each, name)}
        for name, others in edges.items()
    }
    order = _take_in_turn(waits, late)
    # Only a cycle leaves any over. None is ever activated, but each must still be unregistered.
    return order + sorted(waits.keys() - order)


def _take_in_turn(waits: dict[str, set[str]], late: Sequence[str]) -> list[str]:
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
    return order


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
    need: Requirement, trail: Iterable[FeatureRecord], find: Callable[[str], FeatureRecord]
) -> FeatureRecord:
    def unmet(problem: str) -> UnmetError:
        chain = tuple(each.name for each in trail)
        return UnmetError(f"{chain[-1]}/{MANIFEST}: {_describe_chain(chain, need)}{problem}", chain)

    try:
        found = find(need.name)
    except GameFeaturesError as error:
        raise unmet(f". {error}") from None
    if not _allows(need, found):
        unknown = f" Its version is not written down: put one in {found.name}/{MANIFEST}."
        hint = unknown if found.version == "0" else ""
        raise unmet(f", but {found.name} {found.version} is installed.{hint}")
    return found


def _allows(requirement: Requirement, feature: FeatureRecord) -> bool:
    return not requirement.versions or requirement.allows(feature.version)


def _describe_chain(chain: Chain, need: Requirement) -> str:
    return f"{chain[0]} requires " + ", which requires ".join([*chain[1:], str(need)])
