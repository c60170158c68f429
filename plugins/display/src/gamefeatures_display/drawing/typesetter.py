"""Text that can be read over anything."""

from __future__ import annotations

import io
import re

import pygame

from gamefeatures import GameFeaturesError
from gamefeatures_display.assets import Assets
from gamefeatures_display.drawing.cache import Cache
from gamefeatures_display.drawing.pictures import pixels_in
from gamefeatures_display.drawing.theme import INK
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors

_FONT = "display/fonts/text.ttf"
_WIDEST = 820
_LONGEST, _MOST_LINES = 2000, 50
_SAMPLES = 2
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]")


class Typesetter:
    """The fonts, and a cache of drawn text. Sizes are in the pixels of a window 720 high."""

    def __init__(self, assets: Assets, errors: MediaErrors) -> None:
        self.scale = 1.0
        self._assets, self._errors = assets, errors
        self._file: bytes | None = None
        self._fonts: Cache[pygame.font.Font] = Cache(32)
        self._lines: Cache[pygame.Surface] = Cache(4_000_000, pixels_in)

    def forget(self) -> None:
        self._file = None
        self._fonts.clear()
        self._lines.clear()

    def line(self, text: str, size: int, colour: str, shadow: bool = True) -> pygame.Surface:
        pixels = max(6, round(size * self.scale))
        key = text, pixels, colour, shadow
        return self._lines.get(key, lambda: self._set(text, pixels, colour, shadow))

    def size(self, line: str, size: int) -> tuple[int, int]:
        """Return the size of one line without its shadow, and without drawing it."""
        pixels = max(6, round(size * self.scale))
        font = self._fonts.get(pixels, lambda: self._font(pixels * _SAMPLES))
        width, height = font.size(_UNPRINTABLE.sub(" ", line))
        return width // _SAMPLES, height // _SAMPLES

    def _font(self, pixels: int) -> pygame.font.Font:
        if self._assets.replacement(_FONT):
            try:
                self._file = self._file or self._assets.read(_FONT)
                font = pygame.font.Font(io.BytesIO(self._file), pixels)
                font.render("A", True, INK)  # SDL opens some files that it cannot draw with.
                return font
            except (GameFeaturesError, OSError, *BAD_VALUE) as error:
                self._errors.note(f"The font {self._assets.label(_FONT)} cannot be used", error)
        return pygame.font.Font(pygame.font.get_default_font(), pixels)

    def _set(self, text: str, pixels: int, colour: str, shadow: bool) -> pygame.Surface:
        # Set large and then shrunk, letters are spaced more evenly than hinting would space them.
        font = self._fonts.get(pixels, lambda: self._font(pixels * _SAMPLES))
        lines = _UNPRINTABLE.sub(" ", text[:_LONGEST]).split("\n")[:_MOST_LINES]
        text, widest = "\n".join(lines), round(_WIDEST * self.scale)
        try:
            face = font.render(text, True, colour, wraplength=widest * _SAMPLES)
        except pygame.error:  # Some characters have no width, and SDL refuses a line of only those.
            return pygame.Surface((1, pixels), pygame.SRCALPHA)
        face = pygame.transform.smoothscale_by(face, 1 / _SAMPLES)
        if not shadow:
            return face
        depth, shade = 1 + pixels // 28, face.copy()
        shade.fill(INK, special_flags=pygame.BLEND_RGB_MIN)
        picture = pygame.Surface((face.width + depth, face.height + depth), pygame.SRCALPHA)
        picture.blit(shade, (depth, depth))
        picture.blit(face)
        return picture
