"""Pawn data: the file that says what a player's pawn is made of."""

import builtins
from typing import Annotated

import msgspec

from gamefeatures.abilities.ability import Relationship
from gamefeatures.abilities.sets import AbilitySetId
from gamefeatures.kernel.data.decode import Refers
from gamefeatures.kernel.data.tags import Tag
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.templates import check_distinct, check_spawnable
from gamefeatures.players.actors import Pawn


class PawnData(msgspec.Struct, frozen=True, kw_only=True):
    """What a player's pawn is made of: a file under `pawns/`."""

    type: builtins.type[Pawn] = Pawn
    """The pawn's class. A data file names it as "module:Name"."""
    components: tuple[Component, ...] = ()
    """The components of which each pawn gets a copy."""
    tags: tuple[Tag, ...] = ()
    """The tags that each pawn holds."""
    ability_sets: tuple[AbilitySetId, ...] = ()
    """The ids of the files under `ability_sets/` that each pawn is granted."""
    relationships: tuple[Relationship, ...] = ()
    """Rules by which the pawn's abilities block and cancel each other."""
    input: tuple[Annotated[str, Refers("input")], ...] = ()
    """The ids of the files under `input/` that turn the player's keys into input tags."""

    def __post_init__(self) -> None:
        check_spawnable(self.type)
        check_distinct(self.components)
