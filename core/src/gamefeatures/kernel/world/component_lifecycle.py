"""The life of a component: joining an actor, starting, stopping and leaving."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar, cast

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.faults import FaultLog
from gamefeatures.kernel.base.scope import Scope, ScopeClosedError
from gamefeatures.kernel.time.clock import Clock
from gamefeatures.kernel.world.actor import Actor, fault_scope
from gamefeatures.kernel.world.authority import Authority
from gamefeatures.kernel.world.component import (
    CREATED,
    ENDING,
    GONE,
    INITIALIZED,
    NEW,
    PLAYING,
    STOPPED,
    WAITING,
    Component,
    ComponentOwner,
    EndReason,
)
from gamefeatures.kernel.world.index import ActorIndex, Rule
from gamefeatures.kernel.world.origins import Maker, Origins
from gamefeatures.kernel.world.ownership import (
    AddedComponent,
    check_shareable,
    check_unused,
    owning_scope,
    share,
    unshare,
)
from gamefeatures.kernel.world.pending import PendingComponents
from gamefeatures.kernel.world.ticking import TickList

C = TypeVar("C", bound=Component)


class ComponentLifecycle:
    """Takes one world's components through their lives.

    A component takes only the steps that its class has a use for, and a passive one takes none.
    Any hook may destroy the actor or close a scope, so every step checks the phase afresh.
    """

    def __init__(
        self,
        index: ActorIndex,
        origins: Origins,
        authority: Authority,
        faults: FaultLog,
        clock: Clock,
    ) -> None:
        self.ticks = TickList(self.stop)
        self.waiting = PendingComponents(clock)
        self.removal = EndReason.REMOVED
        """The reason that is given to what ends with its scope."""
        self._index, self._classes = index, index.component_classes
        self._origins = origins
        self._authority, self._decides_all = authority, authority.complete
        self._faults = faults

    def add(self, actor: Actor, scope: Scope, component: C) -> C:
        check_unused(component)
        if actor._phase_ >= ENDING:
            raise ScopeClosedError(f"{actor!r} was destroyed, so nothing can be added to it.")
        origin = self._origins.claim(f"component {self._index.info(type(component)).label}")
        addition = AddedComponent(self.release, actor, scope, component, origin)
        existing = actor._components_.get(type(component))
        if existing is not None:
            check_shareable(existing, addition)
        scope.own(addition)
        if existing is not None:
            share(existing, addition)
            return cast(C, existing)
        fresh: list[Component] = []
        self.attach(actor, [component], (addition,), fresh)
        self.catch_up(fresh)
        return component

    def attach(
        self,
        actor: Actor,
        components: Iterable[Component],
        owners: tuple[ComponentOwner, ...],
        fresh: list[Component],
    ) -> None:
        """Put components on an actor, and then those that rules supply for them. No hook runs yet.

        One whose class the actor has by now is left out. Those with steps to take join `fresh`.
        """
        rules: tuple[Rule, ...] = ()
        for component in components:
            cls = type(component)
            if actor._components_.setdefault(cls, component) is not component:
                continue
            info = component._info_ = self._classes.get(cls) or self._index.info(cls)
            component.actor = info.members[actor.id] = actor
            component.world = actor.world
            if owners:
                component._owners_ = owners
            if info.is_passive:
                component._phase_ = PLAYING
                if self._origins.restorer is not None:
                    fresh.append(component)
                continue
            component._phase_ = CREATED if info.initializes else INITIALIZED
            fresh.append(component)
            if info.component_rules:
                rules += (*info.component_rules,)
            if info.initializes or info.callback_rules:
                actor._has_set_up_ = True
            if component.waits_for:
                self._index.note_awaited(component.waits_for)
        if rules:
            for rule in rules:
                rule.apply([actor], fresh)

    def catch_up(self, fresh: list[Component]) -> None:
        """Bring components that have just been attached as far as their actors have come."""
        due = [each for each in fresh if each.actor._phase_ >= INITIALIZED]
        self.initialize(due)
        self.run_each_callbacks(due)
        self.begin(due)

    def initialize(self, components: list[Component]) -> None:
        origins = self._origins
        for component in components:
            if component._phase_ > PLAYING:
                continue
            if origins.restorer is not None:
                origins.restorer.fill(component)
            if component._phase_ == CREATED:
                component._phase_, scope = INITIALIZED, owning_scope(component)
                maker = Maker(f"initialize {component._info_.label}", scope, component.actor)
                try:
                    origins.run(maker, scope.bind_now(component.initialize))
                except PLUGIN_ERRORS as error:
                    self.stop(component, error, "initialize")
                if origins.restorer is not None:
                    origins.restorer.fill(component)

    def run_each_callbacks(self, components: list[Component]) -> None:
        """Run the `world.each` callbacks that were waiting for these components."""
        for component in components:
            for rule in [*component._info_.callback_rules]:
                if component._phase_ < ENDING:
                    rule.apply([component.actor], components)

    def begin(self, components: list[Component]) -> None:
        for component in components:
            if component._phase_ != INITIALIZED or component.actor._phase_ != PLAYING:
                continue
            if component.waits_for:
                self._index.note_awaited(component.waits_for)  # `initialize` may have set it.
                if self.waiting.admit(component):
                    continue
            component._phase_, info = PLAYING, component._info_
            if self._decides_all or self._authority.plays(component):
                owner = owning_scope(component)
                if info.ticks:
                    self.ticks.add(component, owner)
                if info.batched and not self._join_group(component):
                    continue
                if info.begins:
                    self._begin_play(component, owner.detached_child())
                if info.ends and component._phase_ == PLAYING:
                    component._began_ = True
            else:
                component._idle_ = True
            if info.is_awaited and self.waiting.members and component._phase_ == PLAYING:
                self.begin(self.waiting.released(component.actor))

    def end(self, components: list[Component], reason: EndReason, phase: int = ENDING) -> None:
        """Take components out of play. They are still on their actor."""
        for component in components:
            info = component._info_
            if not info.has_hooks or component._phase_ == GONE:
                continue
            if component._phase_ == WAITING:
                self.waiting.dismiss(component)
            if info.ticks and component._tick_slot_ >= 0:
                self.ticks.remove(component)
            if info.batched:
                self._leave_group(component)
            component._phase_ = phase
            if info.ends and component._began_:
                component._began_, owner = False, owning_scope(component)
                try:
                    self._origins.run_hook(None, owner, component.end_play, reason)
                except PLUGIN_ERRORS as error:
                    self._blame(component, error, "end_play")
            if info.begins and (scope := component._play_scope_) is not None:
                component._play_scope_ = None
                self._faults.close(scope, component.actor)

    def release(self, actors: Iterable[Actor], cls: type[Component], owner: ComponentOwner) -> None:
        """Let go of each actor's component for one owner. It leaves with the last."""
        alone = (owner,)
        for actor in actors:
            if (component := actor._components_.get(cls)) is None:
                continue
            if component._owners_ != alone:
                unshare(component, owner)
            elif (info := component._info_).is_passive or self._wind_down(component):
                del actor._components_[cls], info.members[actor.id]
                component._phase_, component._owners_ = GONE, ()
                if info.is_awaited and self.waiting.members:  # A subclass may take its place.
                    self.begin(self.waiting.released(actor))

    def stop(
        self,
        part: Actor | Component,
        error: BaseException | None,
        hook: str,
        scope: Scope | None = None,
    ) -> None:
        """Record a fault, and silence the part that raised. It stays, for others may read it."""
        if error is not None:
            self._blame(part, error, hook, scope)
        if part._tick_slot_ >= 0:
            self.ticks.remove(part)
        if isinstance(part, Component):
            self._leave_group(part)
            part._phase_ = max(part._phase_, STOPPED)
        if (play := part._play_scope_) is not None:
            part._play_scope_ = None
            self._faults.close(play, part.actor if isinstance(part, Component) else part)

    def _begin_play(self, component: Component, scope: Scope) -> None:
        component._play_scope_, origins = scope, self._origins
        try:
            maker = origins.maker(component._info_.label, scope, component.actor)
            origins.run_hook(maker, scope, component.begin_play, scope)
        except PLUGIN_ERRORS as error:
            self.stop(component, error, "begin_play", scope)

    def _wind_down(self, component: Component) -> bool:
        """End what stands on a component, and then itself. Return whether to take it off."""
        if component._phase_ >= ENDING or component._leaving_:
            return False
        component._leaving_ = True
        actor, info, reason = component.actor, component._info_, self.removal
        if info.is_awaited:
            self._suspend_dependents(component, reason)
        for rule in reversed([*info.component_rules, *info.callback_rules]):
            if not _matches_without(actor, rule.target, component):
                rule.revert([actor])
        self.end([component], reason)
        return component._phase_ != GONE  # Or a hook has destroyed the actor.

    def _suspend_dependents(self, component: Component, reason: EndReason) -> None:
        for other in reversed(component.actor.components):
            if other._phase_ == PLAYING and isinstance(component, other.waits_for):
                self._suspend_dependents(other, reason)
                self.end([other], reason, INITIALIZED)
                if other._phase_ == INITIALIZED:
                    self.waiting.hold(other)

    def _join_group(self, component: Component) -> bool:
        try:
            group = self.ticks.group_for(component)
        except PLUGIN_ERRORS as error:
            component._phase_ = STOPPED  # It has no group to leave.
            self.stop(component, error, "new_batch")
            return False
        group.add(component)
        return True

    def _leave_group(self, component: Component) -> None:
        if component._info_.batched and component._phase_ == PLAYING and not component._idle_:
            self.ticks.leave_group(component)

    def _blame(
        self, part: Actor | Component, error: BaseException, hook: str, scope: Scope | None = None
    ) -> None:
        actor = part.actor if isinstance(part, Component) else part
        owner = owning_scope(part) if isinstance(part, Component) else fault_scope(part)
        self._faults.report(error, scope or owner, f"{type(part).__name__}.{hook}", actor)


def renewed(component: C) -> C:
    """Make a component that has ended fit to be added again."""
    component._phase_, component._owners_ = NEW, ()
    component._leaving_ = component._idle_ = False
    return component


def _matches_without(actor: Actor, target: type, leaving: Component) -> bool:
    return any(
        other is not leaving and isinstance(other, target) for other in actor._components_.values()
    )
