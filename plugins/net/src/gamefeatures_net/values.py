"""The names of classes and the values of fields, as they cross the network."""

from __future__ import annotations

import sys
import typing
from typing import Any, TypeVar

import msgspec
from msgspec.msgpack import Ext

from gamefeatures import Actor, World, field_type
from gamefeatures_net.limits import DEEPEST

T = TypeVar("T")

UNSENDABLE = (TypeError, OverflowError, RecursionError, UnicodeError)
"""What `to_wire` and encoding raise for a value that cannot cross."""

_ACTOR = 1
_AS_THEY_ARE = frozenset((type(None), bool, int, float, str, bytes))


def name_of(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def class_named(name: str, base: type[T]) -> type[T] | None:
    """Find a class among those that are already imported. A message never imports anything."""
    module, _, path = name.partition(":")
    found: Any = sys.modules.get(module)
    for part in path.split("."):
        # Not getattr, with which some modules import what they are asked for.
        found = getattr(found, "__dict__", {}).get(part)
    return found if isinstance(found, type) and issubclass(found, base) else None


def to_wire(value: Any, depth: int = 0) -> Any:
    """Return what MessagePack can hold, with ids for actors: a copy, unless it cannot change."""
    kind = type(value)
    if kind in _AS_THEY_ARE or (kind is tuple and _AS_THEY_ARE.issuperset(map(type, value))):
        return value
    if isinstance(value, Actor):
        return Ext(_ACTOR, value.id.to_bytes(8))
    if depth >= DEEPEST:
        raise TypeError(f"it is nested over {DEEPEST} deep")
    if isinstance(value, (tuple, list)):
        if _AS_THEY_ARE.issuperset(map(type, value)):
            return [*value]
        return [to_wire(each, depth + 1) for each in value]
    if isinstance(value, dict):
        return {to_wire(key, depth + 1): to_wire(each, depth + 1) for key, each in value.items()}
    if isinstance(value, str):
        return str.__str__(value)
    return msgspec.to_builtins(value, builtin_types=[bytes])


class Reader:
    """The decoder of fields, which gives what arrives the types of their annotations."""

    def __init__(self, world: World, aliases: dict[int, Actor]) -> None:
        self._world, self._aliases = world, aliases
        self._hints: dict[tuple[type, str], Any] = {}

    def actor(self, actor_id: int | None) -> Actor | None:
        return self._aliases.get(actor_id or 0) or self._world.actor(actor_id or 0)

    def field(self, cls: type, name: str, value: Any) -> Any:
        if (cls, name) not in self._hints:
            self._hints[cls, name] = field_type(cls, name)
        hint = self._hints[cls, name]
        if not (mentions_actors(value) or _holds_actors(hint)):
            return msgspec.convert(value, hint)
        found = self._with_actors(value)
        return tuple(found) if typing.get_origin(hint) is tuple else found

    def _with_actors(self, value: Any) -> Any:
        if isinstance(value, Ext):
            return self.actor(int.from_bytes(value.data))
        if isinstance(value, list):
            return [self._with_actors(each) for each in value]
        if isinstance(value, dict):
            return {key: self._with_actors(each) for key, each in value.items()}
        return value


def mentions_actors(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(mentions_actors, value))
    return (
        any(map(mentions_actors, value.values()))
        if isinstance(value, dict)
        else isinstance(value, Ext)
    )


def _holds_actors(hint: Any) -> bool:
    if isinstance(hint, type) and issubclass(hint, Actor):
        return True
    return any(map(_holds_actors, typing.get_args(hint)))


def lerp(start: tuple[float, ...], end: tuple[float, ...], part: float) -> tuple[float, ...]:
    if len(start) == len(end) == 2:
        return start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part
    return tuple(a + (b - a) * part for a, b in zip(start, end, strict=False))
