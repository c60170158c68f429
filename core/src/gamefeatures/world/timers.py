"""Callbacks after a delay, or at an interval."""

from collections.abc import Callable

from gamefeatures.basics.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.basics.listeners import Report
from gamefeatures.basics.scope import Scope, callable_name
from gamefeatures.world.clock import Alarm, Clock, Schedule
from gamefeatures.world.stopwatch import Stopwatch


class Timers:
    def __init__(self, clock: Clock, report: Report, stopwatch: Stopwatch) -> None:
        self.schedule = Schedule(clock)
        self._clock = clock
        self._report = report
        self._stopwatch = stopwatch

    def start(self, scope: Scope, seconds: float, call: Callable[[], object], repeat: bool) -> None:
        clock, schedule = self._clock, self.schedule
        span = clock.span(seconds)
        if repeat and not (span and seconds >= clock.shortest_period):
            raise GameFeaturesError(
                f"An interval must be {clock.shortest_period:g} s or more, not {seconds!r}."
            )
        started, periods = clock.now, 1
        alarm: Alarm

        def ring() -> None:
            nonlocal alarm, periods
            if repeat:
                # Measuring from the start, not from the last ring, is what prevents drift.
                periods += 1
                alarm = schedule.set(started + clock.span(seconds * periods), ring, catch_up=True)
            else:
                step.end()
            try:
                if self._stopwatch.readers:
                    self._stopwatch.time(scope.feature.name, call)
                else:
                    call()
            except PLUGIN_ERRORS as error:
                step.end()
                self._report(error, scope, f"timer {step.what}")

        step = scope._record("timer", callable_name(call), lambda: schedule.cancel(alarm))
        call = scope._bind(call)
        alarm = schedule.set(started + span, ring)
