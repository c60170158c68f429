"""A search for a way around walls, which can stop after any step and go on later."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from heapq import heappop, heappush

from gamefeatures import DataError
from gamefeatures_topdown.shapes import Vec
from gamefeatures_topdown.terrain import Lattice, Node, Terrain, place_of

MOST_NODES = 100_000
"""The plane has no edge, so a search gives up after this many lattice points from one end."""

# Trusting the straight line a little too much searches far less, and straightening repairs most.
_GREED = 1.25
# A slower search from the far end finds out quickly when the goal is walled in.
_PACE_THERE, _PACE_BACK = 64, 8
_DONE = -1.0
_TRACING_WORK = 4


@dataclass
class Front:
    """A* from one end."""

    goal: Node
    queue: list[tuple[float, Node]]
    costs: dict[Node, float]
    parents: dict[Node, Node] = field(default_factory=dict)
    done: int = 0

    @classmethod
    def between(cls, start: Node, goal: Node) -> Front:
        return cls(goal, [(0.0, start)], {start: 0.0})

    def spread(self, lattice: Lattice) -> bool:
        """Take the most promising node, and return whether it is the goal."""
        queue, costs, node = self.queue, self.costs, heappop(self.queue)[1]
        if node != self.goal and (so_far := costs[node]) != _DONE:
            costs[node], self.done = _DONE, self.done + 1
            x, y = place_of(node - self.goal)
            for offset, dx, dy, length in lattice.links(node):
                if (cost := so_far + length) < costs.get(other := node + offset, math.inf):
                    costs[other], self.parents[other] = cost, node
                    heappush(queue, (cost + _GREED * math.hypot(x + dx, y + dy), other))
        return node == self.goal


@dataclass
class Search:
    """All that one search has learnt. It is plain data, so it is saved and reloaded as it is."""

    start: Vec
    goal: Vec
    radius: float
    finished: bool = False
    path: list[Vec] | None = None
    _lattice: int = -1
    _fronts: list[Front] = field(default_factory=list)
    _tracing: Node | None = None
    _stride: Vec | None = None
    _corners: list[Vec] = field(default_factory=list)
    _straight: list[Vec] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (*self.start, *self.goal))):
            raise DataError(f"There can be no path from {self.start} to {self.goal}.")

    def advance(self, terrain: Terrain, work: float) -> int:
        """Go on until it has finished or done about this much work. Return how much it did."""
        before = terrain.work
        while not self.finished and terrain.work - before < work:
            if self._straight:
                self._straighten(terrain)
            elif self._tracing is not None:
                self._trace(terrain, self._tracing)
            elif self._fronts:
                self._explore(terrain.lattices[self._lattice])
            else:
                self._try_next_lattice(terrain)
        return terrain.work - before

    def _try_next_lattice(self, terrain: Terrain) -> None:
        self._lattice += 1
        if self._lattice == len(terrain.lattices) or not terrain.fits(self.goal):
            self.finished = True
        elif terrain.is_clear(self.start, self.goal):
            self.finished, self.path = True, [self.goal]
        else:
            first, last = map(terrain.lattices[self._lattice].entry, (self.start, self.goal))
            if first is not None and last is not None:
                self._fronts = [Front.between(first, last), Front.between(last, first)]

    def _explore(self, lattice: Lattice) -> None:
        there, back = self._fronts
        front = there if there.done // _PACE_THERE <= back.done // _PACE_BACK else back
        if not front.queue or front.done >= MOST_NODES:
            self._fronts = []
        elif front.spread(lattice):
            self._fronts, self._tracing = [front], front.goal
            self._corners = [self.goal if front is there else self.start]

    def _trace(self, terrain: Terrain, node: Node) -> None:
        """Follow the way that was found one node back."""
        terrain.work += _TRACING_WORK
        self._note(terrain.lattices[self._lattice].point(node))
        self._tracing = self._fronts[0].parents.get(node)
        if self._tracing is None:
            is_from_goal = self._corners[0] == self.goal
            self._note(self.start if is_from_goal else self.goal)
            if not is_from_goal:
                self._corners.reverse()
            self._fronts, self._straight = [], [self._corners.pop()]

    def _note(self, point: Vec) -> None:
        last = self._corners[-1]
        stride = point[0] - last[0], point[1] - last[1]
        if stride == self._stride:
            self._corners.pop()
        self._corners.append(point)
        self._stride = stride

    def _straighten(self, terrain: Terrain) -> None:
        """Keep the next corner only if the one after it is out of sight."""
        corner = self._corners.pop()
        if not self._corners:
            self.finished, self.path = True, [*self._straight[1:], corner]
        elif not terrain.is_clear(self._straight[-1], self._corners[-1]):
            self._straight.append(corner)
