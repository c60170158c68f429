"""The world's layers and sprites, in order, and gliding from tick to tick."""

from __future__ import annotations

import math
from collections.abc import Container

import pygame

from gamefeatures import Actor, Level, World
from gamefeatures_display.drawing.debug_shapes import draw_debug_shapes
from gamefeatures_display.drawing.pictures import Pictures, Transform, frame_at
from gamefeatures_display.drawing.theme import INK
from gamefeatures_display.drawing.tile_layers import LayerSnapshot, TilePainter
from gamefeatures_display.drawing.view import View
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors
from gamefeatures_topdown import Mover, Sprite, TileLayer, Vec, position_of

_JUMP = 100.0
"""An actor that moves farther in a tick was put there, and does not glide."""
_TURN_SECONDS = 0.035
_DEGREE_STEP = 3
_MOST_REPEATS = 4096


class Scene:
    """One world as it is drawn, with where its actors were before the last tick."""

    def __init__(self, world: World, pictures: Pictures, errors: MediaErrors) -> None:
        self._errors = errors
        self.world = world
        self.between = 1.0
        self._pictures = pictures
        self._tiles = TilePainter(pictures)
        self._before: dict[int, tuple[float, ...] | None] = {}
        self._angles: dict[int, float] = {}
        self._snapshots: dict[int, LayerSnapshot] = {}
        self._distant: tuple[int, list[Level]] = (-1, [])

    def remember(self) -> None:
        actors = (*self.world.actors(Sprite), *self.world.actors(Mover))
        self._before = {actor.id: actor.position for actor in actors}

    def position(self, actor: Actor) -> Vec:
        now, before = position_of(actor), self._before.get(actor.id)
        if before is None or before == now or math.dist(before[:2], now) > _JUMP:
            return now
        part = self.between
        return before[0] + (now[0] - before[0]) * part, before[1] + (now[1] - before[1]) * part

    def extent(self) -> tuple[float, float, float, float] | None:
        """Return the bounds of the map's tiles, unless it has none, or streams."""
        if self.world.levels.listed or not self._current_snapshots():
            return None
        left, top, right, bottom = zip(
            *(each.bounds for each in self._snapshots.values()), strict=True
        )
        return min(left), min(top), max(right), max(bottom)

    def draw(
        self, surface: pygame.Surface, view: View, lit: Container[int], seconds: float
    ) -> None:
        snapshots = self._current_snapshots()
        sprites = [(actor[Sprite], actor) for actor in self.world.actors(Sprite)]
        things: list[tuple[int, int, LayerSnapshot | Actor]] = [
            *((snapshot.layer.order, key, snapshot) for key, snapshot in snapshots.items()),
            *((sprite.order, actor.id, actor) for sprite, actor in sprites if sprite.visible),
        ]
        things.sort(key=lambda thing: thing[:2])
        distant = self._draw_distant_levels(surface, view)
        covered = distant or not (things and isinstance(things[0][2], LayerSnapshot))
        if covered and not distant:
            surface.fill(INK)
        if not snapshots and not self.world.levels.listed:
            draw_debug_shapes(surface, view, self.world, self.position)
        angles, self._angles = self._angles, {}
        turned, run = 1 - math.exp(-seconds / _TURN_SECONDS), list[LayerSnapshot]()
        for _, _, thing in (*things, (0, 0, None)):
            joins = (
                isinstance(thing, LayerSnapshot)
                and run
                and thing.layer.parallax == run[-1].layer.parallax
            )
            if run and not (joins and not run[-1].animated):
                self._tiles.draw(surface, view, run, not covered, self.world.time)
                run, covered = [], True
            if isinstance(thing, LayerSnapshot):
                run.append(thing)
            elif thing is not None:
                try:
                    self._draw_sprite(surface, view, thing, thing.id in lit, angles, turned)
                except BAD_VALUE as error:
                    self._errors.note(f"A sprite of {thing[Sprite].image} cannot be drawn", error)

    def _current_snapshots(self) -> dict[int, LayerSnapshot]:
        known, self._snapshots = self._snapshots, {}
        for actor in self.world.actors(TileLayer):
            layer, snapshot = actor[TileLayer], known.get(actor.id)
            if layer.visible:
                fits = (
                    snapshot
                    and snapshot.layer is layer
                    and snapshot.state == LayerSnapshot.state_of(actor, layer)
                )
                self._snapshots[actor.id] = (
                    snapshot if snapshot and fits else LayerSnapshot(actor, layer)
                )
        return self._snapshots

    def _draw_sprite(
        self,
        surface: pygame.Surface,
        view: View,
        actor: Actor,
        lit: bool,
        angles: dict[int, float],
        turned: float,
    ) -> None:
        sprite, zoom = actor[Sprite], view.zoom
        shown = frame_at(sprite.frames, self.world.time) if sprite.frames else sprite
        if not shown.image:
            return
        size = sprite.size or (shown.source[2:] if shown.source else None)
        width, height = size or self._pictures.size(shown.image)
        (left, top), (x, y) = view.origin_for(sprite.parallax), self.position(actor)
        x, y, reach = left + x * zoom, top + y * zoom, (width + height) * zoom / 2
        seen = -reach < x < view.size[0] + reach and -reach < y < view.size[1] + reach
        if not (seen or any(sprite.repeat)):
            return
        degrees = sprite.rotation
        if sprite.faces and (mover := actor.get(Mover)):
            facing = math.degrees(math.atan2(mover.facing[1], mover.facing[0]))
            was = angles.get(actor.id, facing)
            self._angles[actor.id] = now = was + math.remainder(facing - was, 360) * turned
            degrees += now
        transform = Transform(
            (round(width * zoom), round(height * zoom)),
            shown.source,
            (sprite.flip_x, sprite.flip_y, False),
            (*sprite.tint[:3], round(sprite.tint[3] * max(0.0, min(1.0, sprite.opacity)))),
            sprite.transparent,
            round(degrees / _DEGREE_STEP) * _DEGREE_STEP % 360,
            lit,
        )
        picture, dx, dy = self._pictures.transformed(shown.image, transform)
        columns = _copies(round(x) + dx, transform.size[0], view.size[0], sprite.repeat[0])
        rows = _copies(round(y) + dy, transform.size[1], view.size[1], sprite.repeat[1])
        if len(columns) * len(rows) <= _MOST_REPEATS:
            surface.fblits([(picture, (column, row)) for row in rows for column in columns])

    def _draw_distant_levels(self, surface: pygame.Surface, view: View) -> bool:
        """Draw the low-detail pictures of levels that are not loaded. Return whether any was."""
        levels, (left, top, right, bottom), drawn = self.world.levels, view.bounds(), False
        if self._distant[0] != levels.revision:
            self._distant = levels.revision, [e for e in levels.listed.values() if e.data.picture]
        for level in self._distant[1]:
            x, y, far_x, far_y = level.bounds
            if (
                x < right
                and far_x > left
                and y < bottom
                and far_y > top
                and level.name not in levels
            ):
                if not drawn:
                    surface.fill(INK)
                size = round((far_x - x) * view.zoom), round((far_y - y) * view.zoom)
                picture, dx, dy = self._pictures.transformed(level.data.picture, Transform(size))
                at = view.on_screen(((x + far_x) / 2, (y + far_y) / 2))
                surface.blit(picture, (at[0] + dx, at[1] + dy))
                drawn = True
        return drawn


def _copies(at: int, size: int, room: int, repeats: bool) -> range:
    return range(at % size - size, room, size) if repeats and size > 0 else range(at, at + 1)
