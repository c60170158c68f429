"""Finds all that is wrong in a feature's files, not only the first thing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from gamefeatures.experiences.files import ActionSet, Experience, read_file
from gamefeatures.experiences.plan import UserChoices
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.game.engine_core import EngineCore
from gamefeatures.kernel.base.errors import DataError, GameFeaturesError
from gamefeatures.kernel.base.files import read_toml
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import file_at, walk
from gamefeatures.kernel.data.decode import Place, decode_as
from gamefeatures.kernel.data.patches import MAPS, kind_of, owner_of
from gamefeatures.kernel.data.prototypes import field_names
from gamefeatures.kernel.discovery.face import face_files
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import MANIFEST, data_files_in, files_in, maps_in
from gamefeatures.kernel.discovery.resolver import check_together
from gamefeatures.kernel.features.action_list import build_action
from gamefeatures.kernel.features.library import DataLibrary
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.finding import Map, level_file, map_endings, map_reader, read_map
from gamefeatures.maps.map_source import changes_by_name
from gamefeatures.maps.urls import GameUrl
from gamefeatures.memory.versions import migration_of
from gamefeatures.testing.references import (
    absent_optional,
    check_file,
    check_file_at,
    check_replacement,
    check_text,
    texts_in,
)
from gamefeatures.testing.strays import stray_files

Attempt = Callable[[], object]


def file_problems(engine: Engine, feature: FeatureRecord) -> list[str]:
    problems: list[str] = []
    core_of(engine).features.library.check_file = partial(check_file, core_of(engine).features)
    attempts = _attempts(engine, feature)
    while True:
        try:
            if (attempt := next(attempts, None)) is None:
                break
            attempt()
        except GameFeaturesError as error:
            # What names a broken file fails with that file's own message.
            if not any(known in str(error) for known in problems):
                problems.append(str(error))
    return problems


def _check_renames(feature: FeatureRecord, library: DataLibrary) -> None:
    renames, place = feature.manifest.state.renames, library.place(f"{feature.name}/{MANIFEST}")
    for old, new in renames.items():
        holder, _, member = (new if "." in new else f"{old.rpartition('.')[0]}.{new}").rpartition(
            "."
        )
        cls = library.class_named(f"{feature.name}:{renames.get(holder, holder) or member}")
        is_there = cls and (not holder or member in field_names(cls) or hasattr(cls, member))
        if not (is_there or new in renames):
            raise (place / "state" / "renames" / old).error(f'the feature has no "{new}".')


def _attempts(engine: Engine, feature: FeatureRecord) -> Iterator[Attempt]:
    features, name = core_of(engine).features, feature.name
    library, loader = features.library, features.loader
    main = loader.main_actions(feature)
    yield lambda: check_together(loader.needed([feature]))
    if feature.source.package:
        library.names.import_module(feature.source.package)  # Without it, all else would fail.
    yield from _actions(main.place, main.specs)
    if feature.manifest.state.migrate:
        yield partial(migration_of, feature, features)
    yield partial(_check_renames, feature, library)
    used: set[str] = set()
    yield lambda: used.update(loader.preload(feature))
    for target, values in feature.manifest.patches.items():
        if owner_of(target) in ("*", *feature.requires) or owner_of(target) in features:
            yield partial(_patch, engine, target, values, main.place / "patches" / target)
    for target, source in feature.manifest.replaces.items():
        place = main.place / "replaces" / target
        yield partial(check_replacement, features, name, target, source, place)
    for kind in library.kind_names():
        for stem in data_files_in(feature.files, kind, (".toml",)):
            yield partial(_data, library, f"{name}/{kind}/{stem}")
    for kind, cls in (("action_sets", ActionSet), ("experiences", Experience)):
        for stem in files_in(feature.files, kind, (".toml",)):
            found: list[Any] = []
            read = partial(read_file, library, kind, cls, f"{name}/{stem}", main.place)
            yield lambda: found.append(read())  # noqa: B023
            for file in found:
                yield from _actions(file.place, file.content.actions)
                if cls is Experience:
                    yield partial(_experience, core_of(engine), file.id)
    for stem in maps_in(feature.files, "maps", map_endings(features)):
        maps: list[Map] = []
        yield partial(_map, engine, f"/{name}/{stem}", maps)
        for holder in maps:  # It grows by the levels that are found.
            for level in holder.levels:
                yield partial(_level, engine, holder, level.map, maps, used)
    if first := feature.manifest.first_map:
        yield partial(check_text, features, f"/{name}/{first}", main.place / "first_map")
    for path, _, place in face_files(feature.manifest, main.place):
        yield partial(check_file_at, features, f"{name}/{path}", place)
    kinds = [*library.kind_names(), "action_sets", "experiences", "maps", "tags"]
    for path, _ in walk(feature.files):
        top = normal_name(path).partition("/")[0]
        if top == MANIFEST or (top in kinds and path.lower().endswith(".toml")):
            texts: list[tuple[str, Place]] = []
            yield partial(_read_texts, feature, path, texts)
            yield from (partial(check_text, features, *each) for each in texts)
    complete = not absent_optional(features)
    for problem in stray_files(feature, kinds, map_endings(features), used, complete):
        yield partial(_refuse, problem)
    for checker in features.providers("command_hooks").get("check", ()):
        yield partial(engine.features.load, checker.name)
    for answer in features.hooks.call("check_files", feature=feature.handle):
        yield from (partial(_refuse, problem) for problem in answer)
    yield partial(engine.features.load, name)


def _actions(place: Place, specs: Sequence[dict[str, Any]]) -> Iterator[Attempt]:
    for index, spec in enumerate(specs):
        yield partial(build_action, spec, place / "actions" / index, dedicated=False)


def _patch(engine: Engine, target: str, values: dict[str, Any], place: Place) -> None:
    core = core_of(engine)
    patch = core.features.library.patch(target, values, place)
    if kind_of(patch.target) == MAPS:
        url = GameUrl(map=f"/{patch.target.replace(f'/{MAPS}/', '/', 1)}")
        changes_by_name(core.run(read_map(core.features, url)), [patch], _refuse)


def _data(library: DataLibrary, full_id: str) -> None:
    library.build(full_id, library.table(full_id))


def _experience(core: EngineCore, experience: str) -> None:
    core.run(core.plan("", UserChoices(experience))).role_classes()


def _map(engine: Engine, name: str, maps: list[Map]) -> None:
    maps.append(core_of(engine).run(read_map(core_of(engine).features, GameUrl(map=name))))
    engine.explain(name)


def _level(engine: Engine, holder: Map, name: str, maps: list[Map], used: set[str]) -> None:
    """Read a level of the feature's own, which ten seconds of play may never reach."""
    features = core_of(engine).features
    try:
        file = level_file(features, name, holder.file)
        if file.feature is holder.feature and normal_name(file.path) not in used:
            used.add(normal_name(file.path))
            found = features.queue.run(map_reader(features, file))()
            for index, table in enumerate(found.data.actors):
                decode_as(ActorTemplate, table, found.place / "actors" / index)
            maps += [found] if found.levels else []
    except DataError as error:
        raise holder.place.error(f'the level "{name}": {error}') from None


def _read_texts(feature: FeatureRecord, path: str, texts: list[tuple[str, Place]]) -> None:
    label = f"{feature.name}/{path}"
    table = read_toml(file_at(feature.files, path), label)
    if path == MANIFEST:  # Its paths start inside the feature, whatever they look like.
        for key in ("replaces", "icon", "backdrop", "fonts"):
            table.pop(key, None)
    texts += texts_in(table, Place(label))


def _refuse(problem: str) -> None:
    raise DataError(problem)
