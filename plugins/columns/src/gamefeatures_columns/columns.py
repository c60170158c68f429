"""What `tick_columns` and `columns_of` hand out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gamefeatures import Component, World

C = TypeVar("C", bound=Component)


class Columns(Generic[C]):
    """A class's number fields as attributes, each an array with a row for each component.

    Assigning to one writes into its array. `columns[rows]` gives the components of a mask, a slice
    or some row numbers, as a list, and `columns[3]` gives one.
    """

    world: World
    """The world whose components these are."""
    _cls_: type[C]
    _arrays_: Mapping[str, NDArray[Any]]
    _serials_: NDArray[np.int64]
    _components_: Mapping[int, C]

    def __init__(
        self,
        cls: type[C],
        world: World,
        arrays: Mapping[str, NDArray[Any]],
        serials: NDArray[np.int64],
        components: Mapping[int, C],
    ) -> None:
        """:meta private:"""
        vars(self).update(arrays, world=world, _cls_=cls, _arrays_=arrays)
        vars(self).update(_serials_=serials, _components_=components)

    def __getattr__(self, name: str) -> NDArray[Any]:
        """Only a name that is no column comes here."""
        raise self._no_column_(name)

    def __setattr__(self, name: str, values: ArrayLike) -> None:
        if (array := self._arrays_.get(name)) is None:
            raise self._no_column_(name)
        if values is not array:
            try:
                np.copyto(array, values)
            except (TypeError, ValueError, OverflowError) as error:
                raise type(error)(f"The column {self._cls_.__name__}.{name}: {error}") from None

    def __len__(self) -> int:
        """Return the number of rows, which is the number of components."""
        return len(self._serials_)

    def __iter__(self) -> Iterator[C]:
        """Iterate over the components, in the order of their rows."""
        return iter(self[:])

    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> C: ...
    @overload
    def __getitem__(self, rows: NDArray[Any] | list[int] | slice) -> list[C]: ...
    def __getitem__(self, rows: Any) -> C | list[C]:
        """Return one row's component, or a list for a mask, a slice or several row numbers."""
        serials, components = self._serials_[rows].tolist(), self._components_
        return components[serials] if isinstance(serials, int) else [components[e] for e in serials]

    def _no_column_(self, name: str) -> AttributeError:
        return AttributeError(
            f'{self._cls_.__name__} has no column "{name}". '
            f"Its float, int and bool fields are: {', '.join(self._arrays_) or 'none'}."
        )
