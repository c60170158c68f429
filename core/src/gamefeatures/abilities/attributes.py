"""Attributes: numbers with a base that history changes, and a current value that is derived."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from gamefeatures.abilities.amounts import LARGEST, AttributeName, Cause, Finite, FromAttribute
from gamefeatures.abilities.terms import Terms, combined
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.scope import ClashError, Scope
from gamefeatures.kernel.world.actor import Actor

MOST_DEPENDENCIES = 100


class Attribute(msgspec.Struct, frozen=True):
    """An attribute's starting base, and its limits: numbers, or the names of other attributes."""

    base: Finite
    """The value to start with, before any modifier."""
    min: Finite | AttributeName | None = None
    """The lowest value: a number, the name of another attribute, or None for no limit."""
    max: Finite | AttributeName | None = None
    """The highest value: a number, the name of another attribute, or None for no limit."""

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
    """The actor whose attribute changed."""
    name: str
    """The attribute's name."""
    old: float
    """Its value before the change."""
    new: float
    """Its value now."""
    cause: Cause | None
    """Who applied the effect that changed the base. None if no effect changed the base."""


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


class DependencyError(DataError):
    """The error for an attribute that depends on too many others."""


class AttributeCalculator:
    """A calculator of current values, from the entries and terms that are present now.

    `known` holds the values met so far on the way to one result, so each is derived only once.
    """

    def __init__(
        self, entries: dict[str, AttributeEntry], terms: Callable[[str], list[Terms]]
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
        terms = self._terms(key)
        if followed := [each for own in terms for each in own.followed.items()]:
            terms = [*terms, read := Terms()]
            # In a loop of attributes the first to be read decides, so their order must be fixed.
            for (op, amount, rank), count in sorted(followed, key=lambda e: e[0][1].attribute):
                read.change(op, self._amount(amount, known), rank, count)
        known[key] = _clamped(combined(_clamped(base, low, high), terms), low, high)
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
