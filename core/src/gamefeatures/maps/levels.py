"""The streamed levels of a world."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType

from gamefeatures.kernel.base.errors import NotFoundError, did_you_mean
from gamefeatures.kernel.base.scope import ClashError, Scope
from gamefeatures.kernel.world.actor import Position
from gamefeatures.kernel.world.kernel import Kernel, Phase
from gamefeatures.maps.finding import Map
from gamefeatures.maps.level import Level, LevelChanged, LevelState
from gamefeatures.maps.level_reader import LevelReader
from gamefeatures.maps.map_data import LevelData

STEPS_A_TICK = 4
"""How much all levels together may do in a tick. Each actor takes three steps in, and one out."""


class Levels(Mapping[str, Level]):
    """`world.levels`: the streamed levels that are visible, by name."""

    def __init__(self, kernel: Kernel) -> None:
        self._listed: dict[str, Level] = {}
        self.listed: Mapping[str, Level] = MappingProxyType(self._listed)
        """Every level that could be streamed, in any state."""
        self.revision: int = 0
        """Changes whenever `listed` does."""
        self._kernel = kernel
        kernel.on_tick(Phase.LATE, self._work)
        self._visible: dict[str, Level] = {}
        self._busy: dict[Level, None] = {}
        self._reader = LevelReader()

    def __getitem__(self, name: str) -> Level:
        return self._visible[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._visible))

    def __len__(self) -> int:
        return len(self._visible)

    def add(self, scope: Scope, data: LevelData) -> Level:
        """List a level until `scope` closes. One that loads "always" is visible on return."""
        (level,) = self.list_all(scope, [data], None, ())
        return level

    def load(self, scope: Scope, name: str, *, now: bool = False) -> Level:
        """Show the listed level of this name until `scope` closes. See `Level.show`."""
        if name not in self._listed:
            raise NotFoundError(f'The map has no level "{name}".{did_you_mean(name, self._listed)}')
        self._listed[name].show(scope, now=now)
        return self._listed[name]

    def list_all(
        self, scope: Scope, entries: Sequence[LevelData], beside: Map | None, origin: Position
    ) -> list[Level]:
        listing, levels = scope.child(), dict[str, Level]()

        def unlist() -> None:
            for level in reversed(levels.values()):
                level._finish()
                self._busy.pop(level, None)
                del self._listed[level.name]
            self.revision += 1

        for data in entries:
            level = Level(self, listing, data, beside, origin)
            if rival := self._listed.get(level.name) or levels.get(level.name):
                listing.close()
                holder = rival._listed_by.feature.name
                raise ClashError(
                    f'{holder} and {scope.feature.name} both list a level named "{level.name}". '
                    "Give one of them a `name`.",
                    holder,
                )
            levels[level.name] = level
        listing.record("levels", ", ".join(list(levels)[:3]), unlist)
        self._listed.update(levels)
        self.revision += 1
        with self._kernel.activity:
            for level in levels.values():
                if level.data.load == "always" and not listing.closed:
                    level.show(listing, now=True)
        return list(levels.values())

    def _work(self) -> None:
        steps = STEPS_A_TICK
        for level in list(self._busy) if self._busy else ():
            if level._reading is None and level._content is None:
                level._step()  # Starting to read costs nothing, and must not wait its turn.
            worked: bool | None = False
            while steps and (worked := level._step()):
                steps -= 1
            if worked is None:
                self._busy.pop(level, None)

    def _changed(self, level: Level) -> None:
        if level.state is LevelState.VISIBLE:
            self._visible[level.name] = level
        else:
            self._visible.pop(level.name, None)
        self._kernel.events.emit(LevelChanged(level, level.state))

    def close(self) -> None:
        self._reader.close()
