"""Data files and settings as one world sees them: the originals, with that world's patches."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Protocol

from gamefeatures.kernel.base.errors import DataError, NotFoundError, did_you_mean
from gamefeatures.kernel.base.names import spelling_in
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.patches import SETTINGS, Patch, checked_settings, patched

log = logging.getLogger("gamefeatures")


@dataclass(frozen=True)
class DataChanged:
    """The event sent when `world.data(id)` has a new value."""

    id: str


@dataclass(frozen=True)
class SettingChanged:
    """The event sent when `world.settings[feature][key]` has a new value."""

    feature: str
    key: str
    value: Any


class Library(Protocol):
    """The data of all registered features, unpatched. A full id is `feature/kind/name`."""

    @property
    def revision(self) -> int:
        """Changes when features are registered or unregistered."""

    def full_id(self, data_id: str, cls: type | None = None) -> str: ...

    def table(self, full_id: str) -> dict[str, Any]: ...

    def build(self, full_id: str, table: dict[str, Any]) -> object: ...

    def defaults(self, feature: str) -> Mapping[str, Any]: ...

    def is_registered(self, feature: str) -> bool: ...

    def name_of_class(self, cls: type) -> str:
        """Return a name that is the same after a reload, and in every process."""

    def class_named(self, name: str) -> type | None:
        """Find a class of the core or of a loaded feature. Nothing is imported for it."""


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

    def __init__(
        self, library: Library, emit: Callable[[object], None], rank: Callable[[str], int]
    ) -> None:
        self._views = _Settings(self._view)
        self.settings: Mapping[str, Mapping[str, Any]] = MappingProxyType(self._views)
        self._library = library
        self._emit = emit
        self._rank = rank
        self._from_features: dict[str, dict[Patch, str]] = {}
        self._overrides: Sequence[Patch] = ()
        self._values: dict[str, _Values] = {}
        self._tables: dict[str, dict[str, Any]] = {}
        self._objects: dict[str, object] = {}
        self._revision = library.revision
        self._held: dict[object, object] | None = None
        self._full_ids: dict[tuple[str, type | None], str] = {}

    def get(self, data_id: str, cls: type | None) -> object:
        full_id = self.full_id(data_id, cls)
        if full_id not in self._objects:
            self._objects[full_id] = self._library.build(full_id, self.table(full_id))
        return self._objects[full_id]

    def full_id(self, data_id: str, cls: type | None) -> str:
        if self._revision != self._library.revision:
            self._revision = self._library.revision
            self._full_ids.clear()
        if (data_id, cls) not in self._full_ids:
            self._full_ids[data_id, cls] = self._library.full_id(data_id, cls)
        return self._full_ids[data_id, cls]

    def table(self, full_id: str) -> dict[str, Any]:
        return self._tables[full_id] if full_id in self._tables else self._library.table(full_id)

    def hold_events(self) -> None:
        """Tell nobody of changes until `release_events`, since they may yet be taken back."""
        self._held = self._held or {}

    def release_events(self, send: bool) -> None:
        held, self._held = self._held or {}, None
        for event in held.values() if send else ():
            self._emit(event)

    def add(self, scope: Scope, patch: Patch) -> None:
        """Apply a feature's patch, or raise if it does not fit."""

        def remove() -> None:
            del self._from_features[patch.target][patch]
            if not self._from_features[patch.target]:
                del self._from_features[patch.target]
            self._refresh([patch.target])

        scope.record("patch", patch.target, remove)
        self._from_features.setdefault(patch.target, {})[patch] = scope.feature.name
        self._derive(patch.target, insist_on=[patch])
        self._refresh([patch.target])

    def override(self, patches: Sequence[Patch]) -> None:
        """Set the patches that lie over all features': the experience's, the user's, the URL's."""
        targets = [patch.target for patch in (*self._overrides, *patches)]
        self._overrides = patches
        self._refresh(targets, quiet=True)

    def check_overrides(self) -> None:
        """Raise if an override does not fit. One may rely on a feature's patch, so this is last."""
        for target in dict.fromkeys(patch.target for patch in self._overrides):
            if self._exists(target):
                self._derive(target, insist_on=self._overrides)

    def features_changed(self) -> None:
        """Follow a new feature order, and let go of objects whose code may now be unloaded."""
        self._objects.clear()
        self._full_ids.clear()
        contested = [target for target, by in self._from_features.items() if len(by) > 1]
        # A feature that was registered anew may have other settings.
        renewed = [
            f"{feature}/{SETTINGS}"
            for feature, values in self._values.items()
            if not self._exists(feature) or values.defaults is not self._library.defaults(feature)
        ]
        self._refresh([*contested, *renewed], quiet=True)

    def reread(self, changed: Collection[str]) -> None:
        """Follow new originals, and tell of those with these full ids."""
        patched = list(self._tables)
        self.features_changed()
        self._refresh(patched)
        for full_id in changed:
            if full_id not in patched:
                self._tell(DataChanged("/".join(full_id.split("/")[::2])))

    def _view(self, feature: str) -> Mapping[str, Any]:
        values = _Values(feature, self._library.defaults(feature))
        values.update(self._derive(f"{feature}/{SETTINGS}", quiet=True))
        self._values[feature] = values
        return MappingProxyType(values)

    def _exists(self, target: str) -> bool:
        return self._library.is_registered(target.partition("/")[0])

    def _patches(self, target: str) -> Iterator[Patch]:
        owners = self._from_features.get(target, {})
        yield from sorted(owners, key=lambda patch: self._rank(owners[patch]))
        yield from (patch for patch in self._overrides if patch.target == target)

    def _original(self, target: str) -> dict[str, Any]:
        feature, _, name = target.partition("/")
        if name == SETTINGS:
            return dict(self._library.defaults(feature))
        return self._library.table(target)

    def _derive(
        self, target: str, insist_on: Sequence[Patch] = (), quiet: bool = True
    ) -> dict[str, Any]:
        table = original = self._original(target)
        for patch in self._patches(target):
            try:
                if target.partition("/")[2] == SETTINGS:
                    table = table | checked_settings(original, patch)
                else:
                    table = self._fit(table, patch)
            except DataError as error:
                if patch in insist_on:
                    raise
                if not quiet:
                    log.warning("A patch no longer fits, and is skipped: %s", error)
        return table

    def _fit(self, table: dict[str, Any], patch: Patch) -> dict[str, Any]:
        result: dict[str, Any] = patched(table, patch.values, patch.place)
        try:
            self._library.build(patch.target, result)
        except DataError as error:
            raise patch.place.error(f"with this patch, {error}") from None
        return result

    def _refresh(self, targets: Iterable[str], quiet: bool = False) -> None:
        events: list[object] = []
        for target in dict.fromkeys(targets):
            feature, _, name = target.partition("/")
            if not self._exists(target):
                self._tables.pop(target, None)
                self._values.pop(feature, None)
                self._views.pop(feature, None)
                continue
            before, after = self._tables.get(target), self._derive(target, quiet=quiet)
            before = self._original(target) if before is None else before
            if any(self._patches(target)):
                self._tables[target] = after
            else:
                self._tables.pop(target, None)
            if name == SETTINGS:
                if (values := self._values.get(feature)) is not None:
                    values.clear()
                    values.update(after)
                    values.defaults = self._library.defaults(feature)
                changed = [key for key in after if after[key] != before.get(key)]
                events += [SettingChanged(feature, key, after[key]) for key in changed]
            elif after != before:
                self._objects.pop(target, None)
                events.append(DataChanged(f"{feature}/{name.partition('/')[2]}"))
        for event in events:
            self._tell(event)

    def _tell(self, event: object) -> None:
        if self._held is None:
            self._emit(event)
        else:
            self._held[
                (event.feature, event.key) if isinstance(event, SettingChanged) else event
            ] = event
