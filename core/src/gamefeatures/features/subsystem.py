"""The feature subsystem: an engine's door to its features."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from gamefeatures.basics.errors import DataError, FeatureError, GameFeaturesError
from gamefeatures.basics.paths import is_folder
from gamefeatures.basics.scope import Failures, Scope, UndoError, raise_failures
from gamefeatures.features.catalog import Catalog
from gamefeatures.features.feature import Feature, FeatureState
from gamefeatures.features.hooks import Hooks
from gamefeatures.features.lease import Lease
from gamefeatures.features.library import DataLibrary
from gamefeatures.features.loader import Loader
from gamefeatures.features.locating import (
    BUILT_IN_SCHEMES,
    FeatureUrl,
    locate,
    named_feature,
    scheme_of,
)
from gamefeatures.features.requests import Dispatcher, Job, LoadState, Request, Work
from gamefeatures.features.resolver import ordered
from gamefeatures.features.sources import notice_new_installs
from gamefeatures.features.stage import Stage, Want
from gamefeatures.features.vocabulary import Builtins
from gamefeatures.world.services import Services
from gamefeatures.world.world import World

log = logging.getLogger("gamefeatures")


class FeatureSubsystem:
    """`engine.features`. Iterating gives every known feature, by name."""

    def __init__(
        self,
        builtins: Builtins,
        host_hooks: Iterable[object],
        *,
        dedicated: bool,
        leave_seconds: float,
        cache: Path | None,
        reload: Callable[[Feature, Collection[str] | None], Job[None]],
    ) -> None:
        self._services = Services()
        self._hooks = Hooks()
        self._dispatcher = Dispatcher()
        self._catalog = Catalog(lambda source: Feature(source, self._services, self._announce))
        self._library = DataLibrary(self._catalog, builtins)
        self._loader = Loader(self._catalog, self._library, self._hooks, dedicated)
        self._leave_seconds = leave_seconds
        self._cache = cache
        self._reload = reload
        self._everywhere = Stage(None, self._loader, leave_seconds)
        self._stages: dict[World, Stage] = {}
        self._standing: dict[Feature, Lease | None] = {}
        """Features that have been taken to their `initial_state`, with the lease that did it."""
        self._switched_off: Collection[str] = ()
        """What the user has disabled. Only a request by name imports one."""
        self._browsing = False
        """Whether features are only being looked at, so that none goes to its `initial_state`."""
        self._notices: set[str] = set()
        self._closed = False
        for plugin in host_hooks:
            self._hooks.add(Scope(), plugin)

    def __iter__(self) -> Iterator[Feature]:
        self._catalog.read_all()
        return iter(self._catalog)

    def __contains__(self, name: str) -> bool:
        return self._catalog.find(name) is not None

    def __getitem__(self, name: str) -> Feature:
        return self._catalog.get(name)

    def state(self, name: str) -> FeatureState:
        """Return where a feature stands."""
        return self[name].state

    def register(self, url: FeatureUrl) -> str:
        """Make a feature known, importing nothing, and return its name. Twice is harmless.

        A project or wheel may hold several. All are registered, and the first is named.
        """
        return self._dispatcher.run(self._obtain(url))[0].name

    def load(self, url: FeatureUrl) -> None:
        """Import a feature and what it requires, and build their actions."""
        self._dispatcher.run(self._load(url))

    def activate(self, url: FeatureUrl, world: World | None = None, *, wait: bool = True) -> Lease:
        """Put a feature, with what it requires, in a world; or in all worlds, now and later.

        Between ticks this blocks, and raises on failure. Inside a tick it takes effect after the
        tick. With `wait=False` the slow steps run on a thread, while `game.advance` goes on.
        """
        return self._lease(url, world, wait, yields=False)

    def unload(self, name: str) -> None:
        """Take a feature, and those that require it, back to registered. Refused if active."""
        self._dispatcher.between_ticks(partial(self._take_down, self[name], unregister=False))

    def unregister(self, name: str) -> None:
        """Unload a feature and forget its manifest; and a loose feature altogether."""
        self._dispatcher.between_ticks(partial(self._take_down, self[name], unregister=True))

    def reload(self, name: str, changed: Collection[str] | None = None) -> Request:
        """Replace a feature, and those that stand on it, with what their files say now.

        If that fails, the old version runs on. Where the `changed` paths, from the feature's
        folder, are only data and pictures, no action runs again.
        """
        request = Request(self._dispatcher)
        self._dispatcher.submit(request, self._reload(self[name], changed))
        self._raise_if_strict()
        return request

    def refresh(self) -> None:
        """Notice what pip has installed, upgraded or removed. Loaded code stays as it is."""
        notice_new_installs()
        self._reach_initial_states(self._catalog.discover())

    def _lease(self, url: FeatureUrl, world: World | None, wait: bool, yields: bool) -> Lease:
        lease = Lease(self._dispatcher, self._release)
        try:
            self._dispatcher.submit(lease, self._activate(url, world, lease, yields), wait)
            self._raise_if_strict()
        except BaseException:
            lease._undo_([])
            raise
        return lease

    def _waiting(self, features: Iterable[Feature], disabled: Collection[Feature]) -> list[Feature]:
        """Return those that have yet to reach their `initial_state`, and need nothing disabled."""
        waiting = []
        for feature in () if self._browsing else features:
            if feature._manifest.initial_state in ("loaded", "active"):
                try:
                    needed = self._loader.needed([feature])
                except GameFeaturesError:
                    needed = {feature: ()}  # Loading it will say why.
                is_off = any(each in disabled or each.name in self._switched_off for each in needed)
                if not (is_off or feature in self._standing):
                    waiting.append(feature)
        return waiting

    def _reach_initial_states(
        self, features: Iterable[Feature], disabled: Collection[Feature] = ()
    ) -> None:
        for feature in self._waiting(features, disabled):
            self._standing[feature] = None
            try:
                if feature._manifest.initial_state == "loaded":
                    self.load(feature.name)
                else:
                    self._standing[feature] = self._lease(feature.name, None, True, yields=True)
            except GameFeaturesError as error:
                if not feature._source.installed:  # The user has named it.
                    del self._standing[feature]
                    raise
                feature._update(error=error)
                log.error("%s", error)

    def _obtain(self, url: FeatureUrl) -> Job[list[Feature]]:
        """Register what a URL leads to, and return it."""
        name = named_feature(url)
        is_known = name is not None and name in self
        features = yield from self._register(url, Path.cwd())
        if not is_known:
            self._reach_initial_states(features)
        return features

    def _register(self, url: FeatureUrl, base: Path, dormant: bool = False) -> Job[list[Feature]]:
        """For a `dormant` feature nothing is fetched, so the URL may lead to none."""
        self._check_open()
        name, scheme = named_feature(url), scheme_of(url)
        if name is not None and (name in self or scheme or not is_folder(base / url)):
            if self[name] in self._catalog.dormant and not dormant:
                for each in sorted(self._catalog.dormant, key=lambda each: each.name):
                    self._catalog.mount(each)  # It may import the project's other features.
            return [self._catalog.register(self[name])]
        if scheme not in BUILT_IN_SCHEMES:
            if dormant:
                return []
            yield from self._load_providers("schemes", scheme)
            fetch = partial(self._hooks.ask, "fetch_feature", url=url)
            if (fetched := (yield Work(fetch, f"fetching {url}"))) is None:
                raise DataError(f'No installed feature can fetch "{scheme}:" URLs, such as {url}.')
            url = Path(fetched)
        verb = "downloading" if scheme.startswith("http") else "reading"
        sources = yield Work(partial(locate, url, base, self._cache, not dormant), f"{verb} {url}")
        return self._catalog.add(sources, dormant)

    def _load(self, url: FeatureUrl) -> Job[None]:
        features = yield from self._obtain(url)
        yield from self._loader.load(ordered(self._loader.needed(features)))

    def _providers(self, what: str) -> dict[str, list[Feature]]:
        """Return each name under `provides.<what>`, with the features that provide it."""
        found: dict[str, list[Feature]] = {}
        for feature in self._catalog.already_registered():
            for name in getattr(feature._manifest.provides, what):
                if not self._loader.skips(feature):
                    key = f".{name.lstrip('.')}" if what == "map_extensions" else name
                    found.setdefault(key.lower(), []).append(feature)
        return found

    def _load_providers(self, what: str, name: str) -> Job[None]:
        providers = [
            f for f in self._providers(what).get(name, ()) if f not in self._catalog.dormant
        ]
        usable = [f for f in providers if f._while_loaded or f.name not in self._switched_off]
        if providers and not usable:
            raise FeatureError(
                f'"{name}" needs the feature {providers[0].name}, which is disabled.'
            )
        for feature in usable:
            yield from self._load(feature.name)

    def _activate(
        self, url: FeatureUrl, world: World | None, lease: Lease, yields: bool
    ) -> Job[None]:
        roots = yield from self._obtain(url)
        want = Want(tuple(ordered(self._loader.needed(roots))), roots=roots, yields=yields)
        for stage in self._stages_for(world):
            stage.check(lease, want)
        yield from self._loader.load(want.features)
        lease.state = LoadState.ACTIVATING
        try:
            for stage in self._stages_for(world):
                stage.change(lease, want)
        except BaseException as error:
            self._release(lease, hurry=want.features)  # A rollback waits for no one.
            for root in roots:
                if isinstance(error, GameFeaturesError):
                    root._update(error=error)
            raise

    def _leased_everywhere(self, disabled: Collection[Feature]) -> list[Feature]:
        wants = self._everywhere.wants.values()
        leased = [feature for want in wants if want.holds(disabled) for feature in want.features]
        waiting = self._waiting(self._catalog.already_registered(), disabled)
        return leased + [each for each in waiting if each._manifest.initial_state == "active"]

    def _stages_for(self, world: World | None) -> list[Stage]:
        if world is None:
            return [self._everywhere, *self._stages.values()]
        if world not in self._stages:
            raise FeatureError("That world has closed, or belongs to another engine.")
        return [self._stages[world]]

    def _release(self, lease: object, hurry: Collection[Feature] = ()) -> Failures:
        stages = reversed(self._stages_for(None))
        failures = [failure for stage in stages for failure in stage.release(lease, hurry)]
        if failures and not self._stages:
            log.error("%s", UndoError(failures))
        return failures

    def _open_stage(self, world: World) -> Stage:
        stage = self._stages[world] = Stage(world, self._loader, self._leave_seconds)
        stage.wants.update(self._everywhere.wants)
        return stage

    def _close_stage(self, world: World) -> None:
        self._stages.pop(world).close()

    def _take_down(self, feature: Feature, unregister: bool) -> None:
        going = [feature]
        for other in ordered([each for each in self._catalog if each._while_loaded]):
            if {need.name for need in other._manifest.requires} & {each.name for each in going}:
                going.append(other)
        standing = [self._standing.get(each) for each in going]
        for stage in self._stages_for(None):
            wants = [want for holder, want in stage.wants.items() if holder not in standing]
            if any(feature in want.features for want in wants):
                raise FeatureError(
                    f'The feature "{feature.name}" is active. First close its leases, and leave '
                    "the experiences that use it."
                )
        failures: Failures = []
        for lease in filter(None, standing):
            failures += self._release(lease)
        for stage in self._stages.values():
            failures += stage.sweep(hurry=going)
        for each in reversed(going):
            self._standing.pop(each, None)
            self._loader.unload(each, failures)
        if unregister:
            self._unregister(feature, failures)
        raise_failures(failures)

    def _unregister(self, feature: Feature, failures: Failures) -> None:
        scope, feature._while_registered = feature._while_registered, None
        if scope is not None:
            scope._undo_(failures)
        self._catalog.unregister(feature)

    def _close(self) -> None:
        self._closed = True
        for request in self._dispatcher.pending:
            request._cancel()
        failures = self._everywhere.close()
        used = [each for each in self._catalog if each._while_registered or each._mounts]
        for feature in reversed(ordered(used)):
            self._loader.unload(feature, failures)
        for feature in reversed(ordered(used)):
            self._unregister(feature, failures)
        if failures:
            log.error("%s", UndoError(failures))

    def _notice(self, text: str) -> None:
        """Warn once, though the project file is read again for every game."""
        if text not in self._notices:
            self._notices.add(text)
            log.warning("%s", text)

    def _check_open(self) -> None:
        if self._closed:
            raise GameFeaturesError("The engine has been closed.")

    def _raise_if_strict(self) -> None:
        for world in () if self._dispatcher.busy else list(self._stages):
            world._raise_if_strict()

    def _announce(self, name: str, old: FeatureState, new: FeatureState) -> None:
        for error in self._hooks.tell("state_changed", name=name, old=old, new=new):
            log.error("%s", error)
