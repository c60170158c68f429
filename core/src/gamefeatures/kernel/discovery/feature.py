"""A feature as its engine knows it."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from gamefeatures.kernel.base.errors import DataError, GameFeaturesError
from gamefeatures.kernel.base.files import read_bytes
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import file_at, parts_of
from gamefeatures.kernel.base.scope import Owner, Scope
from gamefeatures.kernel.base.services import Services
from gamefeatures.kernel.discovery.cosmetic import is_cosmetic
from gamefeatures.kernel.discovery.credits import Credits, credits_of
from gamefeatures.kernel.discovery.data_files import DataFiles
from gamefeatures.kernel.discovery.face import Face, face_of
from gamefeatures.kernel.discovery.importer import Mount
from gamefeatures.kernel.discovery.manifest import (
    BLANK,
    Limit,
    Manifest,
    OfferedRange,
    Unparsed,
    read_manifest,
)
from gamefeatures.kernel.discovery.sources import BAD_METADATA, Source

log = logging.getLogger("gamefeatures")

_USED_BY_NAME = ("ability_sets", "action_sets", "effects", "experiences", "maps", "pawns", "tags")
"""The folders whose files do nothing until something names them."""


class FeatureState(StrEnum):
    """How far a feature has come. Each state includes those before it, except FAILED."""

    INSTALLED = "installed"
    """It has been found, and none of its files has been read."""
    REGISTERED = "registered"
    """Its manifest, tags, experiences and maps are known. No code is imported."""
    LOADED = "loaded"
    """Its code is imported and its actions are built."""
    ACTIVE = "active"
    """It is in at least one world, or leased for all."""
    FAILED = "failed"
    """The last request failed. The next one tries again."""


@dataclass(frozen=True)
class Offer:
    """A setting that players may change, with its label, its default and its limits."""

    label: str
    """The text that players see beside it."""
    default: Any
    """The value that the manifest's `[settings]` gives it."""
    min: float
    """The lowest number that players may choose. `-inf` if there is no limit."""
    max: float
    """The highest number that players may choose. `inf` if there is no limit."""
    names: str = ""
    """If the setting is the id of a data file, the kind of that file. See `engine.data_files`."""


@dataclass
class Edition:
    """All that has been read from a feature's files. A reload puts a new one in its place."""

    manifest: Manifest = field(default_factory=lambda: BLANK)
    imported_version: str = ""
    """That of the code in memory, which an upgrade on disk does not change."""
    action_lists: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    listings: dict[object, tuple[int, dict[str, Traversable]]] = field(default_factory=dict)
    data_ids: tuple[list[str], dict[str, list[str]]] = ([], {})
    """The kinds that were known, and the full ids of its files of each."""
    preloaded: dict[str, bytes] = field(default_factory=dict)
    data_files: DataFiles | None = None
    cosmetic: bool | None = None
    code: dict[str, str] | None = None
    reloaded: bool = False
    """Whether a reload brought its code, which every machine of a game must then have too."""


class FeatureRecord:
    """The engine's own record of a feature: where it was found, and how far it has come."""

    def __init__(
        self,
        source: Source,
        services: Services,
        announce: Callable[[str, FeatureState, FeatureState], None],
    ) -> None:
        self.name = source.name
        self.source = source
        self.edition = Edition()
        self.handle = Feature(self, services)
        self.level = FeatureState.INSTALLED
        self.error: GameFeaturesError | None = None
        self.rivals: list[Source] = []
        self.replaces_installed = False
        self.mounts: list[Mount] = []
        self.paths_read: set[str] = set()
        """Whatever their format, these must be alike on each machine of a game."""
        self.register_later: Callable[[], None] | None = None
        """For a mod that is switched off: reads its manifest, when that is first asked for."""
        self.while_open: Scope | None = None
        """For a mod: while its code and libraries can be imported."""
        self.while_registered: Scope | None = None
        self.while_loaded: Scope | None = None
        self._announce = announce
        self._announced = self.level
        self._activations = 0

    @property
    def manifest(self) -> Manifest:
        if self.register_later is not None:
            self.register_later()
        return self.edition.manifest

    @property
    def state(self) -> FeatureState:
        if self._activations:
            return FeatureState.ACTIVE
        return FeatureState.FAILED if self.error else self.level

    @property
    def version(self) -> str:
        return self.edition.imported_version or self.installed_version()

    @cached_property
    def distribution(self) -> str:
        """The name of its distribution, if it has one and that is not its own."""
        with contextlib.suppress(*BAD_METADATA):
            held_by = self.source.distribution
            if held_by and normal_name(held_by.name) != self.name:
                return held_by.name
        return ""

    @property
    def requires(self) -> list[str]:
        return [each.name for each in self.manifest.requires]

    @property
    def is_data_only(self) -> bool:
        """Whether it is a mod of which the player is told that it runs no code."""
        return self.source.mod is not None and not self.source.mod.has_code()

    @cached_property
    def files(self) -> Traversable:
        return self.source.files()

    @property
    def data_files(self) -> DataFiles:
        self.edition.data_files = self.edition.data_files or DataFiles(self.files, self.name)
        return self.edition.data_files

    @property
    def cosmetic(self) -> bool:
        manifest = self.manifest
        if self.level is FeatureState.INSTALLED:  # Its manifest is unread, or unreadable.
            return False
        if self.edition.cosmetic is None:
            try:
                self.edition.cosmetic = is_cosmetic(manifest, self.files)
            except GameFeaturesError:
                return False
        return self.edition.cosmetic

    @property
    def code(self) -> dict[str, str]:
        """The hash of each Python file, as it was at the last reload, or when first asked for."""
        if self.edition.code is None:
            self.edition.code = self.data_files.code()
        return self.edition.code

    @cached_property
    def code_root(self) -> str:
        """The outermost package of its code. A namespace package may hold others' code too."""
        if self.is_data_only:
            return ""
        parts = self.source.package.split(".")
        try:
            above = list(Path(str(self.files)).parents[: len(parts) - 1]) if parts[1:] else []
        except GameFeaturesError:
            return parts[0]
        while above and above[-1].is_dir() and not (above[-1] / "__init__.py").exists():
            above.pop()
        return ".".join(parts[: len(parts) - len(above)])

    def read_manifest(self, fetched: Unparsed | None = None) -> Manifest:
        manifest = read_manifest(self.files, self.name, fetched)
        if (manifest.hooks or manifest.state.migrate) and self.is_data_only:
            raise DataError("a mod that has no code cannot have `hooks` or `migrate`.")
        return manifest

    def installed_version(self) -> str:
        version = self.source.version() if self.source.version else "0"
        return self.manifest.version or "0" if version == "0" else version

    def new_scope(self) -> Scope:
        return Owner(self.name, self.version).scope

    def update(
        self,
        level: FeatureState | None = None,
        *,
        activations: int = 0,
        error: GameFeaturesError | None = None,
    ) -> None:
        """The one place where the state changes. Any change but a failure clears the last one."""
        self.level = level or self.level
        self._activations += activations
        self.error = None if self._activations or error is None else _without_frames(error)
        before, self._announced = self._announced, self.state
        if before is not self._announced:
            log.info("%s: %s", self.name, self._announced)
            self._announce(self.name, before, self._announced)

    def __repr__(self) -> str:
        return repr(self.handle)


class Feature:
    """One feature in one engine: `engine.features[name]`, and what an action's hooks are given."""

    def __init__(self, record: FeatureRecord, services: Services) -> None:
        """:meta private:"""
        self.name: str = record.name
        """Its name, in lower case and with `_` for `-`."""
        self._record = record
        self._services = services

    @property
    def state(self) -> FeatureState:
        """How far the feature has come, from INSTALLED to ACTIVE."""
        return self._record.state

    @property
    def error(self) -> GameFeaturesError | None:
        """Why the feature is FAILED, or None."""
        return self._record.error

    @property
    def version(self) -> str:
        """The version of its distribution, or of a loose folder's manifest."""
        return self._record.version

    @property
    def description(self) -> str:
        """The manifest's description."""
        return self._record.manifest.description

    @property
    def title(self) -> str:
        """The name that players see: the manifest's title, or else its name as words."""
        return self._record.manifest.title or self.name.replace("_", " ").capitalize()

    @property
    def personal(self) -> list[str]:
        """The names of its data files, or "settings", that each machine patches for itself."""
        return list(self._record.manifest.personal)

    @property
    def face(self) -> Face:
        """Its title, icon, fonts and colours. The feature is a game if this has a `first_map`."""
        manifest = self._record.manifest
        first_map = manifest.first_map and f"/{self.name}/{manifest.first_map}"
        return face_of(manifest, first_map, lambda path: f"{self.name}/{path}")

    @property
    def credits(self) -> Credits:
        """Its authors, homepage and licence, from the manifest or else from its distribution."""
        return credits_of(self._record.manifest, self._record.source)

    @property
    def is_mod(self) -> bool:
        """Whether it is a player's mod: on unless disabled, and skipped if it is broken."""
        return self._record.source.mod is not None

    @property
    def hidden(self) -> bool:
        """Whether players' menus leave it out, with its maps and experiences."""
        return self._record.manifest.hidden

    @property
    def tags(self) -> dict[str, str]:
        """The tags that it declares, each with its description."""
        return dict(self._record.manifest.tags)

    @property
    def offers(self) -> dict[str, Offer]:
        """The settings that players may change, by name."""
        manifest, offers = self._record.manifest, {}
        for key, given in manifest.offers.items():
            offer = OfferedRange(given) if isinstance(given, str) else given
            limit = manifest.limits.get(key, Limit())
            ends = max(limit.min, offer.min), min(limit.max, offer.max)
            offers[key] = Offer(offer.label, manifest.settings[key], *ends, limit.names)
        return offers

    @property
    def requires(self) -> list[str]:
        """The names of the features that it cannot do without."""
        return self._record.requires

    @property
    def optional(self) -> list[str]:
        """The names of the features that it works with if they are on."""
        return [each.name for each in self._record.manifest.optional]

    @property
    def plays(self) -> bool:
        """Whether enabling it changes a game: it has actions, patches or files for `data_of`."""
        if self._record.manifest.actions or self._record.manifest.patches:
            return True
        with contextlib.suppress(GameFeaturesError):
            paths = (each for each in self._record.data_files.hashes(()) if each.endswith(".toml"))
            return any(each.partition("/")[0] not in _USED_BY_NAME for each in paths if "/" in each)
        return False

    @property
    def cosmetic(self) -> bool:
        """Whether it holds only replacements or translations, so that a machine can do without."""
        return self._record.cosmetic

    @property
    def replaces(self) -> dict[str, str]:
        """Its `[replaces]`: its own file's path for each `feature/path`, which is in lower case."""
        return dict(self._record.manifest.replaces)

    @property
    def files(self) -> Traversable:
        """The feature's package folder, which may lie inside a zip file."""
        return self._record.files

    @property
    def fingerprint(self) -> str:
        """A hash of its data files: those in TOML, JSON, CSV and Tiled's formats."""
        return self._record.data_files.fingerprint

    def read(self, path: str) -> bytes:
        """Return one of the feature's files. Those under `[preload]` come from memory."""
        self._record.paths_read.add(normal_name("/".join(parts_of(path, self.name))))
        if (data := self._record.edition.preloaded.get(normal_name(path))) is not None:
            return data
        return read_bytes(file_at(self.files, path), f"{self.name}/{path}")

    def provide(self, scope: Scope, cls: Callable[..., object], service: object) -> None:
        """Offer `service` to every world of the engine, as `world[cls]`, until `scope` closes."""
        self._services.provide(scope, cls, service)

    def __repr__(self) -> str:
        return f"<Feature {self.name}, {self.state}>"


def source_of(feature: Feature) -> Source:
    """Return where a feature's files and code were found."""
    return feature._record.source


def _without_frames(error: GameFeaturesError) -> GameFeaturesError:
    """A traceback would keep the world of the failure alive for as long as the engine."""
    copy = type(error).__new__(type(error))
    copy.args = error.args
    return copy
