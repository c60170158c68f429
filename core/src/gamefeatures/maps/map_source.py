"""Reads one world's maps through the engine's features."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import did_you_mean
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.decode import as_table
from gamefeatures.kernel.data.edits import is_removal
from gamefeatures.kernel.data.patches import Patch
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.finding import Map, MapFile, level_file, map_reader
from gamefeatures.maps.map_templates import Change, TemplateMaker

Features = Collection[FeatureRecord]


class Recipe(NamedTuple):
    """All that one of a map's objects is made from, beside the map."""

    file: str | None
    """The id of the file that gives it its class. Scenery has none."""
    table: object
    changes: Sequence[Change]
    is_removed: bool


class MapSource:
    """The source of one world's maps, and of the templates of the actors that they list.

    Objects get their classes from the features that are given, or else from the active ones.
    """

    def __init__(self, features: FeatureRegistry, kernel: Kernel) -> None:
        self._features, self._kernel = features, kernel
        self._known: tuple[object, Features] = None, ()
        self._by_name: dict[str, tuple[list[Patch], dict[str, list[Change]]]] = {}
        self._maker = TemplateMaker(
            features.library, lambda id: kernel.world.data(id, ActorTemplate)
        )

    def reader(self, name: str, beside: Map | None) -> Callable[[], Map]:
        file = level_file(self._features, name, beside.file if beside else MapFile(""))
        return self._features.queue.run(map_reader(self._features, file))

    def template(
        self, found: Map, index: int, features: Features | None, changes: Sequence[Change] = ()
    ) -> ActorTemplate:
        return self._maker.make(found, index, features or self._active(), changes)

    def recipe(self, found: Map, index: int, features: Features | None) -> Recipe:
        data_id = self._maker.template_id(found.data, index, features or self._active())
        data, name = self._kernel.data, normal_name(found.name_of(index))
        table = data_id and data.table(data.full_id(data_id, ActorTemplate))
        changes = self._changes(found).get(name, ()) if name else ()
        kept = [each for each in changes if not is_removal(each[0])]
        return Recipe(data_id, table, kept, len(kept) < len(changes))

    def _changes(self, found: Map) -> dict[str, list[Change]]:
        target = found.patch_target
        patches = self._kernel.data.patches_on(target) if target else []
        if self._by_name.get(target, ((), {}))[0] != patches:
            self._by_name[target] = patches, changes_by_name(found, patches, self._features.notice)
        return self._by_name[target][1]

    def forget(self) -> None:
        self._maker.forget()

    def _active(self) -> Features:
        key = self._features.catalog.revision, [*self._kernel.feature_scopes]
        if key != self._known[0]:  # Each object asks.
            self._known = key, tuple(self._features[name] for name in key[1])
        return self._known[1]


def changes_by_name(
    found: Map, patches: Sequence[Patch], complain: Callable[[str], object]
) -> dict[str, list[Change]]:
    """The map may have been edited since, so a name that it lacks is only complained of."""
    changes: dict[str, list[Change]] = {}
    names = {normal_name(found.name_of(at)) for at in range(found.size)} if patches else set()
    for patch in patches:
        for name, change in patch.values.items():
            place = patch.place / name
            if normal_name(name) not in names or not name:
                complain(f"{place}: {found.place} has no such object.{did_you_mean(name, names)}")
            changes.setdefault(normal_name(name), []).append((as_table(change, place), place))
    return changes
