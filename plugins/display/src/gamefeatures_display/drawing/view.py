"""Which part of the world the window shows."""

from __future__ import annotations

import math
from random import Random

from gamefeatures import Actor
from gamefeatures_topdown import Camera, Mover, Vec, Viewport

FARTHEST = 100_000.0
"""In pixels. pygame walks every row of a shape, even those far outside the window."""
_CUT_BEYOND = 500.0
_CLEAR_OF_EDGE = 130.0
"""How near the edge of the window, where the HUD is, the followed actor may come."""
_ZOOM_STEPS = 32
"""With a zoom in these steps, tiles and chunks are whole pixels wide and show no seams."""


class View:
    """The camera: the centre and zoom at which the window shows the world."""

    def __init__(self) -> None:
        self.centre: Vec = (0.0, 0.0)
        self.zoom = 1.0
        self.origin = (0, 0)
        """Where the world's (0, 0) is in the window."""
        self.size = (1, 1)
        self.shake = 0.0
        self._camera = Camera()
        self._focus: Vec | None = None
        self._facing: Vec = (1.0, 0.0)
        self._random = Random(0)
        self._cut = True

    @property
    def is_free(self) -> bool:
        """Whether it has had nothing to follow in this world."""
        return self._focus is None

    def forget(self) -> None:
        self._focus, self.centre, self.shake = None, (0.0, 0.0), 0.0
        self._cut = True

    def aim(self, subject: Actor, position: Vec) -> None:
        """Choose what to follow. The first after `forget` is cut to."""
        self._cut = self._focus is None
        self._camera, self._focus = subject.get(Camera) or self._camera, position
        self._facing = mover.facing if (mover := subject.get(Mover)) else self._facing

    def follow(
        self,
        extent: tuple[float, ...] | None,
        size: tuple[int, int],
        lean: Vec,
        seconds: float,
        wanted: Viewport,
    ) -> None:
        camera, (x, y) = self._camera, self._focus or self.centre
        self.size, self.zoom = size, self._zoom_for(extent, size, wanted)
        goal = x + lean[0] / self.zoom * camera.lead, y + lean[1] / self.zoom * camera.lead
        if wanted.centre is not None:
            goal = wanted.centre
        elif self.is_free:
            goal = (sum(extent[::2]) / 2, sum(extent[1::2]) / 2) if extent else (x, y)
        elif extent is not None:
            half = size[0] / self.zoom / 2, size[1] / self.zoom / 2
            goal = (
                _inside(goal[0], x, extent[::2], half[0]),
                _inside(goal[1], y, extent[1::2], half[1]),
            )
        cut = self._cut or camera.lag <= 0 or math.dist(goal, self.centre) > _CUT_BEYOND
        self._cut = self.is_free
        left = 0.0 if cut or wanted.centre else math.exp(-seconds / camera.lag)
        self.centre = x, y = (
            goal[0] + (self.centre[0] - goal[0]) * left,
            goal[1] + (self.centre[1] - goal[1]) * left,
        )
        self.shake *= math.exp(-12 * seconds)
        if seconds and self.shake > 0.2:
            x, y = (at + self._random.uniform(-self.shake, self.shake) for at in (x, y))
        self.origin = round(size[0] / 2 - x * self.zoom), round(size[1] / 2 - y * self.zoom)

    def _zoom_for(
        self, extent: tuple[float, ...] | None, size: tuple[int, int], wanted: Viewport
    ) -> float:
        width, height = wanted.width, wanted.height
        if height is None and self.is_free and extent:
            width, height = width or extent[2] - extent[0], extent[3] - extent[1]
        if height is None:
            steps = round(size[1] / self._camera.height * _ZOOM_STEPS)
        else:  # Rounded down, so that all that was asked for is seen.
            steps = int(size[1] / max(16, height) * _ZOOM_STEPS)
        if width:
            steps = min(steps, int(size[0] / width * _ZOOM_STEPS))
        return max(1, steps) / _ZOOM_STEPS

    def origin_for(self, parallax: Vec) -> tuple[int, int]:
        """Return `origin` for a layer that scrolls at its own rate."""
        if parallax == (1.0, 1.0):
            return self.origin
        (x, y), zoom = self.centre, self.zoom
        shift = round(x * zoom * (1 - parallax[0])), round(y * zoom * (1 - parallax[1]))
        return self.origin[0] + shift[0], self.origin[1] + shift[1]

    def on_screen(self, point: Vec) -> Vec:
        x, y = self.origin[0] + point[0] * self.zoom, self.origin[1] + point[1] * self.zoom
        return max(-FARTHEST, min(FARTHEST, x)), max(-FARTHEST, min(FARTHEST, y))

    def in_world(self, pixel: Vec) -> Vec:
        return (pixel[0] - self.origin[0]) / self.zoom, (pixel[1] - self.origin[1]) / self.zoom

    def bounds(self, margin: float = 0.0) -> tuple[float, float, float, float]:
        """Return the left, top, right and bottom of what is seen, in the world."""
        left, top = -self.origin[0] / self.zoom - margin, -self.origin[1] / self.zoom - margin
        width, height = (side / self.zoom + 2 * margin for side in self.size)
        return left, top, left + width, top + height

    def from_focus(self, pixel: Vec) -> Vec:
        """Return how far a pixel is from what the view follows, in the world's units."""
        if self._focus is None:
            return 0.0, 0.0
        x, y = self.on_screen(self._focus)
        return round((pixel[0] - x) / self.zoom, 1), round((pixel[1] - y) / self.zoom, 1)

    def ahead_of_focus(self) -> Vec:
        """Return the pixel that stands in for the pointer of a player who has none."""
        (x, y), (dx, dy) = self._focus or self.centre, self._facing
        return self.on_screen((x + 140 * dx, y + 140 * dy))


def _inside(wanted: float, focus: float, extent: tuple[float, ...], half: float) -> float:
    """Along one axis, keep the view on the map as far as the focus allows."""
    low, high = extent[0] + half, extent[1] - half
    on_map = max(low, min(high, wanted)) if low < high else (low + high) / 2
    slack = max(0.0, half - _CLEAR_OF_EDGE)
    return max(focus - slack, min(focus + slack, on_map))
