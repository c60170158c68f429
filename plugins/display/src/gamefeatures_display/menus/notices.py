"""Small boxes that tell the player something."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Button, Column, Element, Row, Scope, Text, Widget


@dataclass
class Notice(Widget):
    """A message that covers the game until it is dismissed."""

    slot = "HUD.Layer.Modal"

    text: str

    def view(self) -> Element:
        close = Button(self.tr("OK"), lambda: self.player.hud.remove(self), "primary")
        return Column(
            Text(self.tr("Back at the menu"), "title accent"),
            self.tr(self.text),
            close,
            style="panel solid wide",
        )


@dataclass
class Toast(Widget):
    """A message at the edge. Good news goes by itself, and bad news stays until the next."""

    text: str
    good: bool
    slot: str = "HUD.Slot.Left"

    def begin_play(self, scope: Scope) -> None:
        if self.good:
            self.world.after(scope, 2, scope.close)

    def view(self) -> Element:
        return Row(Text(self.text, "good" if self.good else "warning"), style="panel")
