"""Actors as data: what a map, an action or a file under `actors/` says to spawn."""

from __future__ import annotations

import builtins
import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gamefeatures.basics.decode import Place, as_table, decode_fields
from gamefeatures.basics.errors import SpawnError
from gamefeatures.basics.tags import Tag
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component


@dataclass(frozen=True, kw_only=True)
class ActorTemplate:
    """An actor's class, and what it starts with. Each spawn gets its own copy of every value."""

    type: builtins.type[Actor] = Actor
    name: str = ""
    position: tuple[float, ...] | None = None
    tags: tuple[Tag, ...] = ()
    components: tuple[Component, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    """The fields of a class that is a dataclass. A data file writes them beside `type`."""

    def __post_init__(self) -> None:
        check_distinct(self.components)

    @classmethod
    def _decode(cls, value: object, place: Place) -> ActorTemplate:
        table = dict(as_table(value, place))
        keys = [each.name for each in dataclasses.fields(cls) if each.name != "values"]
        own = decode_fields(cls, {key: table.pop(key) for key in keys if key in table}, place)
        position = own.get("position", (0, 0))
        if len(position) < 2 or not all(map(math.isfinite, position)):
            raise (place / "position").error("a position is two or more finite numbers.")
        values = decode_fields(own.get("type", Actor), table, place, also=keys)
        try:
            return cls(**own, values=values)
        except SpawnError as error:
            raise place.error(str(error)) from None


def check_distinct(components: Sequence[Component]) -> None:
    classes = [type(component) for component in components]
    if len(set(classes)) < len(classes):
        twice = max(classes, key=classes.count).__name__
        raise SpawnError(f"{twice} is listed twice. An actor has one component of each class.")
