"""One change of features, experience, code or map, which happens whole or not at all."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial

from gamefeatures.kernel.activation.active_features import ActiveFeatures
from gamefeatures.kernel.activation.lineup import Unit
from gamefeatures.kernel.activation.steps import (
    Wanted,
    feature_of,
    standing_on,
    steps_between,
)
from gamefeatures.kernel.base.errors import FeatureError, GameFeaturesError, blaming
from gamefeatures.kernel.base.listeners import ignore
from gamefeatures.kernel.base.scope import ClashError, Owner
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import Side
from gamefeatures.kernel.features.action_list import raise_caught
from gamefeatures.kernel.state.capture import capture
from gamefeatures.kernel.state.declared import added_to
from gamefeatures.kernel.state.records import State
from gamefeatures.kernel.state.restore import Restoration
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.ownership import is_own


@dataclass(frozen=True)
class Renewal:
    """What a change takes down and makes again, keeping what play had made of it."""

    units: Collection[Unit] = ()
    is_stale: Callable[[type], bool] = lambda cls: False
    """Whether a class is of the code that is replaced."""
    install: Callable[[bool], None] = ignore
    """Loads the new code, or given True the old again, at the moment when neither is in use."""


def transact(
    changes: Mapping[ActiveFeatures, Wanted],
    renewal: Renewal | None = None,
    committed: Callable[[], None] = ignore,
) -> None:
    """Give each world what is wanted in it; or raise, and leave all of them as they were.

    Going back is the same run towards what was there before, and then restoring the state.
    Capturing that costs as much as the worlds are large, so a change that cannot touch it does not.
    """
    for active, wanted in changes.items():
        wanted.check(active.authority)
    forward = [_Run(active, wanted, renewal) for active, wanted in changes.items()]
    is_inert = all(each.is_inert for each in forward)
    backward = [each.reverse(is_inert) for each in forward]
    _carry_out(forward, renewal, committed, partial(_carry_out, backward, renewal, ignore, ignore))


def _carry_out(
    runs: list[_Run],
    renewal: Renewal | None,
    committed: Callable[[], None],
    go_back: Callable[[], None],
) -> None:
    back = go_back is ignore
    with ExitStack() as restorations:
        try:
            for run in runs:
                run.make_room()
            if renewal is not None:
                renewal.install(back)
            with ExitStack() as attempts:
                for run in runs:
                    attempts.enter_context(run.scene.attempt())
                    run.put_in(restorations)
        except BaseException:
            restorations.close()
            go_back()
            raise
        committed()
        for run in runs:
            run.finish()


class _Run:
    """One world's way to what is wanted in it: forward, or `back` to how it was."""

    def __init__(
        self,
        active: ActiveFeatures,
        wanted: Wanted,
        renewal: Renewal | None,
        back: bool = False,
    ) -> None:
        self._active, self._kernel, self.scene = active, active.kernel, active.scene
        self._wanted, self._renewal, self._back = wanted, renewal, back
        # Going back, that includes features which were still on their way out.
        self._units = active.units if back else active.units_for(wanted)
        self._starting: list[Owner] = []
        self._rebuilt = (
            [e for e in active.units if e in renewal.units] if renewal and not back else []
        )
        self._restoration: Restoration | None = None
        self._state: State | None = None
        self._is_running = self._kernel is not None and active.wanted.plan is not None
        self._unparks = self._is_running and not back and self.scene.has_parked(self._units.lineup)
        if (
            self._kernel is not None
            and self._is_running
            and not back
            and (renewal or self._unparks)
        ):
            self._state = capture(self._kernel.world)

    @property
    def is_inert(self) -> bool:
        """Whether no plugin's code runs, and nothing with state ends, until the change stands."""
        steps = steps_between(self._active.units, self._units)
        entering: list[Unit] = [*steps.features, *steps.action_sets]
        may_evict = entering and (steps.make_room or steps.retire)
        return (
            not (self._renewal or self._unparks or may_evict)
            and self.scene.stands_still(self._wanted.plan, [each.name for each in steps.features])
            and all(map(self._active.is_inert, entering))
        )

    def reverse(self, is_inert: bool) -> _Run:
        run, kernel = _Run(self._active, self._active.wanted, self._renewal, True), self._kernel
        if kernel is not None and not is_inert:
            reopens = self._wanted.may_retry and kernel.origins.restorer is None
            run._state = capture(kernel.world, whole=True) if self._is_running or reopens else None
        return run

    def make_room(self) -> None:
        active, renewal = self._active, self._renewal or Renewal()
        steps = steps_between(active.units, self._units, renewal.units)
        leaving = steps.make_room
        if self._back:
            first = {*steps.make_room, *steps.retire}
            leaving = [each for each in active.units if each in first][::-1]
        names = {each.name for each in leaving if isinstance(each, FeatureRecord)}
        with self.scene.working():
            if self._kernel is not None:
                self._kernel.data.hold_events()
                self.scene.withdraw(self._wanted.plan, names, renewal.is_stale, self._back)
            for unit in leaving:
                active.take_out(unit)
            if self._renewal is not None:
                self._remove_stale_objects(renewal.is_stale)

    def put_in(self, restorations: ExitStack) -> None:
        active, plan = self._active, self._wanted.plan
        if self._renewal is not None and not self._back:
            self._units = active.units_for(self._wanted)  # New manifests may order them anew.
        if self._kernel is not None and (state := self._state) is not None:
            if self._renewal is not None and not self._back:
                stale = self._renewal.is_stale
                state = replace(
                    state, classes={n: c for n, c in state.classes.items() if not stale(c)}
                )
            if self._unparks:
                state = self.scene.with_parked(state, self._units.lineup)
            self._restoration = restorations.enter_context(Restoration(self._kernel, state))
        steps = steps_between(active.units, self._units)
        with self.scene.working():
            active.rank(self._wanted.order, steps.features, reread=self._renewal is not None)
            self._take(partial(self.scene.before_features, plan))
            self._enter_features(steps.features)
            self._take(partial(self.scene.after_features, plan, self._back))
            for action_set in steps.action_sets:
                self._enter(action_set)
            if self._kernel is not None and not self._back:
                self._kernel.data.check_new_patches()
            self._take(partial(self.scene.start, plan, self._back))

    def finish(self) -> None:
        active = self._active
        active.wanted = self._wanted
        rebuilt = sorted({feature_of(each).name for each in self._rebuilt})
        is_news = self._renewal is not None or (self._back and bool(rebuilt))
        with self.scene.working():
            if self._kernel is not None:
                self._kernel.data.release_events(send=is_news or not self._back)
            self.scene.before_retiring()
            if self._restoration is not None:
                self.scene.settle(None)
                self._restoration.finish()
                self._restoration.close()
            active.remove_unwanted(rebuilt=rebuilt if is_news else None)

    def _take(self, step: Callable[[], None]) -> None:
        if self._wanted.plan is not None:
            with self._active.catching(self._starting) as caught:
                step()
                raise_caught(caught, "The experience cannot start")

    def _enter_features(self, features: list[FeatureRecord]) -> None:
        mods = set() if self._back else {each.name for each in self._wanted.mods}
        failed, lost = dict[str, str](), set[str]()
        for feature in features:
            try:
                if lost.isdisjoint(feature.requires):
                    self._enter(feature)
                    continue
            except FeatureError as error:
                culprits = mods & error.blamed.keys() or mods & {feature.name}
                if not culprits:
                    raise
                failed |= {name: error.blamed.get(name, str(error)) for name in sorted(culprits)}
            lost.add(feature.name)
        misfits = self._kernel.data.new_misfits() if self._kernel and mods else {}
        for name in (each.name for each in features if each.name in misfits):
            if name in mods and name not in lost:
                failed[name] = misfits[name]
        if failed:
            raise blaming(failed)

    def _enter(self, unit: Unit) -> None:
        if self._back:
            self._put_back(unit)
            return
        while True:
            try:
                self._active.put_in(unit, self._starting, self._side_of(unit))
            except FeatureError as error:
                # Some clashes show only by trying: a service, or a component with other values.
                if isinstance(error.__cause__, ClashError) and self._evict(error.__cause__.holder):
                    continue
                if isinstance(unit, FeatureRecord):
                    unit.update(error=error)
                raise
            return

    def _evict(self, name: str) -> bool:
        """Take out early an old feature that clashes, with the old ones that stand on it."""
        old = [each for each in self._active.units if each not in self._units]
        evicted = standing_on([name], old)
        for unit in reversed(evicted):
            self._active.take_out(unit)
        return bool(evicted)

    def _put_back(self, unit: Unit) -> None:
        """What cannot come back is a fault, and no longer wanted, or it would fail every change."""
        active = self._active
        feature = feature_of(unit)
        needs = feature.requires if unit is feature else [feature.name]
        places, order = self._units.lineup, self._units.lineup.order
        try:
            if lost := [e for e in needs if e in places and order[places[e]] not in active.scopes]:
                raise FeatureError(f"{min(lost)} did not come back.")
            if feature.while_loaded is None:
                raise FeatureError(f"{feature.error}")
            active.put_in(unit, None, self._side_of(unit))
            self._rebuilt.append(unit)
        except GameFeaturesError as error:
            for holder, request in self._wanted.requests.every.items():
                features = [each for each in request.features if each is not unit]
                sets = [each for each in request.action_sets if each is not unit]
                left = replace(request, features=features, action_sets=sets)
                self._wanted = self._wanted.with_request(holder, left)
            if self._kernel is not None:
                owner = Owner(feature.name, feature.version)
                self._kernel.faults.blame(owner, error, "coming back after a failed change")

    def _side_of(self, unit: Unit) -> Side | None:
        """On a client, a library that only `client` features need is presentation as they are."""
        return None if self._active.authority else self._sides.get(feature_of(unit))

    @cached_property
    def _sides(self) -> dict[FeatureRecord, Side]:
        return self._wanted.sides()

    def _remove_stale_objects(self, is_stale: Callable[[type], bool]) -> None:
        """Others may have spawned or added the old classes. Restoring makes them in the new."""
        if self._kernel is None:
            return
        for actor in reversed(list(self._kernel.index.actors.values())):
            own = [type(each) for each in actor.components if is_own(each)]
            if any(map(is_stale, [type(actor), *own])):
                self._kernel.actors.destroy(actor, EndReason.REMOVED)
            for added in reversed(added_to(actor)):
                if is_stale(added.cls):
                    added.end()
