"""What replays of format 1 need: their state hash, which must never change, and their rules."""

import dataclasses
import hashlib
from collections import deque
from collections.abc import Iterable, Mapping
from enum import Enum

from msgspec.structs import replace

from gamefeatures import Abilities, Actor, Component, Pawn, PlayerState, Setup, World
from gamefeatures.mirror import portrait_of

Places = Mapping[int, int]
"""Each actor's place among the living. Its id would also count those of travels that failed."""


def migrated(setup: Setup) -> Setup:
    """These games found each path within one tick. With a limit, their bots would go elsewhere."""
    if all(each.name != "topdown" for each in setup.features):
        return setup
    return replace(setup, patches=(*setup.patches, ("topdown/settings", {"path_work": 0})))


def format_1_hash(world: World) -> str:
    digest = hashlib.sha256(repr((world.ticks, world.random.getstate())).encode())
    places = {id(actor): place for place, actor in enumerate(world.actors())}
    for actor in world.actors():
        tags = sorted((tag, actor.tags.count(tag)) for tag in map(str.casefold, actor.tags))
        components = sorted(_fields(component, places) for component in actor.components)
        state = (actor.name, _plain(actor.position, places), tags, _fields(actor, places))
        digest.update(repr((state, components, _attributes(actor))).encode())
    return digest.hexdigest()[:16]


def _attributes(actor: Actor) -> list[tuple[str, float]]:
    # `Abilities.of` would give abilities to an actor that has none. A pawn and its player's state
    # show each other's attributes, which their portraits leave out.
    is_linked = isinstance(actor, PlayerState) or (isinstance(actor, Pawn) and actor.controller)
    if not (is_linked or portrait_of(actor).attributes):
        return []
    abilities = Abilities.of(actor)
    return [*abilities.attributes.items(), *sorted(abilities.stored_bases.items())]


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
