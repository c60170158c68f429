"""Works the HUD's controls with the mouse, the keys or a gamepad, and types into menus."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol, runtime_checkable

import pygame

from gamefeatures import Button, Controller, Element, Slider, TextField, Tooltip
from gamefeatures_display.drawing.nodes import Control, Item
from gamefeatures_display.drawing.panes import Pane, Port, Spot
from gamefeatures_display.editor import Editor
from gamefeatures_display.focus import Target, first_of, next_to, targets_in
from gamefeatures_topdown import Vec

STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_TYPED = {"enter": "\n", "backspace": "\b", "tab": "\t"}
_PAGES = {"page_up": -1, "pad_left_shoulder": -1, "page_down": 1, "pad_right_shoulder": 1}
_CONFIRM = ("enter", "keypad_enter", "pad_a")


@runtime_checkable
class TakesText(Protocol):
    """A widget that can be typed into."""

    def type(self, text: str) -> None:
        """Take typed text. A line feed is Enter, and a backspace or a tab is that key."""


class Buttons:
    """The controls on the screen, and which of them is pointed at or has the focus."""

    def __init__(self) -> None:
        self.editor = Editor()
        self.pointer: Vec | None = None
        self.by_keys = False
        """Whether the keys or a gamepad have moved the focus since the pointer last moved."""
        self._panes: list[Pane] = []
        self._in_menu = False
        self._active: Pane | None = None
        """The pane whose focus counts."""
        self._drag: Callable[[Controller, Vec], None] | None = None

    @property
    def shown(self) -> list[tuple[pygame.Rect, Control]]:
        """The controls that are in view and take input."""
        found = [(s.seen, pane.items[s.number]) for pane in self._panes for s in pane.sight.spots]
        return [(rect, item) for rect, item in found if not isinstance(item, Tooltip)]

    @property
    def engaged(self) -> bool:
        """Whether the keys work the controls of a slot or a pin, and not the game."""
        return not self._in_menu and bool(self._focus() and (self.by_keys or self.edited()))

    def show(self, panes: list[Pane], in_menu: bool) -> None:
        """Take the panes that have just been drawn and take input, from the bottom up."""
        if in_menu and panes != self._panes:
            self._active, self._drag = panes[0], None
            self.editor.start()
            if panes[0].focus is None and isinstance(next(iter(panes[0].items), None), TextField):
                panes[0].focus = 0
        elif self._active and self._active not in panes:
            self._active, self._drag, self.by_keys = None, None, False
        self._panes, self._in_menu = panes, in_menu

    def covers(self, point: Vec) -> bool:
        """Return whether a panel or a control is there."""
        return self._pane_at(point) is not None

    def pointed(self) -> Target | None:
        """Return what the keys have chosen, or else what is under the pointer."""
        if self.by_keys and self._active:
            spots = (each for each in self._active.sight.spots if each.number == self._active.focus)
            return next(((self._active, spot) for spot in spots), None)
        return max(self._hovered(), key=lambda each: each[1].box.role == "control", default=None)

    def tip(self) -> tuple[Element, pygame.Rect] | None:
        """Return the tip to show, and what it must not cover."""
        targets = filter(None, [self.pointed()]) if self.by_keys else self._hovered()
        for pane, spot in () if self._drag else targets:
            if spot.tip is not None and isinstance(found := pane.items[spot.tip], Tooltip):
                return found.tip, spot.seen
        return None

    def edited(self) -> tuple[Pane, int] | None:
        """Return the pane and the number of the text field that takes what is typed."""
        if (focus := self._focus()) and isinstance(item := focus[0].items[focus[1]], TextField):
            return None if is_disabled(item) else focus
        return None

    def move(self, player: Controller | None, pointer: Vec) -> None:
        if pointer != self.pointer:
            self.pointer, self.by_keys = pointer, False
            if player and self._drag:
                self._drag(player, pointer)

    def let_go(self) -> None:
        self._drag = None

    def click(self, player: Controller) -> bool:
        """Press what is under the pointer, and return whether anything was."""
        self.by_keys, pointer = False, self.pointer or (-1, -1)
        if pane := self._pane_at(pointer):
            for port in pane.sight.ports:
                if port.seen.collidepoint(pointer) and self._grab_bar(pane, port, pointer):
                    return True
        target = self.pointed()
        if target is None or target[1].box.role != "control":
            self._active = self._active if self._in_menu else None
            return False
        pane, spot = target
        self._active, pane.focus = pane, spot.number
        self.editor.start()
        if isinstance(pane.items[spot.number], Slider):
            self._drag = partial(self._slide, pane, spot)
            self._drag(player, pointer)
        elif isinstance(pane.items[spot.number], Button):
            self._confirm(player, pane.items[spot.number])
        return True

    def wheel(self, notches: int) -> bool:
        """Scroll what is under the pointer, or else a menu. Return whether anything can."""
        pointer = self.pointer or (-1, -1)
        pane = self._pane_at(pointer) or (self._active if self._in_menu else None)
        if pane is None:
            return False
        under = [port for port in pane.sight.ports if port.seen.collidepoint(pointer)]
        for port in under[::-1] or pane.sight.ports[:1]:
            if pane.scroll(port, notches * min(port.rect.height // 2, _line_height())):
                break
        return bool(pane.sight.ports)

    def enter_panels(self) -> bool:
        """Let the keys work the slots' controls, and return whether there are any."""
        targets = targets_in(self._panes)
        earlier = [each for each in targets if each[0].focus == each[1].number]
        own = [each for each in earlier if each[0] is self._active]
        return self._choose(first_of(own or earlier or targets))

    def press(self, player: Controller, key: str, repeated: bool = False) -> bool:
        """Let a key work a menu, or controls that are `engaged`, and return whether it did."""
        widget, name = player.hud.focus, key.removeprefix("pad_")
        focus, edited = self._focus(), self.edited()
        # Enter presses what the arrows chose, never what the mouse happens to rest on.
        item = focus[0].items[focus[1]] if focus and (self.by_keys or edited) else None
        if edited and self.editor.draft:
            return True  # The keys are the input method's.
        if widget is None and key in ("escape", "pad_b", "pad_back", "f6"):
            self._active, self.by_keys = None, False
        elif edited and _edits(key):
            self._edit(player, edited, lambda text: self.editor.press(text, key))
        elif isinstance(widget, TakesText) and key in _TYPED and not (key == "enter" and item):
            widget.type(_TYPED[key])
        elif isinstance(item, Slider) and name in ("left", "right"):
            step = item.step or (item.maximum - item.minimum) / 20
            self._enter(player, item, item.value + step * STEPS[name][0])
        elif name in STEPS or key == "tab":
            return self._step(name, repeated)
        elif key in _CONFIRM:
            first = None if item else first_of(targets_in(self._panes))
            if (item := item or (first and first[0].items[first[1].number])) is None:
                return False
            self._confirm(player, item)
        else:
            if key in _PAGES and (pane := self._active) and (port := self._port_of(pane)):
                pane.scroll(port, _PAGES[key] * port.rect.height * 7 // 8)
            return False
        return True

    def type(self, player: Controller, typed: str) -> None:
        if edited := self.edited():
            self._edit(player, edited, lambda text: self.editor.insert(text, typed))
        elif isinstance(widget := player.hud.focus, TakesText):
            widget.type(typed)

    def _focus(self) -> tuple[Pane, int] | None:
        pane = self._active
        return (pane, pane.focus) if pane and pane.focus is not None else None

    def _pane_at(self, point: Vec) -> Pane | None:
        dot = pygame.Rect(point, (1, 1))
        return next((p for p in reversed(self._panes) if dot.collidelist(p.sight.solid) >= 0), None)

    def _hovered(self) -> list[Target]:
        """Return the spots under the pointer, innermost first."""
        if (point := self.pointer) is None:
            return []
        top = self._pane_at(point)
        panes = self._panes[self._panes.index(top) :] if top else self._panes
        return [(p, s) for p in panes for s in p.sight.spots if s.seen.collidepoint(point)][::-1]

    def _port_of(self, pane: Pane) -> Port | None:
        """Return the port that has the focus, or else the first."""
        around = [spot.ports for spot in pane.sight.spots if spot.number == pane.focus]
        return around[0][-1] if around and around[0] else next(iter(pane.sight.ports), None)

    def _choose(self, target: Target | None) -> bool:
        if target is not None:
            self._active, self.by_keys = target[0], True
            self.editor.start()
            target[0].choose(target[1])
        return target is not None

    def _step(self, name: str, repeated: bool) -> bool:
        """Move the focus. If nothing has it, the main button gets it."""
        targets, (across, down) = targets_in(self._panes), STEPS.get(name, (0, 0))
        pane, port = self._active, self._active and self._port_of(self._active)
        pointed = self.pointed()
        at = self._focus() if self.by_keys or self.edited() else None
        at = at or (pointed and (pointed[0], pointed[1].number))
        here = next((each for each in targets if (each[0], each[1].number) == at), None)
        if here is None or not here[1].seen:
            inside = [each for each in targets if here and each[1].ports == here[1].ports]
            target = first_of(inside or targets)
        elif name == "tab":
            way = -1 if pygame.key.get_mods() & pygame.KMOD_SHIFT else 1
            target = targets[(targets.index(here) + way) % len(targets)]
        else:
            target = next_to(here, targets, across, down)
        if pane and port and down and not (target and port in target[1].ports):
            # Text beyond a list's last control, or with none, is scrolled through first.
            is_text = not any(port in spot.ports for _, spot in targets)
            if (is_text or (here and port in here[1].ports)) and pane.scroll(
                port, down * min(port.rect.height // 2, _line_height())
            ):
                return True
        if target is None and here and down and not repeated:
            target = targets[0 if down > 0 else -1]
        return self._choose(target or here)

    def _confirm(self, player: Controller, item: Item) -> None:
        if isinstance(item, TextField) and not item.on_enter:
            if self._in_menu:
                self._step("tab", repeated=False)
            else:
                self._active = None
        elif isinstance(item, Button | TextField) and not is_disabled(item):
            # It is that of the last frame, and may have gone since.
            with contextlib.suppress(KeyError):
                player.hud.click(item)

    def _enter(self, player: Controller, item: Slider | TextField, value: float | str) -> None:
        if not is_disabled(item):
            with contextlib.suppress(KeyError):
                player.hud.enter(item, value)

    def _edit(self, player: Controller, at: tuple[Pane, int], change: Callable[[str], str]) -> None:
        field = at[0].items[at[1]]
        if isinstance(field, TextField) and (text := change(field.text)) != field.text:
            self._enter(player, field, text)
            at[0].items[at[1]] = replace(field, text=text)  # More may be typed in this frame.

    def _slide(self, pane: Pane, spot: Spot, player: Controller, pointer: Vec) -> None:
        if pane.focus is not None and isinstance(slider := pane.items[pane.focus], Slider):
            left, _, long, _ = spot.box.inner
            part = (pointer[0] - spot.rect.x - left) / long
            value = slider.nearest(slider.minimum + part * (slider.maximum - slider.minimum))
            if value != slider.value:
                self._enter(player, slider, value)
                pane.items[pane.focus] = replace(slider, value=value)

    def _grab_bar(self, pane: Pane, port: Port, pointer: Vec) -> bool:
        if pointer[0] < port.rect.right - port.bar:
            return False
        top, long = thumb_of(pane, port)
        grip = pointer[1] - top if top <= pointer[1] < top + long else long / 2

        def drag(player: Controller | None, to: Vec) -> None:
            part = (to[1] - grip - port.rect.y) / max(1, port.rect.height - long)
            pane.scroll(port, round(part * port.reach) - pane.offsets[port.number])

        drag(None, pointer)
        self._drag = drag
        return True


def is_disabled(item: Item) -> bool:
    return not isinstance(item, Tooltip) and "disabled" in item.style.split()


def thumb_of(pane: Pane, port: Port) -> tuple[int, int]:
    """Return the top and the length of the part of a scroll bar that moves."""
    height = port.rect.height
    long = max(height // 8, height * height // (height + port.reach))
    return port.rect.y + (height - long) * pane.offsets[port.number] // port.reach, long


def _line_height() -> int:
    return pygame.display.get_window_size()[1] // 10


def _edits(key: str) -> bool:
    """Return whether a key is a text field's. Those that type something do so by themselves."""
    is_function_key = key[0] == "f" and key[1:].isdigit()
    leaves = key in ("up", "down", "tab", "escape", "quit", *_CONFIRM, *_PAGES)
    return not (is_function_key or leaves or key.startswith(("pad_", "mouse_", "wheel_")))
