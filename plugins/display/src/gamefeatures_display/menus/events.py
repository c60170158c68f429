"""The events by which the menus ask the host for things."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures_display.menus.selection import Selection


@dataclass(frozen=True)
class Start:
    """The event that asks for a new game."""

    url: str
    experience: str | None = None
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()


@dataclass(frozen=True)
class ToMenu:
    """The event that asks for the main menu, with the choices that it should begin from."""

    choices: Start | None = None


class Quit:
    """The event that asks to close the window."""


def start_of(selection: Selection) -> Start:
    return Start(selection.url, selection.experience, selection.enable, selection.disable)
