"""Ability sets: several grants that are given and taken back as one."""

from typing import Annotated

import msgspec

from gamefeatures.abilities.ability import Ability
from gamefeatures.basics.decode import Refers

AbilitySetId = Annotated[str, Refers("ability_sets")]


class AbilitySet(msgspec.Struct, frozen=True, kw_only=True):
    """A file under `ability_sets/`. Each actor gets its own copy of each ability."""

    abilities: tuple[Ability, ...] = ()
