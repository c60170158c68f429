"""Image files, and their scaled, tinted and turned copies."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import pygame

from gamefeatures import GameFeaturesError
from gamefeatures_display.assets import Assets
from gamefeatures_display.drawing.image_files import pixels_of, size_of
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors
from gamefeatures_display.store import MIB, NoRoomError, Store
from gamefeatures_topdown import Frame, ImageFile

Source = str | bytes
"""The name of a file, or its contents."""
Colour = tuple[int, int, int, int]
WHITE: Colour = (255, 255, 255, 255)
_LARGEST = 8192


class Transform(NamedTuple):
    """How a picture is to be drawn."""

    size: tuple[int, int]
    source: tuple[int, int, int, int] | None = None
    flips: tuple[bool, bool, bool] = (False, False, False)
    """Along x, along y, and before those across the diagonal."""
    tint: Colour = WHITE
    transparent: Colour | None = None
    degrees: int = 0
    lit: bool = False
    premultiplied: bool = False
    """For `BLEND_PREMULTIPLIED`, with which a blit takes half as long."""


class Placed(NamedTuple):
    """A picture without its empty margin, and where that leaves its corner, from the centre."""

    surface: pygame.Surface
    x: int
    y: int


class Pictures:
    """The images that are in memory: as their files have them, and as they are drawn."""

    def __init__(self, assets: Assets, errors: MediaErrors) -> None:
        self.generation = 0
        """Changes when files may have, so that whatever was made of them is made again."""
        self._assets, self._errors = assets, errors
        self._sizes: dict[Source, tuple[int, int] | None] = {}
        """None for a file that cannot be drawn."""
        self._original_sizes: dict[Source, tuple[int, int]] = {}
        """Those of the files that are replaced, by which the game still measures."""
        self._files = Store[pygame.Surface]("the pictures in view", 512 * MIB, spare=512 * MIB)
        self._transformed = Store[Placed](
            "the pictures in view, as drawn,", 512 * MIB, spare=96 * MIB
        )
        self.stand_in = pygame.Surface((32, 32), pygame.SRCALPHA)
        self.stand_in.fill("#ff00ff")

    def forget(self) -> None:
        self._sizes.clear()
        self._original_sizes.clear()
        self._files.clear()
        self._transformed.clear()
        self.generation += 1

    def next_frame(self) -> None:
        self._files.next_frame()
        self._transformed.next_frame()

    def size(self, image: Source) -> tuple[int, int]:
        size = self._size(image) or self.stand_in.size
        return self._original_sizes.get(_key(image), size)

    def transformed(self, image: Source, transform: Transform) -> Placed:
        key = _key(image)
        original = self._files.find(key)
        try:
            return self._transformed.find((key, transform)) or self._transformed.add(
                (key, transform),
                _bytes_of(transform),
                lambda: self._make(original or self._load(image), self.size(image), transform),
            )
        except NoRoomError as error:
            self._errors.note(self._cannot_draw(image), error)
            return Placed(self.stand_in, -16, -16)

    def _size(self, image: Source) -> tuple[int, int] | None:
        if _key(image) not in self._sizes:
            with suppress(GameFeaturesError, *BAD_VALUE):
                if self._assets.replacement(image):
                    self._original_sizes[_key(image)] = size_of(self._assets.read_original(image))
            with self._or_give_up(image):
                self._sizes[_key(image)] = size_of(self._assets.read(image))
        return self._sizes[_key(image)]

    def _load(self, image: Source) -> pygame.Surface:
        if size := self._size(image):
            with self._or_give_up(image):
                return self._files.add(
                    _key(image),
                    4 * math.prod(size),
                    lambda: pixels_of(self._assets.read(image)),
                )
        return self.stand_in

    @contextmanager
    def _or_give_up(self, image: Source) -> Iterator[None]:
        try:
            yield
        except NoRoomError:
            raise  # There may be room in a later frame.
        except (GameFeaturesError, *BAD_VALUE) as error:
            self._errors.note(self._cannot_draw(image), error)
            self._sizes[_key(image)] = None

    def _cannot_draw(self, image: Source) -> str:
        return f"The picture {self._assets.label(image)} cannot be drawn"

    def _make(self, picture: pygame.Surface, size: tuple[int, int], transform: Transform) -> Placed:
        if transform.source:
            # A sheet that replaces another may be finer or coarser than the `size` of that one.
            cut = zip(transform.source, picture.size * 2, size * 2, strict=True)
            part = pygame.Rect([round(at * real / max(1, meant)) for at, real, meant in cut])
            if part := picture.get_rect().clip(part):
                picture = picture.subsurface(part)
        picture = picture.copy()
        if transform.transparent:
            with pygame.PixelArray(picture) as pixels:
                pixels.replace((*transform.transparent[:3], 255), (0, 0, 0, 0))
        if transform.flips[2]:
            picture = pygame.transform.flip(pygame.transform.rotate(picture, -90), True, False)
        picture = pygame.transform.flip(picture, transform.flips[0], transform.flips[1])
        width, height = _drawn_size(transform)
        # Turning at twice the size keeps edges crisp, where that is affordable.
        over = 2 if transform.degrees and width * height < 100_000 else 1
        picture = _scaled(picture, (width * over, height * over))
        if transform.tint != WHITE:
            picture.fill(transform.tint, special_flags=pygame.BLEND_RGBA_MULT)
        if transform.lit:
            picture.fill((170, 170, 170), special_flags=pygame.BLEND_RGB_ADD)
        if transform.degrees:
            picture = pygame.transform.rotozoom(picture, -transform.degrees, 1 / over)
        used = picture.get_bounding_rect()
        corner = used.x - picture.width // 2, used.y - picture.height // 2
        picture = picture.subsurface(used).copy()
        return Placed(picture.premul_alpha() if transform.premultiplied else picture, *corner)


def pixels_in(surface: pygame.Surface) -> int:
    return surface.width * surface.height + 64


def frame_at(frames: tuple[Frame, ...], time: float) -> Frame:
    time %= sum(frame.seconds for frame in frames) or 1.0
    for frame in frames:
        if (time := time - frame.seconds) < 0:
            break
    return frame


def _drawn_size(transform: Transform) -> tuple[int, int]:
    return max(1, min(_LARGEST, transform.size[0])), max(1, min(_LARGEST, transform.size[1]))


def _bytes_of(transform: Transform) -> int:
    (width, height), angle = _drawn_size(transform), math.radians(transform.degrees)
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    return 4 * round((width * cos + height * sin) * (width * sin + height * cos)) + 256


def _key(image: Source) -> Source:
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
