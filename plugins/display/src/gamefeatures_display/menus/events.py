"""What the menus ask of the window's loop."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures_display.games import Playable
from gamefeatures_display.menus.selection import Selection

MENU = "display/menu"


@dataclass(frozen=True)
class Start:
    """Asks for a new game."""

    url: str
    experience: str | None = None
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()


@dataclass(frozen=True)
class ToMenu:
    """Asks for a game's title screen: by default, that of the game that is shown."""

    game: Playable | None = None


class Quit:
    """Asks to close the window."""


def start_of(selection: Selection) -> Start:
    return Start(selection.url, selection.experience, selection.enable, selection.disable)
