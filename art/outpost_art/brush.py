"""Outpost's palette, and shapes with a dark outline, as in a picture book."""

import math
from collections.abc import Sequence

from canvas import Canvas, Paint, Point, faint, mix

LINE, CREAM, GOLD, RED = "#33231c", "#fff6e0", "#ffd45e", "#e2543e"
WOOD, STONE, IRON, ICE, VIOLET = "#b07a45", "#cfc6b4", "#565a68", "#9fdcff", "#b583f5"
EDGE = 1.3


def dark(paint: Paint, amount: float = 0.25) -> Paint:
    return mix(paint, "#2a1f3a", amount)


def light(paint: Paint, amount: float = 0.35) -> Paint:
    return mix(paint, CREAM, amount)


class Brush(Canvas):
    def oval(self, paint: Paint, x: float, y: float, rx: float, ry: float) -> None:
        angles = (math.tau * step / 40 for step in range(40))
        self.shape(paint, [(x + rx * math.cos(a), y + ry * math.sin(a)) for a in angles])

    def shadow(self, x: float, y: float, rx: float, ry: float) -> None:
        self.oval(faint("#1c1428", 0.25), x, y, rx, ry)

    def ball(self, paint: Paint, x: float, y: float, rx: float, ry: float = 0) -> None:
        ry = ry or rx
        self.oval(LINE, x, y, rx + EDGE, ry + EDGE)
        self.oval(dark(paint), x, y, rx, ry)
        self.oval(paint, x - rx * 0.08, y - ry * 0.12, rx * 0.86, ry * 0.82)
        self.oval(light(paint), x - rx * 0.3, y - ry * 0.42, rx * 0.32, ry * 0.22)

    def block(
        self, paint: Paint, x: float, y: float, w: float, h: float, corner: float = 1.5
    ) -> None:
        """A box whose right side is in shade. `x` is its middle, and `y` its top."""
        self.box(LINE, x - w / 2 - EDGE, y - EDGE, w + 2 * EDGE, h + 2 * EDGE, corner + EDGE)
        self.box(dark(paint), x - w / 2, y, w, h, corner)
        self.box(paint, x - w / 2, y, w * 0.7, h, corner)

    def figure(self, paint: Paint, points: Sequence[Point]) -> None:
        for start, end in zip(points, [*points[1:], points[0]], strict=True):
            self.line(LINE, start, end, 2 * EDGE)
        self.shape(paint, points)

    def stick(self, paint: Paint, start: Point, end: Point, width: float) -> None:
        self.line(LINE, start, end, width + 2 * EDGE)
        self.line(paint, start, end, width)

    def roof(self, paint: Paint, x: float, y: float, w: float, h: float) -> None:
        """A cone that stands on `y`."""
        self.figure(paint, [(x - w / 2, y), (x, y - h), (x + w / 2, y)])
        self.shape(dark(paint), [(x + w / 7, y), (x, y - h), (x + w / 2, y)])

    def wall(self, paint: Paint, x: float, y: float, w: float, h: float) -> None:
        self.block(paint, x, y, w, h, 2)
        for row in range(int(h / 6)):
            for column in range(int(w / 11)):
                left = x - w / 2 + 2 + column * 11 + row % 2 * 4
                self.box(dark(paint, 0.16), left, y + 3 + row * 6, 5, 2, 1)

    def battlement(self, paint: Paint, x: float, y: float, w: float, teeth: int = 3) -> None:
        for tooth in range(teeth):
            self.block(paint, x + (tooth / (teeth - 1) - 0.5) * (w - 6), y - 4, 6, 5, 1)
        self.block(paint, x, y, w, 5)

    def flag(self, paint: Paint, x: float, y: float, height: float) -> None:
        top = y - height
        self.figure(paint, [(x, top), (x + height * 0.75, top + height / 4), (x, top + height / 2)])
        self.line(LINE, (x, y), (x, top), 1.6)
