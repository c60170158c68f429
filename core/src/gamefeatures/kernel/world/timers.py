"""Callbacks after a delay, at a time, or at an interval."""

from __future__ import annotations

from collections.abc import Callable

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.kernel.base.listeners import Report
from gamefeatures.kernel.base.scope import Scope, callable_name
from gamefeatures.kernel.time.clock import Alarm, Clock, Schedule
from gamefeatures.kernel.world.origins import Origins, code_label


class Timers:
    """One world's timers."""

    def __init__(self, clock: Clock, origins: Origins, report: Report) -> None:
        self.clock, self.origins, self.report = clock, origins, report
        self.schedule = Schedule(clock)
        self.running: dict[Timer, None] = {}

    def after(self, scope: Scope, seconds: float, call: Callable[[], object]) -> Timer:
        return Timer(self, scope, call, self.clock.now, seconds, repeats=False)

    def at(self, scope: Scope, time: float, call: Callable[[], object]) -> Timer:
        return Timer(self, scope, call, 0, max(time - self.clock.shift, 0.0), False, f" {time}")

    def every(self, scope: Scope, seconds: float, call: Callable[[], object]) -> Timer:
        if not (self.clock.span(seconds) and seconds >= self.clock.shortest_period):
            raise GameFeaturesError(
                f"An interval must be {self.clock.shortest_period:g} s or more, not {seconds!r}."
            )
        return Timer(self, scope, call, self.clock.now, seconds, repeats=True)


class Timer:
    """One callback that waits. It is due `periods` times `seconds` after `start`."""

    __slots__ = (
        *("_timers", "alarm", "call", "is_absolute", "origin", "periods"),
        *("repeats", "scope", "seconds", "start", "step"),
    )

    alarm: Alarm

    def __init__(
        self,
        timers: Timers,
        scope: Scope,
        call: Callable[[], object],
        start: float,
        seconds: float,
        repeats: bool,
        mark: str = "",
    ) -> None:
        timers.clock.span(seconds)  # It refuses a bad time before anything changes.
        self._timers, self.scope, self.call = timers, scope, call
        self.seconds, self.repeats, self.is_absolute = seconds, repeats, bool(mark)
        what = callable_name(call)
        self.origin = timers.origins.claim(f"timer {code_label(call)}{mark}")
        self.step = scope.record("timer", what, self._cancel)
        timers.running[self] = None
        self._set(start, 1)

    def reset(self, start: float, periods: int) -> None:
        self._timers.schedule.cancel(self.alarm)
        self._set(start, periods)

    def _set(self, start: float, periods: int, catch_up: bool = False) -> None:
        # Measuring from the start, not from the last ring, is what prevents drift.
        self.start, self.periods = start, periods
        due = start + self._timers.clock.span(self.seconds * periods)
        self.alarm = self._timers.schedule.set(due, self._ring, catch_up=catch_up)

    def _cancel(self) -> None:
        self._timers.schedule.cancel(self.alarm)
        self._timers.origins.ended(self.origin, self.scope)
        del self._timers.running[self]

    def _ring(self) -> None:
        timers, scope = self._timers, self.scope
        if self.repeats:
            self._set(self.start, self.periods + 1, catch_up=True)
        else:
            self.step.end()
        try:
            scope.bind_now(self.call)()
        except PLUGIN_ERRORS as error:
            self.step.end()
            timers.report(error, scope, f"timer {self.step.what}")
