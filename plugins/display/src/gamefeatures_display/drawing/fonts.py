"""A list of fonts that draws each letter with the first that has it."""

from __future__ import annotations

import io
from functools import cache, cached_property
from pathlib import Path

import pygame
import pygame.freetype

from gamefeatures import GameFeaturesError, read_bytes
from gamefeatures_display.assets import Assets
from gamefeatures_display.drawing.cache import Cache
from gamefeatures_display.drawing.runs import PLAIN, Run, runs_of
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors

_Pair = tuple[int, int]

_REPLACEABLE = "display/fonts/text.ttf"


class Fonts:
    """A feature's replacement of the window's font, then a game's own fonts, then pygame's."""

    def __init__(self, assets: Assets, errors: MediaErrors, names: tuple[str | Path, ...]) -> None:
        self.names = names
        self._assets, self._errors = assets, errors
        self._sized: Cache[pygame.font.Font] = Cache(48)
        self._font_of = cache(self._first_with)

    def size(self, line: str, pixels: int) -> tuple[int, int]:
        return self._lay_out(line, pixels)[0]

    def render(self, line: str, pixels: int, colour: str) -> pygame.Surface:
        (width, height), places = self._lay_out(line, pixels)
        picture = pygame.Surface((max(2, width), height), pygame.SRCALPHA)
        picture.fill((*pygame.Color(colour)[:3], 0))  # Or shrinking it would darken the edges.
        for run, place in places:
            picture.blit(self._font(run, pixels).render(run.text, True, colour), place)
        return picture

    def _lay_out(self, line: str, pixels: int) -> tuple[_Pair, list[tuple[Run, _Pair]]]:
        """Return a line's size, and where each run goes so that all share a baseline."""
        if line.isascii() and len(fonts := {*map(self._font_of, line.replace(" ", ""))}) <= 1:
            runs = [Run(line, min(fonts, default=0), PLAIN, False)]
        else:
            runs = runs_of(line, self._font_of)
        above = max(self._font(run, pixels).get_ascent() for run in runs)
        places, x, height = [], 0, 0
        for run in runs:
            font = self._font(run, pixels)
            (wide, high), y = font.size(run.text), above - font.get_ascent()
            places += [(run, (x, y))] if wide else []  # SDL refuses to draw what has no width.
            x, height = x + wide, max(height, y + high)
        return (x, height), places

    @cached_property
    def _files(self) -> list[tuple[bytes, pygame.freetype.Font]]:
        """Each with a second reader, since SDL's does not tell which letters a font has."""
        pygame.freetype.init()
        replaced = [_REPLACEABLE] if self._assets.replacement(_REPLACEABLE) else []
        own = Path(pygame.__file__).with_name(pygame.font.get_default_font())
        files = []
        for name in (*replaced, *self.names, own):
            try:
                data = read_bytes(name) if isinstance(name, Path) else self._assets.read(name)
                # SDL opens some files that it cannot draw with.
                pygame.font.Font(io.BytesIO(data), 16).render("A", True, "white")
                files.append((data, pygame.freetype.Font(io.BytesIO(data))))
            except (GameFeaturesError, OSError, *BAD_VALUE) as error:
                self._errors.note(f"The font {self._assets.label(str(name))} cannot be used", error)
        return files

    def _first_with(self, letter: str) -> int:
        has = (any(reader.get_metrics(letter, 16)) for _, reader in self._files)
        return next((index for index, found in enumerate(has) if found), 0)

    def _font(self, run: Run, pixels: int) -> pygame.font.Font:
        data = self._files[run.font][0]
        font = self._sized.get(
            (run.font, pixels), lambda: pygame.font.Font(io.BytesIO(data), pixels)
        )
        font.set_script(run.script)
        font.set_direction(pygame.DIRECTION_RTL if run.leftward else pygame.DIRECTION_LTR)
        return font
