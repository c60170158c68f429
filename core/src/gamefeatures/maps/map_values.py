"""Reads a map editor's values, each by the type of the field that it is for."""

import math
import posixpath
import re
import types
import typing
from collections import abc
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, Flag
from functools import reduce
from operator import or_
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.decode import Place, Refers, Scaled, decode
from gamefeatures.kernel.data.introspection import annotation_of, constructor_keys, is_record
from gamefeatures.kernel.world.actor import Actor

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_NUMBER = re.compile(r"[-+]?(?:\d{1,99}(?:\.\d{0,99})?|\.\d{1,99})(?:[eE][-+]?\d{1,3})?")
_COLOUR = re.compile(r"#(?:[0-9a-fA-F]{2}){3,4}")


def name_key(name: str) -> str:
    """`HealthPickup`, `health_pickup` and `Health pickup` are one name."""
    return re.sub(r"[_\s]", "", normal_name(name))


@dataclass(frozen=True)
class ValueConverter:
    """A converter from a map editor's values to the form that a data file would give them.

    What it cannot make sense of stays as it is, for the decoder to refuse.
    """

    folder: str
    """The path from the folder of the game's map to that of the map which holds the values."""

    def fields(self, cls: type, table: Mapping[str, Any], place: Place) -> dict[str, Any]:
        spellings = {name_key(key): key for key in constructor_keys(cls)}
        converted = {}
        for written, value in table.items():
            key = written if written in constructor_keys(cls) else spellings.get(name_key(written))
            try:
                annotation = annotation_of(cls, key or written)
            except NameError:
                annotation = Any
            # A property starts out as empty text, which says nothing.
            if not (isinstance(value, str) and not value.strip()) or _takes_any_text(annotation):
                converted[key or written] = self._value(annotation, value, place / (key or written))
        return converted

    def _value(self, annotation: Any, value: Any, place: Place) -> Any:
        if type(value) is Scaled:  # Decoding rounds it, if need be.
            return value
        if isinstance(value, PurePosixPath):
            value = posixpath.normpath(self.folder / value)
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if origin is Annotated:
            return self._value(arguments[0], value, place)
        if origin in (typing.Union, types.UnionType):
            return self._one_of([a for a in arguments if a is not type(None)], value, place)
        if origin in (list, tuple, set, frozenset, abc.Sequence) and arguments:
            fixed = origin is tuple and arguments[-1] is not Ellipsis
            return self._sequence(arguments if fixed else arguments[:1], fixed, value, place)
        if isinstance(value, dict):
            if is_record(annotation):
                return self.fields(annotation, value, place)
            items = arguments[1] if origin in (dict, abc.Mapping) and arguments else Any
            return {k: self._value(items, item, place / k) for k, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._value(Any, item, place) for item in value]
        if origin is Literal:
            return next((each for each in arguments if _means(value, each)), value)
        if isinstance(annotation, type) and issubclass(annotation, Actor):
            raise place.error(
                "a map names an object by its id. Declare the field as `int`, and pass it to "
                "`Actor.map_object`."
            )
        if isinstance(annotation, type) and issubclass(annotation, Enum):
            return _enum_value(annotation, value)
        return _scalar(annotation, value)

    def _one_of(self, options: list[Any], value: Any, place: Place) -> Any:
        """Prefer an option that takes the value as it is, and then the first that can be had."""
        if len(options) == 1:
            return self._value(options[0], value, place)
        if type(value) in options and not isinstance(value, dict | list):
            return value
        for option in sorted(options, key=lambda option: option is str):
            with suppress(DataError):
                decode(option, converted := self._value(option, value, place), place)
                return converted
        return value

    def _sequence(self, kinds: tuple[Any, ...], fixed: bool, value: Any, place: Place) -> Any:
        items = value if isinstance(value, list | tuple) else [value]
        if isinstance(value, str):
            items = _items_in(value, kinds)
        elif isinstance(value, dict) and fixed and set(map(name_key, value)) <= set("xyz"):
            parts = {name_key(key): item for key, item in value.items()}
            items = [parts.get(axis, 0) for axis in "xyz"[: max(len(kinds), len(parts))]]
        if fixed and len(items) != len(kinds):
            return items
        return [
            self._value(kinds[index if fixed else 0], item, place / index)
            for index, item in enumerate(items)
        ]


def _takes_any_text(annotation: Any) -> bool:
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        return any(map(_takes_any_text, typing.get_args(annotation)))
    if typing.get_origin(annotation) is Annotated:
        inner, *marks = typing.get_args(annotation)
        return _takes_any_text(inner) and not any(isinstance(mark, Refers) for mark in marks)
    return annotation in (str, Any) or "" in typing.get_args(annotation)


def _items_in(text: str, kinds: tuple[Any, ...]) -> list[Any]:
    text = text.strip()
    if len(kinds) in (3, 4) and _COLOUR.fullmatch(text):
        alpha, *colours = bytes.fromhex(text[1:].rjust(8, "f"))
        return [*colours, alpha][: len(kinds)]
    if text[:1] + text[-1:] in ("[]", "()"):
        text = text[1:-1]
    items = [item.strip() for item in re.split(r"[,\n]", text) if item.strip()]
    return items[0].split() if len(items) == 1 and set(kinds) <= {int, float} else items


def _scalar(annotation: Any, value: Any) -> Any:
    if type(value) is annotation or value is None:
        return value
    text = str(value).strip()
    if annotation is str:
        return text.lower() if isinstance(value, bool) else text.removesuffix(".0")
    if annotation is bool:
        return _TRUTH.get(text.lower(), value)
    if annotation in (int, float) and _NUMBER.fullmatch(text):
        number = Decimal(text)
        if annotation is float and math.isfinite(number):
            return float(number)
        if abs(number) < 2**63 and number == int(number):
            return int(number)
    return value


def _means(value: Any, choice: Any) -> bool:
    return type(choice) is type(value := _scalar(type(choice), value)) and value == choice


def _enum_value(cls: type[Enum], value: Any) -> Any:
    """Take a member's value or its name. Flags may be several, split by commas."""
    if exact := [each for each in cls.__members__.values() if _means(value, each.value)]:
        return exact[0].value
    members = {name_key(name): member for name, member in cls.__members__.items()}
    members |= {name_key(each.value): each for each in cls if isinstance(each.value, str)}
    names = re.split(r"[,|]", str(value)) if issubclass(cls, Flag) else [str(value)]
    found = [cls.__members__.get(name, members.get(name_key(name))) for name in names]
    if None not in found:
        return reduce(or_, (each.value for each in found if each is not None))
    return _scalar(int, value) if issubclass(cls, Flag) else value
