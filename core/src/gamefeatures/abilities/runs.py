"""One run of an ability, from its start to its return or cancellation."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from gamefeatures.abilities.carried_tags import CarriedTags
from gamefeatures.abilities.cues import Cues
from gamefeatures.abilities.waits import AbilityClock, Wait, arm_wait
from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.kernel.base.listeners import Listeners
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import tag_key
from gamefeatures.kernel.time.clock import MICROSECONDS
from gamefeatures.kernel.world.actor import is_replica
from gamefeatures.kernel.world.origins import FLEETING

if TYPE_CHECKING:
    from gamefeatures.abilities.grants import Grant

_MOST_WAITS = 10_000
_SPARE_SLEEPS = 16


class Run:
    """One run of an ability. It steps the body from wait to wait."""

    def __init__(
        self, grant: Grant, woke_at: float | None, trigger: object, repeating: bool
    ) -> None:
        self.trigger = trigger
        self.repeating = repeating
        self.paid = False
        self.woke_at = woke_at
        """When the last timed wait was due. That is up to a tick before it was noticed."""
        self._grant = grant
        self._world = world = grant.system.actor.world
        self.started_at = world.ticks
        self._body: Coroutine[Any, Any, None] | None = None
        self._stepping = False
        self._sleeps = (0, 0)
        """A tick, and how many timed waits began in it."""
        self._released: set[str | None] = set()
        self._input = Listeners(world.kernel.faults.report)
        # Undone in reverse: the body's `finally` blocks run while its scope and tags still hold.
        self._life = grant.scope.child()
        self._life.label = FLEETING  # A run is cancelled, and never restored.
        self._life.record("running ability", grant.name, self._ended)
        self._tags = CarriedTags(self._life, grant.ability.grants)
        self._scope = self._life.child()
        self._life.record("ability body", grant.name, self._abandon_body)

    def start(self) -> None:
        self.grant_tags()
        ability = self._grant.ability
        if self._life.closed or (not ability.predicted and is_replica(ability.actor)):
            return  # On a client, it lasts until the server says that it is over.
        try:
            body = self._call(ability.run, self._scope)
        except PLUGIN_ERRORS as error:
            self.fail(error)
            return
        if inspect.iscoroutine(body):
            self._body = body
            self._step(None)
        else:
            self.end()

    def end(self) -> None:
        self._world.kernel.faults.close(self._life, self._grant.system.actor)

    def grant_tags(self) -> None:
        self._tags.move_to(self._grant.ability.actor)

    def hear(self, key: str, pressed: bool) -> None:
        (self._released.discard if pressed else self._released.add)(key)
        self._input.notify(key, pressed)

    def next_input(self, tag: str | None, pressed: bool) -> Wait[None]:
        key = self._grant.input if tag is None else tag_key(tag)

        def arm(scope: Scope, resume: Callable[[None], None]) -> None:
            if not pressed and key in self._released:
                resume(None)
            else:
                wanted = (key, pressed)
                self._input.add(
                    scope, lambda *got: resume(None) if got == wanted else None, "input"
                )

        return Wait(arm)

    def sleep(self, seconds: float) -> Wait[None]:
        clock, schedule = self._world.kernel.clock, self._world.kernel.extension(AbilityClock)
        span = clock.span(seconds)

        def arm(scope: Scope, resume: Callable[[None], None]) -> None:
            woke_this_tick = self.woke_at is not None and self.woke_at > clock.now - MICROSECONDS
            due = (self.woke_at if self.woke_at and woke_this_tick else clock.now) + span

            def ring() -> None:
                self.woke_at = due
                resume(None)

            scope.record("wait", self._grant.name, lambda: schedule.cancel(alarm))
            tick, count = self._sleeps
            self._sleeps = clock.ticks, count + 1 if tick == clock.ticks else 1
            keeps_up = self._sleeps[1] <= _SPARE_SLEEPS + clock.dt / clock.shortest_period
            alarm = schedule.set(due, ring, catch_up=span > 0 and keeps_up)

        return Wait(arm)

    def _call(self, call: Callable[[Any], object], argument: object) -> object:
        kernel, ability = self._world.kernel, self._grant.ability
        cues = kernel.extension(Cues)
        outer, cues.predicting = cues.predicting, ability.actor if ability.predicted else None
        try:
            return self._scope.bind_now(call)(argument)
        finally:
            cues.predicting = outer

    def _ended(self) -> None:
        self.trigger = None  # It may mention an actor, which a finished run must not keep alive.
        self._grant.run_ended()

    def _step(self, value: object) -> None:
        """Run the body to its next wait that is not already over."""
        values, waits = [value], 0
        while values and self._body is not None and not self._life.closed:
            self._stepping = True
            try:
                if (waits := waits + 1) > _MOST_WAITS:
                    raise GameFeaturesError(
                        f"It awaited {_MOST_WAITS:,} things in a row that were already over. "
                        "Put `await self.wait(0)` in its loop, to let time pass."
                    )
                awaited = self._call(self._body.send, values.pop())
                if not self._life.closed:
                    self._arm(awaited, values)
            except StopIteration:
                self._body = None
                self.end()
            except PLUGIN_ERRORS as error:
                self.fail(error)
            finally:
                self._stepping = False
        if self._life.closed:
            try:
                self._abandon_body()
            except PLUGIN_ERRORS as error:
                self.fail(error)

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

        arm_wait(awaited, waiting, resume)

    def _abandon_body(self) -> None:
        # A body that cancelled itself is still executing. `_step` closes it at its next wait.
        if self._body is not None and not self._stepping:
            body, self._body = self._body, None
            body.close()

    def fail(self, error: BaseException, doing: str = "") -> None:
        grant, doing = self._grant, doing or f"{self._grant.name}.run"
        grant.faulted |= self._world.kernel.faults.report(
            error, self._scope, doing, grant.ability.actor
        )
        self.end()
