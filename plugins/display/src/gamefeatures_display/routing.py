"""Decides whether the HUD or the world gets each key and click."""

from __future__ import annotations

import math

import pygame

from gamefeatures import Controller
from gamefeatures_display.buttons import Buttons
from gamefeatures_display.clicking import Clicking
from gamefeatures_display.devices import Devices
from gamefeatures_display.drawing.view import View
from gamefeatures_display.keying import Keying
from gamefeatures_input import Keys
from gamefeatures_topdown import Vec, Viewport, WorldClicked

_CLICKS = {f"mouse_{name}": name for name in ("left", "middle", "right")} | {
    "pad_a": "left",
    "pad_x": "right",
}
_WHEEL = {"wheel_up": -1, "wheel_down": 1}
_ARROWS = ("up", "down", "left", "right")
_TO_PANELS = ("tab", "f6", "pad_back", *_ARROWS, *(f"pad_{name}" for name in _ARROWS))
"""These take the focus to the slots' controls, unless the game has a use for them."""
_REPEATING = (*_TO_PANELS[3:], "tab", "backspace", "delete", "page_up", "page_down")
_DEAD_ZONE = 0.2


class Router:
    """What stands between the devices and a player's keys."""

    def __init__(self, devices: Devices, buttons: Buttons, view: View) -> None:
        self._devices, self._buttons, self._view = devices, buttons, view
        self._clicking, self._keying = Clicking(buttons), Keying(buttons)
        self._stick_step = ""
        self._has_arrow = False

    @property
    def arrow(self) -> Vec | None:
        """Where the pointer that a stick moves is, while that is to be seen."""
        devices = self._devices
        in_use = self._has_arrow and devices.on_pad and self._view.is_free and not devices.in_menu
        return devices.pointer if in_use and not self._buttons.by_keys else None

    @property
    def pointer(self) -> Vec | None:
        """Where in the window the player points, by any means."""
        if not self._devices.on_pad:
            return self._devices.pointer
        return self.arrow if self._view.is_free else self._view.ahead_of_focus()

    def hear(self, player: Controller, event: pygame.Event) -> None:
        """Take what is typed, which is no key."""
        buttons = self._buttons
        if event.type == pygame.TEXTINPUT:
            self._keying.type(player, event.text)
        elif event.type == pygame.TEXTEDITING and buttons.edited():
            buttons.editor.draft = event.text
        elif event.type == pygame.KEYDOWN and buttons.edited() and (name := _shortcut(event)):
            self._keying.press(player, name)

    def takes(self, player: Controller, key: str, value: Vec, went_down: bool) -> bool:
        """Offer a key's move to the controls, and return whether one took it."""
        buttons, is_engaged = self._buttons, bool(player.hud.focus or self._buttons.engaged)
        if key.startswith("mouse_"):
            self._clicking.move(player, self._devices.pointer)
        if key == "pad_left_stick" and player.hud.focus:
            self._step_by_stick(player, *value)
        if not went_down:
            if key in ("mouse_left", "pad_a") and not value[0]:
                self._clicking.let_go()
            return False
        if key == "mouse_left" or (key == "pad_a" and self.arrow):
            return self._clicking.click(player)
        if key in _WHEEL:
            return self._clicking.wheel(_WHEEL[key])
        if is_engaged:
            if (taken := self._keying.press(player, key)) and key in _REPEATING:
                self._devices.repeat(key)
            return taken
        keys = player.get(Keys)
        return key in _TO_PANELS and not (keys and keys.is_bound(key)) and buttons.enter_panels()

    def reaches_world(self, player: Controller, key: str) -> bool:
        """Return whether a key that no control took passes the panels. If it is a click, say so."""
        pointer = self.pointer
        points = key.startswith(("mouse_", "wheel_")) or (key in _CLICKS and self.arrow)
        if points and self._buttons.covers(self._devices.pointer):
            return False
        if key in _CLICKS and pointer and not player.hud.focus:
            player.world.emit(WorldClicked(player, self._view.in_world(pointer), _CLICKS[key]))
        return True

    def finish(self, player: Controller, seconds: float) -> bool:
        """Act on what is held since the last frame. Return whether the HUD may have changed."""
        devices, view = self._devices, self._view
        if not devices.in_menu and self._stick_step:
            self._stick_step = ""
            devices.repeat("")
        if (key := devices.repeated(seconds)) and (player.hud.focus or self._buttons.engaged):
            self._keying.press(player, key, repeated=True)
        x, y = devices.stick
        if view.is_free and not devices.in_menu and (tilt := math.hypot(x, y)) > _DEAD_ZONE:
            (width, height), far = view.size, view.size[1] * seconds * (tilt - _DEAD_ZONE) * 1.5
            at = (
                devices.pointer
                if self._has_arrow or not devices.on_pad
                else (width / 2, height / 2)
            )
            devices.pointer = (
                max(0, min(width - 1, at[0] + x * far)),
                max(0, min(height - 1, at[1] + y * far)),
            )
            self._has_arrow = devices.on_pad = True
            self._clicking.move(player, devices.pointer)
        if viewport := player.get(Viewport):
            point = None if devices.in_menu else self.pointer
            is_clear = point and not self._buttons.covers(point)
            viewport.pointer = view.in_world(point) if point and is_clear else None
            viewport.bounds = view.bounds()
        return bool(key)

    def _step_by_stick(self, player: Controller, x: float, y: float) -> None:
        name = _ARROWS[2 + (x > 0)] if abs(x) > abs(y) else _ARROWS[y > 0]
        # It lets go later than it takes hold, so that a shaking thumb does not step twice.
        step = f"pad_{name}" if math.hypot(x, y) > (0.4 if self._stick_step else 0.6) else ""
        if step != self._stick_step:
            self._stick_step = step
            self._devices.repeat(step)
            if step:
                self._keying.press(player, step)


def _shortcut(event: pygame.Event) -> str:
    held = getattr(event, "mod", 0)
    # Windows reports AltGr as Ctrl and Alt.
    if held & (pygame.KMOD_CTRL | pygame.KMOD_GUI) and not held & pygame.KMOD_ALT:
        return {pygame.K_v: "paste", pygame.K_a: "select_all"}.get(event.key, "")
    return "paste" if event.key == pygame.K_INSERT and held & pygame.KMOD_SHIFT else ""
