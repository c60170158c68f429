"""The feature subsystem: an engine's door to its features."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial

from gamefeatures.kernel.activation.lease import Lease
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.requests import Job, Request
from gamefeatures.kernel.discovery.feature import Feature, FeatureRecord, FeatureState
from gamefeatures.kernel.discovery.feature_urls import FeatureUrl
from gamefeatures.kernel.discovery.sources import notice_new_installs
from gamefeatures.kernel.world.world import BaseWorld


class FeatureSubsystem:
    """An engine's features, and the calls that switch them on and off: `engine.features`."""

    def __init__(
        self,
        registry: FeatureRegistry,
        reload: Callable[[FeatureRecord, Collection[str] | None], Job[None]],
        find_mods: Callable[[], None] = lambda: None,
    ) -> None:
        """:meta private:"""
        self._find_mods = find_mods
        self._registry, self._queue, self._reload = registry, registry.queue, reload

    def __iter__(self) -> Iterator[Feature]:
        """Iterate over every known feature, in the order of their names."""
        return (each.handle for each in self._registry.catalog)

    def __contains__(self, name: str) -> bool:
        """Return whether a feature of this name is installed or registered."""
        return self._registry.catalog.find(name) is not None

    def __getitem__(self, name: str) -> Feature:
        """Return the feature of this name. If there is none, the error suggests a similar name."""
        return self._registry.catalog.get(name).handle

    def state(self, name: str) -> FeatureState:
        """Return how far a feature has come, from INSTALLED to ACTIVE."""
        return self[name].state

    def register(self, url: FeatureUrl) -> str:
        """Make a feature known, importing nothing, and return its name. Twice is harmless.

        A project or wheel may hold several. All are registered, and the first is named.
        """
        return self._queue.run(self._registry.obtain(url))[0].name

    def load(self, url: FeatureUrl) -> None:
        """Import a feature and what it requires, and build their actions."""
        self._queue.run(self._registry.load(url))

    def activate(
        self, url: FeatureUrl, world: BaseWorld | None = None, *, wait: bool = True
    ) -> Lease:
        """Put a feature, with what it requires, in a world; or in all worlds, now and later.

        Between ticks this blocks, and raises on failure. Inside a tick it takes effect after the
        tick. With `wait=False` the slow steps run on a thread, while `game.advance` goes on.
        """
        return self._registry.lease(
            url, None if world is None else world.kernel, wait, overridable=False
        )

    def unload(self, name: str) -> None:
        """Take a feature, and those that require it, back to registered. Refused if active."""
        self._queue.between_ticks(
            partial(self._registry.take_down, self._registry.catalog.get(name), unregister=False)
        )

    def unregister(self, name: str) -> None:
        """Unload a feature and forget its manifest. A loose feature is forgotten altogether."""
        self._queue.between_ticks(
            partial(self._registry.take_down, self._registry.catalog.get(name), unregister=True)
        )

    def reload(self, name: str, changed: Collection[str] | None = None) -> Request:
        """Replace a feature, and those that require it, with what their files say now.

        If that fails, the old version runs on. `changed` may list the paths that changed, from the
        feature's folder. If those are only data and pictures, no action runs again.
        """
        request = Request(self._queue)
        self._queue.submit(request, self._reload(self._registry.catalog.get(name), changed))
        return request

    def refresh(self) -> None:
        """Notice features and mods that were installed, upgraded or removed since the start.

        Code that is loaded stays as it is, except that of a mod which is in no world.
        """
        notice_new_installs()
        self._registry.reach_initial_states(self._registry.catalog.discover())
        self._find_mods()
