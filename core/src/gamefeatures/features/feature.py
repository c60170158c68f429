"""A feature as its engine knows it."""

from __future__ import annotations

import logging
from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.files import read_bytes
from gamefeatures.basics.names import normal_name
from gamefeatures.basics.paths import file_at, parts_of
from gamefeatures.basics.scope import Owner, Scope
from gamefeatures.features.data_files import DataFiles
from gamefeatures.features.manifest import Manifest
from gamefeatures.features.mounts import Mount
from gamefeatures.features.sources import Source
from gamefeatures.world.services import Services

if TYPE_CHECKING:
    from gamefeatures.features.action_list import ActionList

log = logging.getLogger("gamefeatures")


class FeatureState(StrEnum):
    """How far a feature has come. Each state includes those before it, except FAILED."""

    INSTALLED = "installed"
    REGISTERED = "registered"
    """Its manifest, tags, experiences and maps are known. No code is imported."""
    LOADED = "loaded"
    """Its code is imported and its actions are built."""
    ACTIVE = "active"
    """It is in at least one world, or leased for all."""
    FAILED = "failed"
    """The last request failed. The next one tries again."""


class Feature:
    """One feature in one engine: `engine.features[name]`, and what an action's hooks are given."""

    def __init__(
        self,
        source: Source,
        services: Services,
        announce: Callable[[str, FeatureState, FeatureState], None],
    ) -> None:
        self.name: str = source.name
        self.error: GameFeaturesError | None = None
        """Why the feature is FAILED."""
        self._source = source
        self._rivals: list[Source] = []
        self._replaces_installed = False
        self._services = services
        self._announce = announce
        self._announced = self._level = FeatureState.INSTALLED
        self._stages = 0
        self._manifest = Manifest()
        self._imported_version = ""
        """That of the code in memory, which an upgrade on disk does not change."""
        self._mounts: list[Mount] = []
        self._action_lists: dict[str, ActionList] = {}
        self._tables: dict[str, dict[str, Any]] = {}
        self._listings: dict[object, tuple[int, dict[str, Traversable]]] = {}
        self._preloaded: dict[str, bytes] = {}
        self._paths_read: set[str] = set()
        """Whatever their format, these must be alike on each machine of a game."""
        self._while_registered: Scope | None = None
        self._while_loaded: Scope | None = None

    @property
    def state(self) -> FeatureState:
        """Where the feature stands now."""
        if self._stages:
            return FeatureState.ACTIVE
        return FeatureState.FAILED if self.error else self._level

    @property
    def version(self) -> str:
        """The version of its distribution, or of a loose folder's manifest."""
        return self._imported_version or self._installed_version()

    @property
    def description(self) -> str:
        """The manifest's description."""
        return self._manifest.description

    @property
    def requires(self) -> list[str]:
        """The names of the features that it cannot do without."""
        return [each.name for each in self._manifest.requires]

    @property
    def plays(self) -> bool:
        """Whether its manifest has actions or patches, so that enabling it changes a game."""
        return bool(self._manifest.actions or self._manifest.patches)

    @cached_property
    def files(self) -> Traversable:
        """The feature's package folder, which may lie inside a zip file."""
        return self._source.files()

    @property
    def fingerprint(self) -> str:
        """A hash of its data files: those in TOML, JSON, CSV and Tiled's formats."""
        return self._data_files.fingerprint

    def read(self, path: str) -> bytes:
        """Return one of the feature's files. Those under `[preload]` come from memory."""
        self._paths_read.add(normal_name("/".join(parts_of(path, self.name))))
        if (data := self._preloaded.get(normal_name(path))) is not None:
            return data
        return read_bytes(file_at(self.files, path), f"{self.name}/{path}")

    def provide(self, scope: Scope, cls: Callable[..., object], service: object) -> None:
        """Offer `service` to every world of the engine, as `world[cls]`, until `scope` closes."""
        self._services.provide(scope, cls, service)

    def __repr__(self) -> str:
        return f"<Feature {self.name}, {self.state}>"

    def _installed_version(self) -> str:
        version = self._source.version() if self._source.version else "0"
        return self._manifest.version or "0" if version == "0" else version

    @cached_property
    def _data_files(self) -> DataFiles:
        return DataFiles(self.files, self.name)

    @cached_property
    def _code_root(self) -> str:
        """The outermost package of its code. A namespace package may hold others' code too."""
        parts = self._source.package.split(".")
        try:
            above = list(Path(str(self.files)).parents[: len(parts) - 1]) if parts[1:] else []
        except GameFeaturesError:
            return parts[0]
        while above and above[-1].is_dir() and not (above[-1] / "__init__.py").exists():
            above.pop()
        return ".".join(parts[: len(parts) - len(above)])

    def _new_scope(self) -> Scope:
        return Owner(self.name, self.version)._open()

    def _update(
        self,
        level: FeatureState | None = None,
        *,
        stages: int = 0,
        error: GameFeaturesError | None = None,
    ) -> None:
        """The one place where the state changes. Any change but a failure clears the last one."""
        self._level = level or self._level
        self._stages += stages
        self.error = None if self._stages else error
        before, self._announced = self._announced, self.state
        if before is not self._announced:
            log.info("%s: %s", self.name, self._announced)
            self._announce(self.name, before, self._announced)
