"""A map, as a reader hands it to the core."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.data.decode import FeatureFile
from gamefeatures.kernel.data.introspection import constructor_keys
from gamefeatures.kernel.world.component import Component

MOST_BYTES = 2**30
_BYTES_AN_ACTOR = 2048
_BYTES_A_VALUE = 48
_ATOMS = frozenset((int, float, bool, type(None)))


class LevelData(msgspec.Struct, frozen=True, kw_only=True):
    """A map that can be streamed into another."""

    map: str
    """`/feature/map`, or a path from the folder of the map that lists it."""
    name: str = ""
    """What `world.levels` knows it by. By default, the file's stem."""
    offset: tuple[float, ...] = (0.0, 0.0)
    load: Literal["always", "code", "volume", "distance"] = "always"
    bounds: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom in the world: what distance is measured to. Else the offset."""
    layer: str = ""
    distance: Annotated[float, msgspec.Meta(ge=0)] | None = None
    picture: FeatureFile = ""
    """A low-detail picture, to show while the level is not visible."""

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (*self.offset, *(self.bounds or ())))):
            raise DataError("A level's `offset` and `bounds` must be finite.")


class MapObject(msgspec.Struct, frozen=True, kw_only=True):
    """A thing in a map of another format. Unlike a table under `actors`, it cannot name code."""

    template: str = ""
    """`PlayerStart`, or a file under an active feature's `actors/`. Anything else is scenery."""
    id: int = 0
    """What `Actor.map_object` finds it by. 0 is none."""
    name: str = ""
    position: tuple[float, ...] | None = None
    properties: Mapping[str, Any] = {}
    """Values for the fields of the template's class, and `tags`. Each field's type decides how its
    value is read, so text will do for any. A `PurePosixPath` counts from the map's folder."""
    shape: Mapping[str, Any] = {}
    """Values such as `size`, for those of them that the template's class has as fields."""
    components: tuple[Component, ...] = ()
    """Added to the template's, which win where both have one of a class."""
    where: str = ""
    """How a message names its place in the file, such as "object 12"."""


class MapData(msgspec.Struct, frozen=True, kw_only=True):
    """What a map file holds. All but `objects` are also the keys of the core's own format."""

    title: str = ""
    experience: str | None = None
    enable: tuple[str, ...] = ()
    """Features without which the map does not work, beyond those that its own requires."""
    free_spot: tuple[float, ...] | None = None
    """Where pawns appear if there is no player start."""
    actors: tuple[dict[str, Any], ...] = ()
    """One table for each actor, in the form of an ActorTemplate. Decoded once features load."""
    objects: tuple[MapObject, ...] = ()
    levels: tuple[LevelData, ...] = ()


def memory_of(data: MapData) -> int:
    """Estimate the bytes of a map and its actors, alike on every machine."""
    total = _BYTES_AN_ACTOR * (len(data.actors) + len(data.objects))
    holders: list[object] = [data]
    while holders and total < MOST_BYTES:
        holder = holders.pop()
        if isinstance(holder, str | bytes):
            total += len(holder)
            continue
        if isinstance(holder, tuple | list):
            values = holder
        elif isinstance(holder, Mapping):
            values = [*holder, *holder.values()]
        else:
            values = [getattr(holder, key, None) for key in constructor_keys(type(holder))]
        total += _BYTES_A_VALUE * len(values)
        holders += [each for each in values if type(each) not in _ATOMS]
    return total
