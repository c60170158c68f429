"""Turns the tables of a data file into typed objects, or says which key of which file is wrong.

msgspec checks the leaves. The walk is ours, because msgspec ignores a dataclass's unknown keys
and cannot follow `type = "module:Name"`.
"""

from __future__ import annotations

import contextlib
import inspect
import math
import types
import typing
from collections import abc
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, Literal, Protocol, TypeVar

import msgspec

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, DataError, describe, did_you_mean
from gamefeatures.kernel.base.names import Spellings, normal_name, spelling_in
from gamefeatures.kernel.data.introspection import annotation_of, constructor_keys, is_record
from gamefeatures.kernel.data.prototypes import Declarable

T = TypeVar("T")

PASSWORD = "password"
"""The key or URL option whose value no message may repeat."""

_UNKNOWN_KEY = "unknown key."
_SEQUENCES = (list, tuple, set, frozenset, abc.Sequence)
_MAPPINGS = (dict, abc.Mapping)
_TABLE = dict[str, Any]
_AS_IS = {str, int, bool}


@dataclass(frozen=True)
class Refers:
    """Marks a string field, through `Annotated`, as the id of a data file of one kind.

    A data file that fills it with an id that does not exist is refused when it loads.
    """

    kind: str
    """The name of the folder that holds such files, such as "effects"."""


ANY_FILE = "any file"
FeatureFile = Annotated[str, Refers(ANY_FILE)]
"""A string field for a `feature/path`, such as a picture's. `check` reports a missing file."""


class PlainText(str):
    """Text from a stranger, which may fill any field but one that names code."""


class ModText(str):
    """Text from a patch of a mod that has no code. Where it names code, that is a class."""


def marked(value: Any, kind: type[str]) -> Any:
    """Return a value in which each text that has the form of a reference is of this kind."""
    if isinstance(value, str):
        return kind(value) if ":" in value else value
    if isinstance(value, abc.Mapping):
        return {marked(key, kind): marked(each, kind) for key, each in value.items()}
    return [marked(each, kind) for each in value] if isinstance(value, list | tuple) else value


class NamesCodeError(DataError):
    """PlainText stands where code is named."""


class Scaled(float):
    """What a patch has made of a whole number. A field that takes no fraction rounds it."""

    @property
    def rounded(self) -> int:
        return math.floor(self + 0.5)


class Vocabulary(Protocol):
    """What the names in a data file mean."""

    def resolve(self, reference: str, file: str, function: bool) -> object:
        """Import `module:Name`, or look up one of the core's bare names, if that file may."""

    def check(self, kind: str, name: str) -> str:
        """Return the declared spelling of a tag or id, or raise."""


class RecordingVocabulary:
    """A vocabulary that notes the module of each class or function that it is asked for."""

    def __init__(self, inner: Vocabulary | None) -> None:
        assert inner is not None
        self.modules: set[str] = set()
        self.check, self._resolve = inner.check, inner.resolve

    def resolve(self, reference: str, file: str, function: bool) -> object:
        found = self._resolve(reference, file, function)
        self.modules.add(getattr(found, "__module__", ""))
        return found


class Place(msgspec.Struct, frozen=True):
    """One key of one file."""

    file: str
    vocabulary: Vocabulary | None = None
    path: str = ""

    def __truediv__(self, key: str | int) -> Place:
        if isinstance(key, int):
            step = f"[{key}]"
        else:
            step = ("." if self.path else "") + (key if key.isidentifier() else f'"{key}"')
        return Place(self.file, self.vocabulary, self.path + step)

    def error(self, problem: str) -> DataError:
        return DataError(f"{self}: {problem}")

    @property
    def slip_advice(self) -> str:
        """What to add to the error for an unknown key at or in this place."""
        advice = " If it is a key of the whole file, move it above the first [header]."
        return advice if self.path and self.file.lower().endswith(".toml") else ""

    def patch_error(self, cause: DataError) -> DataError:
        """Return the error for the patch that is here, which has made its target invalid."""
        advice = self.slip_advice if _UNKNOWN_KEY in str(cause) else ""
        return self.error(f"with this patch, {str(cause).removesuffix(advice)}{advice}")

    def __str__(self) -> str:
        return f"{self.file}: `{self.path}`" if self.path else self.file


def decode_as(cls: type[T], value: object, place: Place) -> T:
    return typing.cast(T, decode(cls, value, place))


def decode(annotation: Any, value: object, place: Place) -> Any:
    if type(value) in _AS_IS and (annotation is type(value) or annotation is Any):
        return value
    if type(value) is Scaled:
        with contextlib.suppress(*() if _has_float(annotation) else (DataError,)):
            return decode(annotation, float(value), place)
        return decode(annotation, value.rounded, place)
    if annotation == _TABLE and type(value) is dict and _is_plain_table(value):
        return {**value}
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _annotated(arguments[0], arguments[1:], value, place)
    if origin in (typing.Union, types.UnionType):
        return _one_of(arguments, value, place)
    if origin is type or annotation is type:
        return named_class(arguments[0] if arguments else object, value, place)
    if origin is abc.Callable:
        return named_function(value, place)
    if origin in _SEQUENCES and arguments:
        return _sequence(origin, arguments, value, place)
    if origin in _MAPPINGS and arguments:
        return _mapping(arguments, as_table(value, place), place)
    if hasattr(annotation, "_decode"):
        return annotation._decode(value, place)
    if _is_declarable(annotation):
        cls, values = split_type(annotation, value, place)
        return fill(cls, values, place)
    if is_record(annotation):
        return fill(annotation, as_table(value, place), place)
    return _leaf(annotation, value, place)


def _is_plain_table(table: dict[Any, Any]) -> bool:
    return {*map(type, table)} <= {str} and {*map(type, table.values())} <= _AS_IS


def _has_float(annotation: Any) -> bool:
    return annotation is float or any(map(_has_float, typing.get_args(annotation)))


def as_table(value: object, place: Place) -> dict[str, Any]:
    if not isinstance(value, dict):
        is_secret = place.path.casefold().endswith(PASSWORD)
        raise place.error(
            "expected a table." if is_secret else f"expected a table, got {_shown(value)}."
        )
    return value


def respelled(table: abc.Mapping[str, T], keys: abc.Collection[str], place: Place) -> dict[str, T]:
    """Return a copy of a table, in which the keys that are among `keys` are spelt as there."""
    result: dict[str, T] = {}
    spellings = Spellings(keys)
    for written, item in table.items():
        if (key := spellings.of(written)) in result:
            raise (place / written).error(f'"{key}" is given twice, in two spellings.')
        result[key] = item
    return result


def split_type(base: type[T], value: object, place: Place) -> tuple[type[T], dict[str, Any]]:
    """Return the class that a table's `type` names, and the rest of the table."""
    table = {"type": value} if isinstance(value, str) else as_table(value, place)
    table = respelled(table, ["type"], place)
    if "type" not in table:
        raise place.error(f'`type` is missing. It names the {base.__name__}, as "module:Name".')
    return named_class(base, table.pop("type"), place / "type"), table


def named_class(base: Any, reference: object, place: Place) -> Any:
    bases = typing.get_args(base) or (object if base is Any else base,)
    found = _resolve(reference, place)
    if not (isinstance(found, type) and issubclass(found, bases)):
        wanted = " or ".join(option.__name__ for option in bases)
        raise place.error(f'"{reference}" is not a subclass of {wanted}.')
    return found


def fill(cls: type[T], table: dict[str, Any], place: Place) -> T:
    """Construct `cls` from a table of its fields."""
    values = decode_fields(cls, table, place)
    keys = constructor_keys(cls)
    try:
        instance = cls(**{key: value for key, value in values.items() if key in keys})
        for option in values.keys() - keys:
            setattr(instance, option, values[option])
        if isinstance(instance, Declarable):
            instance._validate_()
    except PLUGIN_ERRORS as error:
        raise place.error(describe(error)) from error
    return instance


def decode_fields(
    cls: type,
    table: dict[str, Any],
    place: Place,
    also: abc.Iterable[str] = (),
    known: abc.Container[str] = (),
) -> dict[str, Any]:
    """Decode a table of the fields of `cls`.

    `also` lists keys that the caller has taken out, and `known` the fields that it has values for.
    """
    keys = constructor_keys(cls)
    allowed = keys | dict.fromkeys(getattr(cls, "_settable_", ()), False)
    table = respelled(table, allowed, place)
    for key in table:
        if key not in allowed:
            raise (place / key).error(_unknown_key(cls, key, [*also, *allowed], place))
    for key, required in keys.items():
        if required and key not in table and key not in known:
            raise place.error(f"{cls.__name__} needs `{key}`.")
    values = {}
    for key, item in table.items():
        try:
            annotation = annotation_of(cls, key)
        except NameError as error:
            raise (place / key).error(f"its annotation cannot be read: {error}.") from error
        values[key] = decode(annotation, item, place / key)
    return values


def _unknown_key(cls: type, key: str, known: list[str], place: Place) -> str:
    if key in inspect.get_annotations(cls) and "__dataclass_fields__" not in vars(cls):
        return f"{cls.__name__} must be a @dataclass for a data file to set its fields."
    keys = f" The keys are: {', '.join(known) or 'none'}.{place.slip_advice}"
    return f"{_UNKNOWN_KEY}{did_you_mean(key, known) or keys}"


def _annotated(inner: Any, marks: tuple[object, ...], value: object, place: Place) -> Any:
    result = decode(inner, value, place)
    for mark in marks:
        if isinstance(mark, msgspec.Meta):
            _leaf(Annotated[typing.get_origin(inner) or inner, mark], value, place)
        elif isinstance(mark, Refers) and place.vocabulary is not None:
            try:
                result = place.vocabulary.check(mark.kind, result)
            except DataError as error:
                raise place.error(str(error)) from None
    return result


def _one_of(options: tuple[Any, ...], value: object, place: Place) -> Any:
    options = tuple(option for option in options if option is not type(None))
    if all(typing.get_origin(option) is type for option in options):
        bases = tuple(typing.get_args(option)[0] for option in options)
        return named_class(typing.Union[bases], value, place)  # noqa: UP007
    # The option that looks most like the value gives the error that helps.
    ranked = sorted(options, key=lambda option: -_match_score(option, value))
    errors = []
    for option in ranked:
        try:
            return decode(option, value, place)
        except DataError as error:
            errors.append(error)
    raise next((each for each in errors if isinstance(each, NamesCodeError)), errors[0])


def _match_score(annotation: Any, value: object) -> int:
    if typing.get_origin(annotation) is Annotated:
        annotation = typing.get_args(annotation)[0]
    origin = typing.get_origin(annotation) or annotation
    if is_record(origin) and isinstance(value, dict):
        return 1 + len(constructor_keys(origin).keys() & map(normal_name, value))
    if isinstance(value, list):
        return origin in _SEQUENCES
    if isinstance(value, str):
        return origin in (str, type, Literal, abc.Callable) or _is_declarable(origin)
    return origin is type(value) or (origin is float and isinstance(value, int))


def _sequence(origin: Any, arguments: tuple[Any, ...], value: object, place: Place) -> Any:
    if not isinstance(value, list | tuple):
        raise place.error(f"expected a list, got {_shown(value)}.")
    if origin is not tuple or arguments[-1] is Ellipsis:
        arguments = arguments[:1] * len(value)
    if len(arguments) != len(value):
        raise place.error(f"expected a list of {len(arguments)}, got {len(value)}.")
    items = (decode(arguments[index], item, place / index) for index, item in enumerate(value))
    return (tuple if origin is abc.Sequence else origin)(items)


def _mapping(arguments: tuple[Any, ...], table: dict[str, Any], place: Place) -> dict[Any, Any]:
    result = {}
    for written, item in table.items():
        key = decode(arguments[0], written, at := place / written)
        if key in result:
            raise at.error(f'"{key}" is given twice, in two spellings.')
        result[key] = decode(arguments[1], item, at)
    return result


def named_function(reference: object, place: Place) -> Callable[..., Any]:
    found: object = _resolve(reference, place, function=True)
    if not callable(found):
        raise place.error(f'"{reference}" is not a function.')
    return found


def _resolve(reference: object, place: Place, function: bool = False) -> object:
    if not isinstance(reference, str):
        raise place.error(f'expected a name such as "module:Name", got {_shown(reference)}.')
    if isinstance(reference, PlainText):
        raise NamesCodeError(f"{place}: only this machine's own files may name code.")
    if place.vocabulary is None:
        raise place.error("code cannot be named here.")
    try:
        return place.vocabulary.resolve(reference, place.file, function)
    except DataError as error:
        raise place.error(str(error)) from error.__cause__


def _leaf(annotation: Any, value: object, place: Place) -> Any:
    if isinstance(value, float) and math.isnan(value):
        raise place.error("nan is not a usable number.")
    try:
        return msgspec.convert(str(value) if isinstance(value, str) else value, annotation)
    except msgspec.ValidationError as error:
        if choices := _choices(annotation):
            if isinstance(value, str) and (meant := spelling_in(choices, value)) != value:
                return _leaf(annotation, meant, place)
            problem = f"expected one of {', '.join(choices)}, got {_shown(value)}."
            raise place.error(problem + did_you_mean(str(value), choices)) from None
        wanted = str(error).partition(", got")[0].replace("Expected", "expected")
        raise place.error(f"{wanted}, got {_shown(value)}.") from None
    except TypeError as error:
        raise place.error(f"a data file cannot set a field of this type: {error}") from None


def _choices(annotation: Any) -> list[str]:
    if typing.get_origin(annotation) is Literal:
        return [str(choice) for choice in typing.get_args(annotation)]
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [str(member.value) for member in annotation]
    return []


def _is_declarable(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Declarable)


def _shown(value: object) -> str:
    if isinstance(value, dict) and value and value.keys() <= {"add", "multiply"}:
        return f"a table with `{min(value)}`, and there is no such number to change"
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    return repr(value)[:80]
