"""A bundle's program: the game if it has no arguments, and otherwise `gamefeatures`."""

import contextlib
import json
import multiprocessing
import os
import runpy
import sys
import traceback
from pathlib import Path

from gamefeatures_bundle.layout import GAME, LABEL
from gamefeatures_bundle.running.crashes import CRASHED, WATCHED, log_errors, watch
from gamefeatures_bundle.running.interpreter import behave_as_python, run_as_python

_PROJECT = "gamefeatures.toml"
_NEW_PROJECT = """\
# Your own choices. They lie over those of the game's maker.
mods = "./mods"
"""


def main() -> None:
    """Do what the command line asks."""
    inside, arguments = Path(vars(sys)["_MEIPASS"]), sys.argv[1:]
    behave_as_python(inside)
    multiprocessing.freeze_support()
    run_as_python(arguments)
    label = json.loads((inside / LABEL).read_bytes())
    home = _players_folder(label["id"])
    os.environ["GAMEFEATURES_BASE_PROJECT"] = str(inside / GAME / _PROJECT)
    # A double click opens the player's game, whatever the current folder holds.
    if not (arguments and Path(_PROJECT).is_file()):
        os.environ.setdefault("GAMEFEATURES_PROJECT", str(home / _PROJECT))
    if not arguments or sys.stderr is None:
        sys.exit(watch(arguments or ["play"], home, label["title"]))
    is_watched = os.environ.pop(WATCHED, None)
    if arguments[0] in ("play", "serve") and not is_watched:
        log_errors(home, label["title"])
    try:
        runpy.run_module("gamefeatures")
    except Exception:
        if not is_watched:
            sys.excepthook(*sys.exc_info())
            sys.exit(1)
        traceback.print_exc()
        sys.exit(CRASHED)


def _players_folder(game: str) -> Path:
    from gamefeatures.files import data_folder

    home = data_folder().absolute() / "games" / game
    # The game can be played with nowhere to write. What then cannot be saved says so itself.
    with contextlib.suppress(OSError):
        (home / "mods").mkdir(parents=True, exist_ok=True)
        with (home / _PROJECT).open("x", encoding="utf-8") as file:
            file.write(_NEW_PROJECT)
    return home
