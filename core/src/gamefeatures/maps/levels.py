"""The streamed levels of a world."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import PureWindowsPath
from types import MappingProxyType

import msgspec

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
        """:meta private:"""
        self._streamer = kernel.extension(LevelStreamer)
        self.listed: Mapping[str, Level] = MappingProxyType(self._streamer.listed)
        """Every level that could be streamed, in any state."""

    @property
    def revision(self) -> int:
        """A number that changes whenever `listed` does."""
        return self._streamer.revision

    def __getitem__(self, name: str) -> Level:
        """Return the visible level of this name, or raise a KeyError."""
        return self._streamer.visible[name]

    def __iter__(self) -> Iterator[str]:
        """Iterate over the names of the visible levels, sorted."""
        return iter(sorted(self._streamer.visible))

    def __len__(self) -> int:
        """Return how many levels are visible."""
        return len(self._streamer.visible)

    def add(self, scope: Scope, data: LevelData) -> Level:
        """List a level until `scope` closes. One that loads "always" is visible on return."""
        return self._streamer.add(scope, data)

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
        self._from_play: dict[str, None] = {}
        self._graces: list[tuple[float, Scope]] = []
        kernel.on_tick(Phase.LATE, self._work)

    def add(self, scope: Scope, data: LevelData) -> Level:
        from_play = self.kernel.origins.current is None
        (level,) = self.list_all(scope, [data], None, ())
        if from_play and level.name in self.listed:
            self._from_play[level.name] = None
        return level

    def list_all(
        self, scope: Scope, entries: Sequence[LevelData], beside: Map | None, origin: Position
    ) -> list[Level]:
        listing, streams = scope.child(), dict[str, LevelStream]()

        def unlist() -> None:
            for name, stream in reversed(streams.items()):
                stream.finish()
                self.busy.pop(stream, None)
                del self.listed[name], self._streams[name]
                self._from_play.pop(name, None)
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
        """Return the levels that play listed, then the visible ones with who shows them."""
        records: list[Record] = [
            {"on": each.label, "owner": capture.owner(each.listed_by)[0]}
            | {"listed": msgspec.json.encode(each.level.data).decode()}
            for each in map(self._streams.__getitem__, self._from_play)
            if not _is_path(each.level.data)
        ]
        for name in self.visible:
            stream = self._streams[name]
            showers = [*filter(None, map(capture.live, stream.showers))]
            owner = capture.owner(stream.listed_by.feature.scope)[0]
            owners = [*dict.fromkeys(capture.owner(each)[0] for each in stream.showers)]
            record = {"level": name, "on": stream.label, "owner": owner, "live": showers}
            records.append(record | {"shown_by": [] if showers else [*filter(None, owners)]})
        return records

    def losses(self) -> Iterator[tuple[str, str]]:
        for stream in map(self._streams.__getitem__, self._from_play):
            if _is_path(stream.level.data):
                yield (
                    stream.listed_by.feature.name,
                    f'The level "{stream.level.name}" was listed by its path during play, and no '
                    'save holds a path. Name it as "/feature/map", or list it in `begin_play`.',
                )

    def restore(self, records: list[Record], restoration: Restoration) -> None:
        """Show at once the levels of a map that was made again, so that their actors go on."""
        listed = [each for each in records if "listed" in each]
        labels = {each.label for each in self._streams.values()} if listed else ()
        for record in (each for each in listed if each["on"] not in labels):
            data = msgspec.json.decode(record["listed"], type=LevelData)
            scope = restoration.scope_for(record["owner"], (), False, None)
            if scope is not None and not _is_path(data):
                restoration.attempt(scope, self.add, scope, data)
        for record in (each for each in records if "level" in each):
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


def _is_path(data: LevelData) -> bool:
    return bool(PureWindowsPath(data.map).suffix)
