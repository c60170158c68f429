"""Draws a player's slots and layers, and works their buttons."""

from __future__ import annotations

import contextlib
from typing import Protocol, runtime_checkable

import pygame

from gamefeatures import Button, Controller, Element, Pin
from gamefeatures_display.drawing.layout import Blit, Box, Layout
from gamefeatures_display.drawing.pictures import Pictures
from gamefeatures_display.drawing.scene import Scene
from gamefeatures_display.drawing.theme import TEXT
from gamefeatures_display.drawing.typesetter import Typesetter
from gamefeatures_display.drawing.view import View
from gamefeatures_topdown import Vec

_PLACES = {
    f"HUD.Slot.{row + column or 'Center'}": (across / 2, down / 2)
    for down, row in enumerate(("Top", "", "Bottom"))
    for across, column in enumerate(("Left", "", "Right"))
} | {"HUD.Layer.Game": (0.5, 0.5)}
_MENUS = ("HUD.Layer.GameMenu", "HUD.Layer.Menu", "HUD.Layer.Modal")
_STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_MARGIN = 18


@runtime_checkable
class TakesText(Protocol):
    def type(self, text: str) -> None:
        """Take typed text. A line feed is Enter, and a backspace is that key."""


class HudPainter:
    def __init__(self, pictures: Pictures) -> None:
        self.typesetter = Typesetter()
        self.draws_pointer = False
        self._layout = Layout(pictures, self.typesetter)
        self._buttons: list[tuple[pygame.Rect, Button]] = []
        self._panels: list[pygame.Rect] = []
        """What the slots along the edges covered in the last frame."""
        self._cursor: Vec | None = None
        """What is pointed at: by the mouse, or by the arrow keys since it last moved."""
        self._pointer: Vec = (0, 0)
        self._slots: tuple[object, list[tuple[Box, Vec]]] = (None, [])

    def draw(
        self,
        surface: pygame.Surface,
        player: Controller | None,
        scene: Scene | None,
        view: View,
        pointer: Vec,
        overlay: Element | None,
    ) -> None:
        self.typesetter.scale = max(0.4, min(surface.height / 720, surface.width / 1180))
        self._buttons, self.draws_pointer = [], False
        if pointer != self._pointer:
            self._cursor = self._pointer = pointer
        menus: list[Element] = [overlay] if overlay else []
        if player is not None:
            views = [player.hud.view(layer) for layer in _MENUS]
            menus = [each for each in views if each.children] + menus
            slots = self._slots_of(player, surface.size, bool(menus))
            pins = [pin for box, _ in slots for pin in box.pins]
            if scene is not None:
                surface.fblits(
                    [b for p in pins if p.actor_id for b in self._pinned(p, scene, view)]
                )
            covered = [(self._put(surface, box, place), place) for box, place in slots]
            self._panels = [rect for rect, place in covered if place != (0.5, 0.5)]
            for pin in pins if not menus else ():
                if pin.actor_id is None:
                    self.draws_pointer = True
                    surface.fblits(self._centred(pin, pointer))
        for depth, menu in enumerate(menus):
            if depth or (scene and scene.world.game.map):
                surface.fill((95, 100, 115), special_flags=pygame.BLEND_RGB_MULT)
            self._buttons = []
            self._put(surface, self._layout.box(menu, 0.5), (0.5, 0.5))
        if (pointed := self._pointed()) and "disabled" not in pointed[1].style:
            surface.blit(self._layout.plate(*pointed[0].size, TEXT, TEXT, 30), pointed[0])

    def press(self, player: Controller, key: str, pointer: Vec) -> bool:
        """Let a key work the buttons, and return whether it did."""
        focus, name = player.hud.focus, key.removeprefix("pad_")
        # Enter presses what the arrows chose, never what the mouse happens to rest on.
        by_arrows = self._cursor != self._pointer and self._pointed()
        if key == "mouse_left":
            self._cursor = self._pointer = pointer
        elif focus is None:
            return False
        elif isinstance(focus, TakesText) and (
            key == "backspace" or (key == "enter" and not by_arrows)
        ):
            focus.type("\n" if key == "enter" else "\b")
            return True
        elif name in _STEPS and self._buttons:
            self._step(*_STEPS[name])
            return True
        elif key not in ("enter", "pad_a"):
            return False
        pointed = self._pointed() if key == "mouse_left" else by_arrows or self._first()
        if pointed is not None and "disabled" not in pointed[1].style:
            # The button is that of the last frame, and may have gone since.
            with contextlib.suppress(KeyError):
                player.hud.click(pointed[1])
        return pointed is not None

    def type(self, player: Controller, text: str) -> None:
        if isinstance(focus := player.hud.focus, TakesText):
            focus.type(text)

    def _slots_of(
        self, player: Controller, size: tuple[int, int], paused: bool
    ) -> list[tuple[Box, Vec]]:
        """Ask the widgets once in a tick, however many frames it has."""
        moment = player.id, player.world.ticks, size
        if self._slots[0] != moment or paused:
            boxes = [
                (self._layout.box(player.hud.view(slot), at[0]), at) for slot, at in _PLACES.items()
            ]
            self._slots = moment, boxes
        return self._slots[1]

    def _put(self, surface: pygame.Surface, box: Box, place: Vec) -> pygame.Rect:
        margin = _MARGIN * self.typesetter.scale
        x = round(margin + (surface.width - 2 * margin - box.width) * place[0])
        y = round(margin + (surface.height - 2 * margin - box.height) * place[1])
        surface.fblits([(picture, (x + dx, y + dy)) for picture, (dx, dy) in box.blits])
        self._buttons += [(rect.move(x, y), button) for rect, button in box.buttons]
        return pygame.Rect(x, y, box.width, box.height)

    def _pinned(self, pin: Pin, scene: Scene, view: View) -> list[Blit]:
        if (actor := scene.world.actor(pin.actor_id or 0)) is None:
            return []
        (x, y), (width, height) = view.on_screen(scene.position(actor)), view.size
        if pin.on_screen:
            # Where the line from the middle to the actor leaves the window.
            dx, dy, inset = x - width / 2, y - height / 2, 1.5 * _MARGIN * self.typesetter.scale
            over = max(
                1.0, abs(dx) / max(1, width / 2 - inset), abs(dy) / max(1, height / 2 - inset)
            )
            x, y = width / 2 + dx / over, height / 2 + dy / over
            while (
                over > 1
                and pygame.Rect(x - 16, y - 16, 32, 32).collidelist(self._panels) >= 0
                and over < 1e3
            ):
                over *= 1.04
                x, y = width / 2 + dx / over, height / 2 + dy / over
        return (
            self._centred(pin, (x, y)) if -200 < x < width + 200 and -200 < y < height + 200 else []
        )

    def _centred(self, pin: Pin, at: Vec) -> list[Blit]:
        box, scale = self._layout.box(pin.child, 0.5), self.typesetter.scale
        x = round(at[0] + pin.offset[0] * scale) - box.width // 2
        y = round(at[1] + pin.offset[1] * scale) - box.height // 2
        return [(picture, (x + dx, y + dy)) for picture, (dx, dy) in box.blits]

    def _pointed(self) -> tuple[pygame.Rect, Button] | None:
        cursor = self._cursor
        return next(
            (each for each in self._buttons if cursor and each[0].collidepoint(cursor)), None
        )

    def _first(self) -> tuple[pygame.Rect, Button] | None:
        return min(self._buttons, key=lambda each: "primary" not in each[1].style, default=None)

    def _step(self, across: int, down: int) -> None:
        """Point at the nearest button in a direction; or if none is pointed at, at the main one."""
        if (pointed := self._pointed()) is None:
            self._cursor = first[0].center if (first := self._first()) else None
            return
        x, y = pointed[0].center
        ways = [
            (
                (r.centerx - x) * across + (r.centery - y) * down,
                abs((r.centerx - x) * down + (r.centery - y) * across),
                r.center,
            )
            for r, _ in self._buttons
        ]
        ahead = [(far + 2 * aside, centre) for far, aside, centre in ways if far > 8]
        self._cursor = min(ahead)[1] if ahead else self._cursor
