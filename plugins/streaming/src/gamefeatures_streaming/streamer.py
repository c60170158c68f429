"""Keeps the levels around the players' cameras loaded."""

import logging
import math
from dataclasses import dataclass, field

from gamefeatures import (
    Actor,
    ActorTemplate,
    Component,
    Controller,
    DataError,
    Level,
    LevelChanged,
    LevelState,
    Scope,
    SettingChanged,
    World,
    WorldAction,
    normal_name,
)
from gamefeatures_streaming.regions import Point, Regions
from gamefeatures_streaming.volume import StreamingVolume

log = logging.getLogger("gamefeatures.streaming")

_LOOK_EVERY_SECONDS = 0.1
_MOST_LEVELS_A_CAMERA = 1000


@dataclass(eq=False)
class LevelHold(Actor):
    """The streamer's wish for one level. As an actor, it comes back after a reload and shows it."""

    level_name: str = ""
    last_wanted: float = 0.0
    visible: bool = False

    def begin_play(self, scope: Scope) -> None:
        holds, level = self.world[Streamer]._holds, self.world.levels.listed.get(self.level_name)
        if level is None:
            self.destroy()
            return
        holds[level] = self
        scope.defer(lambda: holds.pop(level))
        level.show(scope, now=self.visible)


@dataclass
class LastCameras(Component):
    """The place from which each player last looked, kept on the GameState."""

    positions: dict[Controller, Point] = field(default_factory=dict)


class Streamer:
    """The service, `world[Streamer]`, that loads and unloads levels as cameras move."""

    def __init__(self, world: World, scope: Scope) -> None:
        """:meta private:"""
        self._world = world
        self._scope = scope
        self._settings = scope.feature.settings
        self._holds: dict[Level, LevelHold] = {}
        self._cameras = world.game.game_state.add(scope, LastCameras())
        self._by_distance: Regions[Level] = Regions([])
        self._by_volume: Regions[StreamingVolume] | None = None
        self._indexed: int | None = None
        self._by_name: dict[str, list[Level]] = {}
        self._said: set[str] = set()

    def pictures(self) -> list[Level]:
        """Return the levels whose low-detail picture should be drawn: those not visible."""
        levels = self._world.levels.listed.values()
        return [
            each for each in levels if each.data.picture and each.name not in self._world.levels
        ]

    def _look(self) -> None:
        now, wanted = self._world.time, self._wanted()
        for level, distance in sorted(wanted.items(), key=lambda item: (item[1], item[0].name)):
            if level not in self._holds:
                values = {"level_name": level.name, "visible": level.state is LevelState.VISIBLE}
                template = ActorTemplate(type=LevelHold, values=values)
                self._world.spawn(self._scope, LevelHold, template=template)
            if hold := self._holds.get(level):
                hold.last_wanted = now
                # A pawn that was put down inside a level must not walk through its missing walls.
                if distance == 0 and level.state not in (LevelState.VISIBLE, LevelState.FAILED):
                    level.show(hold.scope, now=True)
        for level, hold in list(self._holds.items()):
            if level not in wanted and now - hold.last_wanted >= self._settings["unload_seconds"]:
                hold.destroy()

    def _level_changed(self, event: LevelChanged) -> None:
        if hold := self._holds.get(event.level):
            hold.visible = event.state is LevelState.VISIBLE
            if event.state is LevelState.UNLOADED:  # It is no longer listed.
                hold.destroy()

    def _wanted(self) -> dict[Level, float]:
        """Return each level that some camera wants, with the distance from the nearest."""
        self._index_levels()
        if self._by_volume is None:
            volumes = self._world.actors(StreamingVolume)
            self._by_volume = Regions([(each, each._bounds, 0) for each in volumes if each.alive])
        wanted: dict[Level, float] = {}
        for camera in self._follow_cameras():
            for level, distance in self._in_reach(camera):
                wanted[level] = min(distance, wanted.get(level, math.inf))
            for volume, _ in self._by_volume.reached_from(camera):
                for level in self._levels_of(volume):
                    wanted.setdefault(level, math.inf)
        return wanted

    def _in_reach(self, camera: Point) -> list[tuple[Level, float]]:
        reached = list(self._by_distance.reached_from(camera))
        if len(reached) > _MOST_LEVELS_A_CAMERA:
            self._say_once(
                f"More than {_MOST_LEVELS_A_CAMERA:,} levels are in reach of a camera, which is "
                "the limit. The nearest are loaded. Shorten the distance."
            )
            reached.sort(key=lambda item: (item[1], item[0].name))
        return reached[:_MOST_LEVELS_A_CAMERA]

    def _say_once(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            log.warning("%s", notice)

    def _follow_cameras(self) -> list[Point]:
        """Return where each player looks from. One without a pawn stays where it last was."""
        earlier, now = self._cameras.positions, dict[Controller, Point]()
        for player in self._world.game.players:
            if not (player.local or self._world.authority):
                continue
            if camera := player.camera or earlier.get(player):
                now[player] = camera[0], camera[1]
        self._cameras.positions = now
        return list(dict.fromkeys(now.values()))

    def _levels_of(self, volume: StreamingVolume) -> list[Level]:
        listed, levels = self._world.levels.listed, []
        for name in volume._level_names:
            found = [listed[name]] if name in listed else self._by_name.get(normal_name(name), [])
            if len(found) == 1:
                levels += found
            else:
                both = " or ".join(each.name for each in found)
                why = f"which could be {both}" if found else "which the map does not list"
                self._say_once(f'A StreamingVolume names the level "{name}", {why}.')
        return levels

    def _index_levels(self) -> None:
        levels = self._world.levels
        if self._indexed == levels.revision:
            return
        layers, default = _layer_distances(self._settings["layers"]), self._settings["distance"]
        if default < 0:
            raise DataError(f"The setting streaming.distance must be 0 or more, not {default}.")
        regions, self._by_name = [], {}
        for level in levels.listed.values():
            self._by_name.setdefault(normal_name(level.name), []).append(level)
            if level.data.load == "distance":
                own = default if level.data.distance is None else level.data.distance
                regions.append(
                    (level, level.bounds, layers.get(normal_name(level.data.layer), own))
                )
        self._by_distance, self._indexed = Regions(regions), levels.revision

    def _setting_changed(self, event: SettingChanged) -> None:
        if event.feature == self._scope.feature.name:
            self._indexed = None

    def _watch(self, volume: StreamingVolume, scope: Scope) -> None:
        def forget_index(*moved: object) -> None:
            self._by_volume = None

        forget_index()
        volume.on_move(scope, forget_index)
        scope.defer(forget_index)


class Stream(WorldAction):
    """Stream a world's levels."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        streamer = Streamer(world, scope)
        streamer._index_levels()  # Bad settings fail now.
        world.provide(scope, Streamer, streamer)
        world.on(scope, SettingChanged, streamer._setting_changed)
        world.on(scope, LevelChanged, streamer._level_changed)
        world.each(scope, StreamingVolume, streamer._watch)
        # Indexing a large world is slow, so it belongs to loading and not to the first tick.
        world.game.when_loaded(scope, streamer._index_levels)
        world.after(scope, 0, streamer._look)
        world.every(scope, _LOOK_EVERY_SECONDS, streamer._look)


def _layer_distances(entries: tuple[str, ...]) -> dict[str, float]:
    distances = {}
    for entry in entries:
        name, _, number = entry.partition("=")
        try:
            distances[normal_name(name.strip())] = distance = float(number)
        except ValueError:
            distance = math.nan
        if not distance >= 0:
            raise DataError(f'The setting streaming.layers has {entry!r}. Write "name=2000".')
    return distances
