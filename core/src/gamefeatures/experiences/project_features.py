"""Keeps an engine's features in step with the `features` of its project file."""

import contextlib
import os
from pathlib import Path

from gamefeatures.experiences.plan import UserChoices
from gamefeatures.experiences.project import PROJECT_FILE, Project, read_project
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import FeatureError, GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import cache_folder, is_file, is_folder, local_file
from gamefeatures.kernel.base.requests import Job
from gamefeatures.kernel.discovery.feature_urls import named_feature
from gamefeatures.kernel.discovery.sources import GoneError, ModPlaces


class ProjectFeatures:
    """One engine's project file. A URL that fails is left out, with a notice."""

    def __init__(self, path: Path | None, features: FeatureRegistry, cache: Path | None) -> None:
        self._cache = cache
        self.path = path and path.absolute()
        self._features = features
        self._registered: set[str] = set()
        self._failed: dict[str, GameFeaturesError | None] = {}
        """Each with its error, or None if it is simply gone."""
        self._mods_folder: str | None = None
        """The project's `mods` when mods were last looked for."""

    def read(self) -> Job[Project]:
        """Read the file afresh, and register the features that are new in it."""
        project = read_project(self.path)
        yield from self._register_new(project)
        return project

    def prepare(self, choices: UserChoices) -> Job[Project]:
        """Read the file for a new game: note what is disabled, and try failed URLs again."""
        project = read_project(self.path)
        off = project.switched_off() - {*map(named_feature, choices.enable)}
        self._features.switched_off = off | {*map(normal_name, choices.disable)}
        self._failed.clear()
        yield from self._register_new(project)
        # A feature that cannot be read has no name yet, so it may be the one that is enabled.
        enabled = (name for layer in project.experiences.values() for name in layer.enable)
        errors = [error for error in self._failed.values() if error]
        if errors and self.path and not all(name in self._features for name in enabled):
            raise FeatureError(f"{self.path.name}: `features`: {errors[0]}")
        return project

    def mod_places(self) -> ModPlaces:
        if self.path is None:
            raise FeatureError("An engine with no project has no mods.")
        folder = read_project(self.path).mods
        dropped = local_file(self.path.parent / os.path.expanduser(folder)) if folder else None  # noqa: PTH111
        return ModPlaces(self.path, dropped, cache_folder(self._cache))

    def refresh_mods(self) -> None:
        self._mods_folder = None
        if self.path is not None:
            self._features.queue.run(self.read())

    def _find_mods(self, home: Path, project: Project) -> Job[None]:
        """Match the mods that a plugin finds. One that is in a world stays as it is."""
        features, catalog, folder = self._features, self._features.catalog, project.mods
        finders = [each for each in catalog.registered() if each.source.installed]
        lists = {name: each for each in finders for name in each.manifest.provides.mod_files}
        if folder and not lists:
            features.notice(f"{PROJECT_FILE}: `mods` is ignored. Install gamefeatures-mods.")
        for name, finder in lists.items():
            if folder or is_file(home / name):
                yield from features.load(finder.name)
        is_asked = any(each.while_loaded for each in lists.values())
        answers = features.hooks.call("find_mods", places=self.mod_places()) if is_asked else ()
        found = {source.name: source for answer in answers for source in answer}
        catalog.refused.clear()
        for known in catalog:
            new = found.get(known.name)
            if (mod := known.source.mod) and not (new and new.mod.stamp == mod.stamp):
                with contextlib.suppress(FeatureError):
                    features.take_down(known, unregister=True)
            if mod and known.name in features:
                found.pop(known.name, None)
        off = project.switched_off()
        for source in found.values():
            catalog.add_mod(source, features.browsing, source.name in off)

    def _register_new(self, project: Project) -> Job[None]:
        path, features = self.path, self._features
        for url in project.features:
            if path is None or url in self._registered or url in self._failed:
                continue
            try:
                if not (yield from features.register(url, path.parent, features.browsing)):
                    features.notice(f"{path.name}: {url} will be fetched when a game starts.")
                elif not features.browsing:
                    self._registered.add(url)
            except GameFeaturesError as error:
                features.notice(f"{path.name}: `features`: {url} is left out: {error}")
                is_name = named_feature(url) and not is_folder(path.parent / url)
                self._failed[url] = None if is_name or isinstance(error, GoneError) else error
        if path is not None and project.mods != self._mods_folder:
            yield from self._find_mods(path.parent, project)
            self._mods_folder = project.mods
        if not features.browsing:
            features.catalog.dormant -= {e for e in features.catalog.dormant if e.source.mod}
