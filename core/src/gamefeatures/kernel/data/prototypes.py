"""Objects that data files declare once, and that every actor or player gets its own copy of."""

import copy
import dataclasses
from collections.abc import Callable
from enum import Enum
from functools import partial
from types import FunctionType
from typing import Any, ClassVar, TypeVar

_ATOMS = (bool, int, float, str, bytes, type, FunctionType, Enum, type(None))


class Declarable:
    """The base of classes that a data file names with `type`, beside values for their fields.

    Private names here and in Actor have an underscore at each end, as Enum's do, so that they never
    meet a subclass's own.
    """

    _settable_: ClassVar[tuple[str, ...]] = ()
    """Class attributes that a data file may also set, for one instance."""

    def _validate_(self) -> None:
        """Raise if the options do not make sense."""


D = TypeVar("D", bound=Declarable)


def field_names(instance: object) -> list[str]:
    if dataclasses.is_dataclass(instance):
        return [field.name for field in dataclasses.fields(instance)]
    return []


def declared_values(instance: object) -> dict[str, Any]:
    """Return a private copy of the values that `instance` was constructed with."""
    if not dataclasses.is_dataclass(instance):
        return {}
    fields = dataclasses.fields(instance)
    return {field.name: unshared(getattr(instance, field.name)) for field in fields if field.init}


def copier(prototype: D) -> Callable[[], D]:
    """Return a function that makes copies of `prototype` which share no mutable value."""
    cls = type(prototype)
    values = declared_values(prototype)
    options = {
        name: value
        for name, value in vars(prototype).items()
        if name in cls._settable_ and name not in values
    }
    if not options and all(map(_is_immutable, values.values())):
        # Keywords add half to the cost of constructing a small class.
        code = getattr(cls.__init__, "__code__", None) if cls.__new__ is object.__new__ else None
        by_place = code is not None and code.co_varnames[1 : code.co_argcount] == tuple(values)
        return partial(cls, *values.values()) if by_place else partial(cls, **values)

    def make() -> D:
        instance = cls(**{name: unshared(value) for name, value in values.items()})
        for name, value in options.items():
            setattr(instance, name, unshared(value))
        return instance

    return make


def unshared(value: Any) -> Any:
    """Return a deep copy of a value, or the value itself if it cannot change."""
    return value if _is_immutable(value) else copy.deepcopy(value)


def _is_immutable(value: object) -> bool:
    if isinstance(value, (tuple, frozenset)):
        return all(map(_is_immutable, value))
    return isinstance(value, _ATOMS)
