"""Makes values from what an Encoder wrote. That may come from a file, so it calls no other code."""

from __future__ import annotations

import contextlib
import pkgutil
from collections import deque
from collections.abc import Callable
from dataclasses import MISSING, is_dataclass
from enum import Enum
from typing import Any

import msgspec

from gamefeatures.kernel.data.introspection import constructor_keys, is_record, state_fields
from gamefeatures.kernel.state.values import (
    AS_TEXT,
    ATOMS,
    CONTAINERS,
    MAPPINGS,
    PLAIN,
    Objects,
    is_mutable,
    rewritten,
)
from gamefeatures.kernel.world.actor import Actor, destroyed_actor

_UNREADABLE = (LookupError, TypeError, ValueError, ImportError)


class UnreadableError(Exception):
    """A value's class or enum member is gone. Its field keeps what is declared."""


class Decoder:
    """Makes values with the classes that are loaded now. A container drops what it cannot make."""

    def __init__(
        self,
        objects: Objects,
        find_class: Callable[[str], type | None],
        find_actor: Callable[[str], Actor | None],
        world: Any,
    ) -> None:
        self._objects, self._find_class, self._find_actor = objects, find_class, find_actor
        self._world = world
        self._made: list[Any] = []
        """Each container and record of the present value, in the order of their starts."""

    def decode(self, data: Any) -> Any:
        self._made = []
        try:
            return self._decode(data)
        except _UNREADABLE as error:
            raise UnreadableError from error

    def _decode(self, data: Any) -> Any:
        if type(data) in ATOMS:
            return data
        match data:
            case "actor", key, live:
                return self._objects.get(live) or self._find_actor(key)
            case ("tuple" | "frozenset") as word, items:
                self._made.append(MISSING)
                return CONTAINERS[word](map(self._decode, items))
            case "destroyed", name, (label, *position), live:
                cls = self._find_class(name)
                cls = cls if cls and issubclass(cls, Actor) else Actor
                return self._objects.get(live) or destroyed_actor(cls, self._world, label, position)
            case "component", holder, name, live:
                actor, cls = self._decode(holder), self._find_class(name)
                return (cls and isinstance(actor, Actor) and actor.get(cls)) or self._objects.get(
                    live
                )
            case "enum", name, member if issubclass(cls := self._class(name), Enum):
                return cls[member] if isinstance(member, str) else cls(member)
            case "class", name:
                return PLAIN.get(name) or self._class(name)
            case "record", name, fields:
                return self._record(self._class(name), fields)
            case "again", number if self._made[number] is not MISSING:
                return self._made[number]
            case "text", name, text, live if name in AS_TEXT:
                same = self._objects.get(live)
                is_same = same is not None and msgspec.to_builtins(same) == text
                return same if is_same else msgspec.convert(text, pkgutil.resolve_name(name))
            case "array", layout, shape, raw:
                import numpy

                dtype = numpy.lib.format.descr_to_dtype(self._decode(layout))
                flat = numpy.frombuffer(raw, dtype)
                return flat[0] if shape is None else flat.reshape(shape).copy()
            case "object", _, live, plain:
                if (found := self._objects.get(live)) is None and type(plain) not in PLAIN.values():
                    raise LookupError
                return plain if found is None else found
        return self._mutable(*data)

    def _mutable(self, word: str, items: Any, extra: Any = None) -> Any:
        """It is noted before it is filled, since it may contain itself."""
        made: Any = deque(maxlen=extra) if word == "deque" else CONTAINERS[word]()
        self._made.append(made)
        values = [each if type(each) in ATOMS else self._item(each) for each in items]
        if word in ("list", "deque"):
            made.extend([each for each in values if each is not MISSING])
            return made
        # A key needs more than the None that stands for an actor which is away.
        keys = [
            MISSING if v is None and e is not None else v
            for v, e in zip(values, items, strict=True)
        ]
        if word not in MAPPINGS:
            made.update([each for each in keys if each is not MISSING])
            return made
        for key, value in zip(keys[::2], values[1::2], strict=True):
            if key is not MISSING and value is not MISSING:
                made[key] = value
        if word == "defaultdict" and (factory := self._item(extra)) is not MISSING:
            is_allowed = factory in PLAIN.values() or is_record(factory)
            made.default_factory = factory if is_allowed or self._objects else None
        return made

    def _item(self, data: Any) -> Any:
        start = len(self._made)
        try:
            return self._decode(data)
        except _UNREADABLE:
            del self._made[start:]
            rewritten(data, self._skip)
            return MISSING

    def _skip(self, data: Any) -> Any:
        """Keep the numbers of what follows an item that cannot be made."""
        if data[0] == "record" or data[0] in CONTAINERS:
            self._made.append(MISSING)
        return data

    def _record(self, cls: Any, fields: Any) -> Any:
        if not (is_record(cls) or issubclass(cls, tuple)) or issubclass(cls, Actor):
            raise TypeError
        self._made.append(made := object.__new__(cls) if is_mutable(cls) else MISSING)
        values = {name: self._decode(each) for name, each in fields}
        if made is MISSING:
            keys = getattr(cls, "_fields", None) or constructor_keys(cls)
            made = cls(**{name: value for name, value in values.items() if name in keys})
            # `__post_init__` must not repeat history.
            for name in values.keys() & state_fields(type(made)) if is_dataclass(cls) else ():
                object.__setattr__(made, name, values[name])
        else:
            construct(made, values)
        return made

    def _class(self, name: str) -> Any:
        if (cls := self._find_class(name)) is None:
            raise LookupError
        return cls


def construct(blank: Any, values: dict[str, Any]) -> None:
    """Initialize a new dataclass object, so that it has these values and defaults for the rest."""
    cls = type(blank)
    try:
        cls.__init__(blank, **values)
    except Exception:  # Some fields are no arguments, or some arguments no fields.
        keys = constructor_keys(cls)
        if lacking := [name for name, required in keys.items() if required and name not in values]:
            message = f'{cls.__name__} has no value for "{lacking[0]}". Give it a default.'
            raise TypeError(message) from None
        with contextlib.suppress(Exception):
            cls.__init__(blank, **{name: value for name, value in values.items() if name in keys})
        values = {name: values[name] for name in values.keys() & state_fields(cls)}
    for name, value in values.items():  # `__post_init__` must not repeat history.
        if getattr(blank, name, MISSING) is not value:
            object.__setattr__(blank, name, value)
