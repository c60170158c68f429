"""The title screen's backdrop, and the campaign's small pictures of the maps."""

import math
from random import Random

import pygame

from canvas import mix
from outpost_art import land, maps, pieces
from outpost_art.brush import CREAM, GOLD, RED, Brush


def thumbnail(name: str) -> pygame.Surface:
    size, plan, each = land.SIZE, maps.PLANS[name], land.LANDS[name]
    tiles = [tile.picture() for tile in (*land.ground(each), *land.props(each))]
    picture = pygame.Surface((maps.COLUMNS * size, maps.ROWS * size), depth=32)
    for layer in maps.layers(plan).values():
        for (x, y), tile in sorted(layer.items(), key=lambda item: item[0][::-1]):
            at = tiles[tile - 1].get_rect(midbottom=((x + 0.5) * size, (y + 1) * size))
            picture.blit(tiles[tile - 1], at)
    marks = [(land.nest(), route[0], 0) for route in plan.routes]
    for brush, (x, y), lift in (*marks, (land.keep(), plan.routes[0][-1], 30)):
        picture.blit(brush.picture(), ((x - 1) * size, (y - 1) * size - lift))
    return pygame.transform.smoothscale(picture, (360, 198))


def backdrop() -> pygame.Surface:
    """An evening in the valley. The middle is left calm, for the menu."""
    brush, random = Brush(1280, 720, 1, origin=(0, 0)), Random(5)
    for y in range(0, 480, 4):
        brush.box(mix("#3f6fa8", "#ffc98a", (y / 480) ** 1.5), 0, y, 1280, 4)
    brush.disc("#fff0c0", 250, 350, 70)
    for x, y in ((130, 130), (1040, 90), (1180, 210), (360, 220)):
        for dx, dy, rx in ((0, 0, 70), (-30, -14, 34), (18, -20, 40)):
            brush.oval(mix("#ffe6d0", "#7f9cc0", 0.45 - y / 600), x + dx, y + dy, rx, 18)
    for x, high in ((60, 130), (480, 110), (720, 160), (930, 210), (1200, 150)):
        brush.shape("#8a8ab0", [(x - high * 1.5, 480), (x, 460 - high), (x + high * 1.5, 480)])
        y = 460 - high
        brush.shape(
            CREAM, [(x - 46, y + 35), (x, y), (x + 46, y + 35), (x + 10, y + 28), (x - 8, y + 44)]
        )
    for paint, base, shift in (("#5f9468", 440, 0), ("#6cab58", 490, 2), ("#8cc45a", 560, 4.2)):
        crest = [(x, base + 30 * math.sin(x / 210 + shift)) for x in range(0, 1290, 10)]
        brush.shape(paint, [*crest, (1280, 720), (0, 720)])
    road = [(x, 680 - 110 * (x / 1030) ** 3 + 12 * math.sin(x / 120)) for x in range(-20, 1030, 4)]
    for paint, width in (("#c9ae7a", 27), ("#e6cd96", 23)):
        for x, y in road:
            brush.disc(paint, x, y, width)
    picture = brush.picture()
    leaves = land.LANDS["meadow"].leaves
    trees = [(30, 540), (120, 515), (1250, 600), (1190, 700), (1270, 730), (830, 510)]
    standing = [(land.tree(random.choice(leaves), False, 2), at) for at in trees]
    for each, at in (*standing, (land.keep(2), (1030, 620))):
        drawn = each.picture()
        picture.blit(drawn, drawn.get_rect(midbottom=at))
    small = [(pieces.archer(1, "#4f9ad6"), (240, 680)), (pieces.frost(1), (350, 690))]
    small += [(pieces.spark(1), (1010, 730)), (pieces.bug("wasp", GOLD, 1), (90, 330))]
    small += [(pieces.bug("ant", RED, 1), (x, 724)) for x in (50, 140, 230)]
    for each, at in small:
        drawn = pygame.transform.smoothscale_by(each.picture(), 0.6)
        picture.blit(drawn, drawn.get_rect(midbottom=at))
    return picture
