"""The engine: one set of features, and any number of games."""

import os
import secrets
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Self

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.features.feature import Feature
from gamefeatures.features.locating import FeatureUrl
from gamefeatures.features.requests import Job
from gamefeatures.features.subsystem import FeatureSubsystem
from gamefeatures.game import listings
from gamefeatures.game.builtins import BUILTINS
from gamefeatures.game.explanation import Explanation, explanation
from gamefeatures.game.game import Game, as_list
from gamefeatures.game.opening import open_game
from gamefeatures.game.plan import Choices, Plan, plan_game
from gamefeatures.game.project import PROJECT_FILE, Project
from gamefeatures.game.project_features import ProjectFeatures
from gamefeatures.game.reloading import reload
from gamefeatures.game.setup import Setup


class Engine:
    """Finds the installed features, and opens games. Any number of engines can share a process.

    Args:
        seed: The seed of each world's `random`. None picks one.
        strict: Raise FaultError for what would only be recorded as a fault.
        tick_rate: Ticks in a second of game time.
        dedicated: Be a dedicated server, which skips `client` features and actions.
        project: The user's project file, which need not exist. None reads no such file.
        hooks: The host's own modules or objects with hook implementations.
        leave_seconds: How long, in game time, a feature may hold up its deactivation.
        cache: Where wheels are unpacked, instead of the user's cache folder.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        strict: bool = False,
        tick_rate: int = 60,
        dedicated: bool = False,
        project: str | os.PathLike[str] | None = PROJECT_FILE,
        hooks: Iterable[object] = (),
        leave_seconds: float = 5.0,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        if not (isinstance(tick_rate, int) and tick_rate > 0):
            raise GameFeaturesError(f"`tick_rate` is a whole number above 0, not {tick_rate!r}.")
        if not leave_seconds >= 0:
            raise GameFeaturesError(f"`leave_seconds` is 0 or more, not {leave_seconds!r}.")
        self.seed: int = secrets.randbits(32) if seed is None else seed
        self.strict: bool = strict
        self.dedicated: bool = dedicated
        self.tick_rate: int = tick_rate
        self.features: FeatureSubsystem = FeatureSubsystem(
            BUILTINS,
            hooks,
            dedicated=dedicated,
            leave_seconds=leave_seconds,
            cache=None if cache is None else Path(cache),
            reload=partial(reload, self),
        )
        self._project = ProjectFeatures(None if project is None else Path(project), self.features)
        self._games: list[Game] = []
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    @property
    def games(self) -> list[Game]:
        """The games that are open, oldest first."""
        return list(self._games)

    def open(
        self,
        url: str = "",
        *,
        experience: str | None = None,
        enable: Iterable[FeatureUrl] = (),
        disable: Iterable[str] = (),
        seed: int | None = None,
        setup: Setup | None = None,
        authority: bool = True,
        wait: bool = True,
    ) -> Game:
        """Start a game on the map that `url` names, or join the server that it does. "" is empty.

        With a `setup`, the game is made like that one, and `url` is only needed for a loose map.

        Between ticks this blocks, and raises on failure. Inside a tick, or with `wait=False`, the
        game is returned while it loads: see its `state`, `progress` and `error`.
        """
        self.features._check_open()
        choices = Choices(experience, as_list(enable), as_list(disable), setup=setup)
        game = Game(self, self.seed if seed is None else seed, authority)
        self._games.append(game)
        try:
            self.features._dispatcher.submit(game._opening, open_game(game, url, choices), wait)
            self.features._raise_if_strict()
        except BaseException:
            game._shut_down()
            raise
        return game

    def explain(
        self,
        url: str = "",
        *,
        experience: str | None = None,
        enable: Iterable[FeatureUrl] = (),
        disable: Iterable[str] = (),
    ) -> Explanation:
        """Return what `open` would start, and why. It imports only what the URL needs."""
        planning = self._plan(url, Choices(experience, as_list(enable), as_list(disable)))
        return explanation(self.features, self.features._dispatcher.run(planning))

    def maps(self) -> list[listings.Listing]:
        """Return the installed maps: first those of features that name a `first_map`."""
        return list(listings.maps(self.features))

    def experiences(self) -> list[listings.Listing]:
        """Return the installed experiences, by id."""
        run = self.features._dispatcher.run
        project = run(self._project.read())

        def explain(name: str) -> Explanation:
            return explanation(
                self.features, run(plan_game(self.features, project, "", Choices(name)))
            )

        return list(listings.experiences(self.features, explain))

    def transport(self, scheme: str) -> object | None:
        """Return what a plugin provides to carry a network's messages for a URL scheme."""
        self.features._dispatcher.run(self.features._load_providers("transports", scheme))
        transport: object | None = self.features._hooks.ask("transport", scheme=scheme)
        return transport

    def poll(self) -> None:
        """Take pending requests further. `game.advance` does so too; this is for when none runs."""
        self.features._dispatcher.poll()

    def close(self) -> None:
        """Close every game, and take every feature down."""
        self.features._dispatcher.between_ticks(self._shut_down)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self) -> None:
        installed = self.features._catalog.discover()
        project = self.features._dispatcher.run(self._project.prepare(Choices()))
        self._reach_initial_states(project, installed)

    def _plan(self, url: str, choices: Choices) -> Job[Plan]:
        project = yield from self._prepare_to_play(choices)
        return (yield from plan_game(self.features, project, url, choices))

    def _prepare_to_play(self, choices: Choices) -> Job[Project]:
        """From here on, the project's code may be fetched and run, unless it is disabled."""
        features = self.features
        features._browsing = False
        project = yield from self._project.prepare(choices)
        # A hook may choose the experience, so it cannot wait to see what that disables.
        registered = features._catalog.already_registered()
        self._reach_initial_states(project, (each for each in registered if each._manifest.hooks))
        return project

    def _reach_initial_states(self, project: Project, features: Iterable[Feature]) -> None:
        """What some experience disables waits for a game that does not."""
        disabled = map(self.features._catalog.find, project.ever_disabled())
        self.features._reach_initial_states(features, [*filter(None, disabled)])

    def _shut_down(self) -> None:
        for game in reversed(self.games):
            game._shut_down()
        self.features._close()
