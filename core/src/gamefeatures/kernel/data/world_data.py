"""Data files and settings as one world sees them: the originals, with that world's patches."""

from __future__ import annotations

import contextlib
import logging
from bisect import insort
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from gamefeatures.kernel.base.errors import DataError, FeatureError, NotFoundError, did_you_mean
from gamefeatures.kernel.base.names import spelling_in
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.patch_stack import Layer, PatchStack, clashes, notable
from gamefeatures.kernel.data.patches import MAPS, SETTINGS, Patch, kind_of
from gamefeatures.kernel.data.source import Library

log = logging.getLogger("gamefeatures")


@dataclass(frozen=True)
class DataChanged:
    """The event sent when `world.data(id)` has a new value."""

    id: str
    """The id of the data file, as `feature/name`."""


@dataclass(frozen=True)
class DataListChanged:
    """The event sent when `world.data_of` would return other files, or other values."""

    kind: str
    """The name of the folder that holds that kind of file, such as "swords"."""


@dataclass(frozen=True)
class SettingChanged:
    """The event sent when `world.settings[feature][key]` has a new value."""

    feature: str
    """The name of the feature that declares the setting."""
    key: str
    """The setting's name."""
    value: Any
    """Its new value."""


class _Values(dict[str, Any]):
    """One feature's settings, by any spelling."""

    def __init__(self, feature: str, defaults: Mapping[str, Any]) -> None:
        self.feature = feature
        self.defaults = defaults

    def __missing__(self, key: str) -> Any:
        if (declared := spelling_in(self, key)) != key:
            return self[declared]
        raise NotFoundError(f'{self.feature} has no setting "{key}".{did_you_mean(key, self)}')


class _Settings(dict[str, Mapping[str, Any]]):
    """Each feature's settings, read on first use."""

    def __init__(self, read: Callable[[str], Mapping[str, Any]]) -> None:
        self._read = read

    def __missing__(self, feature: str) -> Mapping[str, Any]:
        view = self[feature] = self._read(feature)
        return view


class WorldData:
    """One world's data. Values derive from the patches present, so history leaves no mark."""

    def __init__(self, library: Library, emit: Callable[[object], None]) -> None:
        self._views = _Settings(self._view)
        self.settings: Mapping[str, Mapping[str, Any]] = MappingProxyType(self._views)
        self._library, self._emit = library, emit
        self._ranks: Mapping[str, int] = {}
        self._from_features: dict[str, list[Patch]] = {}
        """By their target, in the order in which they apply."""
        self._overrides: Sequence[Patch] = ()
        self._active_files: dict[tuple[str, int], list[str]] = {}
        self._values: dict[str, _Values] = {}
        self._stacks: dict[str, PatchStack] = {}
        self._layers: dict[str, list[Layer]] = {}
        self._objects: dict[str, object] = {}
        self._lists: dict[type, Mapping[str, Any]] = {}
        self._revision = library.revision
        self._full_ids: dict[tuple[str, type | None], str] = {}
        self._notices: dict[str, list[str]] = {}
        self._is_holding = False
        self._before: dict[str, list[dict[str, Any] | None]] = {}
        """What has been touched since the last events, with each table that may have been read
        since. None stands for the original."""
        self._moved_kinds: list[str] = []
        """Those of the features that came, went, moved or were reloaded since the last events."""
        self._editions: dict[str, tuple[object, Mapping[str, list[str]]]] = {}
        self._new: dict[Patch, None] = {}

    def get(self, data_id: str, cls: type | None) -> object:
        return self._object(self.full_id(data_id, cls))

    def all_of(self, cls: type) -> Mapping[str, Any]:
        if cls not in self._lists:
            library = self._library
            by_kind = (ids for name in self._ranks for ids in library.full_ids(name).values())
            found = sorted(
                (self._ranks[each.partition("/")[0]], short_id(each), each)
                for ids in by_kind
                if library.is_of(ids[0], cls)
                for each in ids
            )
            counts = Counter(short for _, short, _ in found)  # Two kinds may share a name.
            self._lists[cls] = MappingProxyType(
                {short if counts[short] == 1 else e: self._object(e) for _, short, e in found}
            )
        return self._lists[cls]

    def full_id(self, data_id: str, cls: type | None) -> str:
        if self._revision != self._library.revision:
            self._revision = self._library.revision
            self._full_ids.clear()
        if (data_id, cls) not in self._full_ids:
            self._full_ids[data_id, cls] = self._library.full_id(data_id, cls)
        return self._full_ids[data_id, cls]

    def table(self, target: str) -> dict[str, Any]:
        layers = self._layers_of(target)
        return layers[-1].table if layers else PatchStack(self._library, target).original

    def patches_on(self, target: str) -> list[Patch]:
        """Return them in the order in which they apply."""
        feature, kind, *_ = target.split("/")
        wide, found = (f"{feature}/{kind}/*", f"*/{kind}/*"), [*self._from_features.get(target, ())]
        if others := [patch for name in wide for patch in self._from_features.get(name, ())]:
            found += [each for each in others if self._library.reaches(each, target)]
            found.sort(key=self._rank)
        for each in self._overrides:
            if each.target == target or (
                each.target in wide and self._library.reaches(each, target)
            ):
                self._insert(found, each)
        return found

    def add(self, scope: Scope, patch: Patch) -> None:
        """Apply a feature's patch, or raise if it does not fit."""

        def remove() -> None:
            self._from_features[patch.target].remove(patch)
            if not self._from_features[patch.target]:
                del self._from_features[patch.target]
            self._new.pop(patch, None)
            self._touch([patch.target])

        scope.record("patch", patch.target, remove)
        self._insert(self._from_features.setdefault(patch.target, []), patch)
        self._new[patch] = None
        self._touch([patch.target])
        # Trying it on the original costs the same however many others there are.
        if not (patch.is_wide or self._stack(patch.target).fits_alone(patch)):
            self._insist_on([patch])

    def override(self, patches: Sequence[Patch]) -> None:
        """Set the patches that lie over all features': the experience's, the user's, the URL's."""
        targets = [patch.target for patch in (*self._overrides, *patches)]
        self._overrides = patches
        self._touch(targets)

    def new_misfits(self) -> dict[str, str]:
        """Return the authors of a change's patches that do not fit among the rest, and why."""
        found: dict[str, str] = {}
        for patch, error in self._misfits(self._new):
            found.setdefault(patch.author, f"A feature cannot be activated: {error}")
        return found

    def check_new_patches(self) -> None:
        for problem in self.new_misfits().values():
            raise FeatureError(problem)

    def check_overrides(self) -> None:
        """Raise if an override does not fit. One may rely on a feature's patch, so this is last."""
        self._insist_on(self._overrides)

    def follow_order(
        self, ranks: Mapping[str, int], went: Sequence[str], came: Sequence[str], is_reordered: bool
    ) -> None:
        """Follow a new order. Unless those that stay are reordered, none of them is looked at."""
        old, self._ranks, moved = self._ranks, ranks, {*went, *came}
        if is_reordered:
            moved = {*old, *ranks}
            went, came = [*old], [*ranks]
            self._sort()
        if moved:
            self._note_kinds(went, came)
            placed = [each.target for each in self._overrides if each.after in moved]
            self._forget([*(self._from_features if is_reordered else ()), *placed], moved)

    def features_changed(self) -> None:
        """Follow features that were unloaded, or registered anew with other settings and files."""
        library = self._library
        renewed = [
            name
            for name in self._ranks
            if (library.defaults(name) if self._exists(name) else None)
            is not self._editions.get(name, (None,))[0]
        ]
        self._note_kinds(renewed, renewed)
        self._forget([each for each in self._layers if not self._exists(each)], self._values)

    def reread(self, changed: Collection[str]) -> None:
        """Follow new originals, and tell of those with these full ids."""
        with self.holding_events():
            self._stacks.clear()
            self._sort()
            self._before |= {each: [{"": None}] for each in changed if not self._layers.get(each)}
            self._touch(list(self._layers))
            self.features_changed()

    def hold_events(self) -> None:
        """Tell nobody of changes until `release_events`, since they may yet be taken back."""
        self._is_holding = True

    @contextlib.contextmanager
    def holding_events(self) -> Iterator[None]:
        was_holding, self._is_holding = self._is_holding, True
        try:
            yield
        finally:
            if not was_holding:
                self.release_events(send=True)

    def release_events(self, send: bool) -> None:
        before, self._before, self._is_holding, self._new = self._before, {}, False, {}
        moved, self._moved_kinds = self._moved_kinds, []
        if not send:
            for target in filter(self._exists, before):
                self._layers_of(target)  # The next change is told by comparing with this.
            return
        events = [e for target, table in before.items() for e in self._news_of(target, table)]
        kinds = [kind_of(target) for target, event in events if isinstance(event, DataChanged)]
        kinds += moved
        for event in (*(each for _, each in events), *map(DataListChanged, dict.fromkeys(kinds))):
            self._emit(event)

    def _note_kinds(self, went: Sequence[str], came: Sequence[str]) -> None:
        library = self._library
        for name in filter(self._editions.__contains__, went):
            self._moved_kinds += self._editions.pop(name)[1]
            self._moved_kinds += library.full_ids(name) if self._exists(name) else ()
        for name in filter(self._exists, came):
            self._editions[name] = library.defaults(name), library.full_ids(name)
            self._moved_kinds += self._editions[name][1]

    def _forget(self, targets: list[str], features: Collection[str]) -> None:
        """Let go of objects whose code may now be unloaded, and of outdated settings."""
        for cache in (self._objects, self._full_ids, self._lists, self._active_files):
            cache.clear()
        renewed = [
            f"{name}/{SETTINGS}"
            for name in sorted(self._values.keys() & features)
            if not self._exists(name)
            or self._values[name].defaults is not self._library.defaults(name)
        ]
        self._touch([*targets, *renewed])

    def _rank(self, patch: Patch) -> tuple[int, bool]:
        if patch.after is not None:
            return self._ranks.get(patch.after, -1), True
        return self._ranks.get(patch.author, len(self._ranks)), not patch.author

    def _sort(self) -> None:
        for patches in (each for each in self._from_features.values() if len(each) > 1):
            patches.sort(key=self._rank)

    def _insert(self, patches: list[Patch], patch: Patch) -> None:
        if patches:
            insort(patches, patch, key=self._rank)
        else:  # So the features need not be put in order.
            patches.append(patch)

    def _view(self, feature: str) -> Mapping[str, Any]:
        values = _Values(feature, self._library.defaults(feature))
        values.update(self.table(f"{feature}/{SETTINGS}"))
        self._values[feature] = values
        return MappingProxyType(values)

    def _exists(self, target: str) -> bool:
        """A reload may have taken a file from a feature that is still here."""
        feature, *rest = target.split("/")
        is_file = len(rest) > 1 and rest[0] != MAPS
        return self._library.is_registered(feature) and (not is_file or self._library.has(target))

    def _object(self, full_id: str) -> object:
        if full_id not in self._objects:
            self._objects[full_id] = self._library.build(full_id, self.table(full_id))
        return self._objects[full_id]

    def _stack(self, target: str) -> PatchStack:
        if target not in self._stacks:
            self._stacks[target] = PatchStack(self._library, target)
        return self._stacks[target]

    def _layers_of(self, target: str) -> list[Layer]:
        if target not in self._layers:
            if not (patches := self.patches_on(target)):
                self._stacks.pop(target, None)
                return []
            self._layers[target] = self._stack(target).checked_layers(patches)
        return self._layers[target]

    def _files_of(self, target: str) -> list[str]:
        """Return a target itself; or for one with a `*`, the files that are active or were read."""
        feature, kind, *name = target.split("/")
        if name != ["*"]:
            return [target]
        if (key := (kind, self._library.revision)) not in self._active_files:
            ids = map(self._library.full_ids, self._ranks)
            self._active_files[key] = [each for own in ids for each in own.get(kind, ())]
        found = dict.fromkeys([*self._active_files[key], *self._objects, *self._layers])
        return [e for e in found if kind_of(e) == kind and feature in ("*", e.partition("/")[0])]

    def _insist_on(self, patches: Sequence[Patch]) -> None:
        for _, error in self._misfits(patches):
            raise DataError(str(error))

    def _misfits(self, patches: Collection[Patch]) -> list[tuple[Patch, DataError | None]]:
        """One for every file of a kind need only fit some."""
        errors: dict[Patch, list[DataError | None]] = {each: [] for each in patches}
        files = (
            each for target in {e.target: 0 for e in patches} for each in self._files_of(target)
        )
        is_wide = any(each.is_wide for each in patches)
        for layers in map(self._layers_of, filter(self._exists, dict.fromkeys(files))):
            for layer in layers if is_wide else notable(layers):
                errors.get(layer.patch, []).append(layer.error)
        return [(patch, found[0]) for patch, found in errors.items() if found and all(found)]

    def _touch(self, targets: Iterable[str]) -> None:
        self._lists.clear()
        for target in [each for wide in dict.fromkeys(targets) for each in self._files_of(wide)]:
            layers = self._layers.pop(target, None)
            was_read = self._objects.pop(target, None) is not None or kind_of(target) == SETTINGS
            if layers or was_read or target not in self._before:
                self._before.setdefault(target, []).append(layers[-1].table if layers else None)
            feature, is_settings = target.partition("/")[0], kind_of(target) == SETTINGS
            if not self._exists(target):
                self._stacks.pop(target, None)
                for cache in () if self._exists(feature) else (self._values, self._views):
                    cache.pop(feature, None)
            elif is_settings and (values := self._values.get(feature)) is not None:
                values.clear()
                values.update(self.table(target))
                values.defaults = self._library.defaults(feature)
        if not self._is_holding:
            self.release_events(send=True)

    def _news_of(self, target: str, seen: list[dict[str, Any] | None]) -> list[tuple[str, object]]:
        if not self._exists(target):
            return []
        layers, after = notable(self._layers_of(target)), self.table(target)
        misfits = (
            f"A patch does not fit {target}, and is skipped: {e.error}" for e in layers if e.error
        )
        said = {*self._notices.pop(target, ())}
        if notices := [*misfits, *map(str, clashes(target, layers))]:
            self._notices[target] = notices
        for notice in (each for each in notices if each not in said):
            log.warning("%s", notice)
        original = PatchStack(self._library, target).original
        before = [original if each is None else each for each in seen]
        if kind_of(target) == SETTINGS:
            feature, changed = (
                target.partition("/")[0],
                [k for k in after if any(after[k] != e.get(k) for e in before)],
            )
            return [(target, SettingChanged(feature, key, after[key])) for key in changed]
        is_changed = kind_of(target) != MAPS and any(after != each for each in before)
        return [(target, DataChanged(short_id(target)))] if is_changed else []


def short_id(full_id: str) -> str:
    feature, _, name = full_id.split("/", 2)
    return f"{feature}/{name}"
