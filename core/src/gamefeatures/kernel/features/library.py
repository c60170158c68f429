"""The data files of all registered features, found by id."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from importlib.resources.abc import Traversable
from typing import Any, cast

from gamefeatures.kernel.base.errors import AbsentNameError, DataError, NotFoundError, did_you_mean
from gamefeatures.kernel.base.files import read_toml
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import names_in, parts_of
from gamefeatures.kernel.data.decode import ANY_FILE, ModText, Place, decode, marked, named_class
from gamefeatures.kernel.data.edits import Edit, is_operation, patched
from gamefeatures.kernel.data.introspection import is_record
from gamefeatures.kernel.data.patches import (
    MAPS,
    SETTINGS,
    Patch,
    checked_settings,
    kind_of,
    owner_of,
)
from gamefeatures.kernel.discovery.catalog import Catalog
from gamefeatures.kernel.discovery.feature import FeatureRecord, FeatureState
from gamefeatures.kernel.discovery.manifest import MANIFEST, Limit, data_files_in, files_in, maps_in
from gamefeatures.kernel.features.class_names import ClassNames
from gamefeatures.kernel.features.name_resolver import Builtins, NameResolver


class DataLibrary:
    """Finds and builds the data files of an engine's features, without any world's patches.

    An id is `feature/name`. A full id, `feature/kind/name`, also says which folder it is in.
    """

    def __init__(self, catalog: Catalog, builtins: Builtins) -> None:
        self.names = NameResolver(catalog, builtins)
        self.check_file: Callable[[str], None] = lambda name: None
        """Only the check sets it. A game goes on without a picture or a sound."""
        self._catalog = catalog
        classes = ClassNames(catalog, builtins.find)
        self.name_of_class, self.class_named = classes.name_of, classes.find
        self.core_kinds = builtins.kinds
        self._kinds: tuple[int, list[str]] = (-1, [])
        self._declarers: dict[str, list[FeatureRecord]] = {}

    @property
    def revision(self) -> int:
        return self._catalog.revision

    def place(self, file: str) -> Place:
        return Place(file, self)

    def resolve(self, reference: str, file: str, function: bool) -> object:
        if not (isinstance(reference, ModText) or self._is_data_only(file)):
            return self.names.resolve(reference)
        if function or (found := self.names.class_of_a_feature(reference)) is None:
            raise DataError(
                "a mod that has no code may name only classes of the core and of features, and "
                f'no function. "{reference}" is refused. If you have just added the mod\'s first '
                "code, start the game again."
            )
        return found

    def _is_data_only(self, file: str) -> bool:
        owner = self._catalog.find(file.lstrip("/").partition("/")[0])
        return owner is not None and owner.is_data_only

    def check(self, kind: str, name: str) -> str:
        if kind == "tags":
            return self.names.tag(name)
        if kind == "attributes":
            return self.names.attribute(name)
        if kind == ANY_FILE:
            self.check_file(name)
            return name
        feature, stem, _ = self.find(kind, name)
        return f"{feature.name}/{stem}"

    def ids(self, kind: str, endings: tuple[str, ...] = (".toml",)) -> list[str]:
        """Return the id of each file of a kind. A folder that cannot be listed is passed over."""
        ids = []
        for feature in self._catalog.registered():
            try:
                find = maps_in if kind == MAPS else self._lister(kind)
                ids += [f"{feature.name}/{stem}" for stem in find(feature.files, kind, endings)]
            except DataError:
                continue
        return ids

    def find(
        self, kind: str, data_id: str, endings: tuple[str, ...] = (".toml",), short: bool = False
    ) -> tuple[FeatureRecord, str, Traversable]:
        """Return a file's feature, stem and contents. A `short` id may leave out the feature."""
        wanted = normal_name(data_id).removeprefix("/")
        if short and "/" not in wanted:
            matches = [each for each in self.ids(kind, endings) if each.endswith(f"/{wanted}")]
            matches = [each for each in matches if each.count("/") == 1] or matches
            if len(matches) > 1:
                raise DataError(f'"{data_id}" could be {" or ".join(matches)}. Name one in full.')
            wanted = matches[0] if matches else wanted
        name, _, stem = wanted.partition("/")
        if stem and (feature := self._catalog.find(name)):
            stem = stem.removeprefix(f"{kind}/")
            inner, _, last = stem.rpartition("/") if kind == "maps" else ("", "", stem)
            folder = "/".join([kind, *parts_of(inner, f"{name}/{kind}")])
            for afresh in (False, True):
                if file := self._listed(feature, folder, endings, afresh).get(last):
                    return feature, stem, file
        ids = self.ids(kind, endings)
        same_stem = [each for each in ids if each.endswith(f"/{wanted}")]
        hint = f' Did you mean "{same_stem[0]}"?' if same_stem else did_you_mean(wanted, ids)
        hint = hint or did_you_mean(wanted, (each.split("/")[1] for each in ids))
        message = f'"{data_id}" is not among the installed {kind.replace("_", " ")}.{hint}'
        if stem and not feature:
            raise AbsentNameError(f'{message} The feature "{name}" is not installed.', data_id)
        raise DataError(message)

    def full_id(self, data_id: str, cls: type | None = None) -> str:
        name, _, rest = normal_name(data_id).partition("/")
        feature = self._catalog.find(name)
        if feature is None or not rest or rest.endswith("/"):
            raise DataError(f'There is no data "{data_id}". An id is "feature/name", of an '
                            f"installed feature.{self._catalog.advice(name)}")  # fmt: skip
        self._usable(feature)
        for afresh in (False, True):
            by_kind = {k: self._listed(feature, k, (".toml",), afresh) for k in self.kind_names()}
            folder, _, stem = rest.partition("/")
            if stem in by_kind.get(folder, ()):
                kinds = [folder]
                break
            if kinds := [kind for kind in by_kind if (stem := rest) in by_kind[kind]]:
                break
        else:
            known = (f"{name}/{each}" for stems in by_kind.values() for each in stems)
            raise DataError(f'There is no data "{data_id}".{did_you_mean(data_id, known)}')
        if cls is not None:
            if not (fitting := [k for k in kinds if issubclass(self.class_of(feature, k), cls)]):
                raise DataError(f'"{data_id}" is one of the {kinds[0]}, not a {cls.__name__}.')
            kinds = fitting
        if len(kinds) > 1:
            options = " or ".join(f'"{name}/{kind}/{stem}"' for kind in kinds)
            raise DataError(f'"{data_id}" could be {options}. Name one in full.')
        return f"{name}/{kinds[0]}/{stem}"

    def full_ids(self, feature: str) -> dict[str, list[str]]:
        found, ids = self._catalog.get(feature), dict[str, list[str]]()
        if found.edition.data_ids[0] != (kinds := self.kind_names()):
            folders = names_in(self._usable(found).files)
            for kind in (each for each in kinds if each in folders):
                stems = sorted(self._listed(found, kind, (".toml",), afresh=True))
                ids |= {kind: [f"{feature}/{kind}/{stem}" for stem in stems]} if stems else {}
            found.edition.data_ids = kinds, ids
        return found.edition.data_ids[1]

    def has(self, full_id: str) -> bool:
        name, kind, stem = full_id.split("/", 2)
        return stem in self._listed(self._catalog.get(name), kind, (".toml",), afresh=False)

    def is_of(self, full_id: str, cls: type) -> bool:
        feature, kind = self._catalog.get(owner_of(full_id)), kind_of(full_id)
        # A class that has not been imported is not the one that is asked for.
        is_loaded = kind in self.core_kinds or self._declarer(feature, kind).while_loaded
        return bool(is_loaded) and issubclass(self.class_of(feature, kind), cls)

    def reaches(self, patch: Patch, full_id: str) -> bool:
        if (kind := kind_of(full_id)) in self.core_kinds or not patch.author:
            return True
        ours, theirs = map(self._catalog.get, (patch.author, owner_of(full_id)))
        return self._declarer(ours, kind) is self._declarer(theirs, kind)

    def table(self, full_id: str) -> dict[str, Any]:
        name, kind, _ = full_id.split("/", 2)
        tables = self._catalog.get(name).edition.tables
        if full_id not in tables:
            tables[full_id] = read_toml(self.find(kind, full_id)[2], f"{full_id}.toml")
        return tables[full_id]

    def build(self, full_id: str, table: dict[str, Any]) -> object:
        name, kind, _ = full_id.split("/", 2)
        feature = self._catalog.get(name)
        try:
            return decode(self.class_of(feature, kind), table, self.place(f"{full_id}.toml"))
        except DataError:
            if feature.edition.tables.get(full_id) is table:
                del feature.edition.tables[full_id]  # The next try reads the file again.
            raise

    def build_with(self, patch: Patch) -> object:
        """Build a file with one patch alone."""
        table = self.table(patch.target)
        built = partial(self.build, patch.target, table)
        return self.build(patch.target, patched(table, patch.values, patch.place, built)[0])

    def check_files(self, feature: FeatureRecord, skip: Callable[[FeatureRecord], bool]) -> None:
        """Build each of a feature's data files, so that a broken one fails its load, not a game."""
        if not all(self.is_registered(wish.name) for wish in feature.manifest.optional):
            return  # Some files may be for the absent feature. They are checked when first read.
        for kind in filter(names_in(feature.files).__contains__, self.kind_names()):
            stems = data_files_in(feature.files, kind, (".toml",))
            for stem in () if any(map(skip, self._declarers.get(kind, ()))) else stems:
                full_id = f"{feature.name}/{kind}/{stem}"
                self.build(full_id, self.table(full_id))

    def defaults(self, feature: str) -> Mapping[str, Any]:
        found = self._catalog.find(feature)
        if found is None or found.name != feature:
            raise NotFoundError(f'No feature is named "{feature}".{self._catalog.advice(feature)}')
        return self._usable(found).manifest.settings

    def is_registered(self, feature: str) -> bool:
        found = self._catalog.find(feature)
        return found is not None and found.level is not FeatureState.INSTALLED

    def patch(self, target: str, values: Mapping[str, Any], place: Place) -> Patch:
        """Return a patch for what this id names, refusing one that has no target."""
        name, _, rest = normal_name(target).lstrip("/").partition("/")
        if rest != SETTINGS and self._is_data_only(place.file):
            values = marked(values, ModText)  # They will be read as a part of another's file.
        try:
            if "*" in target:
                return Patch(self._wide_target(name, rest), values, place)
            if target.startswith("/") or rest.startswith(f"{MAPS}/"):
                self.defaults(name)
                return Patch(f"{name}/{MAPS}/{rest.removeprefix(f'{MAPS}/')}", values, place)
            if rest != SETTINGS:
                return Patch(self.full_id(target), values, place)
            defaults = self.defaults(name)
        except (DataError, NotFoundError) as error:
            raise place.error(str(error)) from None
        # What an operation comes to depends on the other patches, so only a world can check that.
        plain = {key: each for key, each in values.items() if not is_operation(each)}
        self.patched_settings(defaults, Patch(f"{name}/{SETTINGS}", plain, place))
        return Patch(f"{name}/{SETTINGS}", values, place)

    def patched_settings(
        self, settings: Mapping[str, Any], patch: Patch
    ) -> tuple[dict[str, Any], list[Edit]]:
        values, edits = checked_settings(self.defaults(patch.feature), settings, patch)
        limits = self._catalog.get(patch.feature).manifest.limits
        for key, *_ in (each.path for each in edits if each.path[0] in limits):
            for item in values[key] if isinstance(values[key], tuple) else (values[key],):
                self._check_limit(limits[key], item, patch.place / key)
        return values, edits

    def _wide_target(self, name: str, rest: str) -> str:
        kind, _, star = rest.partition("/")
        if star != "*" or "*" in kind:
            raise DataError('For every file of a kind, write "*/kind/*" or "feature/kind/*".')
        if kind not in self.kind_names():
            hint = did_you_mean(kind, self.kind_names())
            raise AbsentNameError(f'No installed feature declares the kind "{kind}".{hint}', kind)
        if name != "*":
            self.defaults(name)
        return f"{name}/{kind}/*"

    def _check_limit(self, limit: Limit, value: object, place: Place) -> None:
        if isinstance(value, int | float) and not limit.min <= value <= limit.max:
            wanted = (
                f"{limit.min:g} or more"
                if limit.max == math.inf
                else f"from {limit.min:g} to {limit.max:g}"
            )
            raise place.error(f"it must be {wanted}, not {value:g}.")
        if limit.names and isinstance(value, str):
            try:
                self.find(normal_name(limit.names), value)
            except DataError as error:
                raise place.error(str(error)) from None

    def _listed(
        self, feature: FeatureRecord, kind: str, endings: tuple[str, ...], afresh: bool
    ) -> dict[str, Traversable]:
        """Keep a folder's listing, or finding each of its files would take as long as all."""
        files, key = self._usable(feature).files, (kind, endings)
        revision, listed = feature.edition.listings.get(key, (None, {}))
        if afresh or revision != self._catalog.revision:
            listed = self._lister(kind)(files, kind, endings)
            feature.edition.listings[key] = self._catalog.revision, listed
        return listed

    def _lister(self, kind: str) -> Callable[..., dict[str, Traversable]]:
        return data_files_in if kind in self.kind_names() else files_in

    def _usable(self, feature: FeatureRecord) -> FeatureRecord:
        installed = feature.level is FeatureState.INSTALLED
        return self._catalog.register(feature) if installed else feature

    def kind_names(self) -> list[str]:
        if self._kinds[0] == self._catalog.revision:
            return self._kinds[1]
        declarers: dict[str, list[FeatureRecord]] = {}
        for each in self._catalog.having("data"):
            for kind in each.manifest.data:
                declarers.setdefault(kind, []).append(each)
        names = [*self.core_kinds, *sorted(declarers.keys() - self.core_kinds.keys())]
        self._declarers = declarers
        self._kinds = self._catalog.revision, names
        return names

    def class_of(self, feature: FeatureRecord, kind: str) -> type:
        """Return the class of a feature's files of one kind. Unrelated games may share the word."""
        if kind in self.core_kinds:
            return cast(type, self.names.builtins.find(self.core_kinds[kind]))
        declarer = self._declarer(feature, kind)
        place = self.place(f"{declarer.name}/{MANIFEST}") / "data" / kind
        cls: type = named_class(object, declarer.manifest.data[kind], place)
        if declarer.is_data_only and not is_record(cls):  # Its files would call the constructor.
            raise place.error("in a mod that has no code, a kind is a dataclass or a Struct.")
        return cls

    def _declarer(self, feature: FeatureRecord, kind: str) -> FeatureRecord:
        self.kind_names()
        declarers = self._declarers.get(kind, [])
        related, seen = [feature], {feature}
        for member in related:
            if member in declarers:
                declarers = [member]
                break
            needs = (*member.manifest.requires, *member.manifest.optional)
            found = (self._catalog.find(need.name) for need in needs)
            related += (new := [each for each in found if each and each not in seen])
            seen.update(new)
        if len(declarers) != 1:
            names = " and ".join(each.name for each in declarers) or "No features"
            raise DataError(
                f'{names} declare the kind "{kind}", which {feature.name} uses. '
                f"Name the one that is meant under `requires` in {feature.name}/{MANIFEST}."
            )
        return declarers[0]
