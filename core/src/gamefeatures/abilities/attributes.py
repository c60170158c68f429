"""Attributes: numbers with a base that history changes, and a current value that is derived."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import msgspec

from gamefeatures.abilities.amounts import AttributeName, Cause, Finite, FromAttribute
from gamefeatures.basics.errors import DataError
from gamefeatures.basics.scope import ClashError, Scope
from gamefeatures.world.actor import Actor

Operation = Literal["add", "percent", "multiply", "add_final", "override"]


class Attribute(msgspec.Struct, frozen=True):
    """An attribute's starting base, and its limits: numbers, or the names of other attributes."""

    base: Finite
    min: Finite | AttributeName | None = None
    max: Finite | AttributeName | None = None

    def __post_init__(self) -> None:
        numbers = [each for each in (self.min, self.max) if not isinstance(each, str | None)]
        if not all(map(math.isfinite, (self.base, *numbers))):
            raise DataError(f"An attribute and its limits must be finite numbers: {self}.")
        if numbers != sorted(numbers):
            raise DataError(f"`min` is above `max`: {self}.")


@dataclass(frozen=True)
class AttributeChanged:
    """The event sent when an attribute's current value changes."""

    actor: Actor
    name: str
    old: float
    new: float
    cause: Cause | None
    """The effect that changed the base, if one did."""


class Term(NamedTuple):
    """A modifier, ready to be counted."""

    op: Operation
    amount: float | FromAttribute
    rank: tuple[int, int] = (0, 0)
    """Among overrides the highest wins: by priority, then the newest."""


@dataclass
class Entry:
    """One attribute on one actor."""

    name: str
    spec: Attribute
    base: float
    holders: list[Scope] = field(default_factory=list)

    def check_agreement(self, spec: Attribute, scope: Scope) -> None:
        if spec != self.spec:
            holder = self.holders[0].feature.name
            raise ClashError(
                f'{holder} and {scope.feature.name} both add the attribute "{self.name}", with '
                f"different values: {self.spec} and {spec}. Make them equal, or use an effect.",
                holder,
            )


def combined(base: float, terms: Sequence[tuple[Operation, float, tuple[int, int]]]) -> float:
    """Apply modifiers to a base. Their order never changes the result, to the last bit."""
    if not terms:
        return base

    def amounts(op: Operation) -> list[float]:
        return sorted(amount for each, amount, _ in terms if each == op)

    if overrides := [(rank, amount) for op, amount, rank in terms if op == "override"]:
        return max(overrides)[1]
    value = math.fsum([base, *amounts("add")]) * (1 + math.fsum(amounts("percent")) / 100)
    return math.fsum([value * math.prod(amounts("multiply")), *amounts("add_final")])


class Sheet:
    """Derives current values from the entries and terms that are present now."""

    def __init__(self, entries: dict[str, Entry], terms: Callable[[str], Iterable[Term]]) -> None:
        self._entries = entries
        self._terms = terms

    def current(self, key: str, trail: tuple[str, ...] = ()) -> float:
        entry = self._entries[key]
        if key in trail:
            return entry.base  # An attribute that depends on itself reads its own base.
        trail = (*trail, key)
        low, high = self.limits(key, trail)
        terms = [(term.op, self.amount(term.amount, trail), term.rank) for term in self._terms(key)]
        return _clamped(combined(_clamped(entry.base, low, high), terms), low, high)

    def base(self, key: str) -> float:
        # A limit that falls hides part of the base instead of cutting it, so it can be undone.
        return self.limited(key, self._entries[key].base)

    def limited(self, key: str, value: float) -> float:
        return _clamped(value, *self.limits(key, (key,)))

    def limits(self, key: str, trail: tuple[str, ...]) -> tuple[float, float]:
        spec = self._entries[key].spec
        return self._limit(spec.min, -math.inf, trail), self._limit(spec.max, math.inf, trail)

    def amount(self, amount: float | FromAttribute, trail: tuple[str, ...] = ()) -> float:
        if not isinstance(amount, FromAttribute):
            return amount
        return amount.scale * self._limit(amount.attribute, 0.0, trail)

    def _limit(self, limit: float | str | None, absent: float, trail: tuple[str, ...]) -> float:
        if not isinstance(limit, str):
            return absent if limit is None else limit
        key = limit.casefold()
        return self.current(key, trail) if key in self._entries else absent


def _clamped(value: float, low: float, high: float) -> float:
    return float(max(low, min(high, value)))
