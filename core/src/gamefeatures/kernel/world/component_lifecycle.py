"""The life of a component: joining an actor, starting, stopping and leaving."""

from __future__ import annotations

from typing import Any, TypeVar, cast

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
from gamefeatures.kernel.world.index import ActorIndex
from gamefeatures.kernel.world.origins import Maker, Origins
from gamefeatures.kernel.world.ownership import (
    AddedComponent,
    check_shareable,
    check_unused,
    owning_scope,
    share,
)
from gamefeatures.kernel.world.pending import PendingComponents
from gamefeatures.kernel.world.ticking import TickList

C = TypeVar("C", bound=Component)


class ComponentLifecycle:
    """Takes one world's components through their lives.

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
        self._index = index
        self._origins = origins
        self._authority = authority
        self._faults = faults

    def add(self, actor: Actor, scope: Scope, component: C) -> C:
        check_unused(component)
        if actor._phase_ >= ENDING:
            raise ScopeClosedError(f"{actor!r} was destroyed, so nothing can be added to it.")
        origin = self._origins.claim(f"component {self._index[type(component)].label}")
        addition = AddedComponent(self.release, actor, scope, component, origin)
        existing = actor._components_.get(type(component))
        if existing is not None:
            check_shareable(existing, addition)
        scope.own(addition)
        if existing is not None:
            share(existing, addition)
            return cast(C, existing)
        fresh: list[Component] = []
        self.attach(actor, component, (addition,), fresh)
        self.advance_to_actor_phase(actor, fresh)
        return component

    def attach(
        self,
        actor: Actor,
        component: Component,
        owners: tuple[ComponentOwner, ...],
        fresh: list[Any],
    ) -> None:
        """Put a component on an actor, with those that rules supply for it. No hook runs yet."""
        cls = type(component)
        info = self._index[cls]
        component.actor = actor
        component.world = actor.world
        component._phase_ = CREATED
        component._owners_ = owners
        actor._components_[cls] = component
        info.members[actor.id] = actor
        fresh.append(component)
        for rule in info.component_rules:
            rule.apply(actor, fresh)

    def advance_to_actor_phase(self, actor: Actor, components: list[Component]) -> None:
        """Bring components that have just been attached as far as their actor has come."""
        if actor._phase_ >= INITIALIZED:
            self.initialize(components)
            self.run_each_callbacks(actor, components)
        if actor._phase_ == PLAYING:
            for component in components:
                self.begin(component)

    def initialize(self, components: list[Component]) -> None:
        for component in components:
            if component._phase_ != CREATED:
                continue
            component._phase_ = INITIALIZED
            if self._index[type(component)].initializes:
                self._initialize(component)
            if self._origins.restorer is not None:
                self._origins.restorer.fill(component)

    def _initialize(self, component: Component) -> None:
        scope, origins = owning_scope(component), self._origins
        if origins.restorer is not None:
            origins.restorer.fill(component)
        maker = Maker(f"initialize {self._index[type(component)].label}", scope, component.actor)
        try:
            origins.run(maker, scope.bind_now(component.initialize))
        except PLUGIN_ERRORS as error:
            self.stop(component, error, "initialize")

    def run_each_callbacks(self, actor: Actor, components: list[Component]) -> None:
        """Run the `world.each` callbacks that were waiting for these components."""
        for component in components:
            for rule in self._index[type(component)].callback_rules:
                if component._phase_ < ENDING:
                    rule.apply(actor, components)

    def begin(self, component: Component) -> None:
        if component._phase_ != INITIALIZED or component.actor._phase_ != PLAYING:
            return
        if component.waits_for and self.waiting.admit(component):
            return
        component._phase_ = PLAYING
        if not self._authority.plays(component):
            component._idle_ = True
            for waiter in self.waiting.released(component.actor):
                self.begin(waiter)
            return
        info = self._index[type(component)]
        if info.ticks:
            self.ticks.add(component, owning_scope(component))
        if info.batched:
            self.ticks.join_group(component)
        if info.begins:
            scope = component._play_scope_ = owning_scope(component).detached_child()
            try:
                maker = self._origins.maker(info.label, scope, component.actor)
                self._origins.run(maker, scope.bind_now(component.begin_play), scope)
            except PLUGIN_ERRORS as error:
                self.stop(component, error, "begin_play", scope)
                return
        if component._phase_ != PLAYING:
            return
        component._began_ = True
        if self.waiting.members:
            for waiter in self.waiting.released(component.actor):
                self.begin(waiter)

    def end(self, component: Component, reason: EndReason, phase: int = ENDING) -> None:
        """Take a component out of play. It is still on its actor."""
        if component._phase_ == WAITING:
            self.waiting.dismiss(component)
        self._stop_ticking(component)
        component._phase_ = phase
        if component._began_:
            component._began_ = False
            if self._index[type(component)].ends:
                try:
                    self._origins.run(
                        None, owning_scope(component).bind_now(component.end_play), reason
                    )
                except PLUGIN_ERRORS as error:
                    self._blame(component, error, "end_play")
        if component._play_scope_ is not None:
            self._close_play_scope(component)

    def release(self, actor: Actor, cls: type[Component], owner: ComponentOwner) -> None:
        """Let go of a component for one owner. It leaves with the last."""
        component = actor._components_.get(cls)
        if component is None or owner not in component._owners_:
            return
        if len(component._owners_) == 1:
            self._remove(actor, component)
            return
        component._owners_ = tuple(other for other in component._owners_ if other is not owner)
        if component._play_scope_ is not None:
            component._play_scope_.hand_to(component._owners_[0].scope.feature)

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
        if isinstance(part, Component):
            self._stop_ticking(part)
            part._phase_ = max(part._phase_, STOPPED)
        elif part._tick_slot_ >= 0:
            self.ticks.remove(part)
        if part._play_scope_ is not None:
            self._close_play_scope(part)

    def _remove(self, actor: Actor, component: Component) -> None:
        if component._phase_ >= ENDING or component._leaving_:
            return
        component._leaving_ = True
        cls, reason = type(component), self.removal
        info = self._index[cls]
        if self.waiting.in_use:
            self._suspend_dependents(component, reason)
        for rule in reversed(info.component_rules + info.callback_rules):
            if not _matches_without(actor, rule.target, component):
                rule.revert(actor)
        self.end(component, reason)
        component._phase_ = GONE
        if actor._components_.get(cls) is component:
            del actor._components_[cls], info.members[actor.id]
        component._owners_ = ()

    def _suspend_dependents(self, component: Component, reason: EndReason) -> None:
        for other in reversed(component.actor.components):
            if other._phase_ == PLAYING and isinstance(component, other.waits_for):
                self._suspend_dependents(other, reason)
                self.end(other, reason, INITIALIZED)
                if other._phase_ == INITIALIZED:
                    self.waiting.hold(other)

    def _stop_ticking(self, component: Component) -> None:
        if component._tick_slot_ >= 0:
            self.ticks.remove(component)
        if (
            component._phase_ == PLAYING
            and self._index[type(component)].batched
            and not component._idle_
        ):
            self.ticks.leave_group(component)

    def _close_play_scope(self, part: Actor | Component) -> None:
        scope, part._play_scope_ = part._play_scope_, None
        if scope is not None:
            self._faults.close(scope, part.actor if isinstance(part, Component) else part)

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
