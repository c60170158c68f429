"""What the screens have in common."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from gamefeatures import Button, Column, Element, Row, Scope, Scroll, Text, Widget

if TYPE_CHECKING:
    from gamefeatures_display.front import Front


@dataclass
class Page(Widget):
    """A panel with a heading, the parts of the screen `name`, and a row of buttons."""

    front: Front

    name: ClassVar[str]
    heading: ClassVar[str]
    has_main_button: ClassVar[bool] = False
    """If not, Back is what Enter presses while nothing is chosen."""

    def own_parts(self) -> dict[str, Callable[[], Element]]:
        """Return the parts that it brings. They get the orders 10, 20 and so on."""
        return {}

    def buttons(self) -> list[Element]:
        """Return what stands beside Back."""
        return []

    def begin_play(self, scope: Scope) -> None:
        self.problem = ""
        for place, (part, view) in enumerate(self.own_parts().items(), 1):
            self.front.add_part(scope, f"{self.name}/{part}", view, 10 * place)

    def view(self) -> Element:
        back = Button(self.tr("Back"), self.on_back, "" if self.has_main_button else "primary")
        return Column(
            Text(self.tr(self.heading), "title accent"),
            *self.body(),
            Text(self.problem, "warning"),
            Row(back, *self.buttons()),
            style="panel solid wide",
        )

    def body(self) -> list[Element]:
        """Return what stands between the heading and the buttons."""
        return [Scroll(Column(*self.front.parts(self.name).values(), style="wide"))]


def section(heading: str, *rows: Element) -> Element:
    """Return rows under a small heading, or nothing if there are none."""
    return Column(Text(heading, "dim"), *rows, style="left") if any(rows) else ""


def tick_box(label: str, on: bool, switch: Callable[[bool], object]) -> Button:
    return Button(label, lambda: switch(not on), "wide checked" if on else "wide unchecked")


def wrapped(text: str, letters: int = 64) -> str:
    """Break a description into lines that are short enough to stand beside something."""
    return textwrap.fill(text, letters)


def clipped(text: str, lines: int, letters: int = 72) -> str:
    """Wrap a stranger's text, which may be of any length, into a few lines."""
    start = " ".join(text[: 2 * lines * letters].split())
    return textwrap.fill(start, letters, max_lines=lines, placeholder="…", break_on_hyphens=False)
