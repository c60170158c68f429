"""The features that are active in one world."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from gamefeatures.kernel.activation.delayed_removal import LeaveDelays
from gamefeatures.kernel.activation.lineup import Lineup, Unit, Units
from gamefeatures.kernel.activation.steps import Wanted, steps_between
from gamefeatures.kernel.base.errors import GameFeaturesError, blaming
from gamefeatures.kernel.base.requests import RequestQueue
from gamefeatures.kernel.base.scope import Failures, Owner, Scope, UndoError
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import Side
from gamefeatures.kernel.features.action_list import ActionList, raise_caught
from gamefeatures.kernel.features.loader import Loader
from gamefeatures.kernel.state.records import State
from gamefeatures.kernel.world.kernel import Kernel


class Scene:
    """What a game does around its features at each point of a change. Here, nothing.

    Each method makes the world more like `plan`, and does nothing if it already is. So the same
    calls, with the earlier plan, take a failed change back.
    """

    def __init__(self, queue: RequestQueue) -> None:
        self._queue = queue

    @property
    def is_over(self) -> bool:
        """Whether no more time will pass, so that no feature can leave slowly."""
        return False

    def working(self) -> AbstractContextManager[object]:
        """Is entered around all work on this world."""
        return nullcontext()

    def attempt(self) -> AbstractContextManager[object]:
        """Is entered around new code. If that is refused, so is all that it asked for."""
        return self._queue.attempt()

    def stands_still(self, plan: Any, entering: Collection[str]) -> bool:
        """Return whether the scene would make and end nothing in trying a change and going back."""
        return True

    def has_parked(self, features: Collection[str]) -> bool:
        """Return whether some state has been waiting for one of these features."""
        return False

    def with_parked(self, state: State, features: Collection[str]) -> State:
        """Return a state with that added. It stays parked unless the change stands."""
        return state

    def withdraw(
        self, plan: Any, leaving: Collection[str], is_stale: Callable[[type], bool], back: bool
    ) -> None:
        """Take down what stands on features that are about to leave, or on their old code."""

    def before_features(self, plan: Any) -> None:
        pass

    def after_features(self, plan: Any, back: bool) -> None:
        """The action sets come next."""

    def start(self, plan: Any, back: bool) -> None:
        """All that is new is in. Raising here still takes everything back."""

    def before_retiring(self) -> None:
        """The change will stand, and the old features have not yet left."""

    def settle(self, rebuilt: Collection[str] | None) -> None:
        """Features have come or gone. After a reload, `rebuilt` names those that were made anew."""


class ActiveFeatures:
    """Puts units into one world and takes them out. With no world, it is the engine's own."""

    def __init__(
        self, kernel: Kernel | None, scene: Scene, loader: Loader, leave_seconds: float
    ) -> None:
        self.kernel = kernel
        self.scene = scene
        self.wanted = Wanted()
        self.scopes: dict[Unit, Scope] = {}
        self.replacing: set[FeatureRecord] = set()
        """Those that replace pictures, sounds or fonts."""
        self._present: set[FeatureRecord] = set()
        self._sets: list[ActionList] = []
        self._ranked = Lineup()
        """The features that are here; and during a change, those that are coming."""
        self._absent: set[FeatureRecord] = set()
        """Those of them that have yet to come, or that have gone since."""
        self._wishers: dict[str, dict[FeatureRecord, None]] = {}
        """For each name, the features here that have it under `optional`."""
        self._loader = loader
        self._leave_seconds = leave_seconds
        self._delays = kernel.extension(LeaveDelays) if kernel else None

    @property
    def features(self) -> list[FeatureRecord]:
        return [*self.lineup.order]

    @property
    def lineup(self) -> Lineup:
        ranked, present = self._ranked, self._present
        return ranked if len(ranked) == len(present) else Lineup(frozenset(present), ranked.late)

    @property
    def units(self) -> Units:
        return Units(self.lineup, [*self._sets])

    @property
    def authority(self) -> bool:
        return self.kernel is None or self.kernel.authority.complete

    @property
    def leaving(self) -> bool:
        return bool(self._delays and self._delays.under_way)

    def units_for(self, wanted: Wanted) -> Units:
        is_open = self.kernel is None or wanted.plan is not None
        return wanted.units(self.authority) if is_open else Units()

    def is_inert(self, unit: Unit) -> bool:
        """Return whether putting a unit in and taking it out would leave all state alone."""
        listed = self._loader.main_actions(unit) if isinstance(unit, FeatureRecord) else unit
        actions = (action for _, action in listed.actions or ())
        is_observed = self._loader.hooks.has_observers("state_changed")
        return not is_observed and all(each._is_inert_(self.kernel) for each in actions)

    def put_in(self, unit: Unit, starting: list[Owner] | None, side: Side | None = None) -> None:
        """Activate a unit, or raise. Its owner joins `starting`, whose faults count as failure."""
        kernel = self.kernel
        if isinstance(unit, FeatureRecord):
            actions, name = self._loader.main_actions(unit), unit.name
            scope = kernel.open_scope(name, unit.version, True) if kernel else unit.new_scope()
            if kernel is not None:
                kernel.feature_scopes[name] = scope
            self._present.add(unit)
            self._absent.discard(unit)
            if unit.manifest.replaces:
                self.replacing.add(unit)
            for wish in unit.manifest.optional:
                self._wishers.setdefault(wish.name, {})[unit] = None
        else:
            actions, scope = unit, self.scopes[unit.feature].child()
            self._sets.append(unit)
        self.scopes[unit] = scope
        if starting is not None:
            starting.append(scope.feature)
        try:
            with self.catching(starting or []) as caught:
                if isinstance(unit, FeatureRecord):
                    self._add_optional_patches(unit)
                actions.apply(kernel, scope, caught, side or actions.feature.manifest.side)
                raise_caught(caught, str(actions.place))
        except BaseException as error:
            failures = self.take_out(unit, was_in=False)
            if not isinstance(error, GameFeaturesError):
                raise
            also = f"\n{UndoError(failures)}" if failures else ""
            what = "The experience" if actions is unit else f'The feature "{actions.feature.name}"'
            message = f"{what} cannot be activated: {error}{also}"
            raise blaming(error.blamed, message) from error.__cause__
        if isinstance(unit, FeatureRecord):
            unit.update(activations=+1)

    def take_out(self, unit: Unit, was_in: bool = True) -> Failures:
        scope = self.scopes[unit]
        if self._delays and isinstance(unit, FeatureRecord):
            self._delays.call_off(scope.feature)
        failures = scope.undo()
        del self.scopes[unit]
        if isinstance(unit, ActionList):
            self._sets.remove(unit)
        else:
            self._present.remove(unit)
            self._absent.add(unit)
            self.replacing.discard(unit)
            for wish in unit.manifest.optional:
                self._wishers.get(wish.name, {}).pop(unit, None)
            if was_in:
                unit.update(activations=-1)
        if self.kernel is not None:
            if isinstance(unit, FeatureRecord):
                del self.kernel.feature_scopes[unit.name]
            self.kernel.faults.blame_undo(failures)
        return failures

    def remove_unwanted(
        self, hurry: Collection[Unit] = (), rebuilt: Collection[str] | None = None
    ) -> Failures:
        """Take out what nobody wants, last first. What a lingering feature requires stays too."""
        failures: Failures = []
        if self.kernel is not None and self.wanted.plan is None and not self.scopes:
            return failures
        with self.scene.working():
            retiring = steps_between(self.units, self.units_for(self.wanted)).retire
            for each in self.lineup.in_order(self._present - {*retiring}) if self.leaving else ():
                if self._delays:
                    self._delays.call_off(self.scopes[each].feature)
            needed: set[str] = set()
            with self.kernel.data.holding_events() if self.kernel else nullcontext():
                for unit in retiring:
                    feature = (
                        unit if isinstance(unit, FeatureRecord) and unit not in hurry else None
                    )
                    if feature and (feature.name in needed or self._holds_on(feature)):
                        needed.update(feature.requires)
                    else:
                        failures += self.take_out(unit)
                self.rank(self._ranked.late)
            self.scene.settle(rebuilt)
            if self.kernel is not None and (retiring or rebuilt is not None):
                self.kernel.forget_unused_classes()
        return failures

    def close(self) -> Failures:
        self.wanted = Wanted()
        if self.kernel is not None:
            self.kernel.data.hold_events()  # Nobody is left to hear.
        return [failure for unit in reversed([*self.units]) for failure in self.take_out(unit)]

    def rank(
        self, late: Sequence[str], coming: Collection[FeatureRecord] = (), reread: bool = False
    ) -> None:
        """Follow the features that are here or `coming`. Their manifests may have been `reread`."""
        old = self._ranked
        is_alike = not reread and late == old.late
        if is_alike and not coming and len(old) == len(self._present):
            return
        went, came = frozenset(self._absent).difference(coming), frozenset(coming) - old.features
        new = self._ranked = Lineup((went | came) ^ old.features, late)
        self._absent = {*coming}
        if self.kernel is not None:
            # Those that none of the others waits for cannot change the others' order.
            is_alike = is_alike and not any(
                each.manifest.before or self._wishers.get(each.name) or each.name in late
                for each in went | came
            )
            if is_alike:
                new.follow(old, went, came)
            is_alike = is_alike or [e for e in new if e in old] == [e for e in old if e in new]
            self.kernel.ranks = new
            gone, added = (
                [e.name for e in each] for each in (old.in_order(went), new.in_order(came))
            )
            self.kernel.data.follow_order(new, gone, added, is_reordered=not is_alike)

    def catching(self, owners: list[Owner]) -> AbstractContextManager[Failures]:
        return self.kernel.faults.catching(owners) if self.kernel else nullcontext([])

    def _holds_on(self, feature: FeatureRecord) -> bool:
        if self._delays is None or self.scene.is_over:
            return False
        return self._delays.holds_on(self.scopes[feature].feature, self._leave_seconds)

    def _add_optional_patches(self, newcomer: FeatureRecord) -> None:
        """A patch for an optional feature holds while both are here, whichever came first."""
        if self.kernel is None:
            return
        scopes = self.kernel.feature_scopes
        pairs = [
            (each, newcomer.name)
            for each in self._wishers.get(newcomer.name, ())
            if each is not newcomer
        ]
        pairs += [(newcomer, e.name) for e in newcomer.manifest.optional if e.name in scopes]
        for author, target in pairs:
            for patch in self._loader.patches(author, target):
                self.kernel.data.add(self.scopes[author].child(until=scopes[target]), patch)
