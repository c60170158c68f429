"""A box that asks before something is done, or says why it was not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gamefeatures import Button, Column, Element, Row, Text, Widget


@dataclass
class Dialog(Widget):
    """A question whose safe answer is the main button; or with no `action`, a notice."""

    title: str
    text: str
    action: str = ""
    act: Callable[[], object] = tuple
    others: Sequence[Element] = ()
    """Other features' answers to the question."""

    def view(self) -> Element:
        style = "" if self.others else "primary"
        close = Button(self.tr("Cancel" if self.action else "OK"), self.on_back, style)
        buttons = Row(Button(self.action, self._accept) if self.action else "", close, *self.others)
        return Column(
            Text(self.title, "title accent"), self.text, buttons, style="panel solid wide"
        )

    def _accept(self) -> None:
        self.on_back()
        self.act()
