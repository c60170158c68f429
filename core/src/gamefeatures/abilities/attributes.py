"""Attributes: numbers with a base that history changes, and a current value that is derived."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Literal, NamedTuple

import msgspec

from gamefeatures.abilities.amounts import LARGEST, AttributeName, Cause, Finite, FromAttribute
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.scope import ClashError, Scope
from gamefeatures.kernel.world.actor import Actor

Operation = Literal["add", "percent", "multiply", "add_final", "override"]

MOST_DEPENDENCIES = 100


class Attribute(msgspec.Struct, frozen=True):
    """An attribute's starting base, and its limits: numbers, or the names of other attributes."""

    base: Finite
    min: Finite | AttributeName | None = None
    max: Finite | AttributeName | None = None

    def __post_init__(self) -> None:
        numbers = [each for each in (self.min, self.max) if not isinstance(each, str | None)]
        if not all(abs(each) <= LARGEST for each in (self.base, *numbers)):
            raise DataError(f"An attribute and its limits must be finite, up to {LARGEST}: {self}.")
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


class Contribution(NamedTuple):
    """One modifier of an applied effect, with its amount worked out as far as it can be."""

    op: Operation
    amount: float | FromAttribute
    rank: tuple[int, int] = (0, 0)
    """Among overrides the highest wins: by priority, then the newest."""


@dataclass
class AttributeEntry:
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
        return sorted(_finite(amount) for each, amount, _ in terms if each == op)

    if overrides := [(rank, amount) for op, amount, rank in terms if op == "override"]:
        return _finite(max(overrides)[1])
    value = math.fsum([base, *amounts("add")])
    value = _times(value, 1 + math.fsum(amounts("percent")) / 100)
    value = _times(value, reduce(_times, amounts("multiply"), 1.0))
    return _finite(math.fsum([value, *amounts("add_final")]))


class DependencyError(DataError):
    """The error for an attribute that depends on too many others."""


class AttributeCalculator:
    """A calculator of current values, from the entries and terms that are present now.

    `known` holds the values met so far on the way to one result, so each is derived only once.
    """

    def __init__(
        self, entries: dict[str, AttributeEntry], terms: Callable[[str], Iterable[Contribution]]
    ) -> None:
        self._entries = entries
        self._terms = terms

    def current(self, key: str) -> float:
        return self._current(key, {})

    def base(self, key: str) -> float:
        # A limit that falls hides part of the base instead of cutting it, so it can be undone.
        return _clamped(self._entries[key].base, *self.limits(key))

    def limits(self, key: str) -> tuple[float, float]:
        return self._limits(key, {key: self._entries[key].base})

    def amount(self, amount: float | FromAttribute) -> float:
        return self._amount(amount, {})

    def _current(self, key: str, known: dict[str, float]) -> float:
        if key in known:
            return known[key]
        if len(known) > MOST_DEPENDENCIES:
            raise DependencyError(
                f'The attribute "{next(iter(known))}" depends on more than the limit of '
                f"{MOST_DEPENDENCIES} others, through limits and modifiers."
            )
        base = known[key] = self._entries[key].base  # What depends on itself reads its own base.
        low, high = self._limits(key, known)
        # In a loop of attributes the first to be read decides, so their order must be fixed.
        terms = sorted(self._terms(key), key=lambda term: getattr(term.amount, "attribute", ""))
        amounts = [(term.op, self._amount(term.amount, known), term.rank) for term in terms]
        known[key] = _clamped(combined(_clamped(base, low, high), amounts), low, high)
        return known[key]

    def _limits(self, key: str, known: dict[str, float]) -> tuple[float, float]:
        spec = self._entries[key].spec
        return self._read(spec.min, -math.inf, known), self._read(spec.max, math.inf, known)

    def _amount(self, amount: float | FromAttribute, known: dict[str, float]) -> float:
        if not isinstance(amount, FromAttribute):
            return amount
        return amount.scale * self._read(amount.attribute, 0.0, known)

    def _read(self, source: float | str | None, absent: float, known: dict[str, float]) -> float:
        if not isinstance(source, str):
            return absent if source is None else source
        key = source.casefold()
        return self._current(key, known) if key in self._entries else absent


def _clamped(value: float, low: float, high: float) -> float:
    return float(max(low, min(high, value)))


def _finite(value: float) -> float:
    """Stop at the largest number. Refusing would not do: removing a modifier may overflow too."""
    return value if -LARGEST <= value <= LARGEST else math.copysign(LARGEST, value)


def _times(first: float, second: float) -> float:
    return _finite(first * second)
