"""What one world's levels are read through."""

from collections.abc import Callable, Collection
from typing import cast

from gamefeatures.basics.scope import Scope
from gamefeatures.features.feature import Feature
from gamefeatures.features.subsystem import FeatureSubsystem
from gamefeatures.game.map_actors import TemplateMaker
from gamefeatures.game.maps import Map, MapFile, level_file, map_reader
from gamefeatures.game.placed import Author, PlacedObjects
from gamefeatures.world.actor import Actor, Position, shifted
from gamefeatures.world.level_reader import Content
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World


class MapAtlas:
    def __init__(
        self, features: FeatureSubsystem, world: World, active: Callable[[], Collection[Feature]]
    ) -> None:
        self._features = features
        self._active = active
        self._world = world
        self.objects = PlacedObjects(world, self.template, self._author)
        self._maker = TemplateMaker(features._library, lambda id: world.data(id, ActorTemplate))

    def reader(self, name: str, beside: Content | None) -> Callable[[], Content]:
        file = level_file(self._features, name, cast(Map, beside).file if beside else MapFile(""))
        return self._features._dispatcher.run(map_reader(self._features, file))

    def template(
        self, content: Content, index: int, features: Collection[Feature] | None = None
    ) -> ActorTemplate:
        return self._maker.make(cast(Map, content), index, features or self._active())

    def create(
        self,
        scope: Scope,
        level: str,
        content: Content,
        index: int,
        offset: Position,
        ahead: tuple[ActorTemplate, Collection[Feature]] | None = None,
    ) -> Actor | None:
        """Create one of a map's actors. One made `ahead` of its features has its template."""
        data, features = cast(Map, content).data, ahead[1] if ahead else self._active()
        template = ahead[0] if ahead else self.template(content, index)
        if index >= len(data.actors) and data.objects[index - len(data.actors)].template:
            made = template, self._author(content, index, features)
            return self.objects.create(scope, level, content, index, offset, made)
        position = template.position and shifted(offset, template.position)
        return self._world._lifecycle.create_for_level(scope, template, level, index, position)

    def forget(self) -> None:
        self._maker.forget()

    def _author(self, content: Content, index: int, features: Collection[Feature] = ()) -> Author:
        found = self._maker.template_id(cast(Map, content).data, index, features or self._active())
        if found is None:
            return None, None
        data = self._world._data
        return found.partition("/")[0], data.table(data.full_id(found, ActorTemplate))
