"""How the world is framed for a player. It is plain data, for whoever draws the game."""

from dataclasses import dataclass

from gamefeatures import Component, Controller
from gamefeatures_topdown.shapes import Vec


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


@dataclass
class Viewport(Component):
    """What a player's window shows of the world, as `player[Viewport]`.

    It belongs to this machine and is no part of the state, so only widgets should use it.
    """

    is_state = False

    centre: Vec | None = None
    """The place in the middle. With None, the view follows the pawn, or shows the whole map."""
    height: float | None = None
    """How many units are seen from top to bottom. With None, the pawn's Camera or the map says."""
    width: float | None = None
    """The least that is seen from left to right, so that a narrow window cuts nothing off."""
    pointer: Vec | None = None
    """Where the player points in the world, or None over a panel. The window sets it."""
    bounds: tuple[float, float, float, float] | None = None
    """The left, top, right and bottom of what is seen. The window sets it."""


@dataclass(frozen=True)
class WorldClicked:
    """A click, or a gamepad's A, that no HUD element took. Only the player's machine hears it."""

    player: Controller
    """The player who clicked."""
    position: Vec
    """The place that was clicked, in the world's coordinates."""
    button: str = "left"
    """One of "left", "middle" and "right". A gamepad's A is "left", and its X "right"."""
