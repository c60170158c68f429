"""The box that tells a player of a crash."""

import contextlib
import os
import sys
import textwrap
import tomllib
from pathlib import Path

from gamefeatures import GameFeaturesError, read_text, translatable
from gamefeatures.files import data_folder

_STOPPED = translatable("{game} has stopped because of an error.")
_LOG = translatable("The details are in this file:")


def show_crash(title: str, cause: str, log: str) -> None:
    """Say that the game has crashed, on the terminal and in a box, and wait for a click."""
    stopped, see = (_translations().get(each, each) for each in (_STOPPED, _LOG))
    lines = [stopped.format(game=title), *textwrap.wrap(cause, 90, max_lines=6), "", see, log]
    text = "\n".join(lines).encode(errors="replace").decode()
    if sys.stderr:
        print(text, file=sys.stderr, flush=True)
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import pygame

    with contextlib.suppress(pygame.error):  # There may be no screen.
        pygame.display.message_box(title, text, message_type="error")


def _translations() -> dict[str, str]:
    """No engine is started for them, since that may be what crashes."""
    try:
        from babel.messages.pofile import read_po

        from gamefeatures_translation import locale_folders
    except ImportError:  # The maker left `translation` out.
        return {}
    chosen = ""
    with contextlib.suppress(GameFeaturesError, ValueError):
        chosen = str(tomllib.loads(read_text(data_folder() / "options.toml")).get("language", ""))
    for each in locale_folders(chosen):
        if (path := Path(__file__).parents[1] / "locale" / each / "bundle.po").is_file():
            with path.open("rb") as file:
                return {str(e.id): str(e.string) for e in read_po(file) if e.string}
    return {}
