"""Turns the values of fields into plain data.

Numbers, text, bytes, True, False and None stay as they are. All else becomes a tuple that starts
with a word for its kind. What cannot be described is noted by its place in a list of objects, so it
comes back only in the same process.
"""

from __future__ import annotations

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from enum import Enum, Flag
from typing import Any

import msgspec

from gamefeatures.kernel.data.introspection import is_record, state_fields
from gamefeatures.kernel.data.source import Library
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component

ATOMS = frozenset((type(None), bool, int, float, str, bytes))
DEEPEST = 100
_SEQUENCES = {"tuple": tuple, "list": list, "set": set, "frozenset": frozenset, "deque": deque}
MAPPINGS = {
    "dict": dict,
    "Counter": Counter,
    "OrderedDict": OrderedDict,
    "defaultdict": defaultdict,
}
PLAIN = {cls.__name__: cls for cls in (int, float, str, bool, list, set, dict, deque, Counter)}
"""The classes that are no feature's, and that a value may name, as a `defaultdict` does."""
AS_TEXT = {
    *("datetime.date", "datetime.datetime", "datetime.time", "datetime.timedelta"),
    *("decimal.Decimal", "uuid.UUID", "builtins.bytearray"),
}
"""msgspec turns these into text and back."""
CONTAINERS: dict[str, Any] = _SEQUENCES | MAPPINGS
_WORDS: dict[type, str] = {cls: word for word, cls in CONTAINERS.items()}


class Objects:
    """The live things that a state refers to, by number."""

    def __init__(self) -> None:
        self._things: list[object] = []
        self._numbers: dict[int, int] = {}

    def __bool__(self) -> bool:
        return bool(self._things)

    def number(self, thing: object) -> int:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self._things)
            self._things.append(thing)
        return self._numbers[id(thing)]

    def known_number(self, thing: object) -> int | None:
        return self._numbers.get(id(thing), -1)

    def get(self, number: int | None) -> Any:
        is_known = number is not None and 0 <= number < len(self._things)
        return self._things[number] if is_known else None  # type: ignore[index]


class _TooDeepError(Exception):
    """A value is a long chain, and is noted as one object."""


class Encoder:
    """Describes values. With no `number` for live things, the data suits another process."""

    def __init__(
        self,
        library: Library,
        key_of: Callable[[Actor], str],
        number: Callable[[object], int | None] | None,
        in_order: bool = False,
    ) -> None:
        self.opaque = ""
        """The class of something in the last value that no other process could make."""
        self._in_order = in_order
        self._count = 0
        self.classes: dict[type, str] = {}
        """Those that have been met, each with its name."""
        self._library, self._key_of, self._number = library, key_of, number
        self._seen: dict[int, int] = {}

    def encode(self, value: object) -> Any:
        if type(value) in ATOMS:
            return value
        self._seen, self._count, self.opaque = {}, 0, ""
        try:
            return self._encode(value, 0)
        except _TooDeepError:
            self.opaque = f"{type(value).__name__} that is nested over {DEEPEST} deep"
            return "object", type(value).__name__, self.live(value), None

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
        if depth > DEEPEST:
            raise _TooDeepError
        if isinstance(value, Actor):
            if value.alive:
                return "actor", self._key_of(value), self.live(value)
            remains = self._all([value.name, *(value.position or ())], depth)
            return "destroyed", self.class_name(cls), remains, self.live(value)
        if isinstance(value, Component) and hasattr(value, "actor"):
            return "component", self._encode(value.actor, 0), self.class_name(cls), self.live(value)
        if isinstance(value, Enum):
            member = value.value if isinstance(value, Flag) else value.name
            return "enum", self.class_name(cls), member
        if isinstance(value, type):
            is_plain = PLAIN.get(value.__name__) is value
            return "class", value.__name__ if is_plain else self.class_name(value)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            self._count += 1
            named = zip(value._fields, self._all(value, depth), strict=True)
            return "record", self.class_name(cls), tuple(named)
        if cls in _WORDS or is_record(cls):
            return self._container(value, depth)
        numpy = sys.modules.get("numpy")
        if numpy and isinstance(value, numpy.ndarray | numpy.generic) and not value.dtype.hasobject:
            layout = numpy.lib.format.dtype_to_descr(value.dtype)
            shape = value.shape if isinstance(value, numpy.ndarray) else None
            return "array", self._encode(layout, depth), shape, value.tobytes()
        if (name := f"{cls.__module__}.{cls.__name__}") in AS_TEXT:
            return "text", name, msgspec.to_builtins(value), self.live(value)
        plain = next((base(value) for base in (str, int, float) if isinstance(value, base)), None)
        self.opaque = self.opaque if plain is not None else cls.__name__
        return "object", cls.__name__, self.live(value), plain

    def _container(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if is_mutable(cls):
            if id(value) in self._seen:
                return "again", self._seen[id(value)]
            self._seen[id(value)] = self._count
        self._count += 1
        if cls not in _WORDS:
            names = [name for name in state_fields(cls) if hasattr(value, name)]
            values = self._all([getattr(value, name) for name in names], depth)
            return "record", self.class_name(cls), tuple(zip(names, values, strict=True))
        word = _WORDS[cls]
        if word in MAPPINGS:
            keys = self._in_fixed_order(value) if self._in_order else value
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
        apart = Encoder(self._library, self._key_of, None, in_order=True)
        return sorted(keys, key=lambda key: repr(apart.encode(key)))


def rewritten(data: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy of an encoded value in which `change` has replaced each part.

    A captured state encodes all but numbers, text, bytes and None as tuples, such as `("enum",
    class, name)`. `change` is called with each such tuple, the innermost first.
    """
    if type(data) in ATOMS:
        return data
    match data:
        case "record", name, fields:
            data = "record", name, tuple((key, rewritten(each, change)) for key, each in fields)
        case "component", holder, *rest:
            data = "component", rewritten(holder, change), *rest
        case "array", layout, *rest:
            data = "array", rewritten(layout, change), *rest
        case word, items, *rest if word in CONTAINERS:
            inner = tuple(rewritten(each, change) for each in items)
            data = word, inner, *(rewritten(each, change) for each in rest)
    return change(data)


def is_mutable(cls: Any) -> bool:
    if is_record(cls) and not issubclass(cls, msgspec.Struct):
        return not cls.__dataclass_params__.frozen
    return not issubclass(cls, tuple | frozenset | msgspec.Struct)
