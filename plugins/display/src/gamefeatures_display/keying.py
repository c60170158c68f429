"""Works the HUD's controls with the keys or a gamepad, and types into menus."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, runtime_checkable

from gamefeatures import Button, Controller, Slider, TextField
from gamefeatures_display.buttons import STEPS, Buttons, click, enter
from gamefeatures_display.drawing.nodes import Item
from gamefeatures_display.drawing.panes import Pane
from gamefeatures_display.focus import first_of, targets_in

_TYPED = {"enter": "\n", "backspace": "\b", "tab": "\t"}
_PAGES = {"page_up": -1, "pad_left_shoulder": -1, "page_down": 1, "pad_right_shoulder": 1}
_CONFIRM = ("enter", "keypad_enter", "pad_a")


@runtime_checkable
class TakesText(Protocol):
    """A widget that can be typed into."""

    def type(self, text: str) -> None:
        """Take typed text. A line feed is Enter, and a backspace or a tab is that key."""


class Keying:
    """What keys and typed text do to the controls."""

    def __init__(self, buttons: Buttons) -> None:
        self._buttons = buttons

    def press(self, player: Controller, key: str, repeated: bool = False) -> bool:
        """Let a key work a menu, or controls that are `engaged`, and return whether it did."""
        widget, name = player.hud.focus, key.removeprefix("pad_")
        focus, edited = self._buttons.focus(), self._buttons.edited()
        # Enter presses what the arrows chose, never what the mouse happens to rest on.
        item = focus[0].items[focus[1]] if focus and (self._buttons.by_keys or edited) else None
        if edited and self._buttons.editor.draft:
            return True  # The keys are the input method's.
        if widget is None and key in ("escape", "pad_b", "pad_back", "f6"):
            self._buttons.active, self._buttons.by_keys = None, False
        elif edited and _edits(key):
            self._edit(player, edited, lambda text: self._buttons.editor.press(text, key))
        elif isinstance(widget, TakesText) and key in _TYPED and not (key == "enter" and item):
            widget.type(_TYPED[key])
        elif isinstance(item, Slider) and name in ("left", "right"):
            step = item.step or (item.maximum - item.minimum) / 20
            enter(player, item, item.value + step * STEPS[name][0])
        elif name in STEPS or key == "tab":
            return self._buttons.step(name, repeated)
        elif key in _CONFIRM:
            first = None if item else first_of(targets_in(self._buttons.panes))
            if (item := item or (first and first[0].items[first[1].number])) is None:
                return False
            self._confirm(player, item)
        else:
            if (
                key in _PAGES
                and (pane := self._buttons.active)
                and (port := self._buttons.port_of(pane))
            ):
                pane.scroll(port, _PAGES[key] * port.rect.height * 7 // 8)
            return False
        return True

    def type(self, player: Controller, typed: str) -> None:
        if edited := self._buttons.edited():
            self._edit(player, edited, lambda text: self._buttons.editor.insert(text, typed))
        elif isinstance(widget := player.hud.focus, TakesText):
            widget.type(typed)

    def _confirm(self, player: Controller, item: Item) -> None:
        if isinstance(item, TextField) and not item.on_enter:
            if self._buttons.in_menu:
                self._buttons.step("tab", repeated=False)
            else:
                self._buttons.active = None
        elif isinstance(item, Button | TextField):
            click(player, item)

    def _edit(self, player: Controller, at: tuple[Pane, int], change: Callable[[str], str]) -> None:
        field = at[0].items[at[1]]
        if isinstance(field, TextField) and (text := change(field.text)) != field.text:
            enter(player, field, text)
            at[0].items[at[1]] = replace(field, text=text)  # More may be typed in this frame.


def _edits(key: str) -> bool:
    """Return whether a key is a text field's. Those that type something do so by themselves."""
    is_function_key = key[0] == "f" and key[1:].isdigit()
    leaves = key in ("up", "down", "tab", "escape", "quit", *_CONFIRM, *_PAGES)
    return not (is_function_key or leaves or key.startswith(("pad_", "mouse_", "wheel_")))
