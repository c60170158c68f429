"""The shooter's icon, and the picture behind its title screen."""

import random

import pygame

import sprites
from canvas import AMBER, EMBER, INK, NIGHT, SLATE, Canvas, faint, mix

BLUE = "#4da3ff"


def icon() -> Canvas:
    art = Canvas(64, 64)
    art.box(AMBER, -31, -31, 62, 62, 14)
    art.box(NIGHT, -29, -29, 58, 58, 12)
    art.disc(AMBER, 0, 0, 17, 3.5)
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        art.line(AMBER, (11 * x, 11 * y), (23 * x, 23 * y), 3.5)
    art.disc(EMBER, 0, 0, 4.5)
    return art


def backdrop() -> pygame.Surface:
    """Two teams that fire from the sides, which leaves the middle to the menu."""
    art, chance = Canvas(640, 360, pixels=2), random.Random(3)
    for x in range(-320, 320, 40):
        for y in range(-180, 180, 40):
            art.box(INK, x, y, 40, 40)
            art.box(mix(INK, SLATE, 0.2 + 0.2 * chance.random()), x + 0.5, y + 0.5, 39, 39, 2)
    for x, y, wide, high in ((-200, -20, 40, 80), (160, -60, 40, 80), (-320, -180, 120, 40)):
        art.box(INK, x + 2, y + 4, wide, high, 3)
        art.box(SLATE, x, y, wide, high, 3)
    picture, shots = art.picture(), Canvas(640, 360, pixels=2)
    for paint, x, y, angle in (
        *((EMBER, -262, -62, 14), (EMBER, -232, 112, -12)),
        *((BLUE, 258, 72, 170), (BLUE, 236, -122, 160)),
    ):
        place, way = pygame.Vector2(x, y), pygame.Vector2(1, 0).rotate(angle)
        for far in (52, 92):
            start, end = place + way * far, place + way * (far + 20)
            shots.line(faint(AMBER, 1.5 - far / 80), (start.x, start.y), (end.x, end.y), 1.6)
        hero = sprites.hero(*sprites.GUNS["rifle"]).picture()
        hero.fill(paint, special_flags=pygame.BLEND_RGB_MULT)
        hero = pygame.transform.rotozoom(hero, -angle, 0.85)
        picture.blit(hero, hero.get_rect(center=(640 + 2 * x, 360 + 2 * y)))
    picture.blit(shots.picture())
    return picture
