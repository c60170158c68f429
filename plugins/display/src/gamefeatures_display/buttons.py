"""Which of the HUD's controls is pointed at or has the focus, and how the focus moves."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

import pygame

from gamefeatures import Button, Controller, Element, Slider, TextField, Tooltip
from gamefeatures_display.drawing.nodes import Control, Item
from gamefeatures_display.drawing.panes import Pane, Port
from gamefeatures_display.editor import Editor
from gamefeatures_display.focus import Target, first_of, is_main, next_to, targets_in
from gamefeatures_topdown import Vec

STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Buttons:
    """The controls on the screen, and which of them is pointed at or has the focus."""

    def __init__(self) -> None:
        self.editor = Editor()
        self.pointer: Vec | None = None
        self.by_keys = False
        """Whether the keys or a gamepad have moved the focus since the pointer last moved."""
        self.panes: list[Pane] = []
        self.in_menu = False
        self.active: Pane | None = None
        """The pane whose focus counts."""
        self.drag: Callable[[Controller, Vec], None] | None = None
        """What a move of the pointer does while its button is down."""

    @property
    def shown(self) -> list[tuple[pygame.Rect, Control]]:
        """The controls that are in view and take input."""
        found = [(s.seen, pane.items[s.number]) for pane in self.panes for s in pane.sight.spots]
        return [(rect, item) for rect, item in found if not isinstance(item, Tooltip)]

    @property
    def engaged(self) -> bool:
        """Whether the keys work the controls of a slot or a pin, and not the game."""
        return not self.in_menu and bool(self.focus() and (self.by_keys or self.edited()))

    def show(self, panes: list[Pane], in_menu: bool) -> None:
        """Take the panes that have just been drawn and take input, from the bottom up."""
        if in_menu and panes != self.panes:
            self.active, self.drag = panes[0], None
            self.editor.start()
            if panes[0].focus is None and isinstance(next(iter(panes[0].items), None), TextField):
                panes[0].focus = 0
        elif self.active and self.active not in panes:
            self.active, self.drag, self.by_keys = None, None, False
        self.panes, self.in_menu = panes, in_menu

    def covers(self, point: Vec) -> bool:
        """Return whether a panel or a control is there."""
        return self.pane_at(point) is not None

    def pointed(self) -> Target | None:
        """Return what the keys have chosen, or else what is under the pointer."""
        if self.by_keys and self.active:
            spots = (each for each in self.active.sight.spots if each.number == self.active.focus)
            return next(((self.active, spot) for spot in spots), None)
        return max(self._hovered(), key=lambda each: each[1].box.role == "control", default=None)

    def tip(self) -> tuple[Element, pygame.Rect] | None:
        """Return the tip to show, and what it must not cover."""
        targets = filter(None, [self.pointed()]) if self.by_keys else self._hovered()
        for pane, spot in () if self.drag else targets:
            if spot.tip is not None and isinstance(found := pane.items[spot.tip], Tooltip):
                return found.tip, spot.seen
        return None

    def edited(self) -> tuple[Pane, int] | None:
        """Return the pane and the number of the text field that takes what is typed."""
        if (focus := self.focus()) and isinstance(item := focus[0].items[focus[1]], TextField):
            return None if is_disabled(item) else focus
        return None

    def enter_panels(self) -> bool:
        """Let the keys work the slots' controls, and return whether there are any."""
        targets = targets_in(self.panes)
        earlier = [each for each in targets if each[0].focus == each[1].number]
        own = [each for each in earlier if each[0] is self.active]
        return self._choose(first_of(own or earlier or targets))

    def focus(self) -> tuple[Pane, int] | None:
        pane = self.active
        return (pane, pane.focus) if pane and pane.focus is not None else None

    def pane_at(self, point: Vec) -> Pane | None:
        dot = pygame.Rect(point, (1, 1))
        return next((p for p in reversed(self.panes) if dot.collidelist(p.sight.solid) >= 0), None)

    def _hovered(self) -> list[Target]:
        """Return the spots under the pointer, innermost first."""
        if (point := self.pointer) is None:
            return []
        top = self.pane_at(point)
        panes = self.panes[self.panes.index(top) :] if top else self.panes
        return [(p, s) for p in panes for s in p.sight.spots if s.seen.collidepoint(point)][::-1]

    def port_of(self, pane: Pane) -> Port | None:
        """Return the port that has the focus, or else the first."""
        around = [spot.ports for spot in pane.sight.spots if spot.number == pane.focus]
        return around[0][-1] if around and around[0] else next(iter(pane.sight.ports), None)

    def _choose(self, target: Target | None) -> bool:
        if target is not None:
            self.active, self.by_keys = target[0], True
            self.editor.start()
            target[0].choose(target[1])
        return target is not None

    def step(self, name: str, repeated: bool) -> bool:
        """Move the focus. If nothing has it, start at the main button, or else at the first."""
        targets, (across, down) = targets_in(self.panes), STEPS.get(name, (0, 0))
        pane, port = self.active, self.active and self.port_of(self.active)
        pointed = self.pointed()
        at = self.focus() if self.by_keys or self.edited() else None
        at = at or (pointed and (pointed[0], pointed[1].number))
        here = next((each for each in targets if (each[0], each[1].number) == at), None)
        if here is None and self.in_menu and name != "tab":
            # The main button looks chosen and takes Enter, so an arrow starts from there.
            here = main if (main := first_of(targets)) and is_main(main) else None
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
                port, down * min(port.rect.height // 2, line_height())
            ):
                return True
        if target is None and here and down and not repeated:
            target = targets[0 if down > 0 else -1]
        return self._choose(target or here)


def click(player: Controller, item: Button | TextField) -> None:
    if not is_disabled(item):
        with contextlib.suppress(KeyError):  # It is that of the last frame, and may have gone.
            player.hud.click(item)


def enter(player: Controller, item: Slider | TextField, value: float | str) -> None:
    if not is_disabled(item):
        with contextlib.suppress(KeyError):
            player.hud.enter(item, value)


def is_disabled(item: Item) -> bool:
    return not isinstance(item, Tooltip) and "disabled" in item.style.split()


def thumb_of(pane: Pane, port: Port) -> tuple[int, int]:
    """Return the top and the length of the part of a scroll bar that moves."""
    height = port.rect.height
    long = max(height // 8, height * height // (height + port.reach))
    return port.rect.y + (height - long) * pane.offsets[port.number] // port.reach, long


def line_height() -> int:
    return pygame.display.get_window_size()[1] // 10
