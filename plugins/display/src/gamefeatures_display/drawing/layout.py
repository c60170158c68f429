"""From the HUD's neutral elements to pictures and where they go."""

from __future__ import annotations

from typing import NamedTuple

import pygame

from gamefeatures import Bar, Button, Column, Element, Image, Pin, Row, Text
from gamefeatures_display.drawing.cache import Cache
from gamefeatures_display.drawing.pictures import WHITE, Pictures, Transform, pixels_in
from gamefeatures_display.drawing.theme import (
    ACCENT,
    DIM,
    INK,
    NIGHT,
    SLATE,
    STEEL,
    TEXT,
    colour_of,
    plate,
)
from gamefeatures_display.drawing.typesetter import Typesetter
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors

Blit = tuple[pygame.Surface, tuple[int, int]]

_LARGEST = 4096
_TEXT_SIZES = {"huge": 52, "title": 26, "small": 13}
_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}


class Box(NamedTuple):
    """An element that has been laid out. Places count from its top left corner."""

    width: int = 0
    height: int = 0
    blits: tuple[Blit, ...] = ()
    buttons: tuple[tuple[pygame.Rect, Button], ...] = ()
    pins: tuple[Pin, ...] = ()


_NOTHING = Box()


def _weight(box: Box) -> int:
    """A box keeps its pictures in memory. An empty one counts too, to bound their number."""
    return 20_000 + sum(pixels_in(picture.get_abs_parent()) for picture, _ in box.blits)


class Layout:
    """The layout engine, which turns elements into boxes and caches them."""

    def __init__(self, pictures: Pictures, typesetter: Typesetter, errors: MediaErrors) -> None:
        self._pictures, self._typesetter, self._errors = pictures, typesetter, errors
        self._boxes: Cache[Box] = Cache(30_000_000, _weight)
        self._plates: Cache[pygame.Surface] = Cache(4_000_000, pixels_in)
        self._made_for = (1.0, 0)

    def box(self, element: Element, align: float = 0.0) -> Box:
        """Lay an element out. `align`, from 0 for left to 1 for right, is inherited by columns."""
        if self._made_for != (now := (self._typesetter.scale, self._pictures.generation)):
            self._made_for = now
            self._boxes.clear()
        if isinstance(element, Pin):
            return Box(pins=(element,))
        try:
            return self._boxes.get((element, align), lambda: self._make(element, align))
        except TypeError:  # It holds something that has no hash.
            return self._make(element, align)

    def plate(
        self,
        width: int,
        height: int,
        fill: str,
        edge: str = "",
        alpha: int = 255,
        corner: float = 6,
    ) -> pygame.Surface:
        size = min(_LARGEST, width), min(_LARGEST, height)
        style = size, fill, corner * self._typesetter.scale, edge, alpha
        return self._plates.get(style, lambda: plate(*style))

    def _px(self, length: float) -> int:
        return max(1, min(_LARGEST, round(length * self._typesetter.scale)))

    def _make(self, element: Element, align: float) -> Box:
        try:
            return self._make_unguarded(element, align)
        except BAD_VALUE as error:
            self._errors.note(f"A widget's {type(element).__name__} cannot be drawn", error)
            return _NOTHING

    def _make_unguarded(self, element: Element, align: float) -> Box:
        words = getattr(element, "style", "").split()
        match element:
            case str():
                return self._text(element, words)
            case Text():
                return self._text(str(element.text), words)
            case Bar():
                return self._bar(element, words)
            case Image():
                return self._image(element, words)
            case Button():
                return self._button(element, words)
            case Row() | Column():
                return self._group(element, words, align)
        return _NOTHING

    def _text(self, text: str, words: list[str]) -> Box:
        if not text:
            return _NOTHING
        if "key" in words:
            line = self._typesetter.line(text, 11, INK, shadow=False)
            return self._on_plate(line, line.width + self._px(8), self._px(15), TEXT, corner=3)
        size = next((_TEXT_SIZES[word] for word in words if word in _TEXT_SIZES), 16)
        line = self._typesetter.line(text, size, colour_of(words, TEXT))
        return Box(*line.size, ((line, (0, 0)),))

    def _on_plate(
        self,
        line: pygame.Surface,
        width: int,
        height: int,
        fill: str,
        edge: str = "",
        corner: float = 6,
    ) -> Box:
        middle = (width - line.width) // 2, (height - line.height + 1) // 2
        return Box(
            width,
            height,
            ((self.plate(width, height, fill, edge, corner=corner), (0, 0)), (line, middle)),
        )

    def _bar(self, bar: Bar, words: list[str]) -> Box:
        thin, wide = "thin" in words, "wide" in words
        width, height = (
            (self._px(38), self._px(6)) if thin else (self._px(420 if wide else 250), self._px(16))
        )
        part = min(1.0, bar.value / bar.maximum) if bar.maximum > 0 and bar.value > 0 else 0.0
        inset, corner = self._px(1 if thin else 2), 3 if thin else 5
        blits = [(self.plate(width, height, INK, alpha=220, corner=corner), (0, 0))]
        if filled := round((width - 2 * inset) * part):
            fill = self.plate(
                filled, height - 2 * inset, colour_of(words, ACCENT), corner=corner - 1
            )
            blits.append((fill, (inset, inset)))
        if thin or "plain" in words:
            return Box(width, height, tuple(blits))
        label = self._typesetter.line(bar.label or " ", 16, TEXT)
        value = self._typesetter.line(f"{bar.value:g}", 26, TEXT)
        down = value.height + self._px(3)
        blits = [(picture, (x, y + down)) for picture, (x, y) in blits]
        blits += [
            (label, (0, value.height - label.height - self._px(2))),
            (value, (width - value.width, 0)),
        ]
        return Box(width, height + down, tuple(blits))

    def _image(self, image: Image, words: list[str]) -> Box:
        width, height = map(self._px, image.size or self._pictures.size(image.source))
        red, green, blue, _ = pygame.Color(colour_of(words, TEXT)) if "tint" in words else WHITE
        blits = []
        lit_from = (
            height if "dim" in words else round(height * (1 - max(0.0, min(1.0, image.filled))))
        )
        for alpha, top, bottom in ((90, 0, lit_from), (255, lit_from, height)):
            picture, x, y = self._pictures.transformed(
                image.source, Transform((width, height), tint=(red, green, blue, alpha))
            )
            x, y = x + width // 2, y + height // 2
            if part := picture.get_rect().clip(0, top - y, width, bottom - top):
                blits.append((picture.subsurface(part), (x, y + part.y)))
        return Box(width, height, tuple(blits))

    def _button(self, button: Button, words: list[str]) -> Box:
        primary, ticked = "primary" in words, "checked" in words
        has_box, small = ticked or "unchecked" in words, "small" in words
        colour = INK if primary else DIM if "disabled" in words else colour_of(words, TEXT)
        line = self._typesetter.line(
            button.label or " ", 18 if primary else 14, colour, shadow=False
        )
        height, fill = self._px(40 if primary else 28), ACCENT if primary else SLATE
        width = max(height, line.width + self._px(12 if small else 56 if primary else 24))
        width = max(width, self._px(56)) if "cell" in words else width
        edge = ACCENT if "selected" in words else ""
        box = self._on_plate(line, width, height, fill, edge)
        if "wide" in words:
            width, left = self._px(224), self._px(34 if has_box else 12)
            label = button.label[:60]
            while label and line.width > width - left - self._px(6):
                label = label[:-1]
                line = self._typesetter.line(f"{label.rstrip()}…", 14, colour, shadow=False)
            blits = [
                (self.plate(width, height, STEEL if edge else fill, edge), (0, 0)),
                (line, (left, box.blits[1][1][1])),
            ]
            if has_box:
                mark = DIM if "disabled" in words else ACCENT
                side = self._px(14)
                tick = self.plate(
                    side, side, mark if ticked else INK, "" if ticked else DIM, corner=3
                )
                blits.append((tick, (self._px(11), (height - side) // 2)))
            box = Box(width, height, tuple(blits))
        return box._replace(buttons=((pygame.Rect(0, 0, box.width, height), button),))

    def _group(self, group: Row | Column, words: list[str], align: float, tall: int = 0) -> Box:
        align = next((_ALIGNMENTS[word] for word in words if word in _ALIGNMENTS), align)
        children = [self.box(child, align) for child in group.children]
        if "even" in words:
            most = max((child.height for child in children), default=0)
            children = [
                self._group(each, each.style.split(), align, most)
                if isinstance(each, Column)
                else box
                for each, box in zip(group.children, children, strict=True)
            ]
        pins = tuple(pin for child in children for pin in child.pins)
        if not (shown := [child for child in children if child.width]):
            return Box(pins=pins)
        is_row, tight, panel = isinstance(group, Row), "tight" in words, "panel" in words
        gap = self._px(24 if "wide" in words else (6 if is_row else 3) if tight else 10)
        pad = (self._px(8), self._px(5)) if tight else (self._px(16), self._px(10))
        x, y = pad if panel else (0, 0)
        across = max(child.height if is_row else child.width for child in shown)
        along = sum(child.width if is_row else child.height for child in shown) + gap * (
            len(shown) - 1
        )
        width, height = (
            (along + 2 * x, across + 2 * y) if is_row else (across + 2 * x, along + 2 * y)
        )
        height, edge = max(height, tall), ACCENT if "selected" in words else ""
        blits = (
            [(self.plate(width, height, NIGHT if edge else INK, edge, 215, 8), (0, 0))]
            if panel
            else []
        )
        buttons = []
        for child in shown:
            spare = across - (child.height if is_row else child.width)
            left = x if is_row else x + round(spare * align)
            top = y + (spare // 2 if is_row and "top" not in words else 0)
            blits += [(picture, (left + dx, top + dy)) for picture, (dx, dy) in child.blits]
            buttons += [(rect.move(left, top), button) for rect, button in child.buttons]
            x, y = (x + child.width + gap, y) if is_row else (x, y + child.height + gap)
        return Box(width, height, tuple(blits), tuple(buttons), pins)
