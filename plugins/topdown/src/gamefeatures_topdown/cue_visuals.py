"""What cues look and sound like. It is plain data, for whoever draws the game."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta

from gamefeatures import Cue, FeatureFile, Refers, Scope, Tag, World, WorldAction

HexColour = Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]
Seconds = Annotated[float, Meta(gt=0, le=60)]
Length = Annotated[float, Meta(ge=0, le=10_000)]


@dataclass(frozen=True, kw_only=True)
class Particles:
    """A burst of glowing or dull specks, which slow down, shrink and fade."""

    count: Annotated[int, Meta(ge=1, le=500)] = 8
    """How many specks there are in one burst."""
    colours: Annotated[tuple[HexColour, ...], Meta(min_length=1)] = ("#ffffff",)
    """The colours, as "#rrggbb". Each speck takes one at random."""
    speed: Length = 160.0
    """The speed at which the fastest speck starts, in units a second."""
    size: Length = 3.0
    """The size at which a speck starts, in units of the world."""
    seconds: Seconds = 0.3
    """How long the longest-lived speck lasts."""
    shape: Literal["spark", "dot", "smoke"] = "spark"
    """How each speck is drawn: as a "spark", a "dot" or "smoke"."""
    at: Literal["start", "end"] = "end"
    """Whether the burst is at the cue's "start" or its "end"."""
    direction: float = 0.0
    """Degrees clockwise from the way that leads from the cue's start to its end."""
    spread: Annotated[float, Meta(ge=0, le=360)] = 360.0
    """The angle, in degrees around `direction`, within which the specks fly."""


@dataclass(frozen=True, kw_only=True)
class Glow:
    """A flash of light, a ring that widens, or a beam from the cue's start to its end."""

    shape: Literal["flash", "ring", "beam"] = "flash"
    """Whether it is a "flash", a "ring" or a "beam"."""
    colour: HexColour = "#ffffff"
    """The colour of the light, as "#rrggbb"."""
    size: Length = 20.0
    """The radius, or a beam's width. The cue's amount `radius` replaces that of a ring."""
    seconds: Seconds = 0.1
    """How long it takes to fade away."""
    at: Literal["start", "end"] = "end"
    """Whether a flash or a ring is at the cue's "start" or its "end"."""


@dataclass(frozen=True, kw_only=True)
class Look:
    """A file under `looks/`: all that is seen and heard when one cue plays.

    A cue starts at its source and ends at its actor. With the amounts `x` and `y`, it starts at
    its actor and ends there. A cue that lasts repeats its particles until it has ended.
    """

    cue: Tag
    """The tag of the cue that it shows."""
    particles: tuple[Particles, ...] = ()
    """The bursts of specks that the cue sets off."""
    glows: tuple[Glow, ...] = ()
    """The flashes, rings and beams that the cue sets off."""
    inset: Length = 0.0
    """How far the start is moved towards the end, such as to reach the muzzle of a gun."""
    number: str = ""
    """The name of one of the cue's amounts, which floats up from its end."""
    colour: HexColour = "#ffffff"
    """The colour of the number, and of `blink` and `vignette`, as "#rrggbb"."""
    blink: bool = False
    """Whether the actor's sprite lights up for a moment."""
    vignette: bool = False
    """Whether the edges of the screen light up for the player whose pawn the actor is."""
    shake: Length = 0.0
    """How many units the view shakes, less with distance."""
    sound: FeatureFile = ""
    """A sound file to play, as `feature/path`. It is quieter with distance."""
    volume: Annotated[float, Meta(ge=0, le=1)] = 1.0
    """How loud the sound is, from 0 to 1."""


@dataclass(frozen=True)
class LookShown:
    """The event sent when a cue with a look plays. It must not change the game."""

    look: Look
    """The look to draw, with any patches applied."""
    cue: Cue
    """The cue that played, with its actor, its source and its amounts."""


class AddLooks(WorldAction, kw_only=True):
    """Give cues their looks. A dedicated server skips it."""

    looks: tuple[Annotated[str, Refers("looks")], ...]
    """The ids of files under `looks/`. Each names the cue that it is for."""
    side: Literal["both", "server", "client"] = "client"

    def add_to_world(self, world: World, scope: Scope) -> None:
        for look_id in self.looks:
            world.on_cue(scope, world.data(look_id, Look).cue, partial(_show, world, look_id))


def _show(world: World, look_id: str, cue: Cue) -> None:
    world.emit(LookShown(world.data(look_id, Look), cue))
