"""The action that adds levels to a map."""

from gamefeatures.basics.names import normal_name
from gamefeatures.basics.scope import Scope
from gamefeatures.features.action import WorldAction
from gamefeatures.world.maps import LevelData
from gamefeatures.world.world import World


class AddLevels(WorldAction):
    """Add levels to the map `to`, or to any map. One that loads "always" comes with the feature."""

    levels: tuple[LevelData, ...]
    to: str | None = None

    def add_to_world(self, world: World, scope: Scope) -> None:
        if self.to is None or normal_name(self.to).lstrip("/") == world.game.map.lstrip("/"):
            for level in self.levels:
                world.levels.add(scope, level)
