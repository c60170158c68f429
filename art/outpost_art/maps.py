"""The three maps, as Tiled saves them."""

from itertools import pairwise, product
from random import Random
from typing import NamedTuple

from outpost_art.land import FLOWERS, GRASS, LANDMARK, ROAD, SIDES, SIZE, WATER

Cell = tuple[int, int]
WIDTH, HEIGHT = 38, 16
LEFT, TOP, COLUMNS, ROWS = 9, 2, 20, 11
"""The board. A plan's cells count from its corner."""
_GROUND, _PROPS, _LANDMARKS = 1, 49, 53
_SOLID = '  <properties>\n   <property name="solid" type="bool" value="true"/>\n  </properties>\n'


class Plan(NamedTuple):
    title: str
    routes: list[list[Cell]]
    ponds: list[tuple[int, int, int, int]]
    trees: list[Cell]
    rocks: list[Cell]


_FORD = [(6, 5), (10, 5), (10, 1), (14, 1), (14, 9), (18, 9), (18, 5)]
PLANS = {
    "meadow": Plan(
        "Clover Meadow",
        [[(0, 2), (4, 2), (4, 8), (9, 8), (9, 2), (14, 2), (14, 9), (18, 9), (18, 5)]],
        [(0, 6, 3, 3), (16, 0, 3, 2)],
        [(0, 0), (1, 0), (7, 0), (0, 10), (1, 10), (11, 10), (19, 0), (7, 4)],
        [(12, 6), (2, 4), (6, 10)],
    ),
    "ford": Plan(
        "Amber Ford",
        [
            [(0, 1), (6, 1), (6, 3), (3, 3), (3, 5), *_FORD],
            [(0, 9), (8, 9), (8, 7), (6, 7), *_FORD],
        ],
        [(10, 7, 3, 4), (16, 0, 4, 2), (0, 4, 2, 3)],
        [(8, 0), (8, 1), (0, 7), (19, 10), (4, 7)],
        [(12, 3), (16, 7), (2, 10)],
    ),
    "summit": Plan(
        "Frost Summit",
        [
            [(0, 1), (6, 1), (6, 5), (2, 5), (2, 9), (10, 9), (10, 4)],
            [(19, 1), (14, 1), (14, 5), (18, 5), (18, 9), (10, 9), (10, 4)],
        ],
        [(8, 0, 5, 2)],
        [(0, 4), (0, 9), (0, 10), (19, 3), (19, 10), (15, 7)],
        [(4, 3), (5, 7), (17, 3)],
    ),
}


def _between(start: Cell, end: Cell) -> list[Cell]:
    (left, right), (top, bottom) = sorted((start[0], end[0])), sorted((start[1], end[1]))
    return list(product(range(left, right + 1), range(top, bottom + 1)))


def _joined(cells: set[Cell], first: int) -> dict[Cell, int]:
    return {
        (x, y): first
        + sum(((x + dx, y + dy) in cells) << bit for bit, (dx, dy) in enumerate(SIDES))
        for x, y in cells
    }


def layers(plan: Plan) -> dict[str, dict[Cell, int]]:
    """Return the tile of each cell, layer by layer."""
    random = Random(plan.title)
    every = list(product(range(-LEFT, WIDTH - LEFT), range(-TOP, HEIGHT - TOP)))
    road = {cell for route in plan.routes for leg in pairwise(route) for cell in _between(*leg)}
    water = {e for x, y, w, h in plan.ponds for e in _between((x, y), (x + w - 1, y + h - 1))}
    outside = [(x, y) for x, y in every if not (0 <= x < COLUMNS and 0 <= y < ROWS)]
    trees = [cell for cell in outside if random.random() < 0.88] + plan.trees
    flowers = {e: _GROUND + FLOWERS + random.randrange(8) for e in every if random.random() < 0.14}
    return {
        "grass": {
            (x, y): _GROUND + GRASS + (x + y) % 2 * 4 + random.randrange(4) for x, y in every
        },
        "road": flowers | _joined(road, _GROUND + ROAD),
        "water": _joined(water, _GROUND + WATER),
        "trees": {cell: _PROPS + random.randrange(3) for cell in trees}
        | dict.fromkeys(plan.rocks, _PROPS + 3),
    }


def _centre(cell: Cell) -> Cell:
    return (LEFT + cell[0]) * SIZE + SIZE // 2, (TOP + cell[1]) * SIZE + SIZE // 2


def _objects(name: str, plan: Plan) -> list[str]:
    made = [
        f'name="board" type="Board" x="{LEFT * SIZE}" y="{TOP * SIZE}" width="{COLUMNS * SIZE}" '
        f'height="{ROWS * SIZE}">\n   <properties>\n    <property name="stage" '
        f'value="outpost/{name}"/>\n   </properties>\n  </object>'
    ]
    size, half = f'width="{LANDMARK}" height="{LANDMARK}"', LANDMARK // 2
    for number, route in enumerate(plan.routes, 1):
        x, y = _centre(route[0])
        points = " ".join(f"{px - x},{py - y}" for px, py in map(_centre, route))
        made += [
            f'name="route {number}" type="Route" x="{x}" y="{y}">\n'
            f'   <polyline points="{points}"/>\n  </object>',
            f'name="nest {number}" gid="{_LANDMARKS + 1}" x="{x - half}" y="{y + half}" {size}/>',
        ]
    x, y = _centre(plan.routes[0][-1])
    return [
        *made,
        f'name="keep" gid="{_LANDMARKS}" x="{x - half}" y="{y + half - 30}" {size}/>',
        f'name="keep walls" type="Wall" x="{x - half}" y="{y - half}" width="144" height="96"/>',
    ]


def tmx(name: str) -> str:
    plan, parts = PLANS[name], []
    for number, (layer, tiles) in enumerate(layers(plan).items(), 1):
        rows = ",\n".join(
            ",".join(str(tiles.get((x - LEFT, y - TOP), 0)) for x in range(WIDTH))
            for y in range(HEIGHT)
        )
        parts.append(
            f' <layer id="{number}" name="{layer}" width="{WIDTH}" height="{HEIGHT}">\n'
            f"{_SOLID if layer in ('water', 'trees') else ''}"
            f'  <data encoding="csv">\n{rows}\n</data>\n </layer>\n'
        )
    objects = [f'  <object id="{n}" {text}\n' for n, text in enumerate(_objects(name, plan), 1)]
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" renderorder="right-down" width="{WIDTH}" \
height="{HEIGHT}" tilewidth="{SIZE}" tileheight="{SIZE}" infinite="0" nextlayerid="6" \
nextobjectid="{len(objects) + 1}">
 <properties>
  <property name="experience" value="outpost/campaign"/>
  <property name="title" value="{plan.title}"/>
 </properties>
 <tileset firstgid="{_GROUND}" source="../tilesets/{name}_ground.tsx"/>
 <tileset firstgid="{_PROPS}" source="../tilesets/{name}_props.tsx"/>
 <tileset firstgid="{_LANDMARKS}" source="../tilesets/landmarks.tsx"/>
{"".join(parts)} <objectgroup id="5" name="objects">
{"".join(objects)} </objectgroup>
</map>
"""
