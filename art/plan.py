"""A map under construction, and how it is written as a Tiled file."""

import base64
import struct
import zlib
from collections.abc import Iterator
from random import Random

import tiles
from tiles import DOWN, LEFT, RIGHT, SIZE, UP

Cell = tuple[int, int]


class Plan:
    """Counts in tiles. While `mirrored`, all that is placed is also placed half a turn round."""

    def __init__(self, width: int, height: int, floor: str, mirrored: bool = False) -> None:
        self.width, self.height, self.mirrored = width, height, mirrored
        self.blocks: dict[Cell, str] = {}
        self._floor = dict.fromkeys(self._cells(0, 0, width, height), floor)
        self._marks: dict[Cell, str] = {}
        self._light: dict[Cell, str] = {}
        self._objects: list[str] = []

    def floor(self, name: str, x: int, y: int, w: int, h: int) -> None:
        self._floor |= dict.fromkeys(self._cells(x, y, w, h), name)

    def mark(self, name: str, x: int, y: int, w: int = 1) -> None:
        self._marks |= dict.fromkeys(self._cells(x, y, w, 1), name)

    def put(self, name: str, x: int, y: int, w: int = 1, h: int = 1) -> None:
        self.blocks |= dict.fromkeys(self._cells(x, y, w, h), name)

    def clear(self, x: int, y: int, w: int, h: int) -> None:
        for cell in self._cells(x, y, w, h):
            self.blocks.pop(cell, None)

    def room(self, x: int, y: int, w: int, h: int) -> None:
        self.put("wall", x, y, w, h)
        self.clear(x + 1, y + 1, w - 2, h - 2)

    def lamp(self, x: int, y: int) -> None:
        for column, row in self._cells(x, y, 1, 1):
            for n in range(tiles.LAMP**2):
                down, across = divmod(n, tiles.LAMP)
                reach = tiles.LAMP // 2
                self._light[column + across - reach, row + down - reach] = f"lamp {n}"

    def start(self, x: int, y: int) -> None:
        self.mark("start", x, y)
        self.thing("PlayerStart", x, y)

    def pickup(self, x: int, y: int, weapon: str = "") -> None:
        self.mark("pad", x, y)
        if weapon:
            self.thing("WeaponPickup", x, y, weapon=f"shooter_core/{weapon}")
        else:
            self.thing("HealthPickup", x, y)

    def thing(self, kind: str, x: int, y: int, names: str = "", **properties: str) -> None:
        """Place a point in the middle of a cell. Its mirror image gets the second of `names`."""
        for index, (column, row) in enumerate(self._cells(x, y, 1, 1)):
            name = names.split("|")[index] if names else ""
            place = f'x="{(column + 0.5) * SIZE:g}" y="{(row + 0.5) * SIZE:g}"'
            self._add(kind, name, place, properties, "<point/>")

    def area(self, kind: str, name: str, x: int, y: int, w: int, h: int, **properties: str) -> None:
        place = f'x="{x * SIZE}" y="{y * SIZE}" width="{w * SIZE}" height="{h * SIZE}"'
        self._add(kind, name, place, properties, "")

    def tmx(self, tileset: str, **properties: str) -> str:
        random = Random(0)
        floor = {
            cell: f"{name} {random.choice((0, 0, 1, 2, 3))}" for cell, name in self._floor.items()
        }
        layers = {
            "Floor": floor,
            "Marks": self._marks,
            "Light": self._light,
            "Shadows": dict(self._shadows()),
            "Walls": {cell: self._joined(cell, name) for cell, name in self.blocks.items()},
        }
        return "\n".join(
            [
                '<?xml version="1.0" encoding="UTF-8"?>',
                f'<map version="1.8" orientation="orthogonal" renderorder="right-down" '
                f'width="{self.width}" height="{self.height}" tilewidth="{SIZE}" '
                f'tileheight="{SIZE}" infinite="0" nextlayerid="7" '
                f'nextobjectid="{len(self._objects) + 1}">',
                f" {_properties(properties)}",
                f' <tileset firstgid="1" source="{tileset}"/>',
                *(self._layer(n, *layer) for n, layer in enumerate(layers.items(), 1)),
                ' <objectgroup id="6" name="Things">',
                *self._objects,
                " </objectgroup>\n</map>\n",
            ]
        )

    def _add(
        self, kind: str, name: str, place: str, properties: dict[str, str], shape: str
    ) -> None:
        self._objects.append(
            f'  <object id="{len(self._objects) + 1}" name="{name}" type="{kind}" {place}>'
            f"{_properties(properties)}{shape}</object>"
        )

    def _cells(self, x: int, y: int, w: int, h: int) -> list[Cell]:
        cells = [(column, row) for row in range(y, y + h) for column in range(x, x + w)]
        turned = [(self.width - 1 - column, self.height - 1 - row) for column, row in cells]
        return list(dict.fromkeys(cells + turned)) if self.mirrored else cells

    def _joined(self, cell: Cell, name: str) -> str:
        x, y = cell
        sides = {UP: (x, y - 1), RIGHT: (x + 1, y), DOWN: (x, y + 1), LEFT: (x - 1, y)}
        joined = sum(side for side, other in sides.items() if self.blocks.get(other) == name)
        return f"{name} {joined}" if name in tiles.BLOCKS else name

    def _shadows(self) -> Iterator[tuple[Cell, str]]:
        tall = {cell for cell, name in self.blocks.items() if name not in tiles.ROUND}
        for x, y in self._floor.keys() - tall:
            if n := ((x, y - 1) in tall) + 2 * ((x - 1, y) in tall) + 4 * ((x - 1, y - 1) in tall):
                yield (x, y), f"shadow {n}"

    def _layer(self, number: int, name: str, cells: dict[Cell, str]) -> str:
        order = [(x, y) for y in range(self.height) for x in range(self.width)]
        ids = [tiles.number(cells[cell]) if cell in cells else 0 for cell in order]
        data = base64.b64encode(zlib.compress(struct.pack(f"<{len(ids)}I", *ids), 9)).decode()
        solid = '<properties><property name="solid" type="bool" value="true"/></properties>'
        return (
            f' <layer id="{number}" name="{name}" width="{self.width}" height="{self.height}">'
            f"{solid if name == 'Walls' else ''}\n"
            f'  <data encoding="base64" compression="zlib">{data}</data>\n </layer>'
        )


def _properties(values: dict[str, str]) -> str:
    inner = "".join(f'<property name="{key}" value="{value}"/>' for key, value in values.items())
    return f"<properties>{inner}</properties>" if inner else ""
