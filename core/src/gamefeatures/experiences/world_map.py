"""Builds the map of a plan in a world, and takes it down."""

from __future__ import annotations

from collections.abc import Callable, Collection

from gamefeatures.experiences.plan import Plan
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import (
    PLUGIN_ERRORS,
    DataError,
    describe,
    did_you_mean,
)
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.ownership import is_own
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.map_actors import MapActors, PlacedMap
from gamefeatures.maps.map_source import MapSource
from gamefeatures.maps.urls import AFTER_PASSWORD, is_password
from gamefeatures.players.actors import PlayerStart


class WorldMap:
    """The map that one world stands on."""

    def __init__(self, features: FeatureRegistry, kernel: Kernel) -> None:
        self._kernel = kernel
        self.actors = kernel.extension(MapActors)
        self.source = self.actors.source = MapSource(features, kernel)
        self.placed: PlacedMap | None = None
        self._is_unfinished = False

    def templates(self, plan: Plan, features: list[FeatureRecord]) -> list[ActorTemplate]:
        return [self.source.template(plan.map, index, features) for index in range(plan.map.size)]

    def create(
        self, plan: Plan, features: list[FeatureRecord], templates: list[ActorTemplate], game: Scope
    ) -> None:
        """Create the map's actors, so that actions find them. They start once features are in."""
        kernel, feature = self._kernel, plan.map.feature
        scope = kernel.open_scope(feature.name, feature.version, True) if feature else game.child()
        placed = self.placed = PlacedMap(plan.map.id, plan.map, kernel.origins.maker("map", scope))
        self._is_unfinished = True
        kernel.actors.hold_starts()
        for index, template in enumerate(templates):
            try:
                if actor := self.actors.create(placed, index, template, features):
                    kernel.actors.start_unless_held([actor])
            except PLUGIN_ERRORS as error:
                raise (plan.map.place / "actors" / index).error(describe(error)) from error

    def take_in_features(self, back: bool) -> None:
        """Hand actors to the features that are now in, and apply their patches to a new map."""
        self.actors.hand_over()
        if self._is_unfinished:
            if not back:
                self.actors.check_patches()
            self.actors.follow_features(is_new=True)

    def list_levels(self) -> None:
        """Finish a new map, by making its levels known."""
        due, placed, self._is_unfinished = self._is_unfinished, self.placed, False
        if due and placed is not None and placed.map.levels:
            from gamefeatures.maps.levels import LevelStreamer

            streamer = self._kernel.extension(LevelStreamer)
            streamer.list_all(placed.maker.scope, placed.map.levels, placed.map, ())

    def is_outdated(
        self, plan: Plan | None, leaving: Collection[str], is_stale: Callable[[type], bool]
    ) -> bool:
        game_map = self.placed.map if self.placed else None
        if plan is None or game_map is None or game_map is not plan.map:
            return True
        if game_map.feature is not None and game_map.feature.name in leaving:
            return True
        actors = self._kernel.world.actors() if leaving and game_map.data.actors else []
        return any(
            is_stale(type(part))
            for actor in actors
            if actor.level == game_map.id
            for part in (actor, *filter(is_own, actor.components))
        )

    def stands_still(self, plan: Plan, entering: Collection[str]) -> bool:
        """Return whether it stays, and none of it would leave with a feature that is taken back."""
        is_same = self.placed is not None and self.placed.map is plan.map
        of_newcomer = plan.map.feature is not None and plan.map.feature.name in entering
        return is_same and not (of_newcomer or self.actors.awaits_hand_over)

    def remove(self) -> None:
        placed, self.placed = self.placed, None
        if placed is not None:
            self._kernel.faults.close(placed.maker.scope)

    def check_start(self, plan: Plan) -> None:
        start = plan.url.start
        names = [each.name for each in self._kernel.world.actors(PlayerStart)]
        if start and start.casefold() not in map(str.casefold, names):
            if any(map(is_password, plan.url.options)):
                raise DataError(f"{plan.map.place} has no such player start. {AFTER_PASSWORD}")
            hint = did_you_mean(start, names)
            raise DataError(f'{plan.map.place} has no player start named "{start}".{hint}')
