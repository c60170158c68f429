"""How swarms are drawn, and how they reach a client's window."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamefeatures import replicated
from gamefeatures_columns import columns_of
from gamefeatures_topdown import Copies, Crowd, Frame, Sprite
from outpost.kinds import CHILLED, PLAIN, EnemyKind
from outpost.swarms import Array, Swarmer, by_kind, spots

_ROW = np.dtype(
    [
        *(("way", "u1"), ("aside_x", "i1"), ("aside_y", "i1"), ("chilled", "u1")),
        *(("left", "<u2"), ("pace", "<f2")),
    ]
)
_SECONDS_APART = 0.25


@dataclass
class SwarmPicture(Crowd):
    """Draws every swarm. It is on the game state.

    To replicate thousands of actors would take a server longer than its ticks. So clients get eight
    bytes for each, four times a second, and let them walk on from there.
    """

    packed: dict[str, bytes] = replicated({}, transient=True)
    """For each kind, its swarmers as they were at `packed_at`."""
    packed_at: float = replicated(0.0, transient=True)

    def tick(self, dt: float) -> None:
        if not 0 <= self.world.time - self.packed_at < _SECONDS_APART:
            self.packed = {key: _pack(columns) for key, columns in self._living()}
            self.packed_at = self.world.time

    def copies(self, earlier: float) -> Iterator[Copies]:
        world, kinds = self.world, self.world.data_of(EnemyKind)
        swarms: list[tuple[str, Any]] = self._living()
        if not world.authority:
            swarms = [(key, np.frombuffer(data, _ROW)) for key, data in self.packed.items()]
            earlier -= min(1, world.time - self.packed_at)
        for kind, rows in ((kinds[key], rows) for key, rows in swarms if key in kinds):
            left = np.maximum(0, rows["left"] + rows["pace"].astype(float) * earlier)
            x, y, heading = spots(world, rows["way"], left, rows["aside_x"], rows["aside_y"])
            heading += rows["aside_x"] % 3 * 15 - 15  # So that they do not march in step.
            frames = tuple(Frame(image, None, 0.12) for image in kind.images)
            size, order = (kind.size, kind.size), 900 if kind.flies else 0
            for chilled, tint in enumerate((PLAIN, CHILLED)):
                if (at := rows["chilled"] == chilled).any():
                    sprite = Sprite(size=size, order=order, tint=tint, frames=frames)
                    yield Copies(sprite, x[at], y[at], heading[at])

    def _living(self) -> list[tuple[str, dict[str, Array]]]:
        with columns_of(self.world, Swarmer) as rows:
            names = ("way", "aside_x", "aside_y", "left", "pace")
            columns = {name: getattr(rows, name) for name in names} | {"chilled": rows.slow > 0}
            return [
                (key, {name: column[of_kind] for name, column in columns.items()})
                for key, _, of_kind in by_kind(rows, rows.health > 0)
            ]


def _pack(columns: dict[str, Array]) -> bytes:
    packed = np.empty(len(columns["left"]), _ROW)
    for name, column in columns.items():
        packed[name] = column
    return packed.tobytes()
