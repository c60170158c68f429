"""The modifiers on one attribute, folded so that one more costs the same among many."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain
from typing import Literal, NamedTuple, TypeVar

from gamefeatures.abilities.amounts import LARGEST, FromAttribute

Operation = Literal["add", "percent", "multiply", "add_final", "override"]
Rank = tuple[int, int]
T = TypeVar("T", float, tuple[Rank, float])


class Contribution(NamedTuple):
    """One modifier of an applied effect, with its amount worked out as far as it can be."""

    op: Operation
    amount: float | FromAttribute
    rank: Rank = (0, 0)
    """Among overrides the highest wins: by priority, then the newest."""


class Terms:
    """Some contributions to one attribute. Nothing is rounded, so one that goes leaves no mark."""

    __slots__ = ("count", "factors", "followed", "overrides", "sums")

    def __init__(self) -> None:
        self.count = 0
        self.sums: dict[Operation, list[float]] = {}
        """A few numbers that add up to exactly what all the amounts do."""
        self.factors: list[float] = []
        self.overrides: list[tuple[Rank, float]] = []
        self.followed: dict[tuple[Operation, FromAttribute, Rank], int] = {}
        """Those whose amounts are read anew for each value, with how many there are of each."""

    def change(self, op: Operation, amount: float | FromAttribute, rank: Rank, count: int) -> None:
        """Add a contribution `count` times; or with -1, take it away."""
        self.count += count
        if isinstance(amount, FromAttribute):
            key = op, amount, rank if op == "override" else (0, 0)
            if left := self.followed.pop(key, 0) + count:
                self.followed[key] = left
        elif op == "override":
            _change_sorted(self.overrides, (rank, amount), count)
        elif op == "multiply":
            _change_sorted(self.factors, _finite(amount), count)
        else:
            # Doubling is exact, where any other product may round.
            amount, times = _finite(amount if count > 0 else -amount), abs(count)
            parts = [amount * 2**bit for bit in range(times.bit_length()) if times >> bit & 1]
            self.sums[op] = _exact_sum(parts + self.sums.get(op, []))


def combined(base: float, terms: Sequence[Terms]) -> float:
    """Apply modifiers to a base. Their order never changes the result, to the last bit."""
    if not terms:
        return base

    def parts(op: Operation) -> Iterable[float]:
        return [part for each in terms for part in each.sums.get(op, ())]

    if overrides := [each.overrides[-1] for each in terms if each.overrides]:
        return _finite(max(overrides)[1])
    value = math.fsum([base, *parts("add")])
    value = _times(value, 1 + math.fsum(parts("percent")) / 100)
    value = _times(value, _product([each.factors for each in terms if each.factors]))
    return _finite(math.fsum([value, *parts("add_final")]))


def _change_sorted(items: list[T], item: T, count: int) -> None:
    at = bisect_left(items, item)
    items[at : at + (count < 0)] = [item] * count


def _exact_sum(numbers: list[float]) -> list[float]:
    """Return the rounded sum, then the rounded sum of what that has left out, and so on."""
    parts = []
    while rest := math.fsum(numbers):
        parts.append(rest)
        numbers.append(-rest)
    return parts


def _product(lists: list[list[float]]) -> float:
    """Multiply from the least up. Stored replays depend on the rounding of each step."""
    factors = lists[0] if len(lists) == 1 else sorted(chain(*lists))
    may_shrink_again = factors and factors[0] < -1
    return reduce(_times, factors, 1.0) if may_shrink_again else _finite(math.prod(factors))


def _finite(value: float) -> float:
    """Stop at the largest number. Refusing would not do: removing a modifier may overflow too."""
    return value if -LARGEST <= value <= LARGEST else math.copysign(LARGEST, value)


def _times(first: float, second: float) -> float:
    return _finite(first * second)
