"""What is drawn of a map that has no tiles: a grid, and the shapes of its colliders."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pygame

from gamefeatures_display.drawing.theme import ACCENT, DIM, NIGHT, STEEL
from gamefeatures_display.drawing.view import View
from gamefeatures_topdown import Circle, Collider, Sprite

if TYPE_CHECKING:
    from gamefeatures_display.drawing.scene import Scene

_PAINTS = {"wall": (STEEL, 0), "body": (DIM, 0), "trigger": (ACCENT, 2)}


def draw_plain_shapes(surface: pygame.Surface, view: View, scene: Scene) -> None:
    gap = max(8, math.ceil(64 * view.zoom))
    for x in range(view.origin[0] % gap, surface.width, gap):
        surface.fill(NIGHT, (x, 0, 1, surface.height))
    for y in range(view.origin[1] % gap, surface.height, gap):
        surface.fill(NIGHT, (0, y, surface.width, 1))
    left, top, right, bottom = view.bounds()
    for actor in scene.world.actors(Collider):
        shape = actor[Collider].shape_at(scene.position(actor))
        near_x, near_y, far_x, far_y = shape.bounds
        if (
            Sprite not in actor
            and near_x < right
            and far_x > left
            and near_y < bottom
            and far_y > top
        ):
            paint, width = _PAINTS[actor[Collider].kind]
            if isinstance(shape, Circle):
                centre = view.on_screen(shape.centre)
                pygame.draw.aacircle(surface, paint, centre, shape.radius * view.zoom, width)
            else:
                pygame.draw.polygon(surface, paint, [*map(view.on_screen, shape.points)], width)
