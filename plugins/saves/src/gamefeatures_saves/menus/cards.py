"""How one save is shown."""

from __future__ import annotations

import base64
import contextlib
import textwrap
from collections.abc import Callable

from gamefeatures import Button, Column, DataError, Element, Image, Row, Text
from gamefeatures_saves.file import read_picture
from gamefeatures_saves.slots import Slot

_NO_PICTURE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGOQVjIAAADJAG7TcyBxAAAAAElFTkSuQmCC"
)
"""One dark pixel."""
_LETTERS_IN_A_LINE = 32


def card(slot: Slot, choose: Callable[[], object], delete: Callable[[], object]) -> Element:
    """Return a save's picture, title, map and time; or why it cannot be read. It reads the file."""
    picture = b""
    with contextlib.suppress(DataError):
        picture = read_picture(slot.path)
    if slot.error:
        cause = slot.error.replace(str(slot.path), "It")
        lines = textwrap.wrap(cause, _LETTERS_IN_A_LINE, max_lines=2, placeholder="…")
    else:
        lines = [map_of(slot)[:_LETTERS_IN_A_LINE], _played(slot)]
    return Column(
        Image(picture or _NO_PICTURE, size=(224, 126)),
        Button(slot.title, choose, "wide"),
        *(Text(each, "small warning" if slot.error else "small") for each in [*lines, " "][:2]),
        Row(Text(time_of(slot), "small dim"), Button("Delete", delete, "small dim")),
        style="panel tight left",
    )


def map_of(slot: Slot) -> str:
    name = slot.summary.game.map.rpartition("/")[2] if slot.summary else ""
    return name if "." in name else name.replace("_", " ").capitalize() or "No map"


def time_of(slot: Slot) -> str:
    try:
        return f"{slot.time.astimezone():%Y-%m-%d  %H:%M:%S}"
    except (OverflowError, OSError, ValueError):  # The system's calendar does not reach it.
        return str(slot.time.date())


def _played(slot: Slot) -> str:
    seconds = slot.summary.game.ticks // slot.summary.game.tick_rate if slot.summary else 0
    return f"Played {seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
