"""Volumes: boxes that keep levels loaded while a camera is inside."""

from dataclasses import dataclass

from gamefeatures import Actor
from gamefeatures_streaming.regions import Bounds


@dataclass(eq=False)
class StreamingVolume(Actor):
    """A box, centred on its position. `levels` is a list of names, or names split by commas."""

    levels: tuple[str, ...] | str = ()
    size: tuple[float, float] = (256.0, 256.0)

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
