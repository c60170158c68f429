"""Text that can be read over anything."""

from __future__ import annotations

import re
from pathlib import Path

import pygame

from gamefeatures_display.assets import Assets
from gamefeatures_display.drawing.cache import Cache
from gamefeatures_display.drawing.fonts import Fonts
from gamefeatures_display.drawing.pictures import pixels_in
from gamefeatures_display.drawing.theme import palette
from gamefeatures_display.media_errors import MediaErrors

_LONGEST = 2000
_SAMPLES = 2
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class Typesetter:
    """The fonts, and a cache of drawn text. Sizes are in the pixels of a window 720 high."""

    def __init__(self, assets: Assets, errors: MediaErrors) -> None:
        self.scale = 1.0
        self._assets, self._errors = assets, errors
        self._fonts = Fonts(assets, errors, ())
        self._lines: Cache[pygame.Surface] = Cache(4_000_000, pixels_in)

    def use(self, fonts: tuple[str | Path, ...]) -> None:
        self._fonts = Fonts(self._assets, self._errors, fonts)

    def forget(self) -> None:
        self.use(self._fonts.names)
        self._lines.clear()

    def line(self, text: str, size: int, colour: str, shadow: bool = True) -> pygame.Surface:
        pixels = max(6, round(size * self.scale))
        key = text, pixels, colour, shadow
        return self._lines.get(key, lambda: self._set(text, pixels, colour, shadow))

    def size(self, line: str, size: int) -> tuple[int, int]:
        """Return the size of one line without its shadow, and without drawing it."""
        pixels = max(6, round(size * self.scale))
        width, height = self._fonts.size(_UNPRINTABLE.sub(" ", line), pixels * _SAMPLES)
        return width // _SAMPLES, height // _SAMPLES

    def _set(self, text: str, pixels: int, colour: str, shadow: bool) -> pygame.Surface:
        # Set large and then shrunk, letters are spaced more evenly than hinting would space them.
        face = self._fonts.render(_UNPRINTABLE.sub(" ", text[:_LONGEST]), pixels * _SAMPLES, colour)
        face = pygame.transform.smoothscale_by(face, 1 / _SAMPLES)
        if not shadow:
            return face
        depth, shade = 1 + pixels // 28, face.copy()
        shade.fill(palette.shadow, special_flags=pygame.BLEND_RGB_MIN)
        picture = pygame.Surface((face.width + depth, face.height + depth), pygame.SRCALPHA)
        picture.blit(shade, (depth, depth))
        picture.blit(face)
        return picture
