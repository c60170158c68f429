"""Keeps an engine's features in step with the `features` of its project file."""

from pathlib import Path

from gamefeatures.experiences.plan import UserChoices
from gamefeatures.experiences.project import Project, read_project
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import FeatureError, GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import is_folder
from gamefeatures.kernel.base.requests import Job
from gamefeatures.kernel.discovery.feature_urls import named_feature
from gamefeatures.kernel.discovery.sources import GoneError


class ProjectFeatures:
    """One engine's project file. A URL that fails is left out, with a notice."""

    def __init__(self, path: Path | None, features: FeatureRegistry) -> None:
        self.path = path and path.absolute()
        self._features = features
        self._registered: set[str] = set()
        self._failed: dict[str, GameFeaturesError | None] = {}
        """Each with its error, or None if it is simply gone."""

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
