"""The workings behind an `Engine`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gamefeatures.experiences.plan import Plan, UserChoices, plan_game
from gamefeatures.experiences.project import Project
from gamefeatures.experiences.project_features import ProjectFeatures
from gamefeatures.game.builtins import BUILTINS
from gamefeatures.game.hook_specs import GameHooks
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.requests import Job
from gamefeatures.kernel.base.scope import Observer, Scope
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.feature_urls import FeatureUrl
from gamefeatures.kernel.discovery.running_script import share_running_script
from gamefeatures.kernel.discovery.sources import Source
from gamefeatures.kernel.features.hooks import Hooks
from gamefeatures.maps.urls import GameUrl

if TYPE_CHECKING:
    from gamefeatures.game.session import Session


class EngineCore:
    """An engine's features, its project file and its open games."""

    def __init__(
        self,
        project: Path | None,
        host_hooks: Iterable[object],
        cache: Path | None,
        dedicated: bool,
        leave_seconds: float,
    ) -> None:
        share_running_script()
        hooks = Hooks(GameHooks)
        for plugin in host_hooks:
            hooks.add(Scope(), plugin)
        locate = partial(_locate, cache)
        self.features = FeatureRegistry(BUILTINS, hooks, locate, dedicated, leave_seconds)
        self.run = self.features.queue.run
        self.project = ProjectFeatures(project, self.features, cache)
        self.sessions: list[Session] = []
        self.observer: Observer | None = None
        """Watches the scopes of each world that opens from now on."""

    def start(self) -> None:
        installed = self.features.catalog.discover()
        self._reach_initial_states(self.run(self.project.prepare(UserChoices())), installed)

    def plan(self, url: str | GameUrl, choices: UserChoices) -> Job[Plan]:
        project = yield from self.prepare_to_play(choices)
        return (yield from plan_game(self.features, project, url, choices))

    def prepare_to_play(self, choices: UserChoices) -> Job[Project]:
        """From here on, the project's code may be fetched and run, unless it is disabled."""
        self.features.browsing = False
        project = yield from self.project.prepare(choices)
        # A hook may choose the experience, so it cannot wait to see what that disables.
        registered = self.features.catalog.registered()
        self._reach_initial_states(project, (each for each in registered if each.manifest.hooks))
        return project

    def close(self) -> None:
        for session in reversed(list(self.sessions)):
            session.close()
        self.features.close()

    def _reach_initial_states(self, project: Project, features: Iterable[FeatureRecord]) -> None:
        """What some experience disables waits for a game that does not."""
        disabled = map(self.features.catalog.find, project.ever_disabled())
        self.features.reach_initial_states(features, [*filter(None, disabled)])


def _locate(cache: Path | None, url: FeatureUrl, base: Path, may_download: bool) -> list[Source]:
    from gamefeatures.packages.locating import locate

    return locate(url, base, may_download, cache)
