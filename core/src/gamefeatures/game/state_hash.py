"""A fingerprint of a world, equal in every process that played the same game.

Replays store these, so a change to how one is made needs a new format of replay.
"""

import dataclasses
import hashlib
from collections import deque
from collections.abc import Iterable, Mapping
from enum import Enum

from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component
from gamefeatures.world.world import World

Places = Mapping[int, int]
"""Each actor's place among the living. Its id would also count those of travels that failed."""


def state_hash(world: World) -> str:
    digest = hashlib.sha256(repr((world.ticks, world._chance.game.getstate())).encode())
    places = {id(actor): place for place, actor in enumerate(world.actors())}
    for actor in world.actors():
        tags = sorted((tag, actor.tags.count(tag)) for tag in map(str.casefold, actor.tags))
        components = sorted(_fields(component, places) for component in actor.components)
        state = (actor.name, _plain(actor.position, places), tags, _fields(actor, places))
        abilities = actor._abilities_
        attributes = (
            [*abilities.attributes.items(), *sorted(abilities._bases().items())]
            if abilities
            else []
        )
        digest.update(repr((state, components, attributes)).encode())
    return digest.hexdigest()[:16]


def _fields(record: object, places: Places, inside: tuple[int, ...] = ()) -> str:
    names = getattr(record, "__struct_fields__", None) or _hashed_fields(record)
    values = (f"{name}={_plain(getattr(record, name, None), places, inside)}" for name in names)
    return type(record).__qualname__ + _listed(values)


def _hashed_fields(record: object) -> list[str]:
    fields = dataclasses.fields(record) if dataclasses.is_dataclass(record) else ()
    return [field.name for field in fields if field.metadata.get("hashed", True)]


def _plain(value: object, places: Places, inside: tuple[int, ...] = ()) -> str:
    """Describe a value with no address, path or hash order in it."""
    if isinstance(value, Enum):
        return value.name
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, Actor):
        return f"#{places.get(id(value), '')}" if value.alive else "#"
    if id(value) in inside or isinstance(value, Component):
        return type(value).__qualname__
    inside = (*inside, id(value))
    if isinstance(value, Mapping):
        return _listed(sorted(_plain(pair, places, inside) for pair in value.items()))
    if isinstance(value, set | frozenset):
        return _listed(sorted(_plain(item, places, inside) for item in value))
    if isinstance(value, list | tuple | deque):
        return _listed(_plain(item, places, inside) for item in value)
    return _fields(value, places, inside)


def _listed(parts: Iterable[str]) -> str:
    # A repr of the list would escape the parts again at each level, and double their length.
    return f"[{','.join(parts)}]"
