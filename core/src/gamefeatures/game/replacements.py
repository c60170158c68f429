"""The pictures, sounds and fonts that a game's features have put in place of others."""

from __future__ import annotations

import contextlib
import os
from importlib.resources.abc import Traversable
from pathlib import PurePath

from gamefeatures.game.game import Game, runner_of
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.discovery.media import media_id


class Replacements:
    """The pictures, sounds and fonts that a game's features replace, for code that loads them.

    It holds the `[replaces]` of the features that are active when it is made. Make a new one
    whenever `game.setup` becomes another object.
    """

    def __init__(self, game: Game) -> None:
        self._sources = {
            target: f"{feature.name}/{source}"
            for feature in runner_of(game).active.features
            for target, source in feature.manifest.replaces.items()
        }
        self._folders: dict[str, PurePath] = {}
        for owner in sorted({target.partition("/")[0] for target in self._sources}):
            with contextlib.suppress(GameFeaturesError):  # It need not be installed.
                self._folders[owner] = _absolute(game.engine.features[owner].files)

    def get(self, file: str | Traversable) -> str | None:
        """Return the `feature/path` to load instead of a file, or None if that is not replaced.

        `file` is a `feature/path`, or a file that a map names.
        """
        if isinstance(file, str):
            return self._sources.get(media_id(file))
        path = _absolute(file)
        names = (
            f"{owner}/{path.relative_to(folder)}"
            for owner, folder in self._folders.items()
            if path.is_relative_to(folder)
        )
        return next(filter(None, map(self.get, names)), None)


def _absolute(file: Traversable) -> PurePath:
    return PurePath(os.path.realpath(str(file)))
