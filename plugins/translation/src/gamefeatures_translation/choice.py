"""Which language the person at this machine reads."""

from __future__ import annotations

import locale
import os
import re
import sys
from weakref import WeakKeyDictionary

from gamefeatures import Engine, Game

ORIGINAL = "en"
"""The language that text is taken to be written in."""

_chosen: WeakKeyDictionary[Engine, str] = WeakKeyDictionary()
_latest_setting: WeakKeyDictionary[Engine, str] = WeakKeyDictionary()


def choose_language(engine: Engine, language: str) -> None:
    """Show all the engine's games in a language, such as "de", at once.

    With an empty text, the setting `translation.language` decides again.
    """
    _chosen[engine] = language


def resume_language(engine: Engine, language: str) -> None:
    """Go on with the choice of an earlier run, unless one has been made in this."""
    _chosen.setdefault(engine, language)


def language_of(game: Game) -> str:
    """Return the language that is wanted for a game.

    That is the one given to `choose_language`, or else the setting's, or else the system's.
    """
    engine = game.engine
    if game.experience:  # A game that is still loading has no settings yet.
        _latest_setting[engine] = game.world.settings["translation"]["language"]
    return _chosen.get(engine) or _latest_setting.get(engine) or _system_language()


def preferences(language: str) -> list[str]:
    """Return the folders to look in, the best first: "de_AT.UTF-8:fr" gives de_at, de and fr."""
    found = []
    for each in language.split(":"):
        parts = re.split("[-_]", re.split("[.@]", each.strip().lower())[0])
        parts = [ORIGINAL] if parts[0] in ("c", "posix") else parts
        found += ["_".join(parts[:count]) for count in range(len(parts), 0, -1)]
        if parts[0] == ORIGINAL:  # All text is there in it, so no later language has a turn.
            break
    return found


def locale_folders(language: str = "") -> list[str]:
    """Return the names of the folders under `locale` to try for a language, the best first.

    The default is the system's language. It needs no game, so it serves for errors at start-up.
    """
    return preferences(language or _system_language())


def _system_language() -> str:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return value
    if sys.platform == "win32":
        import ctypes

        code = ctypes.windll.kernel32.GetUserDefaultUILanguage()
        return locale.windows_locale.get(code, ORIGINAL)
    return locale.getlocale()[0] or ORIGINAL
