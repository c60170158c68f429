"""Volumes: boxes that keep levels loaded while a camera is inside."""

from dataclasses import dataclass

from gamefeatures import Actor
from gamefeatures_streaming.regions import Bounds


@dataclass(eq=False)
class StreamingVolume(Actor):
    """A box, centred on its position, that keeps levels loaded while a camera is in it."""

    levels: tuple[str, ...] | str = ()
    """The names of the levels: a list, or one text with commas between them."""
    size: tuple[float, float] = (256.0, 256.0)
    """The box's width and height, in units of the world."""

    @property
    def _level_names(self) -> list[str]:
        names = self.levels.split(",") if isinstance(self.levels, str) else self.levels
        return [name.strip() for name in names if name.strip()]

    @property
    def _bounds(self) -> Bounds:
        x, y, *_ = (*(self.position or ()), 0.0, 0.0)
        return (
            x - self.size[0] / 2,
            y - self.size[1] / 2,
            x + self.size[0] / 2,
            y + self.size[1] / 2,
        )
