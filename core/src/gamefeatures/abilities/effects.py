"""Effects: changes to attributes, tags and abilities, declared as data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Annotated, Literal, get_args

import msgspec

from gamefeatures.abilities.ability import Ability, check_options, check_tags
from gamefeatures.abilities.amounts import Amount, AttributeName, Extent, check_extent
from gamefeatures.abilities.terms import Operation
from gamefeatures.kernel.base.errors import DataError, check_choice
from gamefeatures.kernel.data.tags import Tag, TagQuery
from gamefeatures.kernel.time.clock import SHORTEST_PERIOD

Stacking = Literal["separate", "source", "target"]


class Modifier(msgspec.Struct, frozen=True):
    """One change to one attribute.

    The value is `(base + add) * (1 + percent / 100) * multiply + add_final`, unless an `override`
    holds: the one of highest `priority`, and then the newest.
    """

    attribute: AttributeName
    op: Operation
    amount: Amount
    priority: int = 0

    def __post_init__(self) -> None:
        check_choice("op", self.op, get_args(Operation))
        if isinstance(self.amount, int | float) and not math.isfinite(self.amount):
            raise DataError(f"`amount` must be a finite number, not {self.amount}.")


class Effect(msgspec.Struct, frozen=True, kw_only=True):
    """A change to an actor's attributes, tags and abilities: a file under `effects/`, or Python.

    With no `duration` it is instant, and changes bases. With one (`inf` allowed) it changes only
    current values, unless it also has a `period`: then it changes bases each period.
    """

    modifiers: Sequence[Modifier] = ()
    duration: Extent | None = None
    period: Annotated[float, msgspec.Meta(ge=SHORTEST_PERIOD)] | None = None
    tick_on_application: bool = False
    stacking: Stacking = "separate"
    """Whether applications count as one stack: for each source, or for the target."""
    stack_limit: Annotated[int, msgspec.Meta(ge=1)] | None = None
    refresh: bool = True
    """Whether adding to a stack starts its duration again."""
    tags: Sequence[Tag] = ()
    """What the effect is. `immune_to` and `removes` match these, and `grants`."""
    grants: Sequence[Tag] = ()
    abilities: Sequence[Ability] = ()
    apply_if: TagQuery | None = None
    """Unless the target's tags match, it is not applied."""
    active_if: TagQuery | None = None
    """While the target's tags do not match, it is suspended. Its time still runs."""
    immune_to: Sequence[Tag] = ()
    removes: Sequence[Tag] = ()
    cues: Sequence[Tag] = ()

    def __post_init__(self) -> None:
        check_choice("stacking", self.stacking, get_args(Stacking))
        check_extent(self.duration, "duration")
        if self.period is not None and not self.period >= SHORTEST_PERIOD:
            raise DataError(f"`period` must be {SHORTEST_PERIOD} s or more, not {self.period}.")
        if self.stack_limit is not None and (self.stack_limit < 1 or self.stacking == "separate"):
            raise DataError('`stack_limit` is 1 or more, with `stacking` by "source" or "target".')
        if self.tick_on_application and self.period is None:
            raise DataError("`tick_on_application` needs a `period`.")
        lasting = ("period", "grants", "abilities", "active_if", "immune_to", "stack_limit")
        for key in lasting if self.duration is None else ():
            if getattr(self, key):
                raise DataError(f"`{key}` needs a `duration`. Write `inf` for no end.")
        for ability in self.abilities:
            check_options(ability)
        check_tags(self.tags, self.grants, self.immune_to, self.removes, self.cues)
