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
    """Its key in `world.levels`. By default, the name of its file without the ending."""
    offset: tuple[float, ...] = (0.0, 0.0)
    """What is added to the position of each of its actors."""
    load: Literal["always", "code", "volume", "distance"] = "always"
    """When it is brought in.

    "always" is as long as it is listed, and "code" is while something calls for it with `show`.
    With the feature `streaming`, "volume" is while a camera is in a volume that names it, and
    "distance" is while a camera is near.
    """
    bounds: tuple[float, float, float, float] | None = None
    """Its left, top, right and bottom in the world. Without them, distance counts from `offset`."""
    layer: str = ""
    """A name for a group of levels, to which the setting `streaming.layers` can give a distance."""
    distance: Annotated[float, msgspec.Meta(ge=0)] | None = None
    """How near a camera must be for it to load. With None, the setting `streaming.distance`."""
    picture: FeatureFile = ""
    """A low-detail picture, to show while the level is not visible."""

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (*self.offset, *(self.bounds or ())))):
            raise DataError("A level's `offset` and `bounds` must be finite.")


class MapObject(msgspec.Struct, frozen=True, kw_only=True):
    """One object of a map in a plugin's format. Unlike a table under `actors`, it names no code."""

    template: str = ""
    """`PlayerStart`, or the name of a file under an active feature's `actors/`.

    An object with any other template is scenery.
    """
    id: int = 0
    """The number by which `Actor.map_object` finds its actor. 0 means that it has none."""
    name: str = ""
    """The name that its actor gets. Patches and saves know the object by it."""
    position: tuple[float, ...] | None = None
    """Where its actor is placed."""
    properties: Mapping[str, Any] = {}
    """Values for the fields of the template's class, and `tags`. Each field's type decides how its
    value is read, so text will do for any. A `PurePosixPath` counts from the map's folder."""
    shape: Mapping[str, Any] = {}
    """Values such as `size`, for those of them that the template's class has as fields."""
    components: tuple[Component, ...] = ()
    """Components to add. If the template has one of the same class, the template's wins."""
    where: str = ""
    """How a message names its place in the file, such as "object 12"."""


class MapData(msgspec.Struct, frozen=True, kw_only=True):
    """What a map file holds. All but `objects` are also the keys of the core's own format."""

    title: str = ""
    """The name that players see."""
    experience: str | None = None
    """The id of the experience that is played on it by default."""
    enable: tuple[str, ...] = ()
    """Features without which the map does not work, beyond those that its own requires."""
    free_spot: tuple[float, ...] | None = None
    """Where pawns appear if there is no player start."""
    actors: tuple[dict[str, Any], ...] = ()
    """One table for each actor, in the form of an ActorTemplate. Decoded once features load."""
    objects: tuple[MapObject, ...] = ()
    """The objects of a map in a plugin's format. Each becomes an actor."""
    levels: tuple[LevelData, ...] = ()
    """The other maps that can be streamed into this one."""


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
