"""Edits one line of text, which its widget owns."""

from __future__ import annotations

import contextlib
import re

import pygame

from gamefeatures_display.drawing.wrapping import letter_ends

_LONGEST = 2000
_CONTROL_CODES = re.compile("[\x00-\x1f\x7f\ud800-\udfff]+")


class Editor:
    """The caret of the text field that is being edited."""

    def __init__(self) -> None:
        self.draft = ""
        """What an input method is still composing."""
        self.all_selected = False
        """Whether the next thing typed takes the whole text's place."""
        self.place = pygame.Rect()
        """Where the caret was drawn."""
        self._from_end = 0
        """Counted from there, it stays put if the widget refuses or changes what was typed."""

    def start(self) -> None:
        self.draft, self._from_end, self.all_selected = "", 0, False

    def caret_in(self, text: str) -> int:
        return max(0, len(text) - self._from_end)

    def insert(self, text: str, typed: str) -> str:
        """Return the text with more at the caret."""
        if self.all_selected:
            text, self.all_selected = "", False
        at, self.draft = self.caret_in(text), ""
        typed = _CONTROL_CODES.sub(" ", typed)[: max(0, _LONGEST - len(text))]
        return text[:at] + typed + text[at:]

    def press(self, text: str, key: str) -> str:
        """Return the text after a key, which may only move the caret."""
        if key == "paste":
            with contextlib.suppress(pygame.error, UnicodeError):
                return self.insert(text, pygame.scrap.get_text().strip("\r\n"))
        if key == "select_all":
            self._from_end, self.all_selected = 0, True
        elif self.all_selected and key in ("backspace", "delete"):
            return self.insert(text, "")
        elif self.all_selected and key in ("left", "right", "home", "end"):
            key, self.all_selected = {"left": "home"}.get(key, key), False
        at, ends = self.caret_in(text), [0, *letter_ends(text)]
        left = max((end for end in ends if end < at), default=0)
        right = min((end for end in ends if end > at), default=len(text))
        if key == "backspace":
            text, at = text[:left] + text[at:], left
        elif key == "delete":
            text = text[:at] + text[right:]
        at = {"left": left, "right": right, "home": 0, "end": len(text)}.get(key, at)
        self._from_end = len(text) - at
        return text
