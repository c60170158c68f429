"""A command as plain data, and the checks that it passes on every machine."""

import math
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect, msgpack

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, GameFeaturesError, describe
from gamefeatures.kernel.data.introspection import is_record
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component

LARGEST_COMMAND = 4096

_PLAIN = (
    *(inspect.NoneType, inspect.BoolType, inspect.IntType, inspect.FloatType),
    *(inspect.StrType, inspect.BytesType, inspect.EnumType, inspect.LiteralType),
)


class CommandError(GameFeaturesError):
    """A command, or its class, was refused. Nothing was sent."""


class PackedCommand(NamedTuple):
    """A command as a network or a replay holds it."""

    name: str
    """The name of its class. It is only looked up among a world's handlers, and never imported."""
    fields: bytes
    """Its fields, in MessagePack."""


def check_class(cls: type) -> None:
    """Refuse a class unless its annotations say exactly what a stranger may put in it."""
    if not is_record(cls):
        raise CommandError(f"A command's class must be a dataclass, and {cls!r:.80} is not.")
    try:
        shape = inspect.type_info(cls)
        _check_shape(shape, cls.__name__, ())
        msgpack.Decoder(cls)  # It refuses a union whose members look alike.
    except (NameError, TypeError) as error:
        raise CommandError(f"{cls.__name__} cannot be a command: {error}") from None


def pack(command: object) -> bytes:
    """Return a command's fields, if the authority would accept them."""
    check_class(cls := type(command))
    try:
        fields = msgpack.encode(command)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise CommandError(f"The command {cls.__name__} is bad: {error}") from None
    unpack(cls, fields)
    return fields


def unpack(cls: type, fields: bytes) -> Any:
    try:
        if len(fields) > LARGEST_COMMAND:
            raise ValueError(
                f"it takes {len(fields):,} bytes, over the {LARGEST_COMMAND:,} allowed"
            )
        # Lists are allocated at the length that they claim, so first see that all of it is there.
        msgpack.decode(fields, type=msgspec.Raw)
        values = [msgpack.decode(fields)]
        for value in values:
            if isinstance(value, float) and not math.isfinite(value):
                raise ValueError(f"{value} is not a finite number")
            if isinstance(value, list | tuple | dict):
                values += [*value, *value.values()] if isinstance(value, dict) else value
        return msgpack.decode(fields, type=cls)
    except PLUGIN_ERRORS as error:  # A `__post_init__` may raise anything.
        cause = error if isinstance(error, ValueError) else describe(error)
        raise CommandError(f"The command {cls.__name__} is bad: {cause}") from None


def _check_shape(shape: inspect.Type, where: str, outer: tuple[type, ...]) -> None:
    match shape:
        case inspect.DataclassType() | inspect.StructType():
            if shape.cls in outer or issubclass(shape.cls, Actor | Component):
                raise _unfit(where)
            for field in shape.fields:
                _check_shape(field.type, f"{where}.{field.name}", (*outer, shape.cls))
            return
        case inspect.Metadata():
            parts: tuple[inspect.Type, ...] = (shape.type,)
        case inspect.ListType() | inspect.VarTupleType():
            parts = (shape.item_type,)
        case inspect.TupleType():
            parts = shape.item_types
        case inspect.DictType():
            parts = shape.key_type, shape.value_type
        case inspect.UnionType():
            parts = shape.types
        case _ if isinstance(shape, _PLAIN):
            return
        case _:  # A set too: its order would differ in a replay.
            raise _unfit(where)
    for part in parts:
        _check_shape(part, where, outer)


def _unfit(where: str) -> TypeError:
    return TypeError(
        f"{where} must be annotated as a number, text, bytes, an enum, or a list, tuple, dict or "
        "other dataclass of those. For an actor, send its `id`."
    )
