"""Limits the memory that a server's news can take up on a client."""

from itertools import chain
from typing import Any

from msgspec.msgpack import Ext

from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.transports.base import NetError

_ACTOR = 20
_COSTLY_SLOTS = {m.TAGS: 10, m.TIMED: 10}
"""Each of their entries becomes a scope."""


class Budget:
    """A count of the values that a client keeps of the server's actors.

    A value counts until another takes its slot, since an actor keeps what a row leaves out.
    """

    def __init__(self) -> None:
        self._weights: dict[int, dict[int, int]] = {}
        self._total = 0

    def spend(self, key: int, row: m.Row) -> None:
        if key not in self._weights:
            self._weights[key] = {}
            self._total += _ACTOR
        weights = self._weights[key]
        for slot, value in row.items():
            weight = _weight(value) * _COSTLY_SLOTS.get(slot, 1)
            self._total += weight - weights.get(slot, 0)
            weights[slot] = weight
        if self._total > limits.MOST_WEIGHT:
            raise NetError(f"The server's actors hold over {limits.MOST_WEIGHT:,} values.")

    def release(self, key: int) -> None:
        if key in self._weights:
            self._total -= _ACTOR + sum(self._weights.pop(key).values())


def _weight(value: Any) -> int:
    if isinstance(value, list | tuple):
        return 1 + sum(map(_weight, value))
    if isinstance(value, dict):
        return 2 + sum(map(_weight, chain(value, value.values())))
    value = value.data if isinstance(value, Ext) else value
    return 1 + len(value) // 25 if isinstance(value, str | bytes) else 1
