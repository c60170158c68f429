"""Opens a save as the host's command line would."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from gamefeatures import Game, GameFeaturesError, GameUrl, normal_name
from gamefeatures.state import personal_options
from gamefeatures_saves.file import read_summary
from gamefeatures_saves.saving import load

if TYPE_CHECKING:
    from gamefeatures.commands import Host


def load_beside(game: Game, host: Host, path: Path, without: Sequence[str]) -> Game:
    """Open a save while `game` runs, with its loose map and this machine's own settings.

    `--enable` and `--disable` count, but not against what the player has switched in the save.
    """
    command, facts, enable = host.command, read_summary(path).game, []
    for offered in command.enable:
        with contextlib.suppress(GameFeaturesError):  # If the save needs it, `load` names it.
            if facts.switches.get(game.engine.features.register(offered), True):
                enable.append(offered)
    disable = [name for name in command.disable if not facts.switches.get(normal_name(name))]
    files = [game.url.file]
    with contextlib.suppress(GameFeaturesError):  # A bad URL leads to the menu.
        files.append(GameUrl.parse(command.url, [PurePath(facts.map).suffix.lower()]).file)
    file = next((each for each in files if PurePath(each).name == facts.map), "")
    url = str(GameUrl(file=file, options={**personal_options(game), **host.hosting}))
    return load(game.engine, path, enable=enable, disable=[*disable, *without], url=url)
