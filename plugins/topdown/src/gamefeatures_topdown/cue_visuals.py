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
    colours: Annotated[tuple[HexColour, ...], Meta(min_length=1)] = ("#ffffff",)
    speed: Length = 160.0
    """That of the fastest."""
    size: Length = 3.0
    seconds: Seconds = 0.3
    shape: Literal["spark", "dot", "smoke"] = "spark"
    at: Literal["start", "end"] = "end"
    direction: float = 0.0
    """Degrees clockwise from the way that leads from the cue's start to its end."""
    spread: Annotated[float, Meta(ge=0, le=360)] = 360.0


@dataclass(frozen=True, kw_only=True)
class Glow:
    """A flash of light, a ring that widens, or a beam from the cue's start to its end."""

    shape: Literal["flash", "ring", "beam"] = "flash"
    colour: HexColour = "#ffffff"
    size: Length = 20.0
    """The radius, or a beam's width. The cue's amount `radius` replaces that of a ring."""
    seconds: Seconds = 0.1
    at: Literal["start", "end"] = "end"


@dataclass(frozen=True, kw_only=True)
class Look:
    """A file under `looks/`: all that is seen and heard when one cue plays.

    A cue starts at its source and ends at its actor. With the amounts `x` and `y`, it starts at
    its actor and ends there. A cue that lasts repeats its particles until it has ended.
    """

    cue: Tag
    particles: tuple[Particles, ...] = ()
    glows: tuple[Glow, ...] = ()
    inset: Length = 0.0
    """Moves the start this far towards the end: to the muzzle of a gun, for one."""
    number: str = ""
    """The name of one of the cue's amounts, which floats up from its end."""
    colour: HexColour = "#ffffff"
    """That of the number, and of `blink` and `vignette`."""
    blink: bool = False
    """Whether the actor's sprite lights up for a moment."""
    vignette: bool = False
    """Whether the edges of the screen light up for the player whose pawn the actor is."""
    shake: Length = 0.0
    """How many units the view shakes, less with distance."""
    sound: FeatureFile = ""
    """A `feature/path`. It is quieter with distance."""
    volume: Annotated[float, Meta(ge=0, le=1)] = 1.0


@dataclass(frozen=True)
class LookShown:
    """The event sent when a cue with a look plays. It must not change the game."""

    look: Look
    cue: Cue


class AddLooks(WorldAction, kw_only=True):
    """Give cues their looks. A dedicated server skips it."""

    looks: tuple[Annotated[str, Refers("looks")], ...]
    side: Literal["both", "server", "client"] = "client"

    def add_to_world(self, world: World, scope: Scope) -> None:
        for look_id in self.looks:
            world.on_cue(scope, world.data(look_id, Look).cue, partial(_show, world, look_id))


def _show(world: World, look_id: str, cue: Cue) -> None:
    world.emit(LookShown(world.data(look_id, Look), cue))
