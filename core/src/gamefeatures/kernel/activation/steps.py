"""From what is in a world and what is wanted there, to the steps between. Nothing here changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from gamefeatures.kernel.activation.lineup import Features, Lineup, Unit, Units
from gamefeatures.kernel.base.errors import FeatureError
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import Side
from gamefeatures.kernel.discovery.resolver import check_among, conflicts_of, ordered, sides
from gamefeatures.kernel.features.action_list import ActionList


def feature_of(unit: Unit) -> FeatureRecord:
    return unit if isinstance(unit, FeatureRecord) else unit.feature


@dataclass(frozen=True)
class FeatureRequest:
    """What one lease, or one experience, asks for."""

    roots: Collection[FeatureRecord] = ()
    """The features that are wanted for their own sake."""
    features: Collection[FeatureRecord] = ()
    """Those, with all that they require."""
    action_sets: Sequence[ActionList] = ()
    """With an experience's own actions. They come after every feature."""
    disabled: Mapping[FeatureRecord, object] = field(default_factory=dict)
    """Each with the place that disables it, or None if it is merely not part of the game."""
    overridable: bool = False
    """Whether it gives way to another's `disabled`, as a manifest's `initial_state` does."""

    def holds(self, disabled: Collection[FeatureRecord]) -> bool:
        return not (self.overridable and any(each in disabled for each in self.features))

    @cached_property
    def choosy(self) -> list[FeatureRecord]:
        """Those of its features that may refuse the company of others."""
        return [e for e in self.features if e.manifest.conflicts or e.manifest.optional]

    @property
    def is_plain(self) -> bool:
        """Whether it only wants some features, so that other requests need not be weighed."""
        return not (self.action_sets or self.disabled or self.overridable or self.choosy)


@dataclass(frozen=True)
class Requests:
    """Each holder's request. Plain ones are tallied, so that one more costs the same among many."""

    every: dict[object, FeatureRequest] = field(default_factory=dict)
    special: dict[object, FeatureRequest] = field(default_factory=dict)
    holding: Sequence[FeatureRequest] = ()
    """The special ones that do not give way to another."""
    features: Features = frozenset()
    """Those of the plain ones and of those that hold."""
    shared: dict[FeatureRecord, int] = field(default_factory=dict)
    """The features that more than one of those asks for, each with how many."""

    def changed(self, changes: Mapping[object, FeatureRequest | None]) -> Requests:
        """Return them with these holders' requests replaced, or with None ended."""
        every, special, holding = self.every.copy(), self.special.copy(), self.holding
        steps = Counter[FeatureRecord]()
        for holder, new in changes.items():
            for request, count in ((every.get(holder), steps.subtract), (new, steps.update)):
                count(iter(request.features if request and request.is_plain else ()))
            for kept, is_kept in ((every, new), (special, new and not new.is_plain)):
                if new and is_kept:
                    kept[holder] = new
                else:
                    kept.pop(holder, None)
        if any(each in special or each in self.special for each in changes):
            disabled = {feature for each in special.values() for feature in each.disabled}
            holding = [each for each in special.values() if each.holds(disabled)]
            steps.subtract(feature for each in self.holding for feature in each.features)
            steps.update(feature for each in holding for feature in each.features)
        shared, flipped = self.shared.copy(), set()
        for feature, step in steps.items():
            before = shared.pop(feature, feature in self.features)
            if before + step > 1:
                shared[feature] = before + step
            if bool(before) != bool(before + step):
                flipped.add(feature)
        # `^` copies its right side whole, and walks only its left.
        return Requests(every, special, holding, frozenset(flipped) ^ self.features, shared)

    @cached_property
    def roots(self) -> set[FeatureRecord]:
        plain = (each for each in self.every.values() if each.is_plain)
        return {feature for each in (*plain, *self.holding) for feature in each.roots}


@dataclass(frozen=True)
class Wanted:
    """The whole of what is wanted in one world: each holder's request, and the game's plan."""

    requests: Requests = field(default_factory=Requests)
    plan: Any = None
    """The scene's business. With none, a world has not opened, and no feature goes in."""
    order: Sequence[str] = ()
    """The features that the user wants late, in this order."""
    mods: Collection[FeatureRecord] = ()
    """Those that the game can do without. A change goes on past one that fails, to find all."""
    may_retry: bool = False
    """Whether a world that fails to open will be used again, and so must be put back too."""

    def with_request(self, holder: object, request: FeatureRequest | None) -> Wanted:
        return replace(self, requests=self.requests.changed({holder: request}))

    def sides(self) -> dict[FeatureRecord, Side]:
        """Return the features in order, each with the side that it runs on."""
        found = sides(self.requests.features, self.requests.roots, self.order)
        return dict(reversed(found.items()))

    def units(self, authority: bool) -> Units:
        features = every = self.requests.features
        if not authority:
            features = frozenset(each for each, side in self.sides().items() if side != "server")
        sets = (each for request in self.requests.special.values() for each in request.action_sets)
        return Units(
            Lineup(features, self.order, every), [e for e in sets if e.feature in features]
        )

    def check(self, authority: bool) -> None:
        """Refuse features that conflict, or one that would bring a disabled one along."""
        requests = self.requests
        if choosy := {feature for each in requests.holding for feature in each.choosy}:
            features = self.units(authority).lineup.features
            check_among({each.name: each for each in features}, choosy & features)
        disabled = {
            f: by for each in requests.holding for f, by in each.disabled.items() if by is not None
        }
        if unasked := [e for e in disabled if e in requests.features and e not in requests.roots]:
            needs = ((f, e) for e in unasked for f in self.sides() if e.name in f.requires)
            needer, feature = next(needs)
            raise FeatureError(
                f'{needer.name} requires "{feature.name}", but {disabled[feature]} disables '
                f"that. Enable {feature.name}, or leave {needer.name} out."
            )


class Steps(NamedTuple):
    """The steps of one change, in the order in which they are taken."""

    make_room: list[Unit]
    """These leave first: they clash with what is new, or are to be made again."""
    features: list[FeatureRecord]
    action_sets: list[ActionList]
    retire: list[Unit]
    """These leave last, once the change is sure to stand."""


def steps_between(present: Units, wanted: Units, renewed: Collection[Unit] = ()) -> Steps:
    """What is `renewed` leaves, and goes in again if it is wanted."""
    unwanted, lacking = present.lineup.differences(wanted.lineup)
    going, old_sets = present.pick(unwanted, wanted, renewed)
    features, sets = wanted.pick(lacking, present, renewed)
    old: list[Unit] = [*going, *old_sets]
    going_by_name, new_by_name = ({e.name: e for e in each} for each in (going, features))
    clashing = [each.name for each in going if conflicts_of(each, new_by_name)]
    clashing += [each.name for new in features for each in conflicts_of(new, going_by_name)]
    first = {*standing_on(clashing, old), *renewed}
    leaving = old[::-1]
    return Steps(
        [each for each in leaving if each in first],
        features,
        sets,
        [each for each in leaving if each not in first],
    )


def standing_on(names: Iterable[str], units: Sequence[Unit]) -> list[Unit]:
    """Return the units that must leave with the named features, which are among them or not."""
    leaving, features = set(names), []
    for feature in ordered([e for e in units if isinstance(e, FeatureRecord)]) if leaving else ():
        if not leaving.isdisjoint([feature.name, *feature.requires]):
            features.append(feature)
            leaving.add(feature.name)
    sets = (each for each in units if isinstance(each, ActionList))
    return [*features, *(each for each in sets if features or each.feature.name in leaving)]
