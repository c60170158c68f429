"""The palette, and smooth drawing in world units."""

from collections.abc import Sequence
from pathlib import Path

import pygame

INK, NIGHT, SLATE, DIM, PALE = "#11151f", "#1b2230", "#2a3446", "#8b97ab", "#e8edf5"
AMBER, GREEN, EMBER, VIOLET = "#ffc24b", "#5be3a1", "#ff7a59", "#c9a2ff"
WHITE = "#ffffff"

Point = tuple[float, float]
Paint = str | pygame.Color

_SAMPLES = 4


def mix(one: Paint, other: Paint, amount: float) -> pygame.Color:
    return pygame.Color(one).lerp(other, amount)


def faint(paint: Paint, opacity: float) -> pygame.Color:
    colour = pygame.Color(paint)
    colour.a = round(255 * max(0.0, min(1.0, opacity)))
    return colour


class Canvas:
    """Drawn several times too large and then shrunk, which smooths its edges."""

    def __init__(
        self, width: int, height: int, pixels: int = 3, origin: Point | None = None
    ) -> None:
        self._size, self._scale = (width * pixels, height * pixels), pixels * _SAMPLES
        self._origin = (width / 2, height / 2) if origin is None else origin
        self._surface = pygame.Surface((width * self._scale, height * self._scale), pygame.SRCALPHA)

    def box(self, paint: Paint, x: float, y: float, w: float, h: float, corner: float = 0) -> None:
        rect = pygame.Rect(self._at((x, y)), (round(w * self._scale), round(h * self._scale)))
        pygame.draw.rect(self._surface, paint, rect, border_radius=round(corner * self._scale))

    def disc(self, paint: Paint, x: float, y: float, radius: float, width: float = 0) -> None:
        scale = self._scale
        pygame.draw.circle(
            self._surface, paint, self._at((x, y)), radius * scale, round(width * scale)
        )

    def shape(self, paint: Paint, points: Sequence[Point]) -> None:
        pygame.draw.polygon(self._surface, paint, [self._at(each) for each in points])

    def line(self, paint: Paint, start: Point, end: Point, width: float) -> None:
        across = (pygame.Vector2(end) - start).rotate(90).normalize() * width / 2
        corners = (start + across, end + across, end - across, start - across)
        self.shape(paint, [(each.x, each.y) for each in corners])
        for x, y in (start, end):
            self.disc(paint, x, y, width / 2)

    def glow(self, paint: Paint, x: float, y: float, radius: float, opacity: float) -> None:
        """Draw this first: it replaces what lies under it."""
        for step in range(48):
            self.disc(faint(paint, opacity * (step / 48) ** 2), x, y, radius * (1 - step / 48))

    def picture(self) -> pygame.Surface:
        return pygame.transform.smoothscale(self._surface, self._size)

    def save(self, path: Path) -> None:
        pygame.image.save(self.picture(), path)

    def _at(self, point: Point) -> tuple[int, int]:
        x, y = point[0] + self._origin[0], point[1] + self._origin[1]
        return round(x * self._scale), round(y * self._scale)
