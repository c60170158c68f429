"""Finds a text's translation among those of a game's features."""

from __future__ import annotations

import logging
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from gamefeatures import Game
from gamefeatures.commands import plain
from gamefeatures_translation.choice import language_of, preferences
from gamefeatures_translation.files import PoFile, po_files_of

if TYPE_CHECKING:
    from gamefeatures.commands import Host
    from gamefeatures_translation.entries import Entry, Key

log = logging.getLogger("gamefeatures.translation")


class _Table(NamedTuple):
    """A game's translations, and what they were gathered for."""

    setup: object
    awaited: Collection[str]
    language: str
    entries: dict[Key, Entry]
    files: list[PoFile]
    problems: set[str]


_tables: WeakKeyDictionary[Game, _Table] = WeakKeyDictionary()
_titles: dict[Game, Host] = {}


def translate_title(game: Game, host: Host) -> None:
    """Let a title menu use the translations that its game would start with."""
    _titles[game] = host
    game.scope.defer(lambda: _titles.pop(game, None))


def look_up(game: Game, text: str, context: str, n: float | None) -> str | None:
    entry = _table(game).entries.get((context, text))
    return entry.form(n) if entry else None


def languages_in(game: Game) -> set[str]:
    """Return those that the game has some text in."""
    return {each.language for each in _table(game).files}


def _table(game: Game) -> _Table:
    # The setup is another object after each change of features, and each reload.
    setup, language = game.setup if game.experience else None, language_of(game)
    old, awaited = _tables.get(game), _titles[game].features if game in _titles else ()
    if old and old.setup is setup and (old.language, old.awaited) == (language, awaited):
        return old
    table = _tables[game] = _Table(setup, awaited, language, {}, _files_of(game, awaited), set())
    for code in reversed(preferences(language)):
        for found in (each.read() for each in table.files if each.language == code):
            table.entries.update(found.usable)
            table.problems.update(found.problems[:1])
    for problem in sorted(table.problems - (old.problems if old else set())):
        log.warning("%.300s The original text is shown instead.", plain(problem))
    return table


def _files_of(game: Game, awaited: Collection[str]) -> list[PoFile]:
    """Return them with the winner last.

    A feature's translation of its own text counts while it is off too, since menus list it.
    """
    features, active = game.engine.features, [*dict.fromkeys([*game.features, *awaited])]
    names = [each.name for each in features if each.name not in active] + active
    files = [
        (name, each) for name in names for each in po_files_of(features[name]) if each.language
    ]
    own = [each for name, each in files if each.subject == name]
    return own + [each for name, each in files if each.subject != name and name in active]
