"""Draws a player's slots, pins and menus."""

from __future__ import annotations

from collections.abc import Hashable

import pygame

from gamefeatures import Controller, Element, Pin
from gamefeatures_display.buttons import Buttons
from gamefeatures_display.drawing.boxes import ENDLESS, Room
from gamefeatures_display.drawing.layout import Layout
from gamefeatures_display.drawing.leaves import Leaves
from gamefeatures_display.drawing.marks import Marks
from gamefeatures_display.drawing.nodes import Nodes, Reading
from gamefeatures_display.drawing.panes import Pane
from gamefeatures_display.drawing.pictures import Pictures
from gamefeatures_display.drawing.scene import Scene
from gamefeatures_display.drawing.typesetter import Typesetter
from gamefeatures_display.drawing.view import View
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors
from gamefeatures_topdown import Vec

# The slots at the top and the bottom come first, since those between them get what is left.
_PLACES = {
    f"HUD.Slot.{row + column or 'Center'}": (across / 2, down)
    for down, row in ((0.0, "Top"), (1.0, "Bottom"), (0.5, ""))
    for across, column in enumerate(("Left", "", "Right"))
} | {"HUD.Layer.Game": (0.5, 0.5)}
_MIDDLE = (0.5, 0.5)
_MENUS = ("HUD.Layer.GameMenu", "HUD.Layer.Menu", "HUD.Layer.Modal")
_MARGIN, _WIDEST_TIP = 18, 340


class HudPainter:
    """The painter of one player's HUD, and of the pointer."""

    def __init__(
        self, pictures: Pictures, typesetter: Typesetter, buttons: Buttons, errors: MediaErrors
    ) -> None:
        self.typesetter = typesetter
        self.draws_pointer = False
        self._pictures, self._buttons, self._errors = pictures, buttons, errors
        self._leaves, self._nodes = Leaves(pictures, typesetter), Nodes(errors)
        self._layout, self.marks = Layout(self._leaves, errors), Marks(self._leaves, buttons)
        self._window = self._safe = pygame.Rect()
        self._made_for: object = None
        self._asked: object = None
        self._pins: list[Pin] = []
        self._slots: list[Pane] = []
        self._edges: list[pygame.Rect] = []
        """What the slots along the edges cover."""
        self._panes: dict[Hashable, Pane] = {}
        self._used: set[Hashable] = set()
        self._menus: list[object] = []
        """The widgets whose ids are keys of panes, which no other may take meanwhile."""

    def forget(self) -> None:
        self.typesetter.forget()
        self._made_for = None

    def ask_again(self) -> None:
        """Have the next frame ask for the views, which it otherwise does once in a tick."""
        self._asked = None

    def draw(
        self,
        surface: pygame.Surface,
        player: Controller | None,
        scene: Scene | None,
        view: View,
        pointer: Vec | None,
        overlay: Element | None,
    ) -> None:
        self._measure(surface)
        self._used, self.draws_pointer = set(_PLACES), False
        menus = self._menus_of(player) + ([("overlay", overlay)] if overlay else [])
        moment = player and (player.id, player.world.ticks)
        if self._asked != moment or menus or player is None:
            self._asked = moment
            self._nodes.next_frame()
            self._lay_out_slots(player)
        pinned = self._put_pins(scene, view, None if menus else pointer)
        panes = [pane for pane, follows in pinned if not follows] + self._slots
        for pane in panes:
            self.marks.draw_pane(surface, pane)
        for depth, (key, menu) in enumerate(menus):
            if depth or (scene and scene.world.game.map):
                surface.fill((95, 100, 115), special_flags=pygame.BLEND_RGB_MULT)
            panes = [self._put(self._pane(key), self._nodes.read(menu), _MIDDLE, self._safe)]
            self.marks.draw_pane(surface, panes[0])
        self._buttons.show(panes, bool(menus))
        self.marks.draw_focus(surface)
        self._draw_tip(surface)
        for pane in (pane for pane, follows in pinned if follows):
            self.draws_pointer = True
            surface.fblits(pane.sight.blits)
        self._panes = {key: pane for key, pane in self._panes.items() if key in self._used}

    def draw_message(self, surface: pygame.Surface, message: Element) -> None:
        """Draw it above the HUD's bottom slots, or over them while a menu has dimmed them."""
        if message:
            reading = self._nodes.read(message)
            room = self._safe if self._menus else self._between_edges(reading, 0.5)
            pane = self._put(Pane(self._errors), reading, (0.5, 1.0), room)
            surface.fblits(pane.sight.blits)

    def _measure(self, surface: pygame.Surface) -> None:
        if self._made_for != (now := (surface.size, self._pictures.generation)):
            self.typesetter.scale = max(0.4, min(surface.height / 720, surface.width / 960))
            self._made_for, self._asked, self._window = now, None, surface.get_rect()
            self._safe = self._window.inflate((-2 * self._leaves.px(_MARGIN),) * 2)
            self._nodes.clear()

    def _pane(self, key: Hashable) -> Pane:
        self._used.add(key)
        return self._panes.get(key) or self._panes.setdefault(key, Pane(self._errors))

    def _menus_of(self, player: Controller | None) -> list[tuple[Hashable, Element]]:
        if player is None or player.hud.focus is None:
            self._menus = []
            return []
        views = [(layer, player.hud.view(layer)) for layer in _MENUS]
        stacks = {layer: player.hud.widgets(layer) for layer in _MENUS}
        # A menu that another covers keeps its focus, for when that one closes.
        self._menus = [widget for stack in stacks.values() for widget in stack]
        self._used.update(map(id, self._menus))
        return [
            (id(stacks[layer][-1]), view)
            for layer, view in views
            if view.children and stacks[layer]
        ]

    def _lay_out_slots(self, player: Controller | None) -> None:
        self._pins, self._slots, self._edges = [], [], []
        for slot, place in _PLACES.items():
            if player is None or not (view := player.hud.view(slot)).children:
                self._panes.pop(slot, None)
                continue
            reading, pane, room = self._nodes.read(view), self._pane(slot), self._safe
            if place[1] == 0.5 and place != _MIDDLE:
                room = self._between_edges(reading, place[0])
            self._slots.append(self._put(pane, reading, place, room))
            self._pins += reading.pins
            self._edges += [pane.rect] if place != _MIDDLE and pane.rect else []

    def _between_edges(self, reading: Reading, across: float) -> pygame.Rect:
        """Return the room that the slots at the top and the bottom leave, this far `across`."""
        safe, gap = self._safe, self._leaves.px(10)
        width = self._layout.box(reading.node, Room(safe.width, align=across)).width
        strip = pygame.Rect(safe.x + (safe.width - width) * across, safe.y, width, safe.height)
        others = strip.collideobjectsall(self._edges)
        top = max([safe.top, *(each.bottom + gap for each in others if each.top == safe.top)])
        ends = [each.top - gap for each in others if each.bottom == safe.bottom]
        room = pygame.Rect(safe.x, top, safe.width, min([safe.bottom, *ends]) - top)
        return room if room.height > safe.height / 3 else safe

    def _put(self, pane: Pane, reading: Reading, place: Vec, room: pygame.Rect) -> Pane:
        box, safe = self._layout.box(reading.node, Room(*room.size, place[0])), self._safe
        x = round(safe.x + (safe.width - box.width) * place[0])
        y = round(safe.y + (safe.height - box.height) * place[1])
        corner = x, max(room.top, min(y, room.bottom - box.height))
        pane.put(reading, box, corner, self._window)
        return pane

    def _put_pins(
        self, scene: Scene | None, view: View, pointer: Vec | None
    ) -> list[tuple[Pane, bool]]:
        """Return the pane of each pin that is seen, and whether it follows the pointer."""
        pinned, counts = [], dict[Hashable, int]()
        for pin in self._pins:
            try:
                follows = pin.actor_id is None and pin.at is None
                if at := pointer if follows else scene and self._place_of(pin, scene, view):
                    number = counts[pin.actor_id] = counts.get(pin.actor_id, 0) + 1
                    pane = self._pane((pin.actor_id, number))
                    self._put_pin(pane, pin, at, view.zoom if pin.scaled else 0.0)
                    pinned.append((pane, follows))
            except BAD_VALUE as error:
                self._errors.note("A widget's Pin cannot be drawn", error)
        return pinned

    def _put_pin(self, pane: Pane, pin: Pin, at: Vec, zoom: float) -> None:
        reading, unit = self._nodes.read(pin.child), zoom or self.typesetter.scale
        room = Room(ENDLESS, ENDLESS, 0.5, zoom=zoom) if zoom else Room(*self._safe.size, 0.5)
        box = self._layout.box(reading.node, room)
        x = round(at[0] + pin.offset[0] * unit) - box.width // 2
        y = round(at[1] + pin.offset[1] * unit) - box.height // 2
        if box.items:  # What takes input stays within reach.
            x, y = pygame.Rect(x, y, box.width, box.height).clamp(self._safe).topleft
        pane.put(reading, box, (x, y), self._window)

    def _place_of(self, pin: Pin, scene: Scene, view: View) -> Vec | None:
        actor = scene.world.actor(pin.actor_id or 0)
        if (place := scene.position(actor) if actor else pin.at) is None:
            return None
        (x, y), (width, height) = view.on_screen(place), view.size
        if pin.on_screen:
            # Where the line from the middle to the actor leaves the window.
            dx, dy, inset = x - width / 2, y - height / 2, 1.5 * _MARGIN * self.typesetter.scale
            over = max(
                1.0, abs(dx) / max(1, width / 2 - inset), abs(dy) / max(1, height / 2 - inset)
            )
            x, y = width / 2 + dx / over, height / 2 + dy / over
            while (
                over > 1
                and pygame.Rect(x - 16, y - 16, 32, 32).collidelist(self._edges) >= 0
                and over < 1e3
            ):
                over *= 1.04
                x, y = width / 2 + dx / over, height / 2 + dy / over
        near = 2048 if pin.scaled else 200
        return (x, y) if -near < x < width + near and -near < y < height + near else None

    def _draw_tip(self, surface: pygame.Surface) -> None:
        if (found := self._buttons.tip()) is None:
            return
        (tip, beside), px, safe = found, self._leaves.px, self._safe
        reading, pad = self._nodes.read(tip), px(10)
        room = Room(min(px(_WIDEST_TIP), safe.width - 2 * pad), safe.height - 2 * pad)
        if not (box := self._layout.box(reading.node, room)).width:
            return
        rect = pygame.Rect(0, 0, box.width + 2 * pad, box.height + 2 * pad)
        around = beside.inflate(px(12), px(12))
        sides = [
            rect.move_to(midtop=around.midbottom),
            rect.move_to(midbottom=around.midtop),
            rect.move_to(midleft=around.midright),
            rect.move_to(midright=around.midleft),
        ]
        rect = min((each.clamp(safe) for each in sides), key=beside.colliderect)
        pane = Pane(self._errors)
        pane.put(reading, box, (rect.x + pad, rect.y + pad), self._window)
        self.marks.draw_tip(surface, rect, pane)
