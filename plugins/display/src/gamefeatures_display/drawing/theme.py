"""The colours of the window's own drawing."""

from __future__ import annotations

import pygame

INK, NIGHT, SLATE, STEEL = "#11151f", "#1b2230", "#2a3446", "#46546e"
TEXT, DIM, ACCENT = "#e8edf5", "#8b97ab", "#ffc24b"
_NAMED = {"dim": DIM, "accent": ACCENT, "good": "#5be3a1", "warning": "#ff7a59"}
_SAMPLES = 3


def colour_of(words: list[str], default: str) -> str:
    """Return the colour that a style asks for."""
    for word in words:
        if word in _NAMED:
            return _NAMED[word]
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
    for place, colour in zip(
        ((0, 0), (1, 0), (0, 1), (1, 1)), ("#27385a", NIGHT, NIGHT, "#3a2434"), strict=True
    ):
        corners.set_at(place, colour)
    picture, gap = pygame.transform.smoothscale(corners, size).convert(), max(8, size[1] // 18)
    for at in range(0, max(size), gap):
        for line in ((at, 0, 1, size[1]), (0, at, size[0], 1)):
            picture.fill((5, 6, 8), line, pygame.BLEND_RGB_ADD)
    return picture
