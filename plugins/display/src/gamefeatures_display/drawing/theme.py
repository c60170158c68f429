"""The colours of the window's own drawing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import pygame

_NAMED = ("dim", "accent", "good", "warning")
_SAMPLES = 3


@dataclass
class Palette:
    """The colours by the names that a game's `colours` gives them."""

    text: str = "#e8edf5"
    dim: str = "#8b97ab"
    accent: str = "#ffc24b"
    good: str = "#5be3a1"
    warning: str = "#ff7a59"
    panel: str = "#1b2230"
    button: str = "#2a3446"
    edge: str = "#46546e"
    shadow: str = "#11151f"

    def use(self, colours: Mapping[str, str]) -> None:
        vars(self).update(vars(Palette(**colours)))


palette = Palette()
"""That of the window. pygame has only one in a process."""


def colour_of(words: list[str], default: str) -> str:
    """Return the colour that a style asks for."""
    for word in words:
        if word in _NAMED:
            return str(getattr(palette, word))
        if len(word) == 7 and word[0] == "#" and not word[1:].lower().strip("0123456789abcdef"):
            return word
    return default


def plate(
    size: tuple[int, int], fill: str, corner: float, edge: str = "", alpha: int = 255
) -> pygame.Surface:
    """Return a rectangle with smooth round corners, and a thin `edge` if one is given."""
    radius = max(0, min(round(corner), size[0] // 2, size[1] // 2))
    # Only the corners need smoothing, so a small copy is drawn large and then stretched.
    side, paint = 2 * radius + 3, pygame.Color(fill)
    paint.a = alpha
    large = pygame.Surface((side * _SAMPLES,) * 2, pygame.SRCALPHA)
    large.fill((*pygame.Color(edge or fill)[:3], 0))
    pygame.draw.rect(large, paint, large.get_rect(), border_radius=radius * _SAMPLES)
    if edge:
        pygame.draw.rect(large, edge, large.get_rect(), _SAMPLES + 1, radius * _SAMPLES)
    small = pygame.transform.smoothscale(large, (side, side))
    picture, cut = pygame.Surface(size, pygame.SRCALPHA), radius + 1
    spans = [
        [(0, cut, 0, cut), (cut, 1, cut, n - 2 * cut), (cut + 1, cut, n - cut, cut)] for n in size
    ]
    for x, wide, to_x, to_wide in spans[0]:
        for y, high, to_y, to_high in spans[1]:
            if to_wide > 0 and to_high > 0:
                part = pygame.transform.scale(
                    small.subsurface(x, y, wide, high), (to_wide, to_high)
                )
                picture.blit(part, (to_x, to_y), special_flags=pygame.BLEND_RGBA_MAX)
    return picture


def backdrop(size: tuple[int, int]) -> pygame.Surface:
    """Return what is shown where there is no map."""
    corners = pygame.Surface((2, 2), depth=32)
    corners.fill(palette.shadow)
    corners.set_at((0, 0), palette.panel)
    corners.set_at((1, 1), pygame.Color(palette.shadow).lerp(palette.accent, 0.1))
    picture, gap = pygame.transform.smoothscale(corners, size).convert(), max(8, size[1] // 18)
    for at in range(0, max(size), gap):
        for line in ((at, 0, 1, size[1]), (0, at, size[0], 1)):
            picture.fill((5, 6, 8), line, pygame.BLEND_RGB_ADD)
    return picture
