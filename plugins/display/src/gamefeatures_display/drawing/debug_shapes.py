"""What is drawn of a map that has no tiles: a grid, and the shapes of its colliders."""

from __future__ import annotations

import math
from collections.abc import Callable

import pygame

from gamefeatures import Actor, World
from gamefeatures_display.drawing.theme import palette
from gamefeatures_display.drawing.view import FARTHEST, View
from gamefeatures_topdown import Circle, Collider, Sprite, Vec


def draw_grid(surface: pygame.Surface, view: View) -> None:
    gap = max(8, math.ceil(64 * view.zoom))
    for x in range(view.origin[0] % gap, surface.width, gap):
        surface.fill(palette.panel, (x, 0, 1, surface.height))
    for y in range(view.origin[1] % gap, surface.height, gap):
        surface.fill(palette.panel, (0, y, surface.width, 1))


def draw_colliders(
    surface: pygame.Surface, view: View, world: World, position: Callable[[Actor], Vec]
) -> None:
    paints = {"wall": (palette.edge, 0), "body": (palette.dim, 0), "trigger": (palette.accent, 2)}
    left, top, right, bottom = view.bounds()
    for actor in world.actors(Collider):
        shape = actor[Collider].shape_at(position(actor))
        near_x, near_y, far_x, far_y = shape.bounds
        if (
            Sprite not in actor
            and near_x < right
            and far_x > left
            and near_y < bottom
            and far_y > top
        ):
            paint, width = paints[actor[Collider].kind]
            if isinstance(shape, Circle):
                centre = view.on_screen(shape.centre)
                radius = min(FARTHEST, shape.radius * view.zoom)
                pygame.draw.aacircle(surface, paint, centre, radius, width)
            else:
                pygame.draw.polygon(surface, paint, [*map(view.on_screen, shape.points)], width)
