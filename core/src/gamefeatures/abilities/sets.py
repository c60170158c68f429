"""Ability sets: several grants that are given and taken back as one."""

from typing import Annotated

import msgspec

from gamefeatures.abilities.ability import Ability, EffectId
from gamefeatures.abilities.amounts import AttributeName, Finite
from gamefeatures.abilities.attributes import Attribute
from gamefeatures.abilities.effects import Effect
from gamefeatures.kernel.data.decode import Refers

AbilitySetId = Annotated[str, Refers("ability_sets")]


class AbilitySet(msgspec.Struct, frozen=True, kw_only=True):
    """Attributes, abilities and effects, granted in that order: a file under `ability_sets/`."""

    attributes: dict[AttributeName, Finite | Attribute] = {}
    """Attributes to add, by name. Each is a starting value, or an `Attribute` with limits."""
    abilities: tuple[Ability, ...] = ()
    """Abilities to grant. Each actor gets its own copies."""
    effects: tuple[EffectId | Effect, ...] = ()
    """Effects to apply, as ids or written in place. Lasting ones end when the set is taken back."""
