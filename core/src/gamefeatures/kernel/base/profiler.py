"""Measures where a world's ticks go, by feature."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

T = TypeVar("T")

profiling: list[None] = []
"""Has an entry for each profile of any world. While it is empty, hot paths look no further."""


class FeatureProfiler:
    """Charges each moment to the innermost feature that is running."""

    def __init__(self) -> None:
        self.readers: list[dict[str, float]] = []
        self._running: list[str] = []
        self._since = 0.0

    def add(self, totals: dict[str, float]) -> None:
        self.readers.append(totals)
        profiling.append(None)

    def remove(self, totals: dict[str, float]) -> None:
        self.readers[:] = [each for each in self.readers if each is not totals]
        profiling.pop()

    def time(self, feature: str, call: Callable[..., T], *arguments: Any) -> T:
        self._charge()
        self._running.append(feature)
        try:
            return call(*arguments)
        finally:
            self._charge()
            self._running.pop()

    def _charge(self) -> None:
        now, since = perf_counter(), self._since
        for totals in self.readers if self._running else ():
            totals[self._running[-1]] = totals.get(self._running[-1], 0.0) + now - since
        self._since = now
