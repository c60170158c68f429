"""Features in activation order. That takes a look at them all, so it waits until it matters."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.resolver import ordered
from gamefeatures.kernel.features.action_list import ActionList

Unit = FeatureRecord | ActionList
"""What goes in and out as one: a feature, or the actions of an action set or an experience."""
Features = frozenset[FeatureRecord]


class Lineup(Mapping[str, int]):
    """Some features. It maps the name of each to its place in their order."""

    def __init__(
        self,
        features: Features = frozenset(),
        late: Sequence[str] = (),
        among: Collection[FeatureRecord] = (),
    ) -> None:
        """`late` is the user's `order`. Others that they stand `among` have a say in theirs."""
        self.features, self.late, self._among = features, late, among or features
        self._is_plain = False
        """Whether the order is known, and neither `before` nor a cosmetic feature has shaped it."""
        self._one_more: tuple[Lineup, FeatureRecord] | None = None

    @cached_property
    def order(self) -> list[FeatureRecord]:
        if self._one_more is None:
            self._is_plain = not any(each.cosmetic or each.manifest.before for each in self._among)
            return [each for each in ordered(self._among, self.late) if each in self.features]
        (old, new), self._one_more, self._is_plain = self._one_more, None, True
        needs = (*new.manifest.requires, *new.manifest.optional)
        at = 1 + max((old.get(each.name, -1) for each in needs), default=-1)
        for each in old.order[at:]:
            if each.name > new.name or each.name in self.late:
                break
            at += 1
        return [*old.order[:at], new, *old.order[at:]]

    def follow(self, old: Lineup, went: Features, came: Features) -> None:
        """Go on from an earlier order. No feature may be waiting for those that went or came."""
        if old._is_plain and not came:
            self.order, self._is_plain = [each for each in old.order if each not in went], True
        elif old._is_plain and not went and len(came) == 1:
            (new,) = came
            self._one_more = None if new.cosmetic else (old, new)

    def in_order(self, some: Collection[FeatureRecord]) -> list[FeatureRecord]:
        return sorted(some, key=lambda each: self[each.name]) if len(some) > 1 else [*some]

    def differences(self, other: Lineup) -> tuple[Features, Features]:
        """Return those that only it has, and those that only the other has."""
        if len(self) < len(other):
            return other.differences(self)[::-1]
        extra = self.features - other.features
        is_all = len(self) - len(extra) == len(other)  # It spares a second pass.
        return extra, frozenset() if is_all else other.features - self.features

    def __getitem__(self, name: str) -> int:
        return self._places[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {each.name: place for place, each in enumerate(self.order)}


class Units:
    """Features in order, and then action sets."""

    def __init__(self, lineup: Lineup | None = None, sets: Sequence[ActionList] = ()) -> None:
        self.lineup, self.sets = lineup or Lineup(), sets

    def __iter__(self) -> Iterator[Unit]:
        return iter([*self.lineup.order, *self.sets])

    def __contains__(self, unit: Unit) -> bool:
        return unit in self.lineup.features or unit in self.sets

    def pick(
        self, features: Features, others: Units, renewed: Collection[Unit]
    ) -> tuple[list[FeatureRecord], list[ActionList]]:
        """Return these features, the sets that the others lack, and what is `renewed`, in order."""
        found = self.lineup.in_order(features | self.lineup.features.intersection(renewed))
        return found, [each for each in self.sets if each not in others.sets or each in renewed]
