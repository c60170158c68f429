"""Image files, and their scaled, tinted and turned copies."""

from __future__ import annotations

import math
from typing import NamedTuple

import pygame

from gamefeatures import Engine, GameFeaturesError
from gamefeatures_display.assets import read_asset
from gamefeatures_display.drawing.decoding import decoded
from gamefeatures_display.drawing.memo import Memo
from gamefeatures_display.mishaps import BAD_VALUE, Mishaps
from gamefeatures_topdown import Frame, ImageFile

Colour = tuple[int, int, int, int]
WHITE: Colour = (255, 255, 255, 255)
_LARGEST = 8192
_MOST_PIXELS = 12_000_000


class Form(NamedTuple):
    """How a picture is to be drawn."""

    size: tuple[int, int]
    source: tuple[int, int, int, int] | None = None
    flips: tuple[bool, bool, bool] = (False, False, False)
    """Along x, along y, and before those across the diagonal."""
    tint: Colour = WHITE
    transparent: Colour | None = None
    degrees: int = 0
    lit: bool = False


class Placed(NamedTuple):
    """A picture without its empty margin, and where that leaves its corner, from the centre."""

    surface: pygame.Surface
    x: int
    y: int


class Pictures:
    def __init__(self, engine: Engine, mishaps: Mishaps) -> None:
        self.generation = 0
        """Changes when files may have, so that whatever was made of them is made again."""
        self._engine, self._mishaps = engine, mishaps
        self._files: Memo[pygame.Surface] = Memo(4 * _MOST_PIXELS, pixels_in)
        self._forms: Memo[Placed] = Memo(_MOST_PIXELS, lambda placed: pixels_in(placed.surface))

    def forget(self) -> None:
        self._files.clear()
        self._forms.clear()
        self.generation += 1

    def original(self, image: str) -> pygame.Surface:
        return self._files.get(_key(image), lambda: self._load(image))

    def formed(self, image: str, form: Form) -> Placed:
        return self._forms.get((_key(image), form), lambda: self._make(image, form))

    def _load(self, image: str) -> pygame.Surface:
        try:
            return decoded(read_asset(self._engine, image), image)
        except (GameFeaturesError, *BAD_VALUE) as error:
            self._mishaps.note(f"The picture {image} cannot be drawn", error)
            stand_in = pygame.Surface((32, 32), pygame.SRCALPHA)
            stand_in.fill("#ff00ff")
            return stand_in

    def _make(self, image: str, form: Form) -> Placed:
        picture = self.original(image)
        if form.source and (part := picture.get_rect().clip(form.source)):
            picture = picture.subsurface(part)
        picture = picture.copy()
        if form.transparent:
            with pygame.PixelArray(picture) as pixels:
                pixels.replace((*form.transparent[:3], 255), (0, 0, 0, 0))
        if form.flips[2]:
            picture = pygame.transform.flip(pygame.transform.rotate(picture, -90), True, False)
        picture = pygame.transform.flip(picture, form.flips[0], form.flips[1])
        width, height = (max(1, min(_LARGEST, side)) for side in form.size)
        # Turning at twice the size keeps edges crisp, where that is affordable.
        over = 2 if form.degrees and width * height < 100_000 else 1
        picture = _scaled(picture, (width * over, height * over))
        if form.tint != WHITE:
            picture.fill(form.tint, special_flags=pygame.BLEND_RGBA_MULT)
        if form.lit:
            picture.fill((170, 170, 170), special_flags=pygame.BLEND_RGB_ADD)
        if form.degrees:
            picture = pygame.transform.rotozoom(picture, -form.degrees, 1 / over)
        used = picture.get_bounding_rect()
        corner = used.x - picture.width // 2, used.y - picture.height // 2
        return Placed(picture.subsurface(used).copy(), *corner)


def pixels_in(surface: pygame.Surface) -> int:
    return surface.width * surface.height + 64


def frame_at(frames: tuple[Frame, ...], time: float) -> Frame:
    time %= sum(frame.seconds for frame in frames) or 1.0
    for frame in frames:
        if (time := time - frame.seconds) < 0:
            break
    return frame


def _key(image: str) -> str:
    return str(image.file) if isinstance(image, ImageFile) else image


def _scaled(picture: pygame.Surface, size: tuple[int, int]) -> pygame.Surface:
    """Enlarge by whole pixels and then shrink smoothly, so that pixel art does not blur."""
    times = math.ceil(size[0] / picture.width), math.ceil(size[1] / picture.height)
    if max(times) > 1:
        # A side that shrinks does so first, or a long thin picture would become a vast one.
        least = min(size[0], picture.width), min(size[1], picture.height)
        picture = picture if picture.size == least else pygame.transform.smoothscale(picture, least)
        picture = pygame.transform.scale_by(picture, times)
    return picture if picture.size == size else pygame.transform.smoothscale(picture, size)
