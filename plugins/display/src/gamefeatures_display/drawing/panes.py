"""A slot, menu or pin on the screen: how far it has scrolled, and what is in view."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from pygame import Rect

from gamefeatures_display.drawing.boxes import Blit, Box
from gamefeatures_display.drawing.nodes import Item, Name, Reading
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors


class Port(NamedTuple):
    """The opening through which scrolling content is seen."""

    number: int
    rect: Rect
    seen: Rect
    reach: int
    """How far it can scroll."""
    bar: int
    """The width of its scroll bar."""


class Spot(NamedTuple):
    """Where a control or a tooltip is."""

    number: int
    """Its place among its pane's items."""
    box: Box
    rect: Rect
    seen: Rect
    tip: int | None
    """The number of the nearest tooltip around it."""
    ports: tuple[Port, ...]
    """Those that it is seen through, outermost first."""

    @property
    def takes_focus(self) -> bool:
        return self.box.role == "control" or self.box.items == 1


@dataclass(slots=True)
class Sight:
    """What was found in a walk over a pane's boxes."""

    whole: bool = False
    """Whether it has the spots that are out of view too, and no pictures."""
    blits: list[Blit] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    ports: list[Port] = field(default_factory=list)
    solid: list[Rect] = field(default_factory=list)
    """What no click passes through."""


class Pane:
    """One view on the screen. Its focus and its scrolling outlast the elements of any frame."""

    def __init__(self, errors: MediaErrors) -> None:
        self.items: list[Item] = []
        self.focus: int | None = None
        self.offsets: dict[int, int] = {}
        """How far each port has scrolled, by its number."""
        self.rect = self._clip = Rect()
        self._errors, self._box, self._names = errors, Box(), list[Name]()
        self._seen: tuple[object, Sight] = None, Sight()

    def put(self, reading: Reading, box: Box, corner: tuple[int, int], window: Rect) -> None:
        """Take this frame's view. The focus stays with its item, wherever that has gone."""
        names, before = reading.node.names, self.focus
        if before is not None and names is not self._names:
            self.focus = _successor(before, self._names, names)
        self.items, self._names, self._box = reading.items, names, box
        self.rect, self._clip = Rect(corner, (box.width, box.height)), window
        if self.focus is not None and self.focus != before:
            later = (each for each in self.spots() if each.number >= self.focus)
            if spot := next((each for each in later if each.takes_focus), None):
                self.choose(spot)

    @property
    def sight(self) -> Sight:
        """What is in view."""
        if self._seen[0] != (self._box, self.rect, self.offsets):
            sight = self._look(Sight())
            self._seen = (self._box, self.rect, dict(self.offsets)), sight
        return self._seen[1]

    def spots(self) -> list[Spot]:
        """Return every spot, in view or not."""
        return self._look(Sight(whole=True)).spots

    def choose(self, spot: Spot) -> None:
        """Give an item the focus, and scroll it into view."""
        self.focus, rect = spot.number, spot.rect
        for port in reversed(spot.ports):
            # With a margin, so that a heading above it or the next row shows too.
            margin = max(0, min(rect.height, (port.rect.height - rect.height) // 2))
            below = max(0, rect.bottom + margin - port.rect.bottom)
            rect = rect.move(0, -self.scroll(port, min(below, rect.top - margin - port.rect.top)))

    def scroll(self, port: Port, by: int) -> int:
        """Scroll down by some pixels, and return how far it went."""
        before = self.offsets.get(port.number, 0)
        after = self.offsets[port.number] = max(0, min(port.reach, before + by))
        return after - before

    def _look(self, sight: Sight) -> Sight:
        self._walk(sight, self._box, *self.rect.topleft, self._clip, 0, 0, None, ())
        return sight

    def _walk(
        self,
        sight: Sight,
        box: Box,
        x: int,
        y: int,
        clip: Rect,
        item: int,
        scroll: int,
        tip: int | None,
        ports: tuple[Port, ...],
    ) -> None:
        if not sight.whole:
            self._paint(sight, box, x, y, clip if ports else None)
        if role := box.role:
            rect = Rect(x, y, box.width, box.height)
            seen = rect.clip(clip)
            if role == "scroll":
                inner = box.parts[0][0]
                port = Port(scroll, rect, seen, inner.height - box.height, box.width - inner.width)
                if port.reach > 0:
                    self.scroll(port, 0)  # The content may have become shorter.
                    y, clip, ports = y - self.offsets[scroll], seen, (*ports, port)
                    sight.ports.append(port)
                    sight.solid.append(seen)
                scroll += 1
            elif role != "panel":
                tip = item if role == "tooltip" else tip
                sight.spots += [Spot(item, box, rect, seen, tip, ports)] if rect else []
                item += 1
            if role in ("panel", "control"):
                sight.solid.append(seen)
        top, bottom = clip.top - y, clip.bottom - y
        for part, dx, dy in box.parts:
            if part.items if sight.whole else dy < bottom and dy + part.height > top:
                self._walk(sight, part, x + dx, y + dy, clip, item, scroll, tip, ports)
            item += part.items
            scroll += part.scrolls

    def _paint(self, sight: Sight, box: Box, x: int, y: int, clip: Rect | None) -> None:
        try:
            for picture, (dx, dy) in box.blits():
                if clip is None:
                    sight.blits.append((picture, (x + dx, y + dy)))
                elif seen := clip.clip(x + dx, y + dy, *picture.size):
                    part = picture.subsurface(seen.move(-x - dx, -y - dy))
                    sight.blits.append((part, seen.topleft))
        except BAD_VALUE as error:
            self._errors.note("A part of a widget cannot be drawn", error)


def _successor(number: int, old: list[Name], new: list[Name]) -> int | None:
    """Return where an item has gone, or else the one in its place, or None on a new screen."""
    for key in (itemgetter(0, 1), itemgetter(0)):
        wanted, keys = key(old[number]), [*map(key, new)]
        if Counter(map(key, old))[wanted] == 1 == keys.count(wanted):
            return keys.index(wanted)
    is_same_screen = len(old) == len(new) or {*map(itemgetter(0), old)} & {e[0] for e in new}
    return min(number, len(new) - 1) if is_same_screen else None
