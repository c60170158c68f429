"""How the world is framed for a player. It is plain data, for whoever draws the game."""

from dataclasses import dataclass

from gamefeatures import Component


@dataclass
class Camera(Component):
    """The component that frames the view of the player who possesses its actor."""

    height: float = 576.0
    """How many units of the world are seen from top to bottom, whatever the window's size."""
    lead: float = 0.15
    """How far the view leans towards the pointer, as a part of the way there."""
    lag: float = 0.08
    """The seconds that the view takes to close most of the distance to where it should be."""

    def __post_init__(self) -> None:
        if not 16 <= self.height <= 100_000:
            raise ValueError("a Camera's `height` is from 16 to 100,000 units")
