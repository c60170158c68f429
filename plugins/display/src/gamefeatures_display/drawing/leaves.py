"""Lays out the elements that hold no others: text, bars, images and controls."""

from __future__ import annotations

import pygame

from gamefeatures import Bar, Button, Image, Slider, TextField
from gamefeatures_display.drawing.boxes import Blit, Box, Part, Room
from gamefeatures_display.drawing.cache import Cache
from gamefeatures_display.drawing.pictures import WHITE, Pictures, Transform, pixels_in
from gamefeatures_display.drawing.theme import colour_of, palette, plate
from gamefeatures_display.drawing.typesetter import Typesetter
from gamefeatures_display.drawing.wrapping import reads_leftwards, wrap

FIELD_TEXT = 16
_LARGEST = 4096
_WIDEST_TEXT = 800
_TEXT_SIZES = {"huge": 52, "title": 26, "small": 14}


class Leaves:
    """The maker of the boxes that have pictures of their own."""

    def __init__(self, pictures: Pictures, typesetter: Typesetter) -> None:
        self._pictures, self.typesetter = pictures, typesetter
        self._plates: Cache[pygame.Surface] = Cache(4_000_000, pixels_in)

    def px(self, length: float) -> int:
        """Return a length that is given for a window 720 high, in this window's pixels."""
        return max(1, min(_LARGEST, round(length * self.typesetter.scale)))

    def plate(
        self,
        width: int,
        height: int,
        fill: str,
        edge: str = "",
        alpha: int = 255,
        corner: float = 6,
    ) -> pygame.Surface:
        size = max(1, min(_LARGEST, width)), max(1, min(_LARGEST, height))
        style = size, fill, corner * self.typesetter.scale, edge, alpha
        return self._plates.get(style, lambda: plate(*style))

    def plated(
        self,
        width: int,
        height: int,
        fill: str,
        edge: str = "",
        alpha: int = 255,
        corner: float = 6,
    ) -> Box:
        """Return a box that is only a plate."""
        style = width, height, fill, edge, alpha, corner
        return Box(width, height, lambda: [(self.plate(*style), (0, 0))])

    def text(self, text: str, words: list[str], room: Room) -> Box:
        if not text:
            return Box()
        if "key" in words:
            line = self._lines(text, 11, palette.shadow, room.width - self.px(8))
            width, height = line.width + self.px(8), max(self.px(15), line.height)
            key = self.plated(width, height, palette.text, corner=3)
            return Box(width, height, parts=[(key, 0, 0), _centred(line, width, height)])
        size = next((_TEXT_SIZES[word] for word in words if word in _TEXT_SIZES), 16)
        return self._lines(text, size, colour_of(words, palette.text), room.width, shadow=True)

    def bar(self, bar: Bar, words: list[str], room: Room) -> Box:
        thin, wide = "thin" in words, "wide" in words
        width = min(room.width, self.px(38 if thin else 420 if wide else 250))
        height, inset, corner = self.px(6 if thin else 16), self.px(1 if thin else 2), 5 - 2 * thin
        part = min(1.0, bar.value / bar.maximum) if bar.maximum > 0 and bar.value > 0 else 0.0
        parts = [(self.plated(width, height, palette.shadow, alpha=220, corner=corner), 0, 0)]
        if filled := round((width - 2 * inset) * part):
            colour = colour_of(words, palette.accent)
            fill = self.plated(filled, height - 2 * inset, colour, corner=corner - 1)
            parts.append((fill, inset, inset))
        if thin or "plain" in words:
            return Box(width, height, parts=parts)
        value = self._lines(f"{bar.value:g}", 26, palette.text, width, shadow=True)
        label = self._lines(bar.label or " ", 16, palette.text, width - value.width, shadow=True)
        top = max(value.height, label.height + self.px(2))
        parts = [(box, x, y + top + self.px(3)) for box, x, y in parts]
        parts += [
            (label, 0, top - label.height - self.px(2)),
            (value, width - value.width, top - value.height),
        ]
        return Box(width, top + self.px(3) + height, parts=parts)

    def image(self, image: Image, words: list[str], room: Room) -> Box:
        unit = room.zoom / self.typesetter.scale or 1
        size = [self.px(side * unit) for side in image.size or self._pictures.size(image.source)]
        shrink = min(1.0, room.width / size[0], room.height / size[1])
        width, height = (max(1, round(side * shrink)) for side in size)
        red, green, blue, _ = (
            pygame.Color(colour_of(words, palette.text)) if "tint" in words else WHITE
        )
        filled = 0.0 if "dim" in words else max(0.0, min(1.0, image.filled))
        lit_from = round(height * (1 - filled))

        def paint() -> list[Blit]:
            blits = []
            for alpha, top, bottom in ((90, 0, lit_from), (255, lit_from, height)):
                if top < bottom:
                    transform = Transform((width, height), tint=(red, green, blue, alpha))
                    picture, x, y = self._pictures.transformed(image.source, transform)
                    x, y = x + width // 2, y + height // 2
                    if part := picture.get_rect().clip(0, top - y, width, bottom - top):
                        blits.append((picture.subsurface(part), (x, y + part.y)))
            return blits

        return Box(width, height, paint)

    def button(self, button: Button, face: Box | None, words: list[str], room: Room) -> Box:
        primary, wide, off = "primary" in words, "wide" in words, "disabled" in words
        large = primary or "large" in words
        has_box = wide and ("checked" in words or "unchecked" in words)
        side = self.px(
            8 if face else 12 if wide else 6 if "small" in words else 28 if primary else 12
        )
        left = self.px(34) if has_box else side
        colour = (
            palette.shadow if primary else palette.dim if off else colour_of(words, palette.text)
        )
        shown = face or self._lines(
            str(button.label) or " ", 18 if large else 15, colour, room.width - left - side
        )
        low = self.px(40 if large else 28)
        least = self.px(224) if wide else self.px(56) if "cell" in words else low
        least = self.px(160) if wide and "small" in words else least
        least = self.px(260) if "large" in words else least
        width = max(min(room.width, least), left + shown.width + side, room.least[0])
        height = max(low, shown.height + (2 * side if face else self.px(8)), room.least[1])
        edge = palette.accent if "selected" in words else ""
        fill = palette.accent if primary else palette.edge if edge and wide else palette.button
        _, x, y = _centred(shown, width, height)
        parts = [(self.plated(width, height, fill, edge), 0, 0), (shown, left if wide else x, y)]
        if has_box:
            mark, size, ticked = (
                palette.dim if off else palette.accent,
                self.px(14),
                "checked" in words,
            )
            tick = self.plated(
                size,
                size,
                mark if ticked else palette.shadow,
                "" if ticked else palette.dim,
                corner=3,
            )
            parts.append((tick, self.px(11), (height - size) // 2))
        if face and off:
            parts.append((self.plated(width, height, palette.panel, alpha=130), 0, 0))
        return Box(width, height, parts=parts, role="control")

    def slider(self, slider: Slider, words: list[str], room: Room) -> Box:
        width, pad, off = self._control_width(words, room), self.px(12), "disabled" in words
        span, ink = slider.maximum - slider.minimum, palette.dim if off else palette.text
        part = max(0.0, min(1.0, (slider.value - slider.minimum) / span)) if span > 0 else 0.0
        number = f"{slider.value:.0%}" if "percent" in words else f"{round(slider.value, 2):g}"
        value = self._lines(number, 15, ink, width)
        label = self._lines(slider.label or " ", 15, ink, width - 3 * pad - value.width)
        knob, thick, top = self.px(14), self.px(6), self.px(7)
        left, long = pad + knob // 2, max(1, width - 2 * pad - knob)
        middle, done = top + label.height + self.px(12), round(long * part)
        height, colour = (
            middle + self.px(14),
            palette.dim if off else colour_of(words, palette.accent),
        )
        parts = [
            (self.plated(width, height, palette.button), 0, 0),
            (label, pad, top),
            (value, width - pad - value.width, top),
            (self.plated(long + knob, thick, palette.shadow, corner=3), pad, middle - thick // 2),
            (self.plated(done + knob, thick, colour, corner=3), pad, middle - thick // 2),
            (self.plated(knob, knob, ink, corner=7), pad + done, middle - knob // 2),
        ]
        box = Box(width, height, parts=parts, role="control")
        box.inner = left, middle, long, thick
        return box

    def field(self, field: TextField, words: list[str], room: Room) -> Box:
        """Lay out all but the text, which is drawn with its caret in each frame."""
        width, high, pad = self._control_width(words, room), self.px(32), self.px(10)
        label = self._lines(field.label, 14, palette.dim, width) if field.label else Box()
        top = label.height and label.height + self.px(4)
        parts = [(label, 0, 0), (self.plated(width, high, palette.shadow, palette.edge), 0, top)]
        box = Box(width, top + high, parts=parts, role="control")
        box.inner = pad, top, max(1, width - 2 * pad), high
        return box

    def _control_width(self, words: list[str], room: Room) -> int:
        return max(room.least[0], min(room.width, self.px(420 if "wide" in words else 224)))

    def _lines(self, text: str, size: int, colour: str, room: int, shadow: bool = False) -> Box:
        setter = self.typesetter
        depth = 1 + round(size * setter.scale) // 28 if shadow else 0
        most = max(self.px(size), min(room, self.px(_WIDEST_TEXT)) - depth)
        lines = wrap(text, most, lambda line: setter.size(line, size)[0])
        sizes = [setter.size(line, size) for line in lines]
        width, high = (max(sides) for sides in zip(*sizes, strict=True))
        step, side = high + self.px(size / 8), reads_leftwards(text)

        def paint() -> list[Blit]:
            return [
                (setter.line(line, size, colour, shadow), (side * (width - wide), row * step))
                for row, (line, (wide, _)) in enumerate(zip(lines, sizes, strict=True))
                if line
            ]

        return Box(max(1, width) + depth, (len(lines) - 1) * step + high + depth, paint)


def _centred(box: Box, width: int, height: int) -> Part:
    return box, (width - box.width) // 2, (height - box.height + 1) // 2
