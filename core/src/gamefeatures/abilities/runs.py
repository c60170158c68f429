"""One run of an ability, from its start to its return or cancellation."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from gamefeatures.abilities.waits import Wait
from gamefeatures.basics.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.basics.listeners import Listeners
from gamefeatures.basics.scope import Scope
from gamefeatures.basics.tags import as_tags
from gamefeatures.world.clock import MICROSECONDS

if TYPE_CHECKING:
    from gamefeatures.abilities.grants import Grant


class Run:
    def __init__(self, grant: Grant, woke_at: float | None) -> None:
        self.woke_at = woke_at
        """When the last timed wait was due. That is up to a tick before it was noticed."""
        self._grant = grant
        self._world = world = grant.system.actor.world
        self._body: Coroutine[Any, Any, None] | None = None
        self._stepping = False
        self._is_released = False
        self._presses = Listeners(world._faults.report)
        self._releases = Listeners(world._faults.report)
        # Undone in reverse: the body's `finally` blocks run while its scope and tags still hold.
        self._life = grant.scope.child()
        self._life._record("running ability", grant.name, grant.run_ended)
        self._tags_home = self._life.child()
        self._tags = self._tags_home.child()
        self._scope = self._life.child()
        self._life._record("ability body", grant.name, self._abandon_body)

    def start(self) -> None:
        self.grant_tags()
        if self._life.closed:
            return
        try:
            body = self._grant.ability.run(self._scope)
        except PLUGIN_ERRORS as error:
            self._fail(error)
            return
        if inspect.iscoroutine(body):
            self._body = body
            self._step(None)
        else:
            self.end()

    def end(self) -> None:
        self._world._faults.close(self._life, self._grant.system.actor)

    def grant_tags(self) -> None:
        """Put the ability's tags on the current pawn, and take them off any earlier one."""
        if self._life.closed:
            return
        earlier, self._tags = self._tags, self._tags_home.child()
        actor = self._grant.ability.actor
        for tag in as_tags(self._grant.ability.grants):
            if actor.alive and not self._tags.closed:
                actor.tags.add(self._tags, tag)
        earlier.close()

    def hear_press(self) -> None:
        self._is_released = False
        self._presses.tell(None)

    def hear_release(self) -> None:
        self._is_released = True
        self._releases.tell(None)

    def next_press(self) -> Wait[None]:
        return Wait(lambda scope, resume: self._presses.add(scope, resume, "press"))

    def release(self) -> Wait[None]:
        def arm(scope: Scope, resume: Callable[[None], None]) -> None:
            if self._is_released:
                resume(None)
            else:
                self._releases.add(scope, resume, "release")

        return Wait(arm)

    def sleep(self, seconds: float) -> Wait[None]:
        clock, schedule = self._world._clock, self._world._ability_waits
        span = clock.span(seconds)

        def arm(scope: Scope, resume: Callable[[None], None]) -> None:
            woke_this_tick = self.woke_at is not None and self.woke_at > clock.now - MICROSECONDS
            due = (self.woke_at if self.woke_at and woke_this_tick else clock.now) + span

            def ring() -> None:
                self.woke_at = due
                resume(None)

            scope._record("wait", self._grant.name, lambda: schedule.cancel(alarm))
            alarm = schedule.set(due, ring, catch_up=span > 0)

        return Wait(arm)

    def _step(self, value: object) -> None:
        """Run the body to its next wait that is not already over."""
        values = [value]
        while values and self._body is not None and not self._life.closed:
            self._stepping = True
            try:
                awaited = self._body.send(values.pop())
                if not self._life.closed:
                    self._arm(awaited, values)
            except StopIteration:
                self._body = None
                self.end()
            except PLUGIN_ERRORS as error:
                self._fail(error)
            finally:
                self._stepping = False
        if self._life.closed:
            try:
                self._abandon_body()
            except PLUGIN_ERRORS as error:
                self._fail(error)

    def _arm(self, awaited: object, ready: list[object]) -> None:
        if not isinstance(awaited, Wait):
            raise GameFeaturesError(
                "An ability is stepped by the world, not by asyncio. It can await only its own "
                "waits, such as `self.wait(seconds)`."
            )
        waiting = self._scope.child()

        def resume(value: object) -> None:
            if waiting.closed:
                return
            waiting.close()
            if self._stepping:
                ready.append(value)
            else:
                self._step(value)

        awaited.arm(waiting, resume)

    def _abandon_body(self) -> None:
        # A body that cancelled itself is still executing. `_step` closes it at its next wait.
        if self._body is not None and not self._stepping:
            body, self._body = self._body, None
            body.close()

    def _fail(self, error: BaseException) -> None:
        grant, faults = self._grant, self._world._faults
        grant.faulted |= faults.report(error, self._scope, f"{grant.name}.run", grant.ability.actor)
        self.end()
