"""The tileset that every map uses. Tiles are known by name, and numbered in the order below."""

from functools import cache
from pathlib import Path
from random import Random

import pygame

from canvas import AMBER, INK, PALE, Canvas, Paint, faint, mix

SIZE, COLUMNS = 32, 16
UP, RIGHT, DOWN, LEFT = 1, 2, 4, 8
FLOORS = {"steel": "#323d52", "grate": "#273043", "stone": "#4a5163", "moss": "#2c4a47"}
BLOCKS = {"wall": "#8492ab", "teal": "#3f8f94", "rust": "#b4644a", "hedge": "#3f8562"}
ROUND = ("barrel", "tree")
LAMP = 7
"""A pool of light is this many tiles across."""


def _tile() -> Canvas:
    return Canvas(SIZE, SIZE, pixels=1, origin=(0, 0))


def floor(name: str, variant: int) -> Canvas:
    art, random = _tile(), Random(f"{name}{variant}")
    base = mix(FLOORS[name], PALE if variant % 2 else INK, 0.008 * variant)
    art.box(base if name == "moss" else mix(base, INK, 0.22), 0, 0, 32, 32)
    if name == "steel":
        art.box(base, 0, 0, 31, 31)
        for x, y in ((3, 3), (28, 3), (3, 28), (28, 28)) if variant == 3 else ():
            art.disc(mix(base, PALE, 0.12), x, y, 1)
    elif name == "grate":
        for at in range(0, 32, 8):
            art.box(base, 1, at + 1, 30, 6, 1)
    elif name == "stone":
        for x, y in ((0, 0), (-16, 16), (16, 16)):
            art.box(mix(base, PALE, 0.03 * (y == 0)), x, y, 31, 15, 1.5)
    for _ in range(7 if name == "moss" else 0):
        x, y = random.uniform(3, 29), random.uniform(5, 29)
        art.line(mix(base, "#5be3a1", random.uniform(0.05, 0.16)), (x, y), (x + 1, y - 3), 1.2)
    return art


def block(name: str, joined: int) -> Canvas:
    """A part of something large. Its sides that are not `joined` to more of it have a rim."""
    art, base = _tile(), BLOCKS[name]

    def inset(paint: Paint, by: float, corner: float, lift: float = 0) -> None:
        top, right, bottom, left = (-8 if joined & side else by for side in (UP, RIGHT, DOWN, LEFT))
        art.box(paint, left, top, 32 - left - right, 32 - top - bottom - lift, corner)

    inset(INK, 0, 4)
    inset(mix(base, INK, 0.5), 1, 3)
    inset(mix(base, PALE, 0.25), 1, 3, lift=5)
    inset(mix(base, INK, 0.18), 3, 2, lift=5)
    top, bottom = (0 if joined & UP else 5), (32 if joined & DOWN else 22)
    for x in range(5, 30, 8) if name in ("teal", "rust") else ():
        art.box(mix(base, INK, 0.34), x - 1, top, 2, bottom - top)
    for x, y in ((9, 9), (21, 12), (13, 19)) if name == "hedge" else ():
        art.disc(mix(base, PALE, 0.08), x, y, 3.5)
    return art


def prop(name: str) -> Canvas:
    art, wood = _tile(), "#c49452"
    if name == "crate":
        art.box(INK, 0, 0, 32, 32, 3)
        art.box(mix(wood, INK, 0.5), 1, 1, 30, 30, 2)
        art.box(wood, 1, 1, 30, 26, 2)
        art.box(mix(wood, INK, 0.28), 5, 5, 22, 18)
        art.line(wood, (5, 5), (27, 23), 3)
        art.line(wood, (5, 23), (27, 5), 3)
        return art
    paint = "#6f8fb0" if name == "barrel" else "#4c9c70"
    art.disc(faint("#000000", 0.3), 17.5, 17.5, 14.5)
    art.disc(INK, 16, 16, 14)
    art.disc(mix(paint, INK, 0.35), 16, 16, 13)
    art.disc(paint, 15.5, 15, 11.5)
    if name == "barrel":
        art.disc(mix(paint, INK, 0.3), 15.5, 15, 8.5, 1.4)
    art.disc(
        mix(paint, INK if name == "barrel" else PALE, 0.25), 12, 12, 2 if name == "barrel" else 5
    )
    return art


def mark(name: str) -> Canvas:
    art = _tile()
    if name == "hazard":
        for x in range(-16, 32, 16):
            art.shape(faint(AMBER, 0.42), [(x, 21), (x + 8, 21), (x + 18, 11), (x + 10, 11)])
    elif name == "lane":
        art.box(faint(PALE, 0.16), 6, 14.5, 20, 3, 1)
    elif name == "pad":
        art.disc(faint(INK, 0.55), 16, 16, 15.5)
        art.disc(faint(AMBER, 0.7), 16, 16, 15.5, 1.3)
    else:
        art.disc(faint(PALE, 0.16), 16, 16, 13, 2)
        art.disc(faint(PALE, 0.16), 16, 16, 3)
    return art


def shadow(above: bool, beside: bool, diagonal: bool) -> pygame.Surface:
    """The shade that falls on a cell from the blocks above it, to its left, and between those."""
    picture = pygame.Surface((SIZE, SIZE), pygame.SRCALPHA)

    def fade(at: int) -> float:
        return max(0.0, 1 - (at + 0.5) / 15)

    for x in range(SIZE):
        for y in range(SIZE):
            u, v = fade(x), fade(y)
            cover = above * (1 - u) * v + beside * u * (1 - v) + diagonal * u * v
            picture.set_at((x, y), faint("#05070c", 0.62 * cover))
    return picture


@cache
def pictures() -> dict[str, pygame.Surface]:
    drawn = {f"{name} {n}": floor(name, n) for name in FLOORS for n in range(4)}
    drawn |= {f"{name} {joined}": block(name, joined) for name in BLOCKS for joined in range(16)}
    drawn |= {name: prop(name) for name in ("crate", *ROUND)}
    drawn |= {name: mark(name) for name in ("hazard", "lane", "pad", "start")}
    found = {name: canvas.picture() for name, canvas in drawn.items()}
    found |= {f"shadow {n}": shadow(bool(n & 1), bool(n & 2), bool(n & 4)) for n in range(1, 8)}
    lamp = Canvas(SIZE * LAMP, SIZE * LAMP, pixels=1)
    lamp.glow("#ffdca0", 0, 0, SIZE * LAMP / 2, 0.24)
    light = lamp.picture()
    for n in range(LAMP * LAMP):
        found[f"lamp {n}"] = light.subsurface(n % LAMP * SIZE, n // LAMP * SIZE, SIZE, SIZE)
    return found


@cache
def number(name: str) -> int:
    """Return what a map's cell holds to show a tile."""
    return list(pictures()).index(name) + 1


def save(path: Path) -> None:
    rows = -(-len(pictures()) // COLUMNS)
    sheet = pygame.Surface((COLUMNS * SIZE, rows * SIZE), pygame.SRCALPHA)
    for index, picture in enumerate(pictures().values()):
        sheet.blit(picture, (index % COLUMNS * SIZE, index // COLUMNS * SIZE))
    pygame.image.save(sheet, path.with_suffix(".png"))
    shapes = "".join(
        f' <tile id="{number(name) - 1}"><objectgroup draworder="index">'
        '<object id="1" x="2" y="2" width="28" height="28"><ellipse/></object>'
        "</objectgroup></tile>\n"
        for name in ROUND
    )
    path.write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<tileset version="1.8" name="tiles" tilewidth="{SIZE}" tileheight="{SIZE}" '
        f'tilecount="{rows * COLUMNS}" columns="{COLUMNS}">\n'
        f' <image source="tiles.png" width="{sheet.width}" height="{sheet.height}"/>\n'
        f"{shapes}</tileset>\n",
        encoding="utf-8",
        newline="\n",
    )
