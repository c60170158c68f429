"""Towers from the side, enemies from above, and the HUD's icons."""

import math

from canvas import Paint, faint, mix
from outpost_art.brush import (
    CREAM,
    GOLD,
    ICE,
    IRON,
    LINE,
    RED,
    STONE,
    VIOLET,
    WOOD,
    Brush,
    dark,
    light,
)


def footing() -> Brush:
    brush = Brush(56, 88)
    brush.shadow(2, 15, 24, 9)
    brush.ball("#a79d8a", 0, 12, 19, 7.5)
    return brush


def archer(level: int, roof: str) -> Brush:
    brush, top = footing(), -8 - 4 * level
    if level:
        brush.wall(STONE, 0, top + 4, 22, 10 - top)
        brush.box(LINE, -3.5, 5, 7, 9, 3)
    else:
        for side in (-1, 1):
            brush.stick(dark(WOOD), (side * 10, 12), (-side * 8, top + 4), 2)
        for side in (-1, 1):
            brush.stick(WOOD, (side * 11, 13), (side * 9, top), 3.5)
    brush.block("#4a3428", 0, top - 9, 20, 10)
    for x in (-6, 0, 6) if roof == RED else (0,):
        brush.disc("#ffd9a8", x, top - 3, 2.8)
    brush.block(GOLD if level == 2 else WOOD, 0, top, 29, 6)
    brush.roof(roof, 0, top - 8, 34, 14 + level)
    return brush


def mortar(level: int, barrels: int = 1, iron: str = IRON) -> Brush:
    brush, top = footing(), 0 - 3 * level
    brush.wall("#d08a62", 0, top, 32, 14 - top)
    for index in range(barrels):
        x, width = (index - (barrels - 1) / 2) * 10, (13 + 3 * level) / barrels**0.8
        brush.stick(iron, (x * 0.6 - 2, top - 3), (x + 4, top - 14 - level), width)
        brush.line(
            light(iron, 0.25),
            (x * 0.6 - 2 - width / 4, top - 5),
            (x + 4 - width / 4, top - 14),
            width / 5,
        )
        brush.ball(
            GOLD if level else light(iron), x + 5, top - 17 - level * 1.5, width / 2 + 1, width / 3
        )
        brush.oval(LINE, x + 5, top - 17 - level * 1.5, width / 2 - 1.2, width / 3 - 1.3)
    brush.battlement(GOLD if level == 2 else STONE, 0, top, 36, 2)
    return brush


def frost(level: int, ice: str = ICE) -> Brush:
    brush = footing()
    shards = [*[(-13, 20, 6), (13, 22, 6)][: 2 * level], (0, 30 + 7 * level, 9 + level)]
    shards += [(-9, 13, 5), (10, 15, 5)] * (level == 2)
    for x, high, wide in shards:
        tip, y = (x * 1.35, 5 - high), 5 - high * 0.68
        brush.figure(
            ice,
            [(x * 0.6 - wide / 2, 6), (x - wide, y), tip, (x + wide, y), (x * 0.6 + wide / 2, 6)],
        )
        brush.shape(
            mix(ice, "#3f7fd6", 0.45),
            [(x * 0.6, 6), (x + 1, y), tip, (x + wide, y), (x * 0.6 + wide / 2, 6)],
        )
        brush.shape("#ffffff", [(x - wide + 1.5, y), tip, (x - 1, y)])
    brush.block(GOLD if level == 2 else "#e6edf5", 0, 5, 27, 9, 3)
    return brush


def spark(level: int, orb: str = VIOLET, orbs: int = 1) -> Brush:
    brush, top = footing(), -12 - 5 * level
    brush.figure("#6a5a8c", [(-11, 13), (-4, top), (4, top), (11, 13)])
    brush.shape(dark("#6a5a8c"), [(4, 13), (1, top), (4, top), (11, 13)])
    for ring in range(2 + level):
        brush.block(GOLD if level == 2 else "#e09a58", 0, 4 - ring * 7.5, 23 - ring * 3, 3)
    for side in (-1, 1) if orbs > 1 else ():
        brush.stick(GOLD, (0, top + 6), (side * 15, top + 3), 1.5)
        brush.ball(orb, side * 16, top, 4.5)
    brush.ball(orb, 0, top - 6, 7 + level)
    y = top - 6
    brush.shape(
        CREAM, [(2, y - 6), (-3.5, y + 1), (-0.5, y + 1), (-2, y + 6), (3.5, y - 1), (0.5, y - 1)]
    )
    return brush


def thorns() -> Brush:
    brush = footing()
    for x, y, radius in ((0, -10, 12), (-10, 3, 10), (10, 3, 10)):
        for step in range(9):
            dx, dy = math.cos(step * 0.7), math.sin(step * 0.7)
            tip = x + dx * (radius + 6), y + dy * (radius + 6)
            brush.figure(CREAM, [(x - dy * 4, y + dx * 4), tip, (x + dy * 4, y - dx * 4)])
        brush.ball("#3f8a4a", x, y, radius)
    for x, y in ((3, -12), (-11, 3), (9, 5)):
        brush.ball("#ff7fa0", x, y, 2.8)
    return brush


def bug(kind: str, paint: Paint, step: int) -> Brush:
    """Draw it facing right, with its legs or wings in one of two places."""
    brush = Brush(40, 40, 5 if kind == "queen" else 3)
    legs, reach = {"spider": (4, 16), "wasp": (0, 0)}.get(kind, (3, 13.5))
    for side in (-1, 1):
        for leg in range(legs):
            x, swing = (leg - (legs - 1) / 2) * 4, 2.2 * step * side * (-1) ** leg
            knee = x * 1.6 + swing / 2, side * reach * 0.7
            brush.line(LINE, (x * 0.6, 0), knee, 2)
            brush.line(LINE, knee, (x * 2.4 + swing, side * reach), 1.6)
        if kind != "spider":
            brush.line(LINE, (12, side * 2), (18, side * (5 + step * side)), 1.3)
    if kind == "ant":
        brush.ball(paint, -9, 0, 7.5, 6)
        brush.ball(paint, 1.5, 0, 4.5, 3.6)
    elif kind in ("wasp", "queen"):
        brush.figure(CREAM, [(-18.5, 0), (-14, -2), (-14, 2)])
        wide = 6 if kind == "wasp" else 9
        brush.ball(paint, -6, 0, 10, wide)
        for x, part in ((-11, 0.7), (-6.5, 0.88), (-2, 0.78)):
            brush.line(
                LINE if kind == "wasp" else light(paint, 0.6),
                (x, -wide * part),
                (x, wide * part),
                1.8,
            )
        brush.ball(dark(paint), 5, 0, 4.5)
    else:
        brush.ball(paint, -3, 0, *((8, 7) if kind == "spider" else (12, 10)))
    if kind == "beetle":
        brush.line(LINE, (-15, 0), (8, 0), 1.3)
        brush.line(LINE, (3, -8), (3, 8), 1.3)
        brush.figure(CREAM, [(13, -2), (18.5, 0), (13, 2)])
    if kind == "mender":
        brush.line(CREAM, (-8, 0), (2, 0), 3.5)
        brush.line(CREAM, (-3, -5), (-3, 5), 3.5)
    if kind == "spider":
        brush.shape(CREAM, [(-8, 0), (-4, -3), (0, 0), (-4, 3)])
    head = 7 if kind == "spider" else 10.5
    brush.ball(dark(paint, 0.15), head, 0, 4.6, 5)
    for side in (-1, 1):
        brush.disc("#ffffff", head + 1.5, side * 2.5, 2.1)
        brush.disc(LINE, head + 2.2, side * 2.5, 1.1)
        if kind == "wasp":
            brush.ball("#e4f6ff", 1 - step * 2, side * (10 + step), 4, 6.5 + step)
    if kind == "queen":
        brush.figure(GOLD, [(7, -4), (1, -5.5), (3.5, -2), (0, 0), (3.5, 2), (1, 5.5), (7, 4)])
    return brush


def swarmer(flies: bool, step: int) -> Brush:
    """It is drawn 13 units wide and in thousands, so it has few parts and a thick outline."""
    brush, paint = Brush(20, 20, 2), "#4a4468" if flies else "#d9772e"
    for side in (-1, 1):
        if flies:
            brush.ball("#e4f6ff", -1 - step, side * 4.6, 2.2, 3.2)
        for leg in () if flies else (-1, 0, 1):
            brush.line(LINE, (leg, 0), (leg * 4 + step * side * (-1) ** leg, side * 7), 1.5)
    brush.ball(paint, -2.5, 0, 5, 2.6 if flies else 3.4)
    brush.ball(RED if flies else dark(paint, 0.4), 5, 0, 2.6)
    return brush


def icons() -> dict[str, Brush]:
    made = {name: Brush(24, 24) for name in ("coin", "heart", "flag", "arrow", "shell")}
    made["coin"].ball(GOLD, 0, 0, 10)
    made["coin"].box("#c9922e", -1.5, -5, 3, 10, 1.5)
    angles = [math.tau * step / 40 for step in range(1, 40)]
    heart = [
        (
            10 * math.sin(a) ** 3,
            -8.2 * math.cos(a) + 3.2 * math.cos(2 * a) + 1.3 * math.cos(3 * a) - 1,
        )
        for a in angles
    ]
    made["heart"].figure("#ff5a5a", heart)
    made["heart"].oval("#ffb0a8", -5, -4.5, 2.4, 1.8)
    made["flag"].flag("#6ab4ff", -6, 10, 20)
    made["flag"].line(CREAM, (-6, 10), (-6, -10), 2)
    made["arrow"].line(LINE, (-9, 0), (7, 0), 2)
    made["arrow"].shape(CREAM, [(-11, -3), (-5, 0), (-11, 3)])
    made["arrow"].figure(CREAM, [(6, -2), (10, 0), (6, 2)])
    made["shell"].disc("#ff9a3c", -6, 0, 3)
    made["shell"].ball(IRON, 0, 0, 5)
    made["range"], made["plot"] = Brush(256, 256, 2), Brush(48, 48)
    made["range"].disc(faint("#ffffff", 0.85), 0, 0, 128)
    made["range"].disc(faint("#ffffff", 0.1), 0, 0, 126)
    made["plot"].box(faint("#ffffff", 0.9), -24, -24, 48, 48, 8)
    made["plot"].box(faint("#ffffff", 0), -22, -22, 44, 44, 6)
    return made


def everything() -> dict[str, Brush]:
    made = icons() | {
        "archer": archer(0, "#4f9ad6"),
        "ranger": archer(1, "#4f9ad6"),
        "volley": archer(2, RED),
        "longbow": archer(2, "#2f7a58"),
        "mortar": mortar(0),
        "bombard": mortar(1),
        "quake": mortar(2),
        "flak": mortar(2, 3, "#5d7fa8"),
        "frost": frost(0),
        "rime": frost(1),
        "glacier": frost(2, "#6fc0ff"),
        "blizzard": frost(2, "#b8fff0"),
        "spark": spark(0),
        "coil": spark(1),
        "storm": spark(2, orbs=3),
        "sunlance": spark(2, "#ff9a3c"),
    }
    bugs = {"ant": RED, "spider": "#8a5ad0", "mite": "#ff8fb0", "beetle": "#5d86b0"}
    bugs |= {"wasp": GOLD, "queen": "#c2408a", "aphid": "#ffc83c"}
    made |= {f"{e}_{n}": bug(e, bugs[e], 3 - 2 * n) for e in bugs for n in (1, 2)}
    return {
        **{f"outpost/{name}": brush for name, brush in made.items()},
        **{f"outpost_menders/mender_{n}": bug("mender", "#3fc08a", 3 - 2 * n) for n in (1, 2)},
        **{f"outpost_swarm/termite_{n}": swarmer(False, 3 - 2 * n) for n in (1, 2)},
        **{f"outpost_swarm/gnat_{n}": swarmer(True, 3 - 2 * n) for n in (1, 2)},
        "outpost_thorns/thorns": thorns(),
    }
