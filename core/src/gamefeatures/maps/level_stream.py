"""One streamed level, from its file to its actors and back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.state.restore import Restoration
from gamefeatures.kernel.world.actor import Position
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.origins import name_label
from gamefeatures.maps.finding import Map
from gamefeatures.maps.level import Level, LevelState
from gamefeatures.maps.level_reader import Reading
from gamefeatures.maps.map_actors import MapActors, PlacedMap
from gamefeatures.maps.map_data import LevelData
from gamefeatures.memory.parking import Parking

if TYPE_CHECKING:
    from gamefeatures.maps.levels import LevelStreamer

READ_SECONDS = 0.25
"""The game time that a file gets to be read in. The game waits for a slower disk."""

_LEAVING: Iterator[None] = iter(())
"""Stands in for the steps of building while the actors are on their way out."""


class LevelStream:
    """The workings behind a `Level`. Each `step` brings it nearer to what its scopes want."""

    # A world may list tens of thousands.
    __slots__ = (
        *("_beside", "_content", "_due", "_inner", "_kernel", "_life", "_reading", "_steps"),
        *("_streamer", "_wanters", "level", "listed_by", "showers"),
    )

    def __init__(
        self,
        streamer: LevelStreamer,
        scope: Scope,
        data: LevelData,
        beside: Map | None,
        origin: Position,
    ) -> None:
        self.level = Level(self, data, origin)
        self.listed_by = scope
        self._streamer, self._kernel = streamer, streamer.kernel
        self._beside = beside
        """The map that lists it, from whose folder its path counts."""
        self._wanters = 0
        self.showers: tuple[Scope, ...] = ()
        """The scopes that want its actors in the world."""
        self._reading: Reading | None = None
        self._due = 0.0
        self._content: Map | None = None
        self._life: Scope | None = None
        """Owns the actors."""
        self._steps: Iterator[None] | None = None
        self._inner: tuple[LevelStream, ...] = ()

    @property
    def unread(self) -> bool:
        return self._reading is None and self._content is None

    @property
    def label(self) -> str:
        """The start of the keys of its actors."""
        return f"level {name_label(self.level.name)}"

    def want(self, scope: Scope, shown: bool, now: bool = False) -> None:
        def let_go() -> None:
            self._wanters -= 1
            if shown:
                at = self.showers.index(scope)
                self.showers = self.showers[:at] + self.showers[at + 1 :]
            self._streamer.busy[self] = None
            if scope.feature.scope.closed and not self.showers:
                self.finish()  # A feature that leaves takes its levels along at once.

        scope.record("level", self.level.name, let_go, self.listed_by)
        self._wanters += 1
        self.showers += (scope,) * shown
        self._streamer.busy[self] = None
        if now:
            with self._kernel.activity:
                self.finish()

    def finish(self) -> None:
        while self.step(hurry=True):
            pass

    def step(self, hurry: bool = False) -> bool | None:
        """Do one small piece of work. Return None if there is none, and False while waiting."""
        try:
            return self._work(hurry)
        except PLUGIN_ERRORS as error:
            self._let_go()
            self._clear()
            self._become(LevelState.FAILED)
            self._kernel.faults.report(error, self.listed_by, f"the level {self.level.name}")
            return True

    def _work(self, hurry: bool) -> bool | None:
        if self._life is not None and not (self.showers and self._steps is not _LEAVING):
            self._remember()
            self._steps = _LEAVING
            self._become(LevelState.LOADED)
            self._clear(only_one=not hurry)
        elif not self._wanters:
            if self.level.state is LevelState.UNLOADED:
                return None
            self._let_go()
            self._become(LevelState.UNLOADED)
        elif self.level.state is LevelState.FAILED:
            return None
        elif self._content is None:
            return self._read(hurry)
        elif self.showers and self._life is None:
            self._life = self.listed_by.child()
            self._steps = self._build(self._content, self._life)
        elif self._steps is None or getattr(self._steps, "gi_running", False):
            return None
        else:
            next(self._steps, None)
        return True

    def _read(self, hurry: bool) -> bool:
        reader, clock = self._streamer.reader, self._kernel.clock
        if self._reading is None:
            read = self._kernel.extension(MapActors).source.reader(
                self.level.data.map, self._beside
            )
            self._reading = reader.start(read)
            self._due = clock.now + clock.span(READ_SECONDS)
            self._become(LevelState.LOADING)
            return True
        # The wait is in game time, so the disk's speed never changes the game.
        if clock.now < self._due and not hurry:
            return False
        self._content = reader.finish(self._reading)
        reader.forget(self._reading)
        self._reading = None
        self._become(LevelState.LOADED)
        return True

    def _let_go(self) -> None:
        if self._reading is not None:
            self._streamer.reader.forget(self._reading)
        if self._content is not None:
            self._streamer.reader.release(self._content)
        self._reading = self._content = None

    def _remember(self) -> None:
        kernel, parking = self._kernel, self._kernel.extension(Parking)
        stays = (
            kernel.components.removal is EndReason.REMOVED
            and not self.listed_by.feature.scope.closed
        )
        is_whole = self.level.state is LevelState.VISIBLE and self._life and not self._life.closed
        if parking.remembers and stays and is_whole:
            # The levels that it lists go with it, too suddenly to see to this themselves.
            for each in self._inner:
                each._remember()
            parking.park(self.label, with_references=False)

    def _build(self, content: Map, life: Scope) -> Iterator[None]:
        kernel, parking, label = self._kernel, self._kernel.extension(Parking), self.label
        if isinstance(outer := kernel.origins.restorer, Restoration) and outer.knows(label):
            parking.pieces.pop(label, None)  # It left only to be made again.
        piece = parking.returning(label)
        restoration = piece and Restoration(kernel, piece.state)
        with restoration or nullcontext():
            maker = kernel.origins.maker(label, life)
        placed, actors = PlacedMap(self.level.name, content, maker, self.level.offset), []
        for index in range(content.size):
            with restoration or nullcontext():
                actor = kernel.extension(MapActors).create(placed, index)
            actors += [actor] if actor else []
            yield
        if piece and restoration:
            with restoration:  # In one step, or it would undo what they did in the ticks between.
                kernel.actors.start(actors)
                restoration.finish()
            piece.complete()
            kernel.extension(MapActors).park_removed(piece.state.data)
        else:
            yield from kernel.actors.start_by_steps(actors)
        if not life.closed and self._steps is not _LEAVING:
            self._steps = None
            self._become(LevelState.VISIBLE)
            if content.levels and not life.closed:
                inner = self._streamer.list_all(life, content.levels, content, self.level.offset)
                self._inner = tuple(each._stream for each in inner)

    def _clear(self, only_one: bool = False) -> None:
        life, faults = self._life, self._kernel.faults
        if life is None:
            return
        if only_one and (failures := life.undo_newest()) is not None:
            faults.blame_undo(failures)
        else:
            self._life, self._steps, self._inner = None, None, ()
            faults.close(life)

    def _become(self, state: LevelState) -> None:
        if state is not self.level.state:
            self.level.state = state
            self._streamer.changed(self.level)
