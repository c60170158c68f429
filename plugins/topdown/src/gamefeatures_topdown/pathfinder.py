"""The component that finds paths without holding up a tick."""

from dataclasses import dataclass
from typing import Self

from gamefeatures import Component
from gamefeatures_topdown.paths import Search
from gamefeatures_topdown.shapes import Vec
from gamefeatures_topdown.space import Space

_SHORT = 30_000
"""A search that has done less work than this goes before the longer ones."""


@dataclass
class Pathfinder(Component):
    """The component that finds a path over as many ticks as that takes.

    All those of a world share a fixed amount of work in each tick. Short searches go first.
    """

    path: list[Vec] | None = None
    """The points that the last search found. It is None during a search, and if there is no way."""
    _search: Search | None = None
    _began: int = 0
    _work: int = 0

    @property
    def searching(self) -> bool:
        """Whether `path` is still to come."""
        return self._search is not None

    def find(self, start: Vec, goal: Vec, radius: float) -> None:
        """Look for what `Space.path` would return, in place of any earlier search.

        In a tick it begins at once, so a short search has usually finished when this returns.
        Between ticks, it begins in the next.
        """
        self.stop()
        self._advance(Search(start, goal, radius))

    def stop(self) -> None:
        """Give up the search, and forget its path."""
        self.path, self._search, self._began, self._work = None, None, self.world.ticks, 0

    @classmethod
    def tick_all(cls, components: list[Self], dt: float) -> None:
        busy = [each for each in components if each._search]
        # New searches may take all the shared work, in every tick. This way each one ends.
        if (oldest := min(busy, key=lambda e: (e._began, e.actor.id), default=None)) is not None:
            assert oldest._search is not None
            oldest._advance(oldest._search, from_reserve=True)
        # One after another, since many long searches at once would all be late, and fill memory.
        for each in sorted(busy, key=lambda e: (e._work > _SHORT, e._began, e.actor.id)):
            if each._search and not each._advance(each._search):
                break

    def _advance(self, search: Search, from_reserve: bool = False) -> bool:
        self._work += self.world[Space]._advance(search, from_reserve)
        self.path, self._search = search.path, None if search.finished else search
        return search.finished
