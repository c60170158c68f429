"""How much one map may hold. A small file can ask for a great deal."""

from gamefeatures import DataError

MAX_NESTING = 100
MAX_ELEMENTS = 1_000_000
"""In one file: XML's elements, or JSON's objects and arrays."""
MAX_KEYS = 3_000_000
"""In one file: XML's attributes, or JSON's keys."""
MAX_PATH = 4096
MAX_WORLD_MAPS = 100_000
MAX_PATTERNS = 100


def check_count(count: int, of: str, most: int, label: str) -> None:
    if count > most:
        raise DataError(f"{label} has more than {most:,} {of}, which is the limit.")


class Allowance:
    """A count of one kind of thing in one map, against its limit."""

    def __init__(self, most: int, of: str) -> None:
        self._most, self._of, self._used = most, of, 0

    def take(self, amount: int, place: str) -> None:
        self._used += amount
        if self._used > self._most:
            raise DataError(
                f"{place}: the map has more than {self._most:,} {self._of}, which is the limit. "
                "Split it into the maps of a world."
            )


class Limits:
    """The allowances of one map. Take from them before doing the work."""

    def __init__(self) -> None:
        self.cells = Allowance(2**24, "cells")
        self.runs = Allowance(1_000_000, "runs of solid cells, counted row by row")
        self.actors = Allowance(100_000, "layers, objects and walls")
        self.tiles = Allowance(250_000, "different tiles, counted layer by layer")
        self.corners = Allowance(500_000, "corners of shapes")
        self.parts = Allowance(2**26, "characters in the files of its tilesets and templates")
        self.borrowed = Allowance(2**26, "characters of templates and tiles, counted at each use")
