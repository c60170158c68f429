"""The world's layers and sprites, in order, and gliding from tick to tick."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Container
from operator import attrgetter, itemgetter

import pygame

from gamefeatures import Actor, Level, World
from gamefeatures_display.drawing.debug_shapes import draw_colliders, draw_grid
from gamefeatures_display.drawing.pictures import Pictures, Transform
from gamefeatures_display.drawing.sprites import SpritePainter
from gamefeatures_display.drawing.theme import palette
from gamefeatures_display.drawing.tile_layers import LayerSnapshot, TilePainter
from gamefeatures_display.drawing.view import View
from gamefeatures_display.media_errors import MediaErrors
from gamefeatures_topdown import Copies, Crowd, Mover, Sprite, TileLayer, Vec, position_of

_rank = attrgetter("order", "actor.id")
_JUMP_SQUARED = 100.0**2
"""An actor that moves farther in a tick was put there, and does not glide."""


class Scene:
    """One world as it is drawn, with where its actors were before the last tick."""

    def __init__(self, world: World, pictures: Pictures, errors: MediaErrors) -> None:
        self.world = world
        self.between = 1.0
        self._pictures = pictures
        self._tiles = TilePainter(pictures)
        self._sprites = SpritePainter(world, pictures, errors)
        self._before: dict[int, tuple[float, ...] | None] = {}
        self._snapshots: dict[int, LayerSnapshot] = {}
        self._distant: tuple[int, list[Level]] = (-1, [])

    def remember(self) -> None:
        actors = (*self.world.actors(Sprite), *self.world.actors(Mover))
        self._before = {actor.id: actor.position for actor in actors}

    def position(self, actor: Actor) -> Vec:
        now, before = actor.position, self._before.get(actor.id)
        if not (now and before and len(now) > 1 < len(before)):
            return position_of(actor)
        x, y = now[0], now[1]
        dx, dy, left = before[0] - x, before[1] - y, 1 - self.between
        return (x + dx * left, y + dy * left) if dx * dx + dy * dy <= _JUMP_SQUARED else (x, y)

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
        layers: list[tuple[float, int, LayerSnapshot | Copies | None]]
        layers = [(each.layer.order, key, each) for key, each in snapshots.items()]
        layers = sorted([*layers, *self._crowds()], key=itemgetter(0, 1))
        sprites = [actor[Sprite] for actor in self.world.actors(Sprite)]
        sprites.sort(key=attrgetter("order"))  # Those of one order stay oldest first.
        distant = self._draw_distant_levels(surface, view)
        covered = distant or not layers or isinstance(layers[0][2], Copies)
        covered = covered or bool(sprites and _rank(sprites[0]) < layers[0][:2])
        if covered and not distant:
            surface.fill(palette.shadow)
        if not snapshots and not self.world.levels.listed:
            if not (sprites and sprites[0].order < 0):  # The game has drawn its own ground.
                draw_grid(surface, view)
            draw_colliders(surface, view, self.world, self.position)
        self._sprites.begin(view, seconds)
        run, done = list[LayerSnapshot](), 0
        for order, key, each in (*layers, (math.inf, 0, None)):
            layer = each if isinstance(each, LayerSnapshot) else None
            under = bisect_left(sprites, (order, key), key=_rank)
            joins = layer and run and layer.layer.parallax == run[-1].layer.parallax
            if run and (under > done or not joins or run[-1].animated):
                self._tiles.draw(surface, view, run, not covered, self.world.time)
                run, covered = [], True
            self._sprites.draw(surface, view, sprites[done:under], self.position, lit)
            if isinstance(each, Copies):
                self._sprites.draw_copies(surface, view, each)
            run, done = [*run, layer] if layer else run, under
        self._sprites.draw_meters(surface, view)

    def _crowds(self) -> list[tuple[int, int, Copies]]:
        def copies(crowd: Crowd) -> list[tuple[int, int, Copies]]:
            return [(int(e.sprite.order), crowd.actor.id, e) for e in crowd.copies(earlier)]

        world = self.world
        earlier = (1 - self.between) / world.game.engine.tick_rate
        crowds = (e for a in world.actors(Crowd) for e in a.components if isinstance(e, Crowd))
        return [each for crowd in crowds for each in world.ask(crowd, copies, crowd) or ()]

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
                    surface.fill(palette.shadow)
                size = round((far_x - x) * view.zoom), round((far_y - y) * view.zoom)
                picture, dx, dy = self._pictures.transformed(level.data.picture, Transform(size))
                at = view.on_screen(((x + far_x) / 2, (y + far_y) / 2))
                surface.blit(picture, (at[0] + dx, at[1] + dy))
                drawn = True
        return drawn
