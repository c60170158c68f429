"""From what a map lists to the templates of its actors."""

import logging
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from gamefeatures.kernel.base.errors import DataError, did_you_mean
from gamefeatures.kernel.data.decode import Place, decode_as, decode_fields, respelled
from gamefeatures.kernel.data.edits import REMOVE, patched
from gamefeatures.kernel.data.introspection import constructor_keys
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import Table
from gamefeatures.kernel.features.library import DataLibrary
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.finding import Map
from gamefeatures.maps.map_data import MapData, MapObject
from gamefeatures.maps.map_values import ValueConverter, name_key
from gamefeatures.players.actors import PlayerStart

log = logging.getLogger("gamefeatures")

Change = tuple[Mapping[str, Any], Place]
"""What one patch says of one object."""
_OWN_KEYS = ("position", "tags")


class _NoCode:
    """A vocabulary for values that come from a map editor, which must never import anything."""

    def __init__(self, library: DataLibrary) -> None:
        self.check = library.check

    def resolve(self, reference: str, file: str, function: bool) -> object:
        raise DataError("a map of this format cannot name code.")


class TemplateMaker:
    """The maker of the templates for one world's maps. It gives each notice only once."""

    def __init__(self, library: DataLibrary, read: Callable[[str], ActorTemplate]) -> None:
        self._library = library
        self._read = read
        self._said: set[str] = set()
        self._index: tuple[tuple[FeatureRecord, ...], dict[str, list[str]]] = ((), {})

    def make(
        self,
        found: Map,
        index: int,
        features: Collection[FeatureRecord],
        changes: Sequence[Change] = (),
    ) -> ActorTemplate:
        """Return the template of one of a map's actors, counting `actors` and then `objects`."""
        actors, removed = found.data.actors, set[str]()
        if index < len(actors):
            table, place = actors[index], found.place / "actors" / index
            make: Callable[[Table], ActorTemplate] = partial(decode_as, ActorTemplate, place=place)
        else:
            item = found.data.objects[index - len(actors)]
            make = partial(self._of_object, found, item, features, removed)
            table = {}
        template = make(table)
        for change, place in changes:
            table, edits = patched(table, change, place, lambda built=template: built)  # type: ignore[misc]
            removed |= {name_key(e.path[0]) for e in edits if e.how == REMOVE and not e.path[1:]}
            try:
                template = make(table)
            except DataError as error:
                raise place.patch_error(error) from None
        return template

    def _of_object(
        self,
        found: Map,
        item: MapObject,
        features: Collection[FeatureRecord],
        removed: Collection[str],
        table: Table,
    ) -> ActorTemplate:
        """A `table` holds what patches have made of its position, tags and properties."""
        place, own = found.place, {}
        if table or removed:
            values = respelled(table, _OWN_KEYS, place)
            own = {key: values.pop(key) for key in _OWN_KEYS if key in values}
            decoded = decode_as(ActorTemplate, own, place)
            own = {key: getattr(decoded, key) for key in own}
            kept = {k: v for k, v in item.properties.items() if name_key(k) not in removed}
            item = msgspec.structs.replace(item, properties=kept | values)
        here = Place(
            f"{place.file}, {item.where}" if item.where else place.file, _NoCode(self._library)
        )
        base = self._base(item.template, here, tuple(features)) if item.template else None
        if base is None:
            made = ActorTemplate(name=item.name, position=item.position, components=item.components)
        else:
            made = self._filled(base, item, here, ValueConverter(found.file.folder))
        return replace(made, **own) if own else made

    def forget(self) -> None:
        self._index = ((), {})

    def template_id(
        self, data: MapData, index: int, features: Collection[FeatureRecord]
    ) -> str | None:
        """Return the file that gives one of a map's objects its class, if one does."""
        name = data.objects[index - len(data.actors)].template if index >= len(data.actors) else ""
        found = self._ids(tuple(features)).get(name_key(name), [])
        return found[0] if found else None

    def _base(
        self, name: str, place: Place, features: tuple[FeatureRecord, ...]
    ) -> ActorTemplate | None:
        key = name_key(name)
        found = self._ids(features).get(key, [])
        if len(found) > 1:
            raise place.error(
                f'the class "{name}" could be {" or ".join(found)}. Name one in full.'
            )
        if found:
            return self._read(found[0])
        if key == name_key(PlayerStart.__name__):
            return ActorTemplate(type=PlayerStart)
        if key not in self._said:
            self._said.add(key)
            owners = [
                i
                for i in self._library.ids("actors")
                if key in (name_key(i), name_key(i.split("/")[1]))
            ]
            known = [
                PlayerStart.__name__,
                *(ids[0].split("/")[1] for ids in self._index[1].values()),
            ]
            hint = (
                f" Enable {owners[0].split('/')[0]} for it."
                if owners
                else did_you_mean(name, known)
            )
            log.warning(
                '%s: no active feature has the class "%s", so it is scenery.%s', place, name, hint
            )
        return None

    def _ids(self, features: tuple[FeatureRecord, ...]) -> dict[str, list[str]]:
        if self._index[0] != features:
            index: dict[str, list[str]] = {}
            for feature in features:
                for full_id in self._library.full_ids(feature.name).get("actors", ()):
                    stem = full_id.split("/", 2)[2]
                    for name in (stem.rpartition("/")[2], f"{feature.name}/{stem}"):
                        index.setdefault(name_key(name), []).append(f"{feature.name}/{stem}")
            self._index = features, index
        return self._index[1]

    def _filled(
        self, base: ActorTemplate, item: MapObject, place: Place, converter: ValueConverter
    ) -> ActorTemplate:
        fields = constructor_keys(base.type)
        given: dict[str, Any] = {key: value for key, value in item.shape.items() if key in fields}
        if "footprint" in item.shape and given.keys() == {"size"}:
            boxed = f"{item.template} has a `size` but no `footprint`, so it is an upright box."
            self._say_once(boxed, place)
        spellings = {name_key(field): field for field in (*fields, "tags")}
        for key, value in item.properties.items():
            if name_key(key) in spellings:
                given[spellings[name_key(key)]] = value
            else:
                ignored = f'{item.template} has no property "{key}", so it is ignored.'
                self._say_once(ignored, place, partial(did_you_mean, key, fields))
        tags = given.pop("tags", [])
        tags = re.findall(r"[^,\s]+", tags) if isinstance(tags, str) else tags
        tags = decode_fields(ActorTemplate, {"tags": tags}, place)["tags"]
        own = set(map(type, base.components))
        given = converter.fields(base.type, given, place)
        return ActorTemplate(
            type=base.type,
            name=item.name or base.name,
            position=item.position,
            tags=(*base.tags, *tags),
            components=(*base.components, *(c for c in item.components if type(c) not in own)),
            values={**base.values, **decode_fields(base.type, given, place, known=base.values)},
        )

    def _say_once(self, notice: str, place: Place, hint: Callable[[], str] = str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            log.warning("%s: %s%s", place, notice, hint())
