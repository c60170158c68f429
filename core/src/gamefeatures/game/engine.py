"""The engine: one set of features, and any number of games."""

from __future__ import annotations

import os
import secrets
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gamefeatures.experiences.plan import UserChoices, plan_game
from gamefeatures.experiences.project import PROJECT_FILE, project_face, project_file
from gamefeatures.experiences.setup import Setup
from gamefeatures.game.engine_core import EngineCore
from gamefeatures.game.game import Game, as_list
from gamefeatures.game.opening import open_game
from gamefeatures.game.session import Session
from gamefeatures.kernel.activation.subsystem import FeatureSubsystem
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.requests import Job
from gamefeatures.kernel.discovery.face import Face
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.feature_urls import FeatureUrl

if TYPE_CHECKING:
    from gamefeatures.experiences.explanation import Explanation
    from gamefeatures.experiences.listings import Listing
    from gamefeatures.experiences.needs import Needed


class Engine:
    """Finds the installed features, and opens games. Any number of engines can share a process.

    Args:
        seed: The seed of each world's `random`. None picks one.
        strict: Raise FaultError for what would only be recorded as a fault.
        tick_rate: Ticks in a second of game time.
        dedicated: Be a dedicated server, which skips `client` features and actions.
        project: The user's project file, which need not exist. None reads no such file.
            The variable GAMEFEATURES_PROJECT takes the place of the default.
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
        """The seed of each game that is given none of its own."""
        self.strict: bool = strict
        """Whether a fault raises a `FaultError`, instead of only being recorded."""
        self.dedicated: bool = dedicated
        """Whether this is a dedicated server, which skips `client` features and actions."""
        self.tick_rate: int = tick_rate
        """The number of ticks in a second of game time."""
        project = project_file() if project == PROJECT_FILE else project
        project, cache = (None if each is None else Path(each) for each in (project, cache))
        self._core = EngineCore(project, hooks, cache, dedicated, leave_seconds)
        self.features: FeatureSubsystem = FeatureSubsystem(
            self._core.features, self._reload, self._core.project.refresh_mods
        )
        """The features that the engine knows, and the calls that switch them on and off."""
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    @property
    def games(self) -> list[Game]:
        """The games that are open, oldest first."""
        return [each.game for each in self._core.sessions]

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
        """Start a game on the map that `url` names, or join the server that it names.

        An empty `url` is the empty map. `experience`, `enable` and `disable` are as on the command
        line. With a `setup`, the game is made like that one, and `url` is only needed for a loose
        map. With `authority=False`, the world leaves replicated actors to another world.

        Between ticks this blocks, and raises on failure. Inside a tick, or with `wait=False`, the
        game is returned while it loads: see its `state`, `progress` and `error`.
        """
        self._core.features.check_open()
        choices = UserChoices(experience, as_list(enable), as_list(disable), setup=setup)
        session = Session(self, self._core, Game, self.seed if seed is None else seed, authority)
        return session.open(open_game(session, url, choices), wait)

    def explain(
        self,
        url: str = "",
        *,
        experience: str | None = None,
        enable: Iterable[FeatureUrl] = (),
        disable: Iterable[str] = (),
    ) -> Explanation:
        """Return what `open` would start, and why. It imports only what the URL needs."""
        from gamefeatures.experiences.explanation import explanation

        core, choices = self._core, UserChoices(experience, as_list(enable), as_list(disable))
        return explanation(core.features, core.run(core.plan(url, choices)))

    def needs(self, source: str | os.PathLike[str]) -> list[Needed]:
        """Return the features that a save, a replay or a server needs, and import none of them.

        `source` is the file's path or the server's URL.
        """
        from gamefeatures.game.joining import needs_of

        return self._core.run(needs_of(self, self._core.features, os.fspath(source)))

    def face(self) -> Face:
        """Return the title, first map, icon, fonts and colours that the project file gives."""
        return project_face(self._core.project.path)

    def maps(self, of: str = "") -> list[Listing]:
        """Return the installed maps: first those of features that name a `first_map`.

        With `of`, return only that feature's, and load the plugins that it takes to read them.
        """
        from gamefeatures.experiences import listings

        return list(listings.maps(self._core.features, of))

    def data_files(self, kind: str) -> list[Listing]:
        """Return the installed data files of a kind, such as "weapons", for a menu to offer.

        Each is titled by its key `title` or `name`, and they are sorted by their key `number`.
        """
        from gamefeatures.experiences import listings

        return listings.data_files(self._core.features, kind)

    def experiences(self) -> list[Listing]:
        """Return the installed experiences, by id."""
        from gamefeatures.experiences import explanation, listings

        core, project = self._core, self._core.run(self._core.project.read())

        def explain(name: str) -> Explanation:
            plan = core.run(plan_game(core.features, project, "", UserChoices(name)))
            return explanation.explanation(core.features, plan)

        return list(listings.experiences(core.features, explain))

    def transport(self, scheme: str) -> object | None:
        """Return the network transport that a plugin provides for a URL scheme, or None."""
        self._core.run(self._core.features.load_providers("transports", scheme))
        transport: object | None = self._core.features.hooks.call("transport", scheme=scheme)
        return transport

    def poll(self) -> None:
        """Go on with requests that were made with `wait=False`, when no game is being advanced."""
        self._core.features.queue.poll()

    def close(self) -> None:
        """Close every game, and take every feature down."""
        self._core.features.queue.between_ticks(self._core.close)

    def __enter__(self) -> Self:
        """Return the engine, which is closed at the end of the `with` block."""
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self) -> None:
        self._core.start()

    def _reload(self, feature: FeatureRecord, changed: Collection[str] | None) -> Job[None]:
        from gamefeatures.game.reloading import reload

        return reload(self._core, feature, changed)


def core_of(engine: Engine) -> EngineCore:
    """Return an engine's workings, for the command line and the test tools."""
    return engine._core
