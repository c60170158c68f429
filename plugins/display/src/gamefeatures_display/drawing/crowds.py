"""Places the copies of one look by array operations, so that each costs little but its blit."""

from collections.abc import Callable, Iterator

import numpy as np

from gamefeatures_display.drawing.boxes import Blit
from gamefeatures_display.drawing.pictures import Placed
from gamefeatures_display.drawing.view import View
from gamefeatures_topdown import Copies


def blits_of(
    copies: Copies, view: View, reach: float, step: int, turned: Callable[[int], Placed]
) -> Iterator[Blit]:
    """Return the blits of those in view. `turned` is asked once for each multiple of `step`."""
    x, y, degrees = np.broadcast_arrays(*(np.asarray(each, float) for each in copies[1:]))
    (left, top), (width, height) = view.origin_for(copies.sprite.parallax), view.size
    x, y = np.floor(x * view.zoom + 0.5) + left, np.floor(y * view.zoom + 0.5) + top
    seen = (x > -reach) & (x < width + reach) & (y > -reach) & (y < height + reach)
    seen &= np.isfinite(degrees)
    turns = np.floor((degrees[seen] + copies.sprite.rotation) % 360 / step + 0.5).astype(int)
    turns %= 360 // step
    pictures, corners = np.empty(360 // step, object), np.zeros((2, 360 // step), int)
    for turn in np.flatnonzero(np.bincount(turns)).tolist():
        pictures[turn], corners[0, turn], corners[1, turn] = turned(turn * step)
    x, y = x[seen].astype(int) + corners[0, turns], y[seen].astype(int) + corners[1, turns]
    return zip(pictures[turns].tolist(), zip(x.tolist(), y.tolist(), strict=True), strict=True)
