"""The life of a component: joining an actor, starting, stopping and leaving."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

from gamefeatures.basics.errors import PLUGIN_ERRORS
from gamefeatures.basics.scope import Scope, ScopeClosedError
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import (
    CREATED,
    ENDING,
    GONE,
    INITIALIZED,
    PLAYING,
    STOPPED,
    WAITING,
    Component,
    EndReason,
    Holder,
)
from gamefeatures.world.holding import Addition, check_shareable, check_unused, owning_scope, share
from gamefeatures.world.inheritance import Inheritance
from gamefeatures.world.ticking import TickList
from gamefeatures.world.waiting import WaitingRoom

if TYPE_CHECKING:
    from gamefeatures.world.world import World

C = TypeVar("C", bound=Component)


class Assembly:
    """Any hook may destroy the actor or close a scope, so every step checks the phase afresh."""

    def __init__(self, world: World) -> None:
        self.ticks = TickList(self.stop)
        self.waiting = WaitingRoom(world._clock)
        self.inheritance: Inheritance | None = None
        self._world = world
        self._kinds = world._population
        self._faults = world._faults

    @contextmanager
    def inheriting(self, inheritance: Inheritance | None) -> Iterator[None]:
        """Give the components that start meanwhile the values of those that they replace."""
        outer, self.inheritance = self.inheritance, inheritance
        try:
            yield
        finally:
            self.inheritance = outer

    def add(self, actor: Actor, scope: Scope, component: C) -> C:
        check_unused(component)
        if actor._phase_ >= ENDING:
            raise ScopeClosedError(f"{actor!r} was destroyed, so nothing can be added to it.")
        addition = Addition(self.release, actor, scope, component)
        existing = actor._components_.get(type(component))
        if existing is not None:
            check_shareable(existing, addition)
        scope._own(addition)
        if existing is not None:
            share(existing, addition)
            return cast(C, existing)
        fresh: list[Component] = []
        self.attach(actor, component, (addition,), fresh)
        self.catch_up(actor, fresh)
        return component

    def attach(
        self, actor: Actor, component: Component, holders: tuple[Holder, ...], fresh: list[Any]
    ) -> None:
        """Put a component on an actor, with those that rules supply for it. No hook runs yet."""
        cls = type(component)
        kind = self._kinds[cls]
        component.actor = actor
        component.world = self._world
        component._phase_ = CREATED
        component._holders_ = holders
        actor._components_[cls] = component
        kind.members[actor.id] = actor
        fresh.append(component)
        for rule in kind.early:
            rule.reach(actor, fresh)

    def catch_up(self, actor: Actor, components: list[Component]) -> None:
        """Bring components that have just been attached as far as their actor has come."""
        if actor._phase_ >= INITIALIZED:
            self.initialize(components)
            self.announce(actor, components)
        if actor._phase_ == PLAYING:
            for component in components:
                self.begin(component)

    def initialize(self, components: list[Component]) -> None:
        for component in components:
            if component._phase_ != CREATED:
                continue
            component._phase_ = INITIALIZED
            if self._kinds[type(component)].initializes:
                try:
                    owning_scope(component)._bind(component.initialize)()
                except PLUGIN_ERRORS as error:
                    self.stop(component, error, "initialize")
            if self.inheritance is not None:
                self.inheritance.pass_to(component)

    def announce(self, actor: Actor, components: list[Component]) -> None:
        """Run the `world.each` callbacks that were waiting for these components."""
        for component in components:
            for rule in self._kinds[type(component)].late:
                if component._phase_ < ENDING:
                    rule.reach(actor, components)

    def begin(self, component: Component) -> None:
        if component._phase_ != INITIALIZED or component.actor._phase_ != PLAYING:
            return
        if component.waits_for and self.waiting.admit(component):
            return
        component._phase_ = PLAYING
        if not self._world.authority and _idles(component):
            component._idle_ = True
            for waiter in self.waiting.released(component.actor):
                self.begin(waiter)
            return
        kind = self._kinds[type(component)]
        if kind.ticks:
            self.ticks.add(component, owning_scope(component))
        if kind.batched:
            self.ticks.join_batch(component)
        if kind.begins:
            scope = component._play_scope_ = owning_scope(component)._unowned_child()
            try:
                scope._bind(component.begin_play)(scope)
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
            if self._kinds[type(component)].ends:
                try:
                    owning_scope(component)._bind(component.end_play)(reason)
                except PLUGIN_ERRORS as error:
                    self._blame(component, error, "end_play")
        if component._play_scope_ is not None:
            self._close_play_scope(component)

    def release(self, actor: Actor, cls: type[Component], holder: Holder) -> None:
        """Let go of a component for one holder. It leaves with the last."""
        component = actor._components_.get(cls)
        if component is None or holder not in component._holders_:
            return
        if len(component._holders_) == 1:
            self._remove(actor, component)
            return
        component._holders_ = tuple(other for other in component._holders_ if other is not holder)
        if component._play_scope_ is not None:
            component._play_scope_._hand_to(component._holders_[0].scope.feature)

    def stop(
        self, part: Actor | Component, error: BaseException, hook: str, scope: Scope | None = None
    ) -> None:
        """Record a fault, and silence the part that raised. It stays, for others may read it."""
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
        cls, reason = type(component), self._world._removal
        kind = self._kinds[cls]
        if self.waiting.in_use:
            self._suspend_dependents(component, reason)
        for rule in reversed(kind.early + kind.late):
            if not _matches_without(actor, rule.target, component):
                rule.leave(actor)
        self.end(component, reason)
        component._phase_ = GONE
        if actor._components_.get(cls) is component:
            del actor._components_[cls], kind.members[actor.id]
        component._holders_ = ()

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
            and self._kinds[type(component)].batched
            and not component._idle_
        ):
            self.ticks.leave_batch(component)

    def _close_play_scope(self, part: Actor | Component) -> None:
        scope, part._play_scope_ = part._play_scope_, None
        if scope is not None:
            self._faults.close(scope, part.actor if isinstance(part, Component) else part)

    def _blame(
        self, part: Actor | Component, error: BaseException, hook: str, scope: Scope | None = None
    ) -> None:
        actor = part.actor if isinstance(part, Component) else part
        owner = owning_scope(part) if isinstance(part, Component) else part._blamed_
        self._faults.report(error, scope or owner, f"{type(part).__name__}.{hook}", actor)


def _idles(component: Component) -> bool:
    """Return whether a client leaves a component's play to the server."""
    actor, where = component.actor, component.on_clients
    if not actor.replicated or where == "all" or (where == "owner" and actor._is_local_players_):
        return False
    if not component._holders_:
        return True
    # The server has nothing of what presentation or the client's own host adds.
    scope = owning_scope(component)
    return scope._presenter is None and scope.feature is not actor.world.scope.feature


def _matches_without(actor: Actor, target: type, leaving: Component) -> bool:
    return any(
        other is not leaving and isinstance(other, target) for other in actor._components_.values()
    )
