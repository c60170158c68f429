"""Keeps pictures or sounds in memory, up to a limit on them all."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")

MIB = 2**20


class NoRoomError(MemoryError):
    """The error for a store that is too full of what is in use to take more."""


class Store(Generic[V]):
    """A cache of at most `most` bytes. Above `spare`, it drops what the last frame did not use."""

    def __init__(self, what: str, most: int, spare: int) -> None:
        self._what, self._most, self._spare = what, most, spare
        self._in_use: dict[Hashable, tuple[V, int]] = {}
        self._idle: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()
        self._bytes = self._idle_bytes = 0

    def find(self, key: Hashable) -> V | None:
        if key in self._idle:
            self._in_use[key] = self._idle.pop(key)
            self._idle_bytes -= self._in_use[key][1]
        return self._in_use[key][0] if key in self._in_use else None

    def add(self, key: Hashable, size: int, make: Callable[[], V]) -> V:
        """Make and keep something of `size` bytes, or raise a NoRoomError before it is made."""
        if self._bytes - self._idle_bytes + size > self._most:
            raise NoRoomError(f"{self._what} would pass the limit of {self._most // MIB} MiB")
        self._shrink_to(self._most - size)
        self._in_use[key] = (value := make()), size
        self._bytes += size
        return value

    def next_frame(self) -> None:
        self._shrink_to(self._bytes - self._idle_bytes + self._spare)
        self._idle.update(self._in_use)
        self._in_use, self._idle_bytes = {}, self._bytes

    def clear(self) -> None:
        self._in_use.clear()
        self._idle.clear()
        self._bytes = self._idle_bytes = 0

    def _shrink_to(self, most: int) -> None:
        while self._bytes > most:
            _, (_, size) = self._idle.popitem(last=False)
            self._bytes -= size
            self._idle_bytes -= size
