"""The fields that become columns, and how one component reads and writes its own."""

from __future__ import annotations

import dataclasses
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from gamefeatures import field_type

if TYPE_CHECKING:
    from gamefeatures_columns.component import ColumnComponent

_DTYPES: dict[type, type] = {float: np.float64, int: np.int64, bool: np.bool_}
_TAKES: dict[type, tuple[type, ...]] = {
    float: (Real, np.bool_),
    int: (Integral, np.bool_),
    bool: (bool, np.bool_),
}
_INTS = range(-(2**63), 2**63)


class NumberField:
    """Stands on a class for a field, which is in a row during play and in `__dict__` otherwise."""

    def __init__(self, name: str, kind: type, default: object) -> None:
        self.name, self.dtype = name, _DTYPES[kind]
        self._kind, self._default = kind, default

    def __get__(self, component: ColumnComponent | None, cls: type) -> Any:
        if component is not None and (table := component._table_) is not None:
            return table.arrays[self.name].item(table.row_of(component))
        own = {} if component is None else vars(component)
        if (value := own.get(self.name, self._default)) is dataclasses.MISSING:
            raise AttributeError(f"{cls.__name__}.{self.name} has no value yet.")
        return value

    def __set__(self, component: ColumnComponent, value: Any) -> None:
        if type(value) is not self._kind:
            if not isinstance(value, _TAKES[self._kind]):
                raise TypeError(self._refusal(component, f"{self._kind.__name__}s", value))
            value = self._kind(value)
        if self._kind is int and value not in _INTS:
            raise OverflowError(self._refusal(component, "ints of 64 bits", value))
        if (table := component._table_) is None:
            vars(component)[self.name] = value
        else:
            table.arrays[self.name][table.row_of(component)] = value

    def _refusal(self, component: object, what: str, value: object) -> str:
        return f"{type(component).__name__}.{self.name} holds {what}, so it cannot be {value!r}."


def number_fields(cls: type[Any]) -> tuple[NumberField, ...]:
    """Return a class's fields that are columns. The first call puts them on the class."""
    found: tuple[NumberField, ...] | None = vars(cls).get("_number_fields_")
    if found is None:
        found = cls._number_fields_ = _install(cls) if dataclasses.is_dataclass(cls) else ()
    return found


def _install(cls: type[Any]) -> tuple[NumberField, ...]:
    if cls.__dataclass_params__.frozen:
        raise TypeError(f"{cls.__name__} is frozen, but a component changes. Remove `frozen=True`.")
    made = []
    for field in dataclasses.fields(cls):
        if (kind := field_type(cls, field.name)) in (float, int, bool):
            if isinstance(field.default, _TAKES[kind]):
                field.default = kind(field.default)  # Or a save would take 0.0 for a change from 0.
            made.append(NumberField(field.name, kind, field.default))
            setattr(cls, field.name, made[-1])
    return tuple(made)
