"""A box that asks for text."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from gamefeatures import Button, Column, Element, GameFeaturesError, Row, Scope, Text, Widget

_LONGEST = 200
_PASSWORD_IN_URL = re.compile("(?<=password=).*", re.IGNORECASE)


@dataclass
class Field:
    """One line of text in a Prompt."""

    label: str
    text: str = field(default="", repr=False)
    secret: bool = False

    @property
    def shown(self) -> str:
        if self.secret:
            return "•" * len(self.text)
        return _PASSWORD_IN_URL.sub(lambda found: "•" * len(found[0]), self.text)


@dataclass
class Prompt(Widget):
    """A box that asks for text, and passes it to `accept`. If that raises, the box shows why."""

    slot = "HUD.Layer.Modal"

    title: str
    fields: Sequence[Field]
    accept: Callable[..., object]

    def begin_play(self, scope: Scope) -> None:
        self._current, self._error_text = 0, ""

    def type(self, text: str) -> None:
        current = self.fields[self._current]
        if text == "\n":
            self.player.hud.click(self.tr("OK"))
        elif text == "\t":
            self._select((self._current + 1) % len(self.fields))
        else:
            current.text = current.text[:-1] if text == "\b" else (current.text + text)[:_LONGEST]

    def view(self) -> Element:
        cancel = Button(self.tr("Cancel"), lambda: self.player.hud.remove(self))
        return Column(
            Text(self.title, "dim"),
            Column(*map(self._row, range(len(self.fields))), style="left"),
            Text(self._error_text, "warning"),
            Row(cancel, Button(self.tr("OK"), self._finish, "primary")),
            style="panel wide",
        )

    def _row(self, index: int) -> Element:
        each, current = self.fields[index], index == self._current
        style = "wide selected" if current else "wide"
        text = Text(each.shown + ("_" if current else " "), "title")
        return Row(Button(each.label, partial(self._select, index), style), text)

    def _select(self, index: int) -> None:
        self._current = index

    def _finish(self) -> None:
        try:
            self.accept(*(each.text if each.secret else each.text.strip() for each in self.fields))
        except GameFeaturesError as error:
            self._error_text = str(error)
        else:
            self.player.hud.remove(self)
