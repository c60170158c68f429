"""Works the HUD's controls with a pointer: clicks, drags and the wheel."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from gamefeatures import Button, Controller, Slider
from gamefeatures_display.buttons import Buttons, click, enter, line_height, thumb_of
from gamefeatures_display.drawing.panes import Pane, Port, Spot
from gamefeatures_topdown import Vec


class Clicking:
    """What a pointer does to the controls."""

    def __init__(self, buttons: Buttons) -> None:
        self._buttons = buttons

    def move(self, player: Controller | None, pointer: Vec) -> None:
        if pointer != self._buttons.pointer:
            self._buttons.pointer, self._buttons.by_keys = pointer, False
            if player and self._buttons.drag:
                self._buttons.drag(player, pointer)

    def let_go(self) -> None:
        self._buttons.drag = None

    def click(self, player: Controller) -> bool:
        """Press what is under the pointer, and return whether anything was."""
        self._buttons.by_keys, pointer = False, self._buttons.pointer or (-1, -1)
        if pane := self._buttons.pane_at(pointer):
            for port in pane.sight.ports:
                if port.seen.collidepoint(pointer) and self._grab_bar(pane, port, pointer):
                    return True
        target = self._buttons.pointed()
        if target is None or target[1].box.role != "control":
            self._buttons.active = self._buttons.active if self._buttons.in_menu else None
            return False
        pane, spot = target
        self._buttons.active, pane.focus = pane, spot.number
        self._buttons.editor.start()
        if isinstance(item := pane.items[spot.number], Slider):
            self._buttons.drag = partial(self._slide, pane, spot)
            self._buttons.drag(player, pointer)
        elif isinstance(item, Button):
            click(player, item)
        return True

    def wheel(self, notches: int) -> bool:
        """Scroll what is under the pointer, or else a menu. Return whether anything can."""
        pointer = self._buttons.pointer or (-1, -1)
        pane = self._buttons.pane_at(pointer) or (
            self._buttons.active if self._buttons.in_menu else None
        )
        if pane is None:
            return False
        under = [port for port in pane.sight.ports if port.seen.collidepoint(pointer)]
        for port in under[::-1] or pane.sight.ports[:1]:
            if pane.scroll(port, notches * min(port.rect.height // 2, line_height())):
                break
        return bool(pane.sight.ports)

    def _slide(self, pane: Pane, spot: Spot, player: Controller, pointer: Vec) -> None:
        if pane.focus is not None and isinstance(slider := pane.items[pane.focus], Slider):
            left, _, long, _ = spot.box.inner
            part = (pointer[0] - spot.rect.x - left) / long
            value = slider.nearest(slider.minimum + part * (slider.maximum - slider.minimum))
            if value != slider.value:
                enter(player, slider, value)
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
        self._buttons.drag = drag
        return True
