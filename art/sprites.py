"""Heroes, weapons and icons. They face right, and what a team's colour will tint is white."""

import math

from canvas import AMBER, DIM, EMBER, GREEN, INK, NIGHT, PALE, VIOLET, WHITE, Canvas, faint, mix

# The length and width of each gun, as seen from above.
GUNS = {"rifle": (24, 4.2), "pistol": (12, 3.6), "shotgun": (21, 5.6), "marksman": (27, 3.2)}
# Each gun from the side, as boxes.
PROFILES = {
    "rifle": [(-29, -4, 13, 8), (-17, -5, 28, 7), (10, -4, 11, 5), (20, -3, 10, 2.5),
              (-13, 1, 4.5, 8), (-2, 1, 5.5, 10), (-8, -8, 11, 2.5)],
    "pistol": [(-13, -8, 28, 7), (-12, -2, 8, 12), (-5, -2, 8, 4), (11, -9.5, 2, 2)],
    "shotgun": [(-30, -2, 14, 8), (-18, -4, 18, 7), (-1, -4, 31, 3), (4, 0, 16, 4.5),
                (-1, 0, 27, 2), (-13, 2, 4.5, 6)],
    "marksman": [(-31, -1, 13, 8), (-20, -2, 26, 6), (5, -1, 26, 2.4), (-13, -8, 16, 4),
                 (-9, -5, 8, 4), (-14, 3, 4, 7), (26, -2, 5, 4.4)],
    "launcher": [(-26, -7, 46, 10), (17, -9, 9, 14), (-29, -8, 6, 12), (-10, 2, 5, 8),
                 (5, 2, 4, 7), (-4, -11, 8, 4)],
}  # fmt: skip


def hero(length: float, width: float) -> Canvas:
    art = Canvas(72, 72)
    art.glow("#000000", 0, 0, 24, 1.4)
    steel, plate, shade = "#9aa3b2", "#d9d9d9", "#8f8f8f"
    start = 14 if length < 15 else 8
    for edge, paint in ((1.3, INK), (0, None)):
        art.box(paint or shade, -14 - edge, -7 - edge, 9 + 2 * edge, 14 + 2 * edge, 3)
        art.line(paint or plate, (0, 10.5), (start + 2, 2), 5.4 + 2 * edge)
        art.line(paint or plate, (0, -10.5), (start + length / 3, -2), 5.4 + 2 * edge)
    art.box(INK, start - 1, -width / 2 - 1, length + 1.5, width + 2, 1.4)
    art.box(steel, start, -width / 2, length * 0.62, width, 1)
    art.box(WHITE, start + length * 0.62, -width / 4, length * 0.36, width / 2, 0.5)
    art.box(INK, -9, -15.3, 16, 30.6, 7)
    art.box(plate, -7.7, -14, 13.4, 28, 6)
    for side in (-1, 1):
        art.box(WHITE, -5.8, side * 10.4 - 2.6, 9.6, 5.2, 2.6)
    art.disc(INK, 0, 0, 8.6)
    art.disc(WHITE, 0, 0, 7.4)
    art.box(plate, -7, -1.2, 9, 2.4, 1)
    arc = [(7.6 * math.cos(turn / 10), 7.6 * math.sin(turn / 10)) for turn in range(-10, 11)]
    art.shape(INK, [*arc, (3, 4.5), (3.8, 0), (3, -4.5)])
    return art


def profile(name: str, paint: str = PALE) -> Canvas:
    art = Canvas(64, 24)
    for box in PROFILES[name]:
        art.box(paint, *box, 1.2)
    return art


def knife() -> Canvas:
    art = Canvas(64, 24)
    art.shape(PALE, [(-6, -4), (24, -4), (16, 3), (8, 5), (-6, 5)])
    art.box(PALE, -9, -8, 3, 16, 1)
    art.box(DIM, -24, -3, 15, 7, 2)
    return art


def health() -> Canvas:
    art = Canvas(28, 28)
    art.glow(GREEN, 0, 0, 14, 2.2)
    art.box(INK, -9.5, -9.5, 19, 19, 4.5)
    art.box(GREEN, -8.5, -8.5, 17, 17, 4)
    art.box(WHITE, -2, -5.5, 4, 11, 1)
    art.box(WHITE, -5.5, -2, 11, 4, 1)
    return art


def zone() -> Canvas:
    art = Canvas(160, 160, pixels=2)
    for step in range(24):
        art.disc(faint(WHITE, 0.3 - 0.24 * (step / 23) ** 0.6), 0, 0, 78 - step)
    art.disc(faint(WHITE, 0.9), 0, 0, 79, 2)
    for mark in range(24):
        x, y = math.cos(mark * math.tau / 24), math.sin(mark * math.tau / 24)
        art.line(faint(WHITE, 0.6), (68 * x, 68 * y), (73 * x, 73 * y), 1.5)
    return art


def reticle() -> Canvas:
    art = Canvas(40, 40)
    for paint, width in ((faint(INK, 0.8), 4.2), (WHITE, 2.2)):
        art.disc(paint, 0, 0, width * 0.65)
        for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            art.line(paint, (10 * x, 10 * y), (17 * x, 17 * y), width)
    return art


def you() -> Canvas:
    art = Canvas(16, 12)
    art.shape(INK, [(-8, -6), (8, -6), (0, 6)])
    art.shape(AMBER, [(-5.5, -4.6), (5.5, -4.6), (0, 3.6)])
    return art


def dash() -> Canvas:
    art = Canvas(32, 32)
    for x, paint in ((-12, DIM), (-4, mix(DIM, PALE, 0.5)), (4, AMBER)):
        art.line(paint, (x, -9), (x + 8, 0), 3.6)
        art.line(paint, (x, 9), (x + 8, 0), 3.6)
    return art


def grenade() -> Canvas:
    art = Canvas(32, 32)
    art.disc(INK, 0, 3, 12.5)
    art.disc(AMBER, 0, 3, 11)
    for at in (-4, 4):
        art.line(mix(AMBER, INK, 0.45), (at, -6), (at, 12), 1.5)
        art.line(mix(AMBER, INK, 0.45), (-9, 3 + at), (9, 3 + at), 1.5)
    art.box(PALE, -4, -13, 8, 6, 1.5)
    art.line(PALE, (3, -12), (11, -5), 2.4)
    art.disc(EMBER, -7, -11, 3.6, 1.4)
    return art


def shield() -> Canvas:
    art = Canvas(32, 32)
    outline = [(0, -14), (12, -10), (11, 2), (6, 10), (0, 14), (-6, 10), (-11, 2), (-12, -10)]
    art.shape(VIOLET, outline)
    art.shape(NIGHT, [(x * 0.72, y * 0.72) for x, y in outline])
    art.shape(PALE, [(0, -7), (5, 0), (0, 7), (-5, 0)])
    return art


def bolt() -> Canvas:
    art = Canvas(40, 20)
    for step in range(20):
        art.disc(faint(VIOLET, step / 26), -18 + step * 1.25, 0, 1 + step * 0.36)
    art.disc(VIOLET, 7, 0, 6.5)
    art.disc(WHITE, 8, 0, 4)
    return art


def card() -> Canvas:
    art = Canvas(28, 28)
    art.glow(WHITE, 0, 0, 14, 1.4)
    art.box(INK, -11, -8, 22, 16, 3)
    art.box(WHITE, -10, -7, 20, 14, 2.4)
    art.box("#555555", -10, -4, 20, 3)
    art.box("#999999", -7, 1.5, 6, 3, 1)
    return art


def door() -> Canvas:
    art = Canvas(64, 64)
    art.box("#555555", -32, -32, 64, 64)
    for x in range(-88, 32, 24):
        art.shape(WHITE, [(x, 32), (x + 12, 32), (x + 76, -32), (x + 64, -32)])
    return art


def chest(is_open: bool) -> Canvas:
    art = Canvas(36, 36)
    art.box(INK, -17, -15, 34, 30, 4)
    art.box("#b5b5b5", -15.5, -13.5, 31, 27, 3)
    art.box(INK if is_open else WHITE, -12, -10, 24, 20, 2)
    if not is_open:
        art.disc(INK, 0, -1.5, 3)
        art.box(INK, -1.3, 0, 2.6, 5.5, 1)
    return art


def everything() -> dict[str, Canvas]:
    return {
        **{f"shooter_core/hero_{name}": hero(*size) for name, size in GUNS.items()},
        **{f"shooter_core/{name}": profile(name) for name in GUNS},
        "shooter_core/melee": knife(),
        "shooter_core/health": health(),
        "shooter_core/zone": zone(),
        "shooter_core/reticle": reticle(),
        "shooter_core/you": you(),
        "shooter_dash/dash": dash(),
        "shooter_grenades/grenade": grenade(),
        "parry/parry": shield(),
        "parry/bolt": bolt(),
        "parry/launcher": profile("launcher", VIOLET),
        "parry/hero_launcher": hero(23, 7.5),
        "keycards/card": card(),
        "keycards/door": door(),
        "keycards/chest": chest(is_open=False),
        "keycards/chest_open": chest(is_open=True),
    }
