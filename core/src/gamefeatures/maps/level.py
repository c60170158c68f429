"""`Level`: the public handle on one streamed level."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Position, shifted
from gamefeatures.maps.map_data import LevelData

if TYPE_CHECKING:
    from gamefeatures.maps.level_stream import LevelStream


class LevelState(StrEnum):
    """Where a streamed level stands."""

    UNLOADED = "unloaded"
    """Nothing of it is in memory."""
    LOADING = "loading"
    """Its file is being read."""
    LOADED = "loaded"
    """Its file is read. Its actors are not in the world, or are on their way in or out."""
    VISIBLE = "visible"
    """All its actors are in the world."""
    FAILED = "failed"
    """It could not be loaded, and that was recorded as a fault."""


@dataclass(frozen=True)
class LevelChanged:
    """The event sent when a streamed level has a new state."""

    level: Level
    """The level that changed."""
    state: LevelState
    """The state that it reached."""


class Level:
    """A map that can be streamed into the world. It is there while any scope wants it."""

    # A world may list tens of thousands.
    __slots__ = ("_stream", "data", "name", "offset", "state")

    def __init__(self, stream: LevelStream, data: LevelData, origin: Position) -> None:
        """:meta private:"""
        self.data: LevelData = data
        """The entry with which a map or a feature listed it."""
        self.name: str = data.name or PureWindowsPath(data.map).stem
        """Its key in `world.levels`."""
        self.offset: tuple[float, ...] = shifted(origin, data.offset) if origin else data.offset
        """What is added to the position of each of its actors."""
        self.state: LevelState = LevelState.UNLOADED
        """How far it is loaded. The event `LevelChanged` reports each change."""
        self._stream = stream

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Its left, top, right and bottom in the world. By default, a point at `offset`."""
        x, y, *_ = (*self.offset, 0.0, 0.0)
        if self.data.bounds is None:
            return x, y, x, y
        own_x, own_y, *_ = (*self.data.offset, 0.0, 0.0)
        left, top, right, bottom = self.data.bounds
        return left + x - own_x, top + y - own_y, right + x - own_x, bottom + y - own_y

    def preload(self, scope: Scope) -> None:
        """Have the file read, and kept, until `scope` closes."""
        self._stream.want(scope, shown=False)

    def show(self, scope: Scope, *, now: bool = False) -> None:
        """Have the level's actors in the world until `scope` closes.

        They come in over the next ticks, or with `now` before this returns. A level that fails is
        a fault. It is tried again once nobody wants it, and then somebody does.
        """
        self._stream.want(scope, shown=True, now=now)

    def __repr__(self) -> str:
        return f"<level {self.name}, {self.state}>"
