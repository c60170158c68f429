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
    """The name of the attribute to change."""
    op: Operation
    """Where the amount goes: "add", "percent", "multiply", "add_final" or "override"."""
    amount: Amount
    """A number, a `ByLevel`, a `FromAttribute`, a `FromCaller`, or a function of a `Cause`."""
    priority: int = 0
    """Among overrides, the highest priority wins. Other operations ignore it."""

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
    """The changes that it makes to attributes."""
    duration: Extent | None = None
    """Seconds that it lasts. `inf` has no end, and None makes the effect instant."""
    period: Annotated[float, msgspec.Meta(ge=SHORTEST_PERIOD)] | None = None
    """If given, the modifiers change the bases each time that this many seconds have passed."""
    tick_on_application: bool = False
    """Whether an effect with a `period` also changes the bases at once, when it is applied."""
    stacking: Stacking = "separate"
    """What happens when the effect is applied again.

    With "separate", each application is an effect of its own. With "source", there is one stack for
    each actor that applies it. With "target", there is a single stack.
    """
    stack_limit: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """Only this many of a stack's newest applications count. With None, all do."""
    refresh: bool = True
    """Whether adding to a stack starts its duration again."""
    tags: Sequence[Tag] = ()
    """Tags that describe it. Other effects' `immune_to` and `removes` match these and `grants`."""
    grants: Sequence[Tag] = ()
    """Tags that the target holds while the effect is in force."""
    abilities: Sequence[Ability] = ()
    """Abilities that the target has while the effect is in force."""
    apply_if: TagQuery | None = None
    """The effect is applied only if the target's tags match this query."""
    active_if: TagQuery | None = None
    """While the target's tags do not match, it is suspended. Its time still runs."""
    immune_to: Sequence[Tag] = ()
    """While it is in force, new effects that have or grant one of these tags are kept out."""
    removes: Sequence[Tag] = ()
    """When it is applied, effects that have or grant one of these tags end."""
    cues: Sequence[Tag] = ()
    """Cues that are "played" at each change of a base, or "started" and "ended" with the effect."""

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
