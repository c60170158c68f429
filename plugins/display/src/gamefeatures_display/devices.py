"""From pygame's events to the plain names of keys."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator

import pygame
from pygame._sdl2 import controller

from gamefeatures_display.keyboard import key_name
from gamefeatures_input import KEY_NAMES

Move = tuple[str, float, float]

_FIRST_REPEAT, _NEXT_REPEAT = 0.4, 0.06
_MOUSE = {1: "mouse_left", 2: "mouse_middle", 3: "mouse_right", 6: "mouse_back", 7: "mouse_forward"}
_PAD_BUTTONS = {
    getattr(pygame, f"CONTROLLER_BUTTON_{theirs}"): f"pad_{ours}"
    for theirs, ours in {
        **{name.upper(): name for name in ("a", "b", "x", "y", "start", "back")},
        **{f"DPAD_{name.upper()}": name for name in ("up", "down", "left", "right")},
        **{f"{side.upper()}SHOULDER": f"{side}_shoulder" for side in ("left", "right")},
        **{f"{side.upper()}STICK": f"{side}_stick_click" for side in ("left", "right")},
    }.items()
}
_PAD_AXES = {
    pygame.CONTROLLER_AXIS_LEFTX: ("pad_left_stick", 0),
    pygame.CONTROLLER_AXIS_LEFTY: ("pad_left_stick", 1),
    pygame.CONTROLLER_AXIS_RIGHTX: ("pad_right_stick", 0),
    pygame.CONTROLLER_AXIS_RIGHTY: ("pad_right_stick", 1),
    pygame.CONTROLLER_AXIS_TRIGGERLEFT: ("pad_left_trigger", 0),
    pygame.CONTROLLER_AXIS_TRIGGERRIGHT: ("pad_right_trigger", 0),
}


class Devices:
    """The keyboard, the mouse and the gamepads, with what is held on each."""

    def __init__(self) -> None:
        self.pointer: tuple[float, float] = pygame.mouse.get_pos()
        self.on_pad = True
        """Whether there is no pointer: the mouse has not moved, or a gamepad was used since."""
        self.in_menu = False
        self._pads: dict[int, controller.Controller] = {}
        self._axes: dict[str, list[float]] = {}
        self._down: set[str] = set()
        self._motion = False
        self._repeating, self._repeat_in = "", 0.0
        with contextlib.suppress(RuntimeError):  # The game goes on without gamepads.
            controller.init()

    @property
    def stick(self) -> list[float]:
        return self._axes.get("pad_left_stick", [0.0, 0.0])

    def repeat(self, key: str) -> None:
        """Have a key repeat until it goes up."""
        self._repeating, self._repeat_in = key, _FIRST_REPEAT

    def repeated(self, seconds: float) -> str:
        """Let time pass, and return the key that repeats now, if one does."""
        self._repeat_in -= seconds
        if self._repeat_in > 0:
            return ""
        self._repeat_in = _NEXT_REPEAT
        return self._repeating

    def translate(self, event: pygame.Event) -> Iterator[Move]:
        """Yield each key that an event moves, with its new value."""
        match event.type:
            case pygame.QUIT:
                yield from _tap("quit")
            case pygame.KEYDOWN | pygame.KEYUP:
                if name := key_name(event):
                    yield name, float(event.type == pygame.KEYDOWN), 0.0
            case pygame.MOUSEMOTION:
                self.pointer, self.on_pad = event.pos, False
                yield "mouse_motion", event.rel[0], event.rel[1]
                self._motion = True
            case pygame.MOUSEBUTTONDOWN | pygame.MOUSEBUTTONUP if event.button in _MOUSE:
                self.pointer, self.on_pad = event.pos, False
                yield _MOUSE[event.button], float(event.type == pygame.MOUSEBUTTONDOWN), 0.0
            case pygame.MOUSEWHEEL if event.y:
                yield from _tap("wheel_up" if event.y > 0 else "wheel_down")
            case _:
                yield from self._from_pad(event)

    def motion_has_stopped(self) -> bool:
        """Return True once after each frame in which the mouse moved."""
        moved, self._motion = self._motion, False
        return moved

    def went_down(self, key: str, x: float, y: float) -> bool:
        was_down, is_down = key in self._down, math.hypot(x, y) >= 0.5 and key != "mouse_motion"
        (self._down.add if is_down else self._down.discard)(key)
        if key == self._repeating and not is_down:
            self._repeating = ""
        return is_down and not was_down

    def lean(self, size: tuple[int, int]) -> tuple[float, float]:
        """Return how far from the middle of the window the player is pointing, in pixels."""
        if self.on_pad:
            x, y = self._axes.get("pad_right_stick", (0.0, 0.0))
            return x * size[1] / 2, y * size[1] / 2
        if self.in_menu:
            return 0.0, 0.0
        return self.pointer[0] - size[0] / 2, self.pointer[1] - size[1] / 2

    def _from_pad(self, event: pygame.Event) -> Iterator[Move]:
        match event.type:
            case pygame.CONTROLLERDEVICEADDED:
                # It may have been pulled out again, or be another user's.
                with contextlib.suppress(RuntimeError):
                    pad = controller.Controller(event.device_index)
                    self._pads[pad.as_joystick().get_instance_id()] = pad
            case pygame.CONTROLLERDEVICEREMOVED:
                self._pads.pop(event.instance_id, None)
                self._axes.clear()
                yield from ((key, 0.0, 0.0) for key in sorted(KEY_NAMES) if key.startswith("pad_"))
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP:
                if name := _PAD_BUTTONS.get(event.button):
                    self.on_pad = True
                    yield name, float(event.type == pygame.CONTROLLERBUTTONDOWN), 0.0
            case pygame.CONTROLLERAXISMOTION if event.axis in _PAD_AXES:
                name, index = _PAD_AXES[event.axis]
                value = self._axes.setdefault(name, [0.0, 0.0])
                value[index] = max(-1.0, event.value / 32767)
                self.on_pad |= abs(value[index]) > 0.4
                yield name, value[0], value[1]


def _tap(key: str) -> Iterator[Move]:
    yield key, 1.0, 0.0
    yield key, 0.0, 0.0
