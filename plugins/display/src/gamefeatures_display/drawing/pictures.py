"""Image files, and their scaled, tinted and turned copies."""

from __future__ import annotations

import io
import logging
import math
from typing import NamedTuple

import pygame

from gamefeatures import Engine, GameFeaturesError, read_bytes
from gamefeatures_display.drawing.memo import Memo
from gamefeatures_topdown import Frame, ImageFile

log = logging.getLogger("gamefeatures.display")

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
    def __init__(self, engine: Engine) -> None:
        self.generation = 0
        """Changes when files may have, so that whatever was made of them is made again."""
        self._engine = engine
        self._files: Memo[pygame.Surface] = Memo(4 * _MOST_PIXELS, pixels_in)
        self._forms: Memo[Placed] = Memo(_MOST_PIXELS, lambda placed: pixels_in(placed.surface))
        self._missed: set[str] = set()

    def forget(self) -> None:
        self._files.clear()
        self._forms.clear()
        self._missed.clear()
        self.generation += 1

    def original(self, image: str) -> pygame.Surface:
        return self._files.get(_key(image), lambda: self._load(image))

    def formed(self, image: str, form: Form) -> Placed:
        return self._forms.get((_key(image), form), lambda: self._make(image, form))

    def _load(self, image: str) -> pygame.Surface:
        try:
            if isinstance(image, ImageFile):
                data = read_bytes(image.file, image)
            else:
                feature, _, path = image.partition("/")
                data = self._engine.features[feature].read(path)
            return pygame.image.load(io.BytesIO(data), image).convert_alpha()
        except (GameFeaturesError, pygame.error, ValueError) as error:
            if image not in self._missed and len(self._missed) < 100:
                self._missed.add(image)
                log.warning("The picture %s cannot be drawn: %s", image, error)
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
        picture = pygame.transform.scale_by(picture, times)
    return picture if picture.size == size else pygame.transform.smoothscale(picture, size)
