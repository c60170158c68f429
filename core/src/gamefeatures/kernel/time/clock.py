"""Game time, and the queues of things that fall due in it."""

import heapq
import itertools
import math
from collections.abc import Callable

from gamefeatures.kernel.base.errors import GameFeaturesError

MICROSECONDS = 1_000_000
SHORTEST_PERIOD = 0.001
"""In seconds. What is due more often than the ticks catches up, which must not take long."""


class Clock:
    """Counts in moments: microseconds times the tick rate, so both are whole numbers of them."""

    __slots__ = ("dt", "now", "rate", "shift", "shortest_period", "ticks")

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.dt = 1 / rate
        self.shortest_period = min(SHORTEST_PERIOD, self.dt)
        self.ticks = 0
        self.now = 0
        self.shift = 0.0
        """Is added to `time`, for a world that shows another's."""

    @property
    def time(self) -> float:
        return self.ticks / self.rate + self.shift

    def set(self, ticks: int) -> None:
        self.ticks, self.now = ticks, ticks * MICROSECONDS

    def span(self, seconds: float) -> float:
        """Return a length of time in moments: a whole number, unless it is endless."""
        if not seconds >= 0:
            raise GameFeaturesError(f"A time must be zero seconds or more, not {seconds!r}.")
        if seconds > 1e15:
            return math.inf
        # Rounding down keeps 1/60 s within one tick; the margin absorbs floating-point error.
        return int(seconds * MICROSECONDS + 1e-3) * self.rate

    def seconds(self, moments: float) -> float:
        return moments / (MICROSECONDS * self.rate)


class Alarm:
    """One entry of a Schedule."""

    __slots__ = ("due", "ring", "serial")

    def __init__(self, due: float, serial: int, ring: Callable[[], None]) -> None:
        self.due, self.serial = due, serial
        self.ring: Callable[[], None] | None = ring


class Schedule:
    """Rings alarms on the first tick at or after their time: by time, then in the order set."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._heap: list[tuple[float, int, Alarm]] = []
        self._held: list[tuple[float, int, Alarm]] = []
        self._serials = itertools.count()
        self._cancelled = 0

    def set(self, due: float, ring: Callable[[], None], *, catch_up: bool = False) -> Alarm:
        """Set an alarm. Only one that is catching up may ring in the pass that set it."""
        alarm = Alarm(due, next(self._serials), ring)
        item = (due, alarm.serial, alarm)
        if catch_up or due > self._clock.now:
            heapq.heappush(self._heap, item)
        else:
            self._held.append(item)
        return alarm

    def cancel(self, alarm: Alarm) -> None:
        if alarm.ring is None:
            return
        alarm.ring = None
        self._cancelled += 1
        if self._cancelled > 32 + (len(self._heap) + len(self._held)) // 2:
            for items in (self._heap, self._held):
                items[:] = [item for item in items if item[2].ring is not None]
            heapq.heapify(self._heap)
            self._cancelled = 0

    def run(self) -> None:
        heap, now = self._heap, self._clock.now
        while self._held:
            heapq.heappush(heap, self._held.pop())
        while heap and heap[0][0] <= now:
            alarm = heapq.heappop(heap)[2]
            ring, alarm.ring = alarm.ring, None
            if ring is None:
                self._cancelled -= 1
            else:
                ring()
