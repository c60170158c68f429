"""Components whose numbers live in NumPy arrays, so that thousands tick in one call."""

from gamefeatures_columns.columns import Columns
from gamefeatures_columns.component import ColumnComponent, columns_of

__all__ = ["ColumnComponent", "Columns", "columns_of"]
