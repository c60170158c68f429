"""A cache for what is drawn again and again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Cache(Generic[V]):
    """A cache of what was used lately, in two generations that each have a bounded weight."""

    def __init__(self, most: int, weigh: Callable[[V], int] = lambda _: 1) -> None:
        self._most, self._weigh, self._weight = most, weigh, 0
        self._young: dict[Hashable, V] = {}
        self._old: dict[Hashable, V] = {}

    def get(self, key: Hashable, make: Callable[[], V]) -> V:
        value = self._young.get(key)
        if value is None:
            if (value := self._old.pop(key, None)) is None:
                value = make()
            if self._weight > self._most:
                self._old, self._young, self._weight = self._young, {}, 0
            self._young[key] = value
            self._weight += self._weigh(value)
        return value

    def clear(self) -> None:
        self._old, self._young, self._weight = {}, {}, 0
