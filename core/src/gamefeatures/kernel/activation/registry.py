"""An engine's features: registering, loading and leasing them."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path

from gamefeatures.kernel.activation.active_features import ActiveFeatures, Scene
from gamefeatures.kernel.activation.lease import Lease
from gamefeatures.kernel.activation.steps import FeatureRequest, Wanted, feature_of, standing_on
from gamefeatures.kernel.activation.transaction import transact
from gamefeatures.kernel.base.errors import DataError, FeatureError, GameFeaturesError
from gamefeatures.kernel.base.paths import is_folder
from gamefeatures.kernel.base.requests import Job, LoadState, RequestQueue, SlowStep
from gamefeatures.kernel.base.scope import Failures, UndoError, raise_failures
from gamefeatures.kernel.base.services import Services
from gamefeatures.kernel.discovery.catalog import Catalog
from gamefeatures.kernel.discovery.feature import FeatureRecord, FeatureState
from gamefeatures.kernel.discovery.feature_urls import (
    BUILT_IN_SCHEMES,
    FeatureUrl,
    Locate,
    named_feature,
    scheme_of,
)
from gamefeatures.kernel.discovery.resolver import ordered
from gamefeatures.kernel.features.hooks import Hooks
from gamefeatures.kernel.features.library import DataLibrary
from gamefeatures.kernel.features.loader import Loader
from gamefeatures.kernel.features.name_resolver import Builtins
from gamefeatures.kernel.world.kernel import Kernel

log = logging.getLogger("gamefeatures")


class FeatureRegistry:
    """The workings behind `engine.features`, for the layers above the kernel."""

    def __init__(
        self,
        builtins: Builtins,
        hooks: Hooks,
        locate: Locate,
        dedicated: bool,
        leave_seconds: float,
    ) -> None:
        self.hooks = hooks
        self.leave_seconds = leave_seconds
        self.services = Services()
        self.queue = RequestQueue()
        self.catalog = Catalog(lambda source: FeatureRecord(source, self.services, self._announce))
        self.library = DataLibrary(self.catalog, builtins)
        self.loader = Loader(self.catalog, self.library, hooks, dedicated)
        self.everywhere = ActiveFeatures(None, Scene(self.queue), self.loader, leave_seconds)
        self.worlds: dict[Kernel, ActiveFeatures] = {}
        self.initial_leases: dict[FeatureRecord, Lease | None] = {}
        """Features that have been taken to their `initial_state`, with the lease that did it."""
        self.switched_off: Collection[str] = ()
        """What the user has disabled. Only a request by name imports one."""
        self.browsing = False
        """Whether features are only being looked at, so that none goes to its `initial_state`."""
        self.only_plans = False
        """Whether other processes play the games, so that no `initial_state` imports a feature."""
        self._locate = locate
        self._notices: set[str] = set()
        self._closed = False

    def __contains__(self, name: str) -> bool:
        return self.catalog.find(name) is not None

    def __getitem__(self, name: str) -> FeatureRecord:
        return self.catalog.get(name)

    def lease(self, url: FeatureUrl, kernel: Kernel | None, wait: bool, overridable: bool) -> Lease:
        lease = Lease(self.queue, self._release)
        try:
            self.queue.submit(lease, self._activate(url, kernel, lease, overridable), wait)
        except BaseException:
            lease.undo()
            raise
        return lease

    def _waiting(
        self, features: Iterable[FeatureRecord], disabled: Collection[FeatureRecord]
    ) -> list[FeatureRecord]:
        """Return those that have yet to reach their `initial_state`, and need nothing disabled."""
        waiting = []
        for feature in () if self.browsing else features:
            if feature.manifest.initial_state in ("loaded", "active") and not feature.source.mod:
                try:
                    needed = self.loader.needed([feature])
                except GameFeaturesError:
                    needed = {feature: None}  # Loading it will say why.
                is_off = any(each in disabled or each.name in self.switched_off for each in needed)
                if not (is_off or feature in self.initial_leases):
                    waiting.append(feature)
        return waiting

    def reach_initial_states(
        self, features: Iterable[FeatureRecord], disabled: Collection[FeatureRecord] = ()
    ) -> None:
        for feature in () if self.only_plans else self._waiting(features, disabled):
            self.initial_leases[feature] = None
            try:
                if feature.manifest.initial_state == "loaded":
                    self.queue.run(self.load(feature.name))
                else:
                    self.initial_leases[feature] = self.lease(
                        feature.name, None, True, overridable=True
                    )
            except GameFeaturesError as error:
                if not feature.source.installed:  # The user has named it.
                    del self.initial_leases[feature]
                    raise
                feature.update(error=error)
                log.error("%s", error)

    def obtain(self, url: FeatureUrl) -> Job[list[FeatureRecord]]:
        """Register what a URL leads to, and return it."""
        name = named_feature(url)
        is_known = name is not None and name in self
        features = yield from self.register(url, Path.cwd())
        if not is_known:
            self.reach_initial_states(features)
        return features

    def register(
        self, url: FeatureUrl, base: Path, dormant: bool = False
    ) -> Job[list[FeatureRecord]]:
        """For a `dormant` feature nothing is fetched, so the URL may lead to none."""
        self.check_open()
        name, scheme = named_feature(url), scheme_of(url)
        if name is not None and (name in self or scheme or not is_folder(base / url)):
            if self.catalog.get(name) in self.catalog.dormant and not dormant:
                for each in sorted(self.catalog.dormant, key=lambda each: each.name):
                    self.catalog.mount(each)  # It may import the project's other features.
            return [self.catalog.register(self.catalog.get(name))]
        if scheme not in BUILT_IN_SCHEMES:
            if dormant:
                return []
            yield from self.load_providers("schemes", scheme)
            fetch = partial(self.hooks.call, "fetch_feature", url=url)
            if (fetched := (yield SlowStep(fetch, f"fetching {url}"))) is None:
                raise DataError(f'No installed feature can fetch "{scheme}:" URLs, such as {url}.')
            url = Path(fetched)
        verb = "downloading" if scheme.startswith("http") else "reading"
        sources = yield SlowStep(partial(self._locate, url, base, not dormant), f"{verb} {url}")
        return self.catalog.add(sources, dormant)

    def load(self, url: FeatureUrl) -> Job[None]:
        features = yield from self.obtain(url)
        yield from self.loader.load(ordered(self.loader.needed(features)))

    def providers(self, what: str) -> dict[str, list[FeatureRecord]]:
        """Return each name under `provides.<what>`, with the features that provide it."""
        found: dict[str, list[FeatureRecord]] = {}
        for feature in self.catalog.having("provides"):
            for name in getattr(feature.manifest.provides, what):
                if not self.loader.skips(feature):
                    key = f".{name.lstrip('.')}" if what == "map_extensions" else name
                    found.setdefault(key.lower(), []).append(feature)
        return found

    def load_providers(self, what: str, name: str) -> Job[None]:
        providers = [f for f in self.providers(what).get(name, ()) if f not in self.catalog.dormant]
        usable = [f for f in providers if f.while_loaded or f.name not in self.switched_off]
        if providers and not usable:
            raise FeatureError(
                f'"{name}" needs the feature {providers[0].name}, which is disabled.'
            )
        for feature in usable:
            try:
                yield from self.load(feature.name)
            except GameFeaturesError:
                if not feature.source.mod or len(usable) == 1:  # Otherwise the game skips it.
                    raise

    def leased_everywhere(self, disabled: Collection[FeatureRecord]) -> list[FeatureRecord]:
        requests = self.everywhere.wanted.requests.every.values()
        leased = [feature for each in requests if each.holds(disabled) for feature in each.features]
        waiting = self._waiting(self.catalog.registered(), disabled)
        return leased + [each for each in waiting if each.manifest.initial_state == "active"]

    def add_world(self, kernel: Kernel, scene: Scene) -> ActiveFeatures:
        active = self.worlds[kernel] = ActiveFeatures(
            kernel, scene, self.loader, self.leave_seconds
        )
        active.wanted = Wanted(self.everywhere.wanted.requests)
        return active

    def sets_for(self, kernel: Kernel | None) -> list[ActiveFeatures]:
        """Return the active features of one world; or the engine's own, and every world's."""
        if kernel is None:
            return [self.everywhere, *self.worlds.values()]
        if kernel not in self.worlds:
            raise FeatureError("That world has closed, or belongs to another engine.")
        return [self.worlds[kernel]]

    def take_down(self, feature: FeatureRecord, unregister: bool) -> None:
        loaded = [each for each in self.catalog if each.while_loaded and each is not feature]
        going = [feature, *map(feature_of, standing_on([feature.name], loaded))]
        initial = [self.initial_leases.get(each) for each in going]
        for active in self.sets_for(None):
            requests = active.wanted.requests.every.items()
            if any(feature in each.features for holder, each in requests if holder not in initial):
                raise FeatureError(
                    f'The feature "{feature.name}" is active. First close its leases, and leave '
                    "the experiences that use it."
                )
        failures: Failures = []
        for lease in filter(None, initial):
            failures += self._release(lease)
        for active in self.worlds.values():
            failures += active.remove_unwanted(hurry={*going})
        for each in reversed(going):
            self.initial_leases.pop(each, None)
            self.loader.unload(each, failures)
        if unregister:
            self.loader.undo_registration(feature, failures)
            self.catalog.unregister(feature)
        for kernel in self.worlds:
            kernel.data.features_changed()
            kernel.forget_unused_classes()
        raise_failures(failures)

    def close(self) -> None:
        self._closed = True
        self.queue.cancel_all()
        failures = self.everywhere.close()
        used = ordered([e for e in self.catalog if e.while_registered or e.mounts or e.while_open])
        for feature in reversed(used):
            self.loader.unload(feature, failures)
        for feature in reversed(used):
            self.loader.undo_registration(feature, failures)
            self.catalog.unregister(feature)
        if failures:
            log.error("%s", UndoError(failures))

    def notice(self, text: str) -> None:
        """Warn once, though the project file is read again for every game."""
        if text not in self._notices:
            self._notices.add(text)
            log.warning("%s", text)

    def check_open(self) -> None:
        if self._closed:
            raise GameFeaturesError("The engine has been closed.")

    def _activate(
        self, url: FeatureUrl, kernel: Kernel | None, lease: Lease, overridable: bool
    ) -> Job[None]:
        if self.queue.chain_is_endless:
            raise FeatureError(f"{url} is one more in an endless chain of activations.")
        roots = yield from self.obtain(url)
        features = ordered(self.loader.needed(roots))
        request = FeatureRequest(roots, features, overridable=overridable)

        def changes() -> dict[ActiveFeatures, Wanted]:
            return {
                each: each.wanted.with_request(lease, request) for each in self.sets_for(kernel)
            }

        for active, wanted in changes().items():
            wanted.check(active.authority)  # Before anything is imported.
        yield from self.loader.load(features)
        lease.state = LoadState.ACTIVATING
        try:
            transact(changes())
        except GameFeaturesError as error:
            for root in roots:
                root.update(error=error)
            raise

    def _release(self, lease: object) -> Failures:
        failures: Failures = []
        for active in reversed(self.sets_for(None)):
            if lease in active.wanted.requests.every:
                active.wanted = active.wanted.with_request(lease, None)
                failures += active.remove_unwanted()
        if failures and not self.worlds:
            log.error("%s", UndoError(failures))
        return failures

    def _announce(self, name: str, old: FeatureState, new: FeatureState) -> None:
        for error in self.hooks.notify_all("state_changed", name=name, old=old, new=new):
            log.error("%s", error)
