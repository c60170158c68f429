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
    components: tuple[Component, ...] = ()
    tags: tuple[Tag, ...] = ()
    ability_sets: tuple[AbilitySetId, ...] = ()
    relationships: tuple[Relationship, ...] = ()
    input: tuple[Annotated[str, Refers("input")], ...] = ()

    def __post_init__(self) -> None:
        check_spawnable(self.type)
        check_distinct(self.components)
