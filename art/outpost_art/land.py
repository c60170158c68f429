"""The tiles of the three lands, and the keep."""

from random import Random
from typing import NamedTuple

from canvas import faint, mix
from outpost_art.brush import CREAM, GOLD, LINE, RED, STONE, WOOD, Brush, dark, light

SIZE, PROP, LANDMARK = 48, 72, 144
GRASS, ROAD, WATER, FLOWERS = 0, 8, 24, 40
"""The first tiles in a land's sheet. A road's or water's number adds a bit for each neighbour."""
SIDES = ((0, -1), (1, 0), (0, 1), (-1, 0))


class Land(NamedTuple):
    grass: str
    road: str
    water: str
    leaves: tuple[str, str, str]
    flowers: tuple[str, str]
    snowy: bool = False


LANDS = {
    "meadow": Land(
        "#8cc45a", "#e6cd96", "#5cb8e0", ("#4c9a48", "#3d8548", "#6cae45"), (CREAM, "#ff9ab8")
    ),
    "ford": Land("#c2b45c", "#f0dcae", "#4fb0c0", ("#e08a38", "#c85a36", "#e8b040"), (CREAM, RED)),
    "summit": Land(
        "#dfeaf2",
        "#b3a69e",
        "#8fd0ee",
        ("#3a7a6c", "#2f6864", "#4a8a72"),
        ("#ffffff", "#9fc0e0"),
        True,
    ),
}


def _patch(
    brush: Brush, paint: object, inset: float, joins: int, corner: float, fill: bool
) -> None:
    """Draw a rounded square that runs out to each joined side. With `fill`, also between them."""
    half = SIZE / 2 - inset
    up, right, down, left = (SIZE if joins >> bit & 1 else half for bit in range(4))
    if fill or joins in (3, 6, 9, 12):
        brush.box(paint, -left, -up, left + right, up + down, corner)
    else:
        brush.box(paint, -left, -half, left + right, 2 * half, min(corner, half))
        brush.box(paint, -half, -up, 2 * half, up + down, min(corner, half))


def ground(land: Land) -> list[Brush]:
    random, tiles = Random(3), [Brush(SIZE, SIZE, 1) for _ in range(FLOWERS + 8)]
    for index, brush in enumerate(tiles[GRASS:ROAD]):
        paint = dark(land.grass, 0.035 * (index // 4))
        brush.box(paint, -24, -24, 48, 48)
        for _ in range(index % 4):
            x, y = random.uniform(-18, 18), random.uniform(-16, 20)
            for lean in (-2.5, 0.1, 2.5):
                brush.line(dark(paint, 0.12), (x + lean / 2, y), (x + lean, y - 4), 1.2)
    for joins in range(16):
        road, water = tiles[ROAD + joins], tiles[WATER + joins]
        for paint, inset in (
            (dark(land.grass, 0.2), 1),
            (dark(land.road, 0.14), 3),
            (land.road, 6),
        ):
            _patch(road, paint, inset, joins, 24 - inset, fill=False)
            if joins in (3, 6, 9, 12):  # The inner side of a bend.
                x, y = 24 if joins & 2 else -24, 24 if joins & 4 else -24
                for rim, radius in ((dark(land.road, 0.14), 6), (dark(land.grass, 0.2), 3)):
                    road.disc(rim, x, y, radius)
        for _ in range(5):
            x, y = random.uniform(-13, 13), random.uniform(-13, 13)
            road.oval(dark(land.road, 0.1), x, y, random.uniform(1, 2.6), 1.2)
        for paint, inset in (
            (dark(land.grass, 0.3), 2),
            (light(land.water, 0.6), 4),
            (land.water, 7),
        ):
            _patch(water, paint, inset, joins, 22 - inset, fill=True)
        x, y = random.uniform(-9, 0), random.uniform(-8, 8)
        water.line(light(land.water), (x, y), (x + 9, y), 1.6)
    for index, brush in enumerate(tiles[FLOWERS:]):
        for _ in range(2 + index % 3):
            x, y = random.uniform(-17, 17), random.uniform(-17, 17)
            for dx, dy in SIDES:
                brush.disc(land.flowers[index % 2], x + dx * 1.7, y + dy * 1.7, 1.5)
            brush.disc(land.flowers[1] if land.snowy else GOLD, x, y, 1.1)
    return tiles


def tree(paint: str, snowy: bool, pixels: int = 1) -> Brush:
    brush = Brush(PROP, PROP, pixels)
    brush.shadow(3, 26, 24, 8)
    brush.block(dark(WOOD), 0, 10, 8, 17)
    if snowy:
        for y, width in ((19, 50), (5, 40), (-9, 28)):
            brush.roof(paint, 0, y, width, 24)
        brush.shape("#ffffff", [(-7, -21), (0, -33), (7, -21), (2, -23), (-1, -19)])
        return brush
    puffs = ((-14, 3, 14), (14, 3, 14), (0, 6, 14), (-8, -13, 15), (9, -11, 15))
    for colour, grow, lift in ((LINE, 1.3, 0), (dark(paint), 0, 0), (paint, -2.5, 2)):
        for x, y, radius in puffs:
            brush.disc(colour, x - lift / 2, y - lift, radius + grow)
    for x, y, radius in ((-11, -18, 5), (-3, -21, 2.5), (-19, -1, 3), (9, -13, 3)):
        brush.disc(light(paint, 0.22), x, y, radius)
    return brush


def props(land: Land) -> list[Brush]:
    """Return three trees and a rock."""
    rock = Brush(PROP, PROP, 1)
    rock.shadow(2, 24, 21, 7)
    rock.figure("#a8a49c", [(-18, 24), (-14, 6), (-2, -2), (12, 4), (18, 24)])
    rock.shape(dark("#a8a49c"), [(4, 24), (3, 9), (12, 4), (18, 24)])
    rock.shape(light("#a8a49c", 0.9 if land.snowy else 0.4), [(-14, 6), (-2, -2), (12, 4), (3, 9)])
    return [*(tree(paint, land.snowy) for paint in land.leaves), rock]


def keep(pixels: int = 1) -> Brush:
    brush = Brush(LANDMARK, LANDMARK, pixels)
    brush.shadow(3, 44, 64, 14)
    brush.flag(GOLD, 0, -50, 18)
    brush.wall(STONE, 0, -26, 36, 50)
    brush.roof(RED, 0, -25, 48, 28)
    brush.box(LINE, -4, -18, 8, 12, 4)
    brush.wall(STONE, 0, 10, 80, 36)
    brush.battlement(light(STONE), 0, 7, 66, 6)
    for x in (-43, 43):
        brush.wall(STONE, x, -2, 26, 50)
        brush.roof(RED, x, -1, 36, 26)
        brush.box(LINE, x - 3, 10, 6, 11, 3)
    brush.box(LINE, -14, 20, 28, 27, 11)
    brush.box(WOOD, -12, 22, 24, 25, 10)
    brush.line(LINE, (0, 22), (0, 46), 1.3)
    return brush


def nest() -> Brush:
    brush = Brush(LANDMARK, LANDMARK, 1)
    brush.oval(faint("#3a2418", 0.25), 0, 3, 35, 31)
    brush.ball("#96684a", 0, -2, 28, 26)
    for x, y in ((-20, -17), (-4, -26), (15, -21), (-24, 12), (20, 17)):
        brush.ball("#b08258", x, y, 6, 5)
    brush.oval(mix(LINE, "#96684a", 0.35), 0, 1, 18, 16)
    brush.oval("#1a1014", 0, 3, 15, 13)
    return brush
