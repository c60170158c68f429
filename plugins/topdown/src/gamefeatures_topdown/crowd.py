"""Thousands of pictures that are drawn from arrays, and need no Sprite each."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from gamefeatures import Component
from gamefeatures_topdown.sprites_and_tiles import Sprite


class Copies(NamedTuple):
    """One sprite, drawn at many places.

    `x`, `y` and `rotation` are each an array with a number for each copy, or one number for all.
    """

    sprite: Sprite
    """What each copy looks like. It is on no actor, and its `faces` and `repeat` do nothing."""
    x: Any
    """The x coordinate of each copy's centre, in the world."""
    y: Any
    """The y coordinate of each copy's centre, in the world."""
    rotation: Any = 0.0
    """The degrees, clockwise, that are added to the sprite's rotation for each copy."""


class Crowd(Component):
    """A component that draws thousands of pictures from arrays, with no actor for each.

    Subclass it, override `copies`, and add it to any actor, such as the game state.
    """

    is_state = False

    def copies(self, earlier: float) -> Iterable[Copies]:
        """Return what to draw in a frame that shows `earlier` seconds before `world.time`."""
        return ()
