"""Draws sprites and their meters. A frame may have thousands, so each costs a few look-ups."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Hashable, Iterable
from operator import attrgetter

import pygame

from gamefeatures import Actor, World
from gamefeatures_display.drawing.boxes import Blit
from gamefeatures_display.drawing.pictures import Pictures, Placed, Transform, frame_at
from gamefeatures_display.drawing.theme import palette
from gamefeatures_display.drawing.view import View
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors
from gamefeatures_topdown import Meter, Mover, Sprite, Vec

_TURN_SECONDS = 0.035
_DEGREE_STEP = 3
_MOST_REPEATS = 4096
_MOST_PIXELS = 8_000_000
"""What is kept at hand here. Pictures has all the others, and limits them."""
_LARGEST_METER = 512
_LOOK = attrgetter("size", "flip_x", "flip_y", "tint", "opacity", "transparent")


class _Look:
    """All the sprites that differ only in where they are and how they are turned."""

    __slots__ = ("reach", "transform", "turned")

    def __init__(self, transform: Transform) -> None:
        self.transform, self.reach = transform, sum(transform.size) / 2
        self.turned: dict[int, Placed] = {}


class SpritePainter:
    """The painter of one world's sprites. In each frame: `begin`, `draw`, and `draw_meters`."""

    def __init__(self, world: World, pictures: Pictures, errors: MediaErrors) -> None:
        self._world, self._pictures, self._errors = world, pictures, errors
        self._looks: dict[Hashable, _Look] = {}
        self._meters: dict[Hashable, pygame.Surface] = {}
        self._pixels, self._turned = 0, 1.0
        self._made_for: object = None
        self._angles: dict[int, float] = {}
        self._angles_before: dict[int, float] = {}
        self._places: dict[int, Vec] = {}
        """Where each sprite of this frame is in the window."""

    def begin(self, view: View, seconds: float) -> None:
        now = view.zoom, self._pictures.generation
        if self._made_for != now or self._pixels > _MOST_PIXELS:
            self._made_for, self._looks, self._meters, self._pixels = now, {}, {}, 0
        self._angles_before, self._angles, self._places = self._angles, {}, {}
        self._turned = 1 - math.exp(-seconds / _TURN_SECONDS)

    def draw(
        self,
        surface: pygame.Surface,
        view: View,
        sprites: Iterable[tuple[int, int, Sprite]],
        position: Callable[[Actor], Vec],
        lit: Container[int],
    ) -> None:
        """Draw sprites, each given with its order and its actor's id."""
        (width, height), zoom, origin, time = view.size, view.zoom, view.origin, self._world.time
        looks, places, blits = self._looks, self._places, list[Blit]()
        for _, number, sprite in sprites:
            try:
                shown = frame_at(sprite.frames, time) if sprite.frames else sprite
                if not (image := shown.image):
                    continue
                file = None if type(image) is str else getattr(image, "file", None)
                key = image, file, shown.source, _LOOK(sprite), number in lit
                if (look := looks.get(key)) is None:
                    transform = self._transform(sprite, image, shown.source, zoom, key[-1])
                    look = looks[key] = _Look(transform)
                    self._pixels += 1000
                parallax, (x, y), reach = sprite.parallax, position(sprite.actor), look.reach
                left, top = origin if parallax == (1.0, 1.0) else view.origin_for(parallax)
                x, y, repeats = left + x * zoom, top + y * zoom, True in sprite.repeat
                if not (repeats or (-reach < x < width + reach and -reach < y < height + reach)):
                    continue
                degrees = (
                    sprite.rotation + self._facing(sprite) if sprite.faces else sprite.rotation
                )
                degrees = math.floor(degrees / _DEGREE_STEP + 0.5) * _DEGREE_STEP % 360
                picture, dx, dy = look.turned.get(degrees) or self._turn(image, look, degrees)
                x, y = places[number] = math.floor(x + 0.5), math.floor(y + 0.5)
                if repeats:
                    blits += _copies(picture, (x + dx, y + dy), look, sprite, view)
                else:
                    blits.append((picture, (x + dx, y + dy)))
            except BAD_VALUE as error:
                self._errors.note(f"A sprite of {sprite.image} cannot be drawn", error)
        surface.fblits(blits)

    def draw_meters(self, surface: pygame.Surface, view: View) -> None:
        zoom, places, known, blits = view.zoom, self._places, self._meters, []
        for actor in self._world.actors(Meter):
            meter, place = actor[Meter], places.get(actor.id)
            try:
                if place is None or (meter.filled >= 1 and meter.hide_full):
                    continue
                (wide, high), (dx, dy) = meter.size, meter.offset
                key = wide, high, math.ceil(meter.filled * wide * zoom), meter.colour
                picture = known.get(key) or known.setdefault(key, self._meter(*key, zoom))
                x, y = math.floor((dx - wide / 2) * zoom), math.floor((dy - high / 2) * zoom)
                blits.append((picture, (place[0] + x, place[1] + y)))
            except BAD_VALUE as error:
                self._errors.note("A Meter cannot be drawn", error)
        surface.fblits(blits)

    def _meter(
        self, wide: float, high: float, filled: int, colour: str, zoom: float
    ) -> pygame.Surface:
        width, height = (max(3, min(_LARGEST_METER, round(side * zoom))) for side in (wide, high))
        picture = pygame.Surface((width, height)).convert()
        picture.fill(palette.shadow)
        picture.fill(colour, (1, 1, max(0, min(width - 2, filled)), height - 2))
        self._pixels += width * height + 100
        return picture

    def _facing(self, sprite: Sprite) -> float:
        if (mover := sprite.actor.get(Mover)) is None:
            return 0.0
        number, facing = sprite.actor.id, math.degrees(math.atan2(mover.facing[1], mover.facing[0]))
        was = self._angles_before.get(number, facing)
        now = self._angles[number] = was + math.remainder(facing - was, 360) * self._turned
        return now

    def _transform(
        self,
        sprite: Sprite,
        image: str,
        source: tuple[int, int, int, int] | None,
        zoom: float,
        lit: bool,
    ) -> Transform:
        width, height = sprite.size or (source[2:] if source else self._pictures.size(image))
        return Transform(
            (round(width * zoom), round(height * zoom)),
            source,
            (sprite.flip_x, sprite.flip_y, False),
            (*sprite.tint[:3], round(sprite.tint[3] * max(0.0, min(1.0, sprite.opacity)))),
            sprite.transparent,
            lit=lit,
        )

    def _turn(self, image: str, look: _Look, degrees: int) -> Placed:
        placed = self._pictures.transformed(image, look.transform._replace(degrees=degrees))
        if look.reach <= 128 and placed.surface is not self._pictures.stand_in:
            look.turned[degrees] = placed
            self._pixels += placed.surface.width * placed.surface.height
        return placed


def _copies(
    picture: pygame.Surface, corner: tuple[int, int], look: _Look, sprite: Sprite, view: View
) -> list[Blit]:
    columns, rows = (
        range(at % size - size, room, size) if repeats and size > 0 else range(at, at + 1)
        for at, size, room, repeats in zip(
            corner, look.transform.size, view.size, sprite.repeat, strict=True
        )
    )
    if len(columns) * len(rows) > _MOST_REPEATS:
        return []
    return [(picture, (column, row)) for row in rows for column in columns]
