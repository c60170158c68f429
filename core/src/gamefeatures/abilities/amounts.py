"""Numbers in effects, costs and cooldowns: constant, or worked out when they are used."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.data.decode import Refers
from gamefeatures.kernel.world.actor import Actor

if TYPE_CHECKING:
    from gamefeatures.abilities.system import AbilitySystem

AttributeName = Annotated[str, Refers("attributes")]
"""A string field that a data file may only fill with a declared attribute."""

LARGEST = 1e300
Finite = Annotated[float, msgspec.Meta(ge=-LARGEST, le=LARGEST)]
NotNegative = Annotated[float, msgspec.Meta(ge=0)]


class Cause:
    """Who applied an effect to whom, at what level, and with what amounts."""

    def __init__(
        self, target: AbilitySystem, source: Actor | None, level: int, amounts: Mapping[str, float]
    ) -> None:
        """:meta private:"""
        self._target = target
        self.level: int = level
        """The level that was passed to `apply`. It counts from 1."""
        self.amounts: Mapping[str, float] = amounts
        """The named numbers that were passed to `apply`. `FromCaller` reads them."""
        self.source_tags: tuple[str, ...] = tuple(source.tags) if source else ()
        """The tags that the source held when it applied the effect."""
        self._source = source and weakref.ref(source)

    @property
    def target(self) -> Actor:
        """The actor that the effect is on. For a player's state, that is the current pawn."""
        return self._target.front.actor

    @property
    def source(self) -> Actor | None:
        """The actor that applied it, while that is alive."""
        source = self._source() if self._source else None
        return source if source is not None and source.alive else None


class ByLevel(msgspec.Struct, frozen=True):
    """An amount that depends on the level of the ability or effect."""

    by_level: Annotated[tuple[Finite, ...], msgspec.Meta(min_length=1)]
    """The amounts, from level 1 on. A level past the end gets the last amount."""

    def at(self, level: int) -> float:
        """Return the amount at a level."""
        return self.by_level[min(max(level, 1), len(self.by_level)) - 1]


class FromAttribute(msgspec.Struct, frozen=True):
    """An amount that is `scale` times an attribute. A missing attribute counts as 0.

    A modifier follows the target's own attribute as it changes. Another actor's attribute is read
    once, when the effect is applied.
    """

    attribute: AttributeName
    """The name of the attribute to read."""
    of: Literal["source", "target"] = "source"
    """Whose attribute it is: the actor that applies the effect, or the one that gets it."""
    scale: Finite = 1.0
    """The number by which the attribute is multiplied."""

    def __post_init__(self) -> None:
        if not math.isfinite(self.scale):
            raise DataError(f"`scale` must be a finite number, not {self.scale}.")


class FromCaller(msgspec.Struct, frozen=True):
    """An amount that is `scale` times one of the `amounts` that were passed to `apply`."""

    from_caller: str
    """The key to look up in `amounts`."""
    scale: Finite = 1.0
    """The number by which the caller's amount is multiplied. -1 turns damage into a loss."""
    default: Finite | None = None
    """Used if the caller gives no such amount. With None, that is a DataError."""


Derived = ByLevel | FromAttribute | FromCaller | Callable[[Cause], float]
Amount = Finite | Derived
Extent = NotNegative | Derived
"""An amount that cannot be negative: a time or a price."""


def evaluate(amount: Amount, cause: Cause) -> float:
    """Work an amount out now. It may be infinite, but is a number."""
    match amount:
        case int() | float():
            value = amount
        case ByLevel():
            value = amount.at(cause.level)
        case FromAttribute():
            actor = cause.target if amount.of == "target" else cause.source
            abilities = actor and cause._target.handle.of(actor)
            value = amount.scale * (abilities.value(amount.attribute, 0.0) if abilities else 0.0)
        case FromCaller():
            given = cause.amounts.get(amount.from_caller, amount.default)
            if given is None:
                raise DataError(f'This effect needs amounts={{"{amount.from_caller}": ...}}.')
            value = amount.scale * given
        case _:
            value = amount(cause)
    if not isinstance(value, int | float) or math.isnan(value):
        raise DataError(f"An amount must be a number, not {value!r}.")
    return float(value)


def check_extent(amount: object, what: str) -> None:
    values = amount.by_level if isinstance(amount, ByLevel) else (amount,)
    if any(isinstance(value, int | float) and not value >= 0 for value in values):
        raise DataError(f"`{what}` must be zero or more, not {amount!r}.")
