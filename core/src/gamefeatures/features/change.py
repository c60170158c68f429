"""One change to the features of a world, which happens whole or not at all."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gamefeatures.basics.errors import FeatureError
from gamefeatures.basics.listeners import ignore
from gamefeatures.basics.scope import ClashError, Owner
from gamefeatures.features.action_list import ActionList, raise_caught
from gamefeatures.features.feature import Feature
from gamefeatures.features.resolver import declares_conflict, ordered
from gamefeatures.world.inheritance import Inheritance

if TYPE_CHECKING:
    from gamefeatures.features.stage import Stage


@dataclass(frozen=True)
class Steps:
    """What a game does at the turning points of a change."""

    prepare: Callable[[], None] = ignore
    """The new features are in, and the action sets and the experience's actions come next."""
    verify: Callable[[], None] = ignore
    """All that is new is in. Raising here still rolls everything back."""
    commit: Callable[[], None] = ignore
    """The change will stand, and the old features have not yet left."""
    retreat: Callable[[], None] = ignore
    """The change failed, and the new features leave next."""
    restore: Callable[[], None] = ignore
    """The new features are out, and old ones that had clashed are back."""


class Change:
    """One transaction: what is new goes in, and old features that clash make room for it."""

    def __init__(
        self, stage: Stage, features: set[Feature], extras: list[ActionList], steps: Steps
    ) -> None:
        self._stage = stage
        self._steps = steps
        self._new_features = [each for each in ordered(features) if each not in stage.active]
        self._new_extras = [each for each in extras if each not in stage.extras]
        self._old_features = [each for each in stage.features if each not in features]
        self._old_extras = [each for each in stage.extras if each not in extras]
        self._entered: list[Feature | ActionList] = []
        self._evicted: list[Feature | ActionList] = []
        self._inheritance = Inheritance()

    def run(self) -> None:
        stage = self._stage
        starting: list[Owner] = []
        try:
            stage.rank([*stage.active, *self._new_features])
            self._evict(
                old.name
                for old in self._old_features
                for new in self._new_features
                if declares_conflict(old, new) or declares_conflict(new, old)
            )
            for feature in self._new_features:
                self._enter(feature, starting)
            self._take(self._steps.prepare, starting)
            for extra in self._new_extras:
                self._enter(extra, starting)
            self._take(self._steps.verify, starting)
        except BaseException:
            self._roll_back()
            raise
        self._steps.commit()

    def _take(self, step: Callable[[], None], starting: list[Owner]) -> None:
        with self._stage.catching(starting) as caught:
            step()
            raise_caught(caught, "The experience cannot start")

    def _enter(self, unit: Feature | ActionList, starting: list[Owner]) -> None:
        while True:
            try:
                self._stage.put_in(unit, starting)
            except FeatureError as error:
                # Some clashes show only by trying: a service, or a component with other values.
                clash = error.__cause__
                if isinstance(clash, ClashError) and self._evict([clash.holder]):
                    continue
                if isinstance(unit, Feature):
                    unit._update(error=error)
                raise
            self._entered.append(unit)
            return

    def _evict(self, clashing: Iterable[str]) -> bool:
        """Take out old features early, with the old ones that stand on them."""
        names, world = set(clashing), self._stage.world
        features = []
        for feature in self._old_features:
            if names & {feature.name, *(need.name for need in feature._manifest.requires)}:
                features.append(feature)
                names.add(feature.name)
        extras = [each for each in self._old_extras if features or each.feature.name in names]
        units: list[Feature | ActionList] = [*features, *extras]
        self._old_features = [each for each in self._old_features if each not in features]
        self._old_extras = [each for each in self._old_extras if each not in extras]
        if units and world is not None:
            self._inheritance.note(world.actors())
        for unit in reversed(units):
            self._evicted.append(unit)
            self._stage.take_out(unit)
        self._inheritance.settle()
        return bool(units)

    def _roll_back(self) -> None:
        stage, world = self._stage, self._stage.world
        self._steps.retreat()
        for unit in reversed(self._entered):
            stage.take_out(unit)
        with world._assembly.inheriting(self._inheritance) if world else nullcontext():
            for unit in reversed(self._evicted):
                self._put_back(unit)
            self._steps.restore()
            stage.settle()

    def _put_back(self, unit: Feature | ActionList) -> None:
        stage = self._stage
        feature = unit if isinstance(unit, Feature) else unit.feature
        present = {each.name for each in stage.active}
        lost = {each.name for each in self._evicted if isinstance(each, Feature)} - present
        needs = [need.name for need in feature._manifest.requires]
        try:
            if missing := lost.intersection(needs if unit is feature else [feature.name]):
                raise FeatureError(f"{min(missing)} did not come back.")
            stage.put_in(unit, None)
        except FeatureError as error:
            stage.give_up(unit)
            if stage.world is not None:
                owner = Owner(feature.name, feature.version)
                stage.world._faults.blame(owner, error, "coming back after a failed change")
