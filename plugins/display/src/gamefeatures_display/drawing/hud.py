"""Draws a player's slots and layers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import pygame

from gamefeatures import Controller, Element, Pin
from gamefeatures_display.buttons import Buttons
from gamefeatures_display.drawing.layout import Box, Layout
from gamefeatures_display.drawing.pictures import Pictures
from gamefeatures_display.drawing.scene import Scene
from gamefeatures_display.drawing.theme import TEXT
from gamefeatures_display.drawing.typesetter import Typesetter
from gamefeatures_display.drawing.view import View
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors
from gamefeatures_topdown import Vec

_PLACES = {
    f"HUD.Slot.{row + column or 'Center'}": (across / 2, down / 2)
    for down, row in enumerate(("Top", "", "Bottom"))
    for across, column in enumerate(("Left", "", "Right"))
} | {"HUD.Layer.Game": (0.5, 0.5)}
_MENUS = ("HUD.Layer.GameMenu", "HUD.Layer.Menu", "HUD.Layer.Modal")
_MARGIN = 18


class HudPainter:
    """The painter of one player's HUD, and of the pointer."""

    def __init__(
        self, pictures: Pictures, typesetter: Typesetter, buttons: Buttons, errors: MediaErrors
    ) -> None:
        self.typesetter = typesetter
        self.draws_pointer = False
        self._layout = Layout(pictures, self.typesetter, errors)
        self._buttons, self._errors = buttons, errors
        self._panels: list[pygame.Rect] = []
        """What the slots along the edges covered in the last frame."""
        self._slots: tuple[object, list[tuple[Box, Vec]]] = (None, [])

    def forget(self) -> None:
        self.typesetter.forget()
        self._slots = None, []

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
        self._buttons.shown, self.draws_pointer = [], False
        self._buttons.follow(pointer)
        menus: list[Element] = [overlay] if overlay else []
        if player is not None:
            views = [player.hud.view(layer) for layer in _MENUS]
            menus = [each for each in views if each.children] + menus
            slots = self._slots_of(player, surface.size, bool(menus))
            pins = [pin for box, _ in slots for pin in box.pins]
            for pin in pins:
                if scene is not None and pin.actor_id:
                    self._put_pin(surface, pin, partial(self._place_of, pin, scene, view))
            covered = [(self._put(surface, box, place), place) for box, place in slots]
            self._panels = [rect for rect, place in covered if place != (0.5, 0.5)]
            for pin in pins if not menus else ():
                if pin.actor_id is None:
                    self.draws_pointer = True
                    self._put_pin(surface, pin, lambda: pointer)
        for depth, menu in enumerate(menus):
            if depth or (scene and scene.world.game.map):
                surface.fill((95, 100, 115), special_flags=pygame.BLEND_RGB_MULT)
            self._buttons.shown = []
            self._put(surface, self._layout.box(menu, 0.5), (0.5, 0.5))
        if (pointed := self._buttons.pointed()) and "disabled" not in pointed[1].style:
            surface.blit(self._layout.plate(*pointed[0].size, TEXT, TEXT, 30), pointed[0])

    def draw_message(self, surface: pygame.Surface, message: Element) -> None:
        self._put(surface, self._layout.box(message, 0.5), (0.5, 1.0))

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
        self._buttons.shown += [(rect.move(x, y), button) for rect, button in box.buttons]
        return pygame.Rect(x, y, box.width, box.height)

    def _place_of(self, pin: Pin, scene: Scene, view: View) -> Vec | None:
        if (actor := scene.world.actor(pin.actor_id or 0)) is None:
            return None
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
        return (x, y) if -200 < x < width + 200 and -200 < y < height + 200 else None

    def _put_pin(self, surface: pygame.Surface, pin: Pin, place: Callable[[], Vec | None]) -> None:
        try:
            if (at := place()) is not None:
                box, scale = self._layout.box(pin.child, 0.5), self.typesetter.scale
                x = round(at[0] + pin.offset[0] * scale) - box.width // 2
                y = round(at[1] + pin.offset[1] * scale) - box.height // 2
                surface.fblits([(picture, (x + dx, y + dy)) for picture, (dx, dy) in box.blits])
        except BAD_VALUE as error:
            self._errors.note("A widget's Pin cannot be drawn", error)
