"""Thousands of pictures that are drawn from arrays, and need no Sprite each."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from gamefeatures import Component
from gamefeatures_topdown.sprites_and_tiles import Sprite


class Copies(NamedTuple):
    """One look, drawn at many places. A single number counts for all, in place of an array."""

    sprite: Sprite
    """It is on no actor. Its `faces` and `repeat` do nothing."""
    x: Any
    y: Any
    rotation: Any = 0.0
    """Degrees, added to the sprite's."""


class Crowd(Component):
    """Subclass it, and give it to any actor, such as the game state."""

    is_state = False

    def copies(self, earlier: float) -> Iterable[Copies]:
        """Return what to draw in a frame that shows `earlier` seconds before `world.time`."""
        return ()
