"""Keeps an engine's features in step with the `features` of its project file."""

from pathlib import Path

from gamefeatures.basics.errors import FeatureError, GameFeaturesError
from gamefeatures.basics.names import normal_name
from gamefeatures.basics.paths import is_folder
from gamefeatures.features.locating import named_feature
from gamefeatures.features.requests import Job
from gamefeatures.features.sources import GoneError
from gamefeatures.features.subsystem import FeatureSubsystem
from gamefeatures.game.plan import Choices
from gamefeatures.game.project import Project, read_project


class ProjectFeatures:
    """One engine's project file. A URL that fails is left out, with a notice."""

    def __init__(self, path: Path | None, features: FeatureSubsystem) -> None:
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

    def prepare(self, choices: Choices) -> Job[Project]:
        """Read the file for a new game: note what is disabled, and try failed URLs again."""
        project = read_project(self.path)
        off = project.switched_off() - {*map(named_feature, choices.enable)}
        self._features._switched_off = off | {*map(normal_name, choices.disable)}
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
                if not (yield from features._register(url, path.parent, features._browsing)):
                    features._notice(f"{path.name}: {url} will be fetched when a game starts.")
                elif not features._browsing:
                    self._registered.add(url)
            except GameFeaturesError as error:
                features._notice(f"{path.name}: `features`: {url} is left out: {error}")
                is_name = named_feature(url) and not is_folder(path.parent / url)
                self._failed[url] = None if is_name or isinstance(error, GoneError) else error
