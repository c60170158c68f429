"""The streamed levels of a world."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from types import MappingProxyType

from gamefeatures.kernel.base.errors import NotFoundError, did_you_mean
from gamefeatures.kernel.base.scope import ClashError, Scope
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.kernel.state.records import Record
from gamefeatures.kernel.state.restore import Restoration
from gamefeatures.kernel.world.actor import Position
from gamefeatures.kernel.world.kernel import Kernel, Phase
from gamefeatures.maps.finding import Map
from gamefeatures.maps.level import Level, LevelChanged, LevelState
from gamefeatures.maps.level_reader import LevelReader
from gamefeatures.maps.level_stream import LevelStream
from gamefeatures.maps.map_data import LevelData

STEPS_A_TICK = 4
"""How much all levels together may do in a tick. Each actor takes three steps in, and one out."""
_GRACE_SECONDS = 1.0
"""How long a restored level waits for whoever wanted it to ask again."""


class Levels(Mapping[str, Level]):
    """`world.levels`: the streamed levels that are visible, by name."""

    def __init__(self, kernel: Kernel) -> None:
        self._streamer = kernel.extension(LevelStreamer)
        self.listed: Mapping[str, Level] = MappingProxyType(self._streamer.listed)
        """Every level that could be streamed, in any state."""

    @property
    def revision(self) -> int:
        """Changes whenever `listed` does."""
        return self._streamer.revision

    def __getitem__(self, name: str) -> Level:
        return self._streamer.visible[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._streamer.visible))

    def __len__(self) -> int:
        return len(self._streamer.visible)

    def add(self, scope: Scope, data: LevelData) -> Level:
        """List a level until `scope` closes. One that loads "always" is visible on return."""
        (level,) = self._streamer.list_all(scope, [data], None, ())
        return level

    def load(self, scope: Scope, name: str, *, now: bool = False) -> Level:
        """Show the listed level of this name until `scope` closes. See `Level.show`."""
        if name not in self.listed:
            raise NotFoundError(f'The map has no level "{name}".{did_you_mean(name, self.listed)}')
        self.listed[name].show(scope, now=now)
        return self.listed[name]


class LevelStreamer:
    """The workings behind `Levels`. It shares each tick's steps among the busy levels."""

    state_name = "levels"

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.listed: dict[str, Level] = {}
        self.visible: dict[str, Level] = {}
        self.revision = 0
        self.busy: dict[LevelStream, None] = {}
        self.reader = LevelReader()
        self._streams: dict[str, LevelStream] = {}
        self._graces: list[tuple[float, Scope]] = []
        kernel.on_tick(Phase.LATE, self._work)

    def list_all(
        self, scope: Scope, entries: Sequence[LevelData], beside: Map | None, origin: Position
    ) -> list[Level]:
        listing, streams = scope.child(), dict[str, LevelStream]()

        def unlist() -> None:
            for name, stream in reversed(streams.items()):
                stream.finish()
                self.busy.pop(stream, None)
                del self.listed[name], self._streams[name]
            self.revision += 1

        for data in entries:
            stream = LevelStream(self, listing, data, beside, origin)
            name = stream.level.name
            if rival := self._streams.get(name) or streams.get(name):
                listing.close()
                holder = rival.listed_by.feature.name
                raise ClashError(
                    f'{holder} and {scope.feature.name} both list a level named "{name}". '
                    "Give one of them a `name`.",
                    holder,
                )
            streams[name] = stream
        levels = {name: stream.level for name, stream in streams.items()}
        listing.record("levels", ", ".join(list(levels)[:3]), unlist)
        self._streams.update(streams)
        self.listed.update(levels)
        self.revision += 1
        with self.kernel.activity:
            for level in levels.values():
                if level.data.load == "always" and not listing.closed:
                    level.show(listing, now=True)
        return list(levels.values())

    def changed(self, level: Level) -> None:
        if level.state is LevelState.VISIBLE:
            self.visible[level.name] = level
        else:
            self.visible.pop(level.name, None)
        self.kernel.events.emit(LevelChanged(level, level.state))

    def capture(self, capture: Capture) -> list[Record]:
        """Return the visible levels, each with the scopes that show it."""
        records = []
        for name in self.visible:
            stream = self._streams[name]
            showers = [*filter(None, map(capture.live, stream.showers))]
            owner = capture.owner(stream.listed_by.feature.scope)[0]
            owners = [*dict.fromkeys(capture.owner(each)[0] for each in stream.showers)]
            record = {"level": name, "on": stream.label, "owner": owner, "live": showers}
            records.append(record | {"shown_by": [] if showers else [*filter(None, owners)]})
        return records

    def restore(self, visible: list[Record], restoration: Restoration) -> None:
        """Show at once the levels of a map that was made again, so that their actors go on."""
        for record in visible:
            name = record["level"]
            if (stream := self._streams.get(name)) is None or name in self.visible:
                continue
            scopes = [s for s in map(restoration.live, record["live"]) if s and not s.closed]
            if not scopes:
                scopes = [stream.listed_by.child()]
                restoration.later(partial(self._hand_over, stream, scopes[0], record, restoration))
            for scope in scopes:
                stream.want(scope, shown=True, now=True)

    def close(self) -> None:
        self.reader.close()

    def _hand_over(
        self, stream: LevelStream, grace: Scope, record: Record, restoration: Restoration
    ) -> None:
        """Unless set-up code has asked for a level again, those who had loaded it hold it."""
        for owner in record["shown_by"] if len(stream.showers) == 1 else ():
            if scope := restoration.scope_for(owner, (), False, None):
                stream.want(scope, shown=True)
        if len(stream.showers) > 1:
            grace.close()
        else:
            self._graces.append((self.kernel.clock.time + _GRACE_SECONDS, grace))

    def _work(self) -> None:
        while self._graces and self._graces[0][0] <= self.kernel.clock.time:
            self._graces.pop(0)[1].close()
        steps = STEPS_A_TICK
        for stream in list(self.busy) if self.busy else ():
            if stream.unread:
                stream.step()  # Starting to read costs nothing, and must not wait its turn.
            worked: bool | None = False
            while steps and (worked := stream.step()):
                steps -= 1
            if worked is None:
                self.busy.pop(stream, None)
