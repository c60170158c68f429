"""The action that adds levels to a map."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.features.action import WorldAction
from gamefeatures.maps.map_data import LevelData

if TYPE_CHECKING:
    from gamefeatures.game.world import World


class AddLevels(WorldAction):
    """Add levels to the map `to`, or to any map. One that loads "always" comes with the feature."""

    levels: tuple[LevelData, ...]
    """The levels to list. They are unlisted, and unloaded, when the feature leaves."""
    to: str | None = None
    """The id of a map, such as "/shooter_maps/warehouse". With None, they are added to any map."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        if self.to is None or normal_name(self.to).lstrip("/") == world.game.map.lstrip("/"):
            for level in self.levels:
                world.levels.add(scope, level)
