"""A feature as its engine knows it."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from importlib.resources.abc import Traversable
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.files import encoding_of, read_bytes
from gamefeatures.basics.names import normal_name
from gamefeatures.basics.paths import file_at, walk
from gamefeatures.basics.scope import Owner, Scope
from gamefeatures.features.manifest import Manifest
from gamefeatures.features.mounts import Mount
from gamefeatures.features.sources import Source
from gamefeatures.world.services import Services

if TYPE_CHECKING:
    from gamefeatures.features.action_list import ActionList

log = logging.getLogger("gamefeatures")

_NOT_DATA = (
    *(".py", ".pyc", ".pyi", ".so", ".pyd", ".typed", ".md", "~", "thumbs.db", "desktop.ini"),
    *(".png", ".jpg", ".jpeg", ".bmp", ".gif", ".wav", ".ogg", ".mp3", ".ttf"),
)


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
        self._services = services
        self._announce = announce
        self._announced = self._level = FeatureState.INSTALLED
        self._stages = 0
        self._manifest = Manifest()
        self._mounts: list[Mount] = []
        self._action_lists: dict[str, ActionList] = {}
        self._tables: dict[str, dict[str, Any]] = {}
        self._listings: dict[object, tuple[int, dict[str, Traversable]]] = {}
        self._preloaded: dict[str, bytes] = {}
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
        return self._distribution_version or self._manifest.version or "0"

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

    @cached_property
    def fingerprint(self) -> str:
        """A hash of its data files: all but code, pictures, sounds and notes."""
        # Replays store it, so the same files must give the same hash in every release.
        digest = hashlib.sha256()
        for path, file in sorted(
            ((normal_name(path), file) for path, file in walk(self.files)), key=itemgetter(0)
        ):
            if not path.endswith(_NOT_DATA):
                data = _as_if_clean(read_bytes(file, f"{self.name}/{path}"))
                digest.update(path.encode(errors="surrogateescape") + b" %d " % len(data) + data)
        return digest.hexdigest()[:16]

    def read(self, path: str) -> bytes:
        """Return one of the feature's files. Those under `[preload]` come from memory."""
        if (data := self._preloaded.get(normal_name(path))) is not None:
            return data
        return read_bytes(file_at(self.files, path), f"{self.name}/{path}")

    def provide(self, scope: Scope, cls: Callable[..., object], service: object) -> None:
        """Offer `service` to every world of the engine, as `world[cls]`, until `scope` closes."""
        self._services.provide(scope, cls, service)

    def __repr__(self) -> str:
        return f"<Feature {self.name}, {self.state}>"

    @cached_property
    def _distribution_version(self) -> str:
        return self._source.version() if self._source.version else ""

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


def _as_if_clean(data: bytes) -> bytes:
    """An editor or a checkout may change a file's encoding and line ends, but not its meaning."""
    if (encoding := encoding_of(data)) != "utf-8":
        data = data.decode(encoding, "backslashreplace").encode()
    return data.replace(b"\r\n", b"\n")
