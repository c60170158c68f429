"""From what is in a world and what is wanted there, to the steps between. Nothing here changes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gamefeatures.kernel.base.errors import FeatureError
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import Side
from gamefeatures.kernel.discovery.resolver import check_together, declares_conflict, ordered, sides
from gamefeatures.kernel.features.action_list import ActionList

Unit = FeatureRecord | ActionList
"""What goes in and out as one: a feature, or the actions of an action set or an experience."""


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


@dataclass(frozen=True)
class Wanted:
    """The whole of what is wanted in one world: each holder's request, and the game's plan."""

    requests: Mapping[object, FeatureRequest] = field(default_factory=dict)
    plan: Any = None
    """The scene's business. With none, a world has not opened, and no feature goes in."""
    order: Sequence[str] = ()
    """The features that the user wants late, in this order."""
    mods: Collection[FeatureRecord] = ()
    """Those that the game can do without. A change goes on past one that fails, to find all."""
    may_retry: bool = False
    """Whether a world that fails to open will be used again, and so must be put back too."""

    def with_request(self, holder: object, request: FeatureRequest | None) -> Wanted:
        requests = {**self.requests, holder: request}
        return replace(self, requests={key: each for key, each in requests.items() if each})

    def sides(self) -> dict[FeatureRecord, Side]:
        """Return the features in order, each with the side that it runs on."""
        holding = self._holding()
        roots = {feature for each in holding for feature in each.roots}
        found = sides({feature for each in holding for feature in each.features}, roots, self.order)
        return dict(reversed(found.items()))

    def units(self, authority: bool) -> list[Unit]:
        features = [each for each, side in self.sides().items() if authority or side != "server"]
        sets = (each for request in self.requests.values() for each in request.action_sets)
        return [*features, *(each for each in sets if each.feature in features)]

    def check(self, authority: bool) -> None:
        """Refuse features that conflict, or one that would bring a disabled one along."""
        check_together([each for each in self.units(authority) if isinstance(each, FeatureRecord)])
        holding = self._holding()
        roots = {feature for each in holding for feature in each.roots}
        disabled = {f: by for each in holding for f, by in each.disabled.items() if by is not None}
        for request in holding:
            for feature in (each for each in request.features if each in disabled.keys() - roots):
                needer = next(each for each in request.features if feature.name in each.requires)
                raise FeatureError(
                    f'{needer.name} requires "{feature.name}", but {disabled[feature]} disables '
                    f"that. Enable {feature.name}, or leave {needer.name} out."
                )

    def _holding(self) -> list[FeatureRequest]:
        disabled = {feature for each in self.requests.values() for feature in each.disabled}
        return [each for each in self.requests.values() if each.holds(disabled)]


class Steps(NamedTuple):
    """The steps of one change, in the order in which they are taken."""

    make_room: list[Unit]
    """These leave first: they clash with what is new, or are to be made again."""
    features: list[FeatureRecord]
    action_sets: list[ActionList]
    retire: list[Unit]
    """These leave last, once the change is sure to stand."""


def steps_between(
    present: Sequence[Unit], wanted: Sequence[Unit], renewed: Collection[Unit] = ()
) -> Steps:
    """Both are in activation order. What is `renewed` leaves, and goes in again if it is wanted."""
    staying = set(present).intersection(wanted).difference(renewed)
    old = [each for each in present if each not in staying]
    features = [each for each in wanted if each not in staying and isinstance(each, FeatureRecord)]
    sets = [each for each in wanted if each not in staying and isinstance(each, ActionList)]
    clashing = (
        one.name
        for one in old
        for new in (features if isinstance(one, FeatureRecord) else ())
        if isinstance(one, FeatureRecord)
        and (declares_conflict(one, new) or declares_conflict(new, one))
    )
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
    for feature in ordered([each for each in units if isinstance(each, FeatureRecord)]):
        if leaving & {feature.name, *feature.requires}:
            features.append(feature)
            leaving.add(feature.name)
    sets = (each for each in units if isinstance(each, ActionList))
    return [*features, *(each for each in sets if features or each.feature.name in leaving)]
