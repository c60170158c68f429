"""Reads one world's maps through the engine's features."""

from collections.abc import Callable, Collection

from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.finding import Map, MapFile, level_file, map_reader
from gamefeatures.maps.map_templates import TemplateMaker

Features = Collection[FeatureRecord]
TemplateFile = tuple[str | None, object]
"""The id of the file that gives an object its class, and its table. Scenery has neither."""


class MapSource:
    """The source of one world's maps, and of the templates of the actors that they list.

    Objects get their classes from the features that are given, or else from the active ones.
    """

    def __init__(self, features: FeatureRegistry, kernel: Kernel) -> None:
        self._features, self._kernel = features, kernel
        self._maker = TemplateMaker(
            features.library, lambda id: kernel.world.data(id, ActorTemplate)
        )

    def reader(self, name: str, beside: Map | None) -> Callable[[], Map]:
        file = level_file(self._features, name, beside.file if beside else MapFile(""))
        return self._features.queue.run(map_reader(self._features, file))

    def template(self, found: Map, index: int, features: Features | None) -> ActorTemplate:
        return self._maker.make(found, index, features or self._active())

    def file_of(self, found: Map, index: int, features: Features | None) -> TemplateFile:
        data_id = self._maker.template_id(found.data, index, features or self._active())
        data = self._kernel.data
        return data_id, data_id and data.table(data.full_id(data_id, ActorTemplate))

    def forget(self) -> None:
        self._maker.forget()

    def _active(self) -> Features:
        return [self._features[name] for name in self._kernel.feature_scopes]
