"""One streamed level, from its file to its actors and back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Position, shifted
from gamefeatures.maps.finding import Map
from gamefeatures.maps.level_reader import Reading
from gamefeatures.maps.map_actors import MapActors, PlacedMap
from gamefeatures.maps.map_data import LevelData

if TYPE_CHECKING:
    from gamefeatures.maps.levels import Levels

READ_SECONDS = 0.25
"""The game time that a file gets to be read in. The game waits for a slower disk."""


class LevelState(StrEnum):
    """Where a streamed level stands."""

    UNLOADED = "unloaded"
    LOADING = "loading"
    LOADED = "loaded"
    """Its file is read. Its actors are not in the world, or are on their way in or out."""
    VISIBLE = "visible"
    FAILED = "failed"


@dataclass(frozen=True)
class LevelChanged:
    """The event sent when a streamed level has a new state."""

    level: Level
    state: LevelState


class Level:
    """A map that can be streamed into the world. It is there while any scope wants it."""

    # A world may list tens of thousands.
    __slots__ = (
        *("_beside", "_content", "_due", "_kernel", "_levels", "_life", "_listed_by", "_reading"),
        *("_showers", "_steps", "_wanters", "data", "name", "offset", "state"),
    )

    def __init__(
        self,
        levels: Levels,
        scope: Scope,
        data: LevelData,
        beside: Map | None,
        origin: Position,
    ) -> None:
        self.data: LevelData = data
        self.name: str = data.name or PureWindowsPath(data.map).stem
        self.offset: tuple[float, ...] = shifted(origin, data.offset) if origin else data.offset
        self.state: LevelState = LevelState.UNLOADED
        self._levels, self._kernel = levels, levels._kernel
        self._listed_by = scope
        self._beside = beside
        self._wanters = self._showers = 0
        self._reading: Reading | None = None
        self._due = 0.0
        self._content: Map | None = None
        self._life: Scope | None = None
        """Owns the actors."""
        self._steps: Iterator[None] | None = None

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom in the world. With none declared, the point of its offset."""
        x, y, *_ = (*self.offset, 0.0, 0.0)
        if self.data.bounds is None:
            return x, y, x, y
        own_x, own_y, *_ = (*self.data.offset, 0.0, 0.0)
        left, top, right, bottom = self.data.bounds
        return left + x - own_x, top + y - own_y, right + x - own_x, bottom + y - own_y

    def preload(self, scope: Scope) -> None:
        """Have the file read, and kept, until `scope` closes."""
        self._want(scope, shown=False)

    def show(self, scope: Scope, *, now: bool = False) -> None:
        """Have the level's actors in the world until `scope` closes.

        They come in over the next ticks, or with `now` before this returns. A level that fails is
        a fault. It is tried again once nobody wants it, and then somebody does.
        """
        self._want(scope, shown=True)
        if now:
            with self._kernel.activity:
                self._finish()

    def __repr__(self) -> str:
        return f"<level {self.name}, {self.state}>"

    def _want(self, scope: Scope, shown: bool) -> None:
        def let_go() -> None:
            self._wanters -= 1
            self._showers -= shown
            self._levels._busy[self] = None
            if scope.feature.scope.closed and not self._showers:
                self._finish()  # A feature that leaves takes its levels along at once.

        scope.record("level", self.name, let_go, self._listed_by)
        self._wanters += 1
        self._showers += shown
        self._levels._busy[self] = None

    def _finish(self) -> None:
        while self._step(hurry=True):
            pass

    def _step(self, hurry: bool = False) -> bool | None:
        """Do one small piece of work. Return None if there is none, and False while waiting."""
        try:
            return self._work(hurry)
        except PLUGIN_ERRORS as error:
            self._let_go()
            self._clear()
            self._become(LevelState.FAILED)
            self._kernel.faults.report(error, self._listed_by, f"the level {self.name}")
            return True

    def _work(self, hurry: bool) -> bool | None:
        if self._life is not None and not (self._showers and self._steps is not _LEAVING):
            self._steps = _LEAVING
            self._become(LevelState.LOADED)
            self._clear(only_one=not hurry)
        elif not self._wanters:
            if self.state is LevelState.UNLOADED:
                return None
            self._let_go()
            self._become(LevelState.UNLOADED)
        elif self.state is LevelState.FAILED:
            return None
        elif self._content is None:
            return self._read(hurry)
        elif self._showers and self._life is None:
            self._life = self._listed_by.child()
            self._steps = self._build(self._content, self._life)
        elif self._steps is None or getattr(self._steps, "gi_running", False):
            return None
        else:
            next(self._steps, None)
        return True

    def _read(self, hurry: bool) -> bool:
        levels, clock = self._levels, self._kernel.clock
        if self._reading is None:
            read = self._kernel.extension(MapActors).source.reader(self.data.map, self._beside)
            self._reading = levels._reader.start(read)
            self._due = clock.now + clock.span(READ_SECONDS)
            self._become(LevelState.LOADING)
            return True
        # The wait is in game time, so the disk's speed never changes the game.
        if clock.now < self._due and not hurry:
            return False
        self._content = levels._reader.finish(self._reading)
        levels._reader.forget(self._reading)
        self._reading = None
        self._become(LevelState.LOADED)
        return True

    def _let_go(self) -> None:
        if self._reading is not None:
            self._levels._reader.forget(self._reading)
        if self._content is not None:
            self._levels._reader.release(self._content)
        self._reading = self._content = None

    def _build(self, content: Map, life: Scope) -> Iterator[None]:
        levels, kernel = self._levels, self._kernel
        maker = kernel.origins.maker(f"level {self.name}", life)
        placed, actors = PlacedMap(self.name, content, maker, self.offset), []
        for index in range(content.size):
            if actor := kernel.extension(MapActors).create(placed, index):
                actors.append(actor)
            yield
        yield from kernel.actors.start_by_steps(actors)
        if not life.closed and self._steps is not _LEAVING:
            self._steps = None
            self._become(LevelState.VISIBLE)
            if content.levels and not life.closed:
                levels.list_all(life, content.levels, content, self.offset)

    def _clear(self, only_one: bool = False) -> None:
        life, faults = self._life, self._kernel.faults
        if life is None:
            return
        if only_one and (failures := life.undo_newest()) is not None:
            faults.blame_undo(failures)
        else:
            self._life = self._steps = None
            faults.close(life)

    def _become(self, state: LevelState) -> None:
        if state is not self.state:
            self.state = state
            self._levels._changed(self)


_LEAVING: Iterator[None] = iter(())
