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
from gamefeatures_topdown import Copies, Meter, Mover, Sprite, Vec

_TURN_SECONDS = 0.035
_DEGREE_STEP = 3
_MOST_REPEATS = 4096
_MOST_PIXELS = 8_000_000
"""What is kept at hand here. Pictures has all the others, and limits them."""
_RECORD = 200
"""What one more actor or look counts as, in pixels."""
_LARGEST_KEPT, _LARGEST_METER = 128, 512
_LOOK = attrgetter(
    *("image", "source", "frames", "size", "flip_x", "flip_y", "tint", "opacity", "transparent"),
    *("parallax", "repeat", "faces", "visible"),
)
_METER = attrgetter("filled", "colour", "size", "offset", "hide_full")


class _Look:
    """All the sprites that differ only in where they are and how they are turned."""

    __slots__ = ("frame", "image", "is_plain", "origin", "pictures", "reach", "transform", "turned")

    def __init__(self, sprite: Sprite) -> None:
        self.is_plain = not (sprite.faces or any(sprite.repeat))
        self.pictures: dict[Hashable, tuple[Transform, dict[float, Placed]]] = {}
        """For each picture of its animation: how it is drawn, and its turned copies."""
        self.frame = -1
        """The frame of the window for which the rest was worked out."""
        self.image, self.origin, self.reach = "", (0, 0), 0.0
        self.transform, self.turned = Transform((0, 0)), dict[float, Placed]()


class SpritePainter:
    """The painter of one world's sprites. In each frame: `begin`, `draw`, and `draw_meters`."""

    def __init__(self, world: World, pictures: Pictures, errors: MediaErrors) -> None:
        self._world, self._pictures, self._errors = world, pictures, errors
        self._looks: dict[Hashable, _Look] = {}
        # To compare an actor's values with its last is much quicker than to hash them.
        self._last_looks: dict[int, tuple[object, _Look]] = {}
        self._last_meters: dict[int, tuple[object, Placed | None]] = {}
        self._meters: dict[Hashable, pygame.Surface] = {}
        self._pixels, self._frame, self._turned = 0, 0, 1.0
        self._made_for: object = None
        self._angles: dict[int, float] = {}
        self._angles_before: dict[int, float] = {}
        self._places: dict[int, tuple[int, int]] = {}
        """Where each sprite of this frame is in the window."""

    def begin(self, view: View, seconds: float) -> None:
        now = view.zoom, self._pictures.generation
        if self._made_for != now or self._pixels > _MOST_PIXELS:
            self._made_for, self._pixels = now, 0
            self._looks, self._last_looks, self._last_meters, self._meters = {}, {}, {}, {}
        self._angles_before, self._angles, self._places = self._angles, {}, {}
        self._frame, self._turned = self._frame + 1, 1 - math.exp(-seconds / _TURN_SECONDS)

    def draw(
        self,
        surface: pygame.Surface,
        view: View,
        sprites: Iterable[Sprite],
        position: Callable[[Actor], Vec],
        lit: Container[int],
    ) -> None:
        (width, height), zoom, frame, floor = view.size, view.zoom, self._frame, math.floor
        last_looks, places, blits = self._last_looks, self._places, list[Blit]()
        for sprite in sprites:
            try:
                actor = sprite.actor
                values, last = _LOOK(sprite), last_looks.get(number := actor.id)
                if last is None or last[0] != values:
                    last = last_looks[number] = values, self._look_of(sprite, False)
                look = self._look_of(sprite, True) if number in lit else last[1]
                if look.frame != frame:
                    self._update(look, sprite, view, number in lit)
                if not look.image:
                    continue
                (x, y), (left, top), reach = position(actor), look.origin, look.reach
                x, y = floor(x * zoom + 0.5) + left, floor(y * zoom + 0.5) + top
                if not (-reach < x < width + reach and -reach < y < height + reach):
                    continue
                degrees = sprite.rotation if look.is_plain else self._heading(sprite)
                if (placed := look.turned.get(degrees)) is None:
                    degrees = floor(degrees / _DEGREE_STEP + 0.5) * _DEGREE_STEP % 360
                    placed = look.turned.get(degrees) or self._turn(look, degrees)
                picture, dx, dy = placed
                places[number] = x, y
                if look.is_plain:
                    blits.append((picture, (x + dx, y + dy)))
                else:
                    blits += _copies(picture, (x + dx, y + dy), look, sprite, view)
            except BAD_VALUE as error:
                self._errors.note(f"A sprite of {sprite.image} cannot be drawn", error)
        surface.fblits(blits, pygame.BLEND_PREMULTIPLIED)

    def draw_copies(self, surface: pygame.Surface, view: View, copies: Copies) -> None:
        # NumPy takes long to import, and most games have no crowd.
        from gamefeatures_display.drawing.crowds import blits_of

        def turned(degrees: int) -> Placed:
            return look.turned.get(degrees) or self._turn(look, degrees)

        try:
            self._update(look := self._look_of(copies.sprite, False), copies.sprite, view, False)
            if look.image:
                blits = blits_of(copies, view, sum(look.transform.size), _DEGREE_STEP, turned)
                surface.fblits(blits, pygame.BLEND_PREMULTIPLIED)
        except BAD_VALUE as error:
            self._errors.note(f"A crowd of {copies.sprite.image} cannot be drawn", error)

    def draw_meters(self, surface: pygame.Surface, view: View) -> None:
        places, last_meters, blits = self._places, self._last_meters, []
        for actor in self._world.actors(Meter):
            if place := places.get(number := actor.id):
                values, last = _METER(actor[Meter]), last_meters.get(number)
                if last is None or last[0] != values:
                    last = last_meters[number] = values, self._meter(actor[Meter], view.zoom)
                if last[1]:
                    picture, dx, dy = last[1]
                    blits.append((picture, (place[0] + dx, place[1] + dy)))
        surface.fblits(blits, pygame.BLEND_PREMULTIPLIED)

    def _meter(self, meter: Meter, zoom: float) -> Placed | None:
        try:
            if meter.filled >= 1 and meter.hide_full:
                return None
            width, height = (max(4, min(_LARGEST_METER, round(e * zoom))) for e in meter.size)
            filled = math.ceil((width - 2) * max(0.0, min(1.0, meter.filled)))
            if (picture := self._meters.get(key := (width, height, filled, meter.colour))) is None:
                picture = pygame.Surface((width, height), pygame.SRCALPHA)
                picture.fill(palette.shadow)
                picture.fill(meter.colour, (1, 1, filled, height - 2))
                self._meters[key], self._pixels = picture, self._pixels + width * height
            self._pixels += _RECORD
            x, y = (round(each * zoom) for each in meter.offset)
            return Placed(picture, x - width // 2, y - height // 2)
        except BAD_VALUE as error:
            self._errors.note("A Meter cannot be drawn", error)
            return None

    def _look_of(self, sprite: Sprite, lit: bool) -> _Look:
        # Two maps may give one name to different files.
        images = sprite.image, *(frame.image for frame in sprite.frames)
        key = _LOOK(sprite), lit, *(str(getattr(image, "file", "")) for image in images)
        self._pixels += _RECORD
        return self._looks.get(key) or self._looks.setdefault(key, _Look(sprite))

    def _update(self, look: _Look, sprite: Sprite, view: View, lit: bool) -> None:
        shown = frame_at(sprite.frames, self._world.time) if sprite.frames else sprite
        look.frame, look.image = self._frame, ""
        if not (shown.image and sprite.visible):
            return
        if (key := (shown.image, shown.source)) not in look.pictures:
            size = sprite.size or (shown.source[2:] if shown.source else None)
            width, height = size or self._pictures.size(shown.image)
            transform = Transform(
                (round(width * view.zoom), round(height * view.zoom)),
                shown.source,
                (sprite.flip_x, sprite.flip_y, False),
                (*sprite.tint[:3], round(sprite.tint[3] * max(0.0, min(1.0, sprite.opacity)))),
                sprite.transparent,
                lit=lit,
                premultiplied=True,
            )
            look.pictures[key] = transform, {}
        look.transform, look.turned = look.pictures[key]
        look.reach = math.inf if any(sprite.repeat) else sum(look.transform.size) / 2
        look.origin, look.image = view.origin_for(sprite.parallax), shown.image

    def _heading(self, sprite: Sprite) -> float:
        if not sprite.faces or (mover := sprite.actor.get(Mover)) is None:
            return sprite.rotation
        number, facing = sprite.actor.id, math.degrees(math.atan2(mover.facing[1], mover.facing[0]))
        was = self._angles_before.get(number, facing)
        now = self._angles[number] = was + math.remainder(facing - was, 360) * self._turned
        return sprite.rotation + now

    def _turn(self, look: _Look, degrees: int) -> Placed:
        placed = self._pictures.transformed(look.image, look.transform._replace(degrees=degrees))
        if look.reach <= _LARGEST_KEPT and placed.surface is not self._pictures.stand_in:
            look.turned[degrees] = placed
            self._pixels += placed.surface.width * placed.surface.height
        return placed


def _copies(
    picture: pygame.Surface, corner: tuple[int, int], look: _Look, sprite: Sprite, view: View
) -> list[Blit]:
    if not any(sprite.repeat):
        return [(picture, corner)]
    columns, rows = (
        range(at % size - size, room, size) if repeats and size > 0 else range(at, at + 1)
        for at, size, room, repeats in zip(
            corner, look.transform.size, view.size, sprite.repeat, strict=True
        )
    )
    if len(columns) * len(rows) > _MOST_REPEATS:
        return []
    return [(picture, (column, row)) for row in rows for column in columns]
