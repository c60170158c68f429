"""What one world's levels are read through."""

from collections.abc import Callable, Collection
from pathlib import PureWindowsPath
from typing import cast

from gamefeatures.features.feature import Feature
from gamefeatures.features.subsystem import FeatureSubsystem
from gamefeatures.game.map_actors import TemplateMaker
from gamefeatures.game.maps import Map, MapFile, installed_map, map_reader
from gamefeatures.world.level import Content
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World


class MapAtlas:
    def __init__(
        self, features: FeatureSubsystem, world: World, active: Callable[[], Collection[Feature]]
    ) -> None:
        self._features = features
        self._active = active
        self._maker = TemplateMaker(features._library, lambda id: world.data(id, ActorTemplate))

    def reader(self, name: str, beside: Content | None) -> Callable[[], Content]:
        if PureWindowsPath(name).suffix:
            file = (cast(Map, beside).file if beside else MapFile("")).sibling(name)
        else:
            file = installed_map(self._features, name)
        return self._features._dispatcher.run(map_reader(self._features, file))

    def template(
        self, content: Content, index: int, features: Collection[Feature] | None = None
    ) -> ActorTemplate:
        found = cast(Map, content)
        return self._maker.make(found.data, index, found.place, features or self._active())
