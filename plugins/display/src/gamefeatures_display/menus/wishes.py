"""The events by which the menus ask the host for things."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures_display.menus.draft import Draft


@dataclass(frozen=True)
class Start:
    url: str
    experience: str | None = None
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()


@dataclass(frozen=True)
class ToMenu:
    choices: Start | None = None


class Quit:
    pass


def start_of(draft: Draft) -> Start:
    return Start(draft.url, draft.experience, draft.enable, draft.disable)
