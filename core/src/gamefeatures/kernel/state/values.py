"""Turns the values of fields into plain data, and back.

Numbers, text, bytes, True, False and None stay as they are. All else becomes a tuple that starts
with a word for its kind. What cannot be described is noted by its place in a list of objects, so it
comes back only in the same process.
"""

from __future__ import annotations

import contextlib
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from enum import Enum, Flag
from typing import Any

import msgspec

from gamefeatures.kernel.data.introspection import constructor_keys, is_record, state_fields
from gamefeatures.kernel.data.world_data import Library
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component

ATOMS = frozenset((type(None), bool, int, float, str, bytes))
_DEEPEST = 100
_SEQUENCES = {"tuple": tuple, "list": list, "set": set, "frozenset": frozenset, "deque": deque}
_MAPPINGS = {
    "dict": dict,
    "Counter": Counter,
    "OrderedDict": OrderedDict,
    "defaultdict": defaultdict,
}
_WORDS: dict[type, str] = {cls: word for word, cls in (_SEQUENCES | _MAPPINGS).items()}


class Objects:
    """The live things that a state refers to, by number."""

    def __init__(self) -> None:
        self._things: list[object] = []
        self._numbers: dict[int, int] = {}

    def number(self, thing: object) -> int:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self._things)
            self._things.append(thing)
        return self._numbers[id(thing)]

    def known_number(self, thing: object) -> int | None:
        return self._numbers.get(id(thing), -1)

    def get(self, number: int | None) -> Any:
        return self._things[number] if number is not None and number < len(self._things) else None


class _TooDeepError(Exception):
    """A value is a long chain, and is noted as one object."""


class Encoder:
    """Describes values. With no `number` for live things, equal games give equal data."""

    def __init__(
        self,
        library: Library,
        key_of: Callable[[Actor], str],
        number: Callable[[object], int | None] | None,
    ) -> None:
        self.classes: dict[type, str] = {}
        """Those that have been met, each with its name."""
        self._library, self._key_of, self._number = library, key_of, number
        self._seen: dict[int, int] = {}

    def encode(self, value: object) -> Any:
        if type(value) in ATOMS:
            return value
        self._seen = {}
        try:
            return self._encode(value, 0)
        except _TooDeepError:
            return "object", self.class_name(type(value)), self.live(value)

    def live(self, thing: object) -> int | None:
        return None if self._number is None else self._number(thing)

    def class_name(self, cls: type) -> str:
        if cls not in self.classes:
            name = self._library.name_of_class(cls)
            while name in self.classes.values():  # Classes made in a function may share one.
                name += "'"
            self.classes[cls] = name
        return self.classes[cls]

    def _encode(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if cls in ATOMS:
            return value
        if depth > _DEEPEST:
            raise _TooDeepError
        if isinstance(value, Actor):
            return "actor", self._key_of(value) if value.alive else None, self.live(value)
        if isinstance(value, Component) and hasattr(value, "actor"):
            return "component", self._encode(value.actor, 0), self.class_name(cls), self.live(value)
        if isinstance(value, Enum):
            member = value.value if isinstance(value, Flag) else value.name
            return "enum", self.class_name(cls), member
        if isinstance(value, type):
            return "class", self.class_name(value)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            named = zip(value._fields, self._all(value, depth), strict=True)
            return "record", self.class_name(cls), tuple(named)
        if cls in _WORDS or is_record(cls):
            return self._container(value, depth)
        numpy = sys.modules.get("numpy")
        if numpy and isinstance(value, numpy.ndarray | numpy.generic) and not value.dtype.hasobject:
            layout = numpy.lib.format.dtype_to_descr(value.dtype)
            shape = value.shape if isinstance(value, numpy.ndarray) else None
            return "array", self._encode(layout, depth), shape, value.tobytes()
        plain = next((base(value) for base in (str, int, float) if isinstance(value, base)), None)
        return "object", self.class_name(cls), self.live(value), plain

    def _container(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if _is_mutable(cls):
            if id(value) in self._seen:
                return "again", self._seen[id(value)]
            self._seen[id(value)] = len(self._seen)
        if cls not in _WORDS:
            names = [name for name in state_fields(cls) if hasattr(value, name)]
            values = self._all([getattr(value, name) for name in names], depth)
            return "record", self.class_name(cls), tuple(zip(names, values, strict=True))
        word = _WORDS[cls]
        if word in _MAPPINGS:
            keys = self._in_fixed_order(value) if self._number is None else value
            items = self._all([each for key in keys for each in (key, value[key])], depth)
            return word, items, self._encode(getattr(value, "default_factory", None), depth)
        items = self._all(self._in_fixed_order(value) if "set" in word else value, depth)
        return (word, items, value.maxlen) if cls is deque else (word, items)

    def _all(self, values: Iterable[Any], depth: int) -> tuple[Any, ...]:
        values = tuple(values)
        if ATOMS.issuperset(map(type, values)):
            return values
        return tuple([self._encode(each, depth + 1) for each in values])

    def _in_fixed_order(self, keys: Iterable[Any]) -> list[Any]:
        """A set's order differs from process to process."""
        apart = Encoder(self._library, self._key_of, None)
        return sorted(keys, key=lambda key: repr(apart.encode(key)))


class UnreadableError(Exception):
    """A value's class or enum member is gone. Its field keeps what is declared."""


class Decoder:
    """Makes values from what an Encoder wrote, with the classes that are loaded now."""

    def __init__(
        self,
        objects: Objects,
        find_class: Callable[[str], type | None],
        find_actor: Callable[[str], Actor | None],
    ) -> None:
        self._objects, self._find_class, self._find_actor = objects, find_class, find_actor
        self._made: list[Any] = []

    def decode(self, data: Any) -> Any:
        self._made = []
        try:
            return self._decode(data)
        except (LookupError, TypeError, ValueError) as error:
            raise UnreadableError from error

    def _decode(self, data: Any) -> Any:
        if type(data) in ATOMS:
            return data
        match data:
            case "actor", key, live:
                return self._objects.get(live) or (key and self._find_actor(key))
            case "component", holder, name, live:
                actor, cls = self._decode(holder), self._find_class(name)
                return (actor and cls and actor.get(cls)) or self._objects.get(live)
            case "enum", name, member:
                cls = self._class(name)
                return cls[member] if isinstance(member, str) else cls(member)
            case "class", name:
                return self._class(name)
            case "record", name, fields:
                return self._record(self._class(name), fields)
            case "again", number:
                return self._made[number]
            case "array", layout, shape, raw:
                import numpy

                dtype = numpy.lib.format.descr_to_dtype(self._decode(layout))
                flat = numpy.frombuffer(raw, dtype)
                return flat[0] if shape is None else flat.reshape(shape).copy()
            case "object", _, live, *plain:
                if (found := self._objects.get(live)) is None and not any(plain):
                    raise LookupError
                return plain[0] if found is None else found
            case ("tuple" | "frozenset") as word, items:
                return _SEQUENCES[word](map(self._decode, items))
        return self._mutable(*data)

    def _mutable(self, word: str, items: Any, extra: Any = None) -> Any:
        """It is noted before it is filled, since it may contain itself."""
        made: Any = deque(maxlen=extra) if word == "deque" else (_SEQUENCES | _MAPPINGS)[word]()
        self._made.append(made)
        values = [self._decode(each) for each in items]
        if word in _SEQUENCES:
            (made.update if word == "set" else made.extend)(values)
            return made
        for key, value in zip(values[::2], values[1::2], strict=True):
            made[key] = value
        if word == "defaultdict":
            made.default_factory = self._decode(extra)
        return made

    def _record(self, cls: Any, fields: Any) -> Any:
        if not (is_record(cls) or issubclass(cls, tuple)):
            raise TypeError
        made = None
        if _is_mutable(cls):
            self._made.append(made := object.__new__(cls))
        values = {name: self._decode(each) for name, each in fields}
        if made is None:
            keys = getattr(cls, "_fields", None) or constructor_keys(cls)
            return cls(**{name: value for name, value in values.items() if name in keys})
        construct(made, values)
        return made

    def _class(self, name: str) -> Any:
        if (cls := self._find_class(name)) is None:
            raise LookupError
        return cls


def construct(blank: Any, values: dict[str, Any]) -> None:
    """Initialize a new dataclass object, so that it has these values and defaults for the rest."""
    cls, keys = type(blank), constructor_keys(type(blank))
    if lacking := [name for name, required in keys.items() if required and name not in values]:
        raise TypeError(f'{cls.__name__} has no value for "{lacking[0]}". Give it a default.')
    with contextlib.suppress(Exception):  # It may take arguments that are no fields.
        cls.__init__(blank, **{name: value for name, value in values.items() if name in keys})
    for name in values.keys() & state_fields(cls):
        object.__setattr__(blank, name, values[name])


def _is_mutable(cls: Any) -> bool:
    if is_record(cls) and not issubclass(cls, msgspec.Struct):
        return not cls.__dataclass_params__.frozen
    return not issubclass(cls, tuple | frozenset | msgspec.Struct)
