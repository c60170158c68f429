"""How one save is shown."""

from __future__ import annotations

import base64
import contextlib
import textwrap
from collections.abc import Callable
from pathlib import Path

from gamefeatures import Button, Column, DataError, Element, Game, Image, Row, Text
from gamefeatures_saves.file import read_picture
from gamefeatures_saves.slots import Slot, is_named

_NO_PICTURE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGOQVjIAAADJAG7TcyBxAAAAAElFTkSuQmCC"
)
"""One dark pixel."""
_LETTERS_IN_A_LINE = 32


def card(
    game: Game, slot: Slot, choose: Callable[[], object], delete: Callable[[], object]
) -> Element:
    """Return a save's picture, title, map and time; or why it cannot be read. It reads the file."""
    picture = b""
    with contextlib.suppress(DataError):
        picture = read_picture(slot.path)
    if slot.error:
        cause = slot.error.replace(str(slot.path), "It")
        lines = textwrap.wrap(cause, _LETTERS_IN_A_LINE, max_lines=2, placeholder="…")
    else:
        lines = [map_of(game, slot)[:_LETTERS_IN_A_LINE], _played(game, slot)]
    title = title_of(game, slot.path, slot.title)
    face = Column(Image(picture or _NO_PICTURE, size=(224, 126)), textwrap.fill(title, 24))
    return Column(
        Button(title, choose, face=face),
        *(Text(each, "small warning" if slot.error else "small") for each in [*lines, " "][:2]),
        Row(Text(time_of(slot), "small dim"), Button(game.tr("Delete"), delete, "small dim")),
        style="panel tight left",
    )


def title_of(game: Game, path: Path, title: str) -> str:
    """A file has our titles in English, whoever saved it. A player's own are left as they are."""
    return title if is_named(path) else game.tr(title)


def map_of(game: Game, slot: Slot) -> str:
    """Return the title of a save's map, or else its name in words."""
    if slot.summary and slot.summary.game.map_title:
        return game.tr(slot.summary.game.map_title)
    name = slot.summary.game.map.rpartition("/")[2] if slot.summary else ""
    return (
        name if "." in name else game.tr(name.replace("_", " ").capitalize()) or game.tr("No map")
    )


def time_of(slot: Slot) -> str:
    try:
        return f"{slot.time.astimezone():%Y-%m-%d  %H:%M:%S}"
    except (OverflowError, OSError, ValueError):  # The system's calendar does not reach it.
        return str(slot.time.date())


def _played(game: Game, slot: Slot) -> str:
    seconds = slot.summary.game.ticks // slot.summary.game.tick_rate if slot.summary else 0
    return game.tr(
        "Played {time}", time=f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    )
