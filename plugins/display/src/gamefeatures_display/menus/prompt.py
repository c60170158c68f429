"""Small boxes that tell or ask."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from gamefeatures import Button, Column, Element, Row, Scope, Text, Widget

_LONGEST = 200


@dataclass
class Notice(Widget):
    slot = "HUD.Layer.Modal"

    text: str

    def view(self) -> Element:
        close = Button("OK", lambda: self.player.hud.remove(self), "primary")
        return Column(
            Text("Back at the menu", "title accent"), self.text, close, style="panel wide"
        )


@dataclass
class Toast(Widget):
    """Good news goes by itself. Bad news stays until there is other news."""

    text: str
    good: bool
    slot: str = "HUD.Slot.Left"

    def begin_play(self, scope: Scope) -> None:
        if self.good:
            self.world.after(scope, 2, scope.close)

    def view(self) -> Element:
        return Row(Text(self.text, "good" if self.good else "warning"), style="panel")


@dataclass
class Prompt(Widget):
    slot = "HUD.Layer.Modal"

    title: str
    text: str
    accept: Callable[[str], object]

    def type(self, text: str) -> None:
        if text == "\n":
            self.player.hud.click("OK")
        else:
            self.text = self.text[:-1] if text == "\b" else (self.text + text)[:_LONGEST]

    def view(self) -> Element:
        cancel = Button("Cancel", lambda: self.player.hud.remove(self))
        return Column(
            Text(self.title, "dim"),
            Text(f"{self.text}_", "title"),
            Row(cancel, Button("OK", self._finish, "primary")),
            style="panel wide",
        )

    def _finish(self) -> None:
        self.player.hud.remove(self)
        self.accept(self.text.strip())
