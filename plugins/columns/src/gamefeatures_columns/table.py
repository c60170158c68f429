"""One world's arrays for one class."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gamefeatures import World
from gamefeatures_columns.columns import Columns
from gamefeatures_columns.fields import number_fields

if TYPE_CHECKING:
    from gamefeatures_columns.component import ColumnComponent


class Table:
    """A row for each component in play, oldest first.

    That order is the one that saves keep, and it does not depend on when anybody looked. Arrivals
    and departures only queue, and are settled together when the columns are next opened.
    """

    def __init__(self, cls: type[ColumnComponent], world: World) -> None:
        self._cls, self._world, self._fields = cls, world, number_fields(cls)
        self.arrays: dict[str, NDArray[Any]] = {e.name: np.empty(0, e.dtype) for e in self._fields}
        self._serials: NDArray[np.int64] = np.empty(0, np.int64)
        """Each row's lasting number. They rise, so a component finds its row by bisection."""
        self._found = -1, 0
        """The last serial and row that were looked up, since a save reads field after field."""
        self._next_serial = 0
        self._components: dict[int, ColumnComponent] = {}
        self._arrivals: dict[int, ColumnComponent] = {}
        self._departed: list[int] = []
        self._readers = 0

    def row_of(self, component: ColumnComponent) -> int:
        if self._found[0] != (serial := component._serial_):
            self._found = serial, bisect_left(self._serials.data, serial)
        return self._found[1]

    def add(self, component: ColumnComponent) -> None:
        self._arrivals[id(component)] = component

    def remove(self, component: ColumnComponent) -> None:
        if self._arrivals.pop(id(component), None) is None:
            row, component._table_ = self.row_of(component), None
            vars(component).update({name: each.item(row) for name, each in self.arrays.items()})
            self._departed.append(row)
            if not self._readers:  # No tick may come to free it, as in a paused game.
                del self._components[component._serial_]

    def tick(self, count: int, dt: float) -> None:
        for row in sorted(self._departed) if self._readers else ():
            count += row < count  # While a block is open, those that have left keep their rows.
        with self.opened(count) as columns:
            self._cls.tick_columns(columns, dt)

    @contextmanager
    def opened(self, count: int | None = None) -> Iterator[Columns[Any]]:
        """Hold the rows still, and give out all of them or the `count` oldest."""
        if not self._readers:
            self._drop_departed()
            self._seat_arrivals()
        views = {name: each[:count] for name, each in self.arrays.items()}
        serials = self._serials[:count]
        self._readers += 1
        try:
            yield Columns(self._cls, self._world, views, serials, self._components)
        finally:
            self._readers -= 1
            for view in views.values():  # Or a write to one that was kept would silently be lost.
                view.setflags(write=False)
            if not self._readers:
                self._drop_departed()

    def _drop_departed(self) -> None:
        if self._departed:
            for serial in self._serials[self._departed].tolist():
                self._components.pop(serial, None)
            stay = np.ones(len(self._serials), bool)
            stay[self._departed], self._departed = False, []
            self._serials, self._found = self._serials[stay], (-1, 0)
            self.arrays = {name: each[stay] for name, each in self.arrays.items()}

    def _seat_arrivals(self) -> None:
        if self._arrivals:
            new, self._arrivals = self._arrivals.values(), {}
            for field in self._fields:
                old, values = self.arrays[field.name], [getattr(e, field.name, 0) for e in new]
                self.arrays[field.name] = np.concatenate((old, np.array(values, old.dtype)))
            serials = range(self._next_serial, self._next_serial + len(new))
            for serial, component in zip(serials, new, strict=True):
                component._table_, component._serial_ = self, serial
                self._components[serial] = component
            self._serials = np.concatenate((self._serials, np.array(serials, np.int64)))
            self._next_serial = serials.stop
