"""The base class of components in arrays."""

from __future__ import annotations

import dataclasses
from contextlib import AbstractContextManager
from typing import Any, Self, TypeVar

from gamefeatures import Batch, Component, World
from gamefeatures_columns.columns import Columns
from gamefeatures_columns.fields import number_fields
from gamefeatures_columns.table import Table

C = TypeVar("C", bound="ColumnComponent")


class ColumnComponent(Component):
    """A component whose `float`, `int` and `bool` fields are a row of its class's arrays.

    Subclass it as a dataclass. On an instance, those fields are plain numbers, in play or not.
    """

    _table_: Table | None = None
    """The table that has its row. Without one, its numbers are in its `__dict__`."""
    _serial_: int = 0

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        number_fields(cls)  # `__init_subclass__` would come before `@dataclass`.
        return super().__new__(cls)

    @classmethod
    def tick_columns(cls, columns: Columns[Self], dt: float) -> None:
        """Advance all of a world's instances by one tick. Each column is one array."""

    @classmethod
    def new_batch(cls, world: World) -> Batch:
        return Table(cls, world)

    def __getstate__(self) -> dict[str, Any]:
        """A copy gets the row's numbers, and not the row."""
        fields = getattr(self, "__dataclass_fields__", None) and dataclasses.fields(self)  # type: ignore[arg-type]
        values = {e.name: getattr(self, e.name) for e in fields or () if hasattr(self, e.name)}
        return vars(self) | values | {"_table_": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)


def columns_of(world: World, cls: type[C]) -> AbstractContextManager[Columns[C]]:
    """Return a context manager that gives the Columns of one class in a world.

    They hold the components that are in play and are of exactly this class. No row moves, comes or
    goes until the outermost such `with` block, or `tick_columns`, has ended.
    """
    table = world.batch_of(cls)
    return (table if isinstance(table, Table) else Table(cls, world)).opened()
