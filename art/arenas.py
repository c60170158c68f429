"""The layouts of the maps."""

import json
from random import Random

from plan import Plan
from tiles import SIZE

TILESET = "../tilesets/tiles.tsx"
ELIMINATION = "shooter_core/elimination"
DISTRICTS, DISTRICT = 7, 31


def warehouse() -> Plan:
    plan = Plan(51, 35, "steel", mirrored=True)
    plan.room(0, 0, 51, 35)
    for x, y, w, h in ((1, 1, 8, 9), (21, 13, 9, 9), (40, 3, 7, 7)):
        plan.floor("grate", x, y, w, h)
    for x, y, w, h in ((9, 1, 1, 4), (9, 8, 1, 3), (1, 10, 3, 1), (7, 10, 3, 1), (36, 1, 1, 4),
                       (36, 8, 1, 5), (36, 12, 5, 1), (45, 12, 5, 1), (19, 11, 4, 1),
                       (19, 11, 1, 4), (28, 11, 4, 1), (31, 11, 1, 4), (5, 15, 1, 4)):  # fmt: skip
        plan.put("wall", x, y, w, h)
    plan.put("teal", 14, 4, 6, 2)
    plan.put("rust", 26, 4, 6, 2)
    plan.put("rust", 12, 13, 2, 5)
    plan.put("teal", 40, 15, 3, 2)
    for x, y in ((13, 9), (14, 9), (23, 7), (22, 1), (23, 1), (33, 8), (16, 17), (22, 15), (48, 1),
                 (49, 1), (49, 2), (39, 4), (46, 9), (1, 13), (9, 14)):  # fmt: skip
        plan.put("crate", x, y)
    for x, y in ((35, 1), (34, 1), (28, 14), (17, 13), (1, 1), (46, 4), (10, 1), (27, 8)):
        plan.put("barrel", x, y)
    for x, y, w in ((4, 10, 3), (23, 11, 5), (41, 12, 4)):
        plan.mark("hazard", x, y, w)
    plan.mark("lane", 11, 7, 24)
    for x, y in ((25, 17), (43, 6), (4, 5), (16, 11), (24, 4), (34, 15), (8, 17)):
        plan.lamp(x, y)
    for x, y in ((3, 3), (6, 3), (3, 7), (6, 7), (2, 17), (17, 2), (29, 2), (47, 15)):
        plan.start(x, y)
    plan.pickup(16, 11)
    plan.pickup(48, 10)
    plan.pickup(25, 8, "marksman")
    plan.pickup(8, 17, "rifle")
    plan.pickup(38, 2, "shotgun")
    plan.thing("Base", 4, 5, "west|east")
    plan.thing("ControlPoint", 7, 28, "A|C")
    plan.thing("ControlPoint", 25, 17, "B")
    return plan


def courtyard() -> Plan:
    plan = Plan(47, 39, "moss", mirrored=True)
    plan.room(0, 0, 47, 39)
    for x, y, w, h in ((1, 17, 45, 5), (21, 1, 5, 37), (16, 12, 15, 15), (2, 2, 11, 10)):
        plan.floor("stone", x, y, w, h)
    plan.room(33, 3, 11, 10)
    plan.floor("grate", 34, 4, 9, 8)
    for x, y, w, h in ((33, 6, 1, 3), (37, 12, 3, 1), (43, 5, 1, 3)):
        plan.clear(x, y, w, h)
    for x, y, w, h in ((15, 11, 5, 1), (15, 11, 1, 5), (27, 11, 5, 1), (31, 11, 1, 5),
                       (14, 3, 1, 5), (4, 14, 6, 1), (28, 4, 2, 4)):  # fmt: skip
        plan.put("hedge", x, y, w, h)
    for x, y, w, h in ((9, 18, 2, 3), (22, 7, 3, 1), (19, 15, 2, 2), (26, 15, 2, 1), (7, 6, 3, 2)):
        plan.put("wall", x, y, w, h)
    for x, y in ((18, 4), (18, 8), (12, 15), (1, 1), (35, 15), (43, 15), (31, 1), (2, 12)):
        plan.put("tree", x, y)
    for x, y in ((42, 11), (34, 4), (35, 4), (4, 19)):
        plan.put("crate", x, y)
    plan.mark("hazard", 37, 12, 3)
    for x, y in ((23, 19), (38, 8), (5, 9), (23, 4), (13, 19)):
        plan.lamp(x, y)
    for x, y in ((3, 3), (11, 3), (3, 9), (11, 10), (2, 19), (23, 2), (17, 2), (45, 2)):
        plan.start(x, y)
    plan.pickup(23, 10)
    plan.pickup(40, 15)
    plan.pickup(13, 19, "marksman")
    plan.pickup(41, 5, "shotgun")
    plan.pickup(27, 2, "rifle")
    plan.thing("Base", 5, 9, "west|east")
    plan.thing("ControlPoint", 8, 30, "A|C")
    plan.thing("ControlPoint", 23, 19, "B")
    return plan


def district(column: int, row: int) -> Plan:
    """A crossing of two roads, with a yard, a shed or a grove in each corner."""
    plan, random = Plan(DISTRICT, DISTRICT, "moss"), Random(f"{column} {row}")
    plan.floor("stone", 0, 13, DISTRICT, 5)
    plan.floor("stone", 13, 0, 5, DISTRICT)
    plan.mark("lane", 0, 15, DISTRICT)
    plan.lamp(15, 15)
    for x, y in ((2, 2), (20, 2), (2, 20), (20, 20)):
        kind = random.choice(("shed", "yard", "grove"))
        if kind == "shed":
            plan.floor("steel", x, y, 9, 9)
            plan.room(x, y, 9, 9)
            plan.clear(x + 3, y + random.choice((0, 8)), 3, 1)
            plan.clear(x + random.choice((0, 8)), y + 3, 1, 3)
            plan.put("crate", x + 1, y + 1)
            plan.lamp(x + 4, y + 4)
        elif kind == "yard":
            plan.floor("grate", x, y, 9, 9)
            plan.put(random.choice(("teal", "rust")), x + 1, y + 1, 6, 2)
            plan.put(random.choice(("teal", "rust")), x + 3, y + 6, 5, 2)
            plan.put("barrel", x, y + 7)
        else:
            plan.put("hedge", x + 1, y + random.choice((1, 7)), 6, 1)
            for dx, dy in random.sample([(0, 4), (8, 0), (8, 4), (8, 8), (2, 4)], 3):
                plan.put("tree", x + dx, y + dy)
        if random.random() < 0.4:
            plan.pickup(x + 4, y + 4, random.choice(("", "", "rifle", "shotgun", "marksman")))
    plan.put("crate", random.randrange(3, 11), random.choice((13, 17)))
    plan.put("crate", random.choice((13, 17)), random.randrange(20, 28))
    far, last = DISTRICT - 1, DISTRICTS - 1
    edges = {(0, 0, 1, DISTRICT): column == 0, (far, 0, 1, DISTRICT): column == last}
    edges |= {(0, 0, DISTRICT, 1): row == 0, (0, far, DISTRICT, 1): row == last}
    for edge in filter(edges.get, edges):
        plan.put("wall", *edge)
    if column == row == DISTRICTS // 2:
        for x, y in ((1, 1), (29, 29), (29, 1), (1, 29), (1, 15), (29, 15), (15, 1), (15, 29)):
            plan.start(x, y)
    if row == DISTRICTS // 2 and abs(column - row) <= 1:
        plan.thing("ControlPoint", 15, 15, "ABC"[column - row + 1])
    return plan


def outskirts() -> dict[str, str]:
    middle, side, files, maps = DISTRICTS // 2, DISTRICT * SIZE, {}, []
    cells = [(column, row) for row in range(DISTRICTS) for column in range(DISTRICTS)]
    # Players start on a world's first map.
    for column, row in sorted(cells, key=lambda cell: cell != (middle, middle)):
        name = f"outskirts/district_{column}_{row}.tmx"
        files[f"shooter_maps/{name}"] = district(column, row).tmx(f"../{TILESET}")
        x, y = (column - middle) * side, (row - middle) * side
        maps.append({"fileName": name, "x": x, "y": y, "width": side, "height": side})
    lines = ",\n".join(f"    {json.dumps(each)}" for each in maps)
    head = f'{{\n  "type": "world",\n  "experience": "{ELIMINATION}",\n  "maps": [\n'
    return {"shooter_maps/outskirts.world": f"{head}{lines}\n  ]\n}}\n", **files}


def vault() -> Plan:
    plan = Plan(31, 17, "steel")
    plan.room(0, 0, 31, 17)
    plan.floor("grate", 21, 1, 9, 15)
    for x in (10, 20):
        plan.put("wall", x, 1, 1, 15)
        plan.clear(x, 7, 1, 3)
    plan.put("teal", 3, 4, 4, 2)
    plan.put("rust", 14, 10, 2, 4)
    for x, y in ((6, 12), (7, 12), (13, 4), (17, 4)):
        plan.put("crate", x, y)
    for x in (5, 15, 25):
        plan.lamp(x, 8)
    plan.start(3, 9)
    for x, y, key in ((8, 2, "Green"), (12, 14, "Violet"), (23, 2, "Gold")):
        plan.mark("pad", x, y)
        plan.thing("Card", x, y, key=f"Key.{key}")
    plan.area("Door", "the green door", 10, 7, 1, 3, key="Key.Green")
    plan.area("Door", "the violet door", 20, 7, 1, 3, key="Key.Violet")
    plan.thing("Chest", 27, 8, "the chest", key="Key.Gold")
    return plan


def everything() -> dict[str, str]:
    return {
        "shooter_maps/warehouse.tmx": warehouse().tmx(
            TILESET, title="Warehouse", experience=ELIMINATION
        ),
        "shooter_maps/courtyard.tmx": courtyard().tmx(
            TILESET, title="Courtyard", experience=ELIMINATION
        ),
        "keycards/vault.tmx": vault().tmx(TILESET, title="Vault", experience="keycards/heist"),
        **outskirts(),
    }
