"""Maps as people leave them: with pictures that changed, and properties that are all text."""

import struct
from dataclasses import dataclass
from enum import Enum, Flag
from pathlib import Path
from typing import Literal

import pytest

from gamefeatures import Actor, DataError, LevelData
from gamefeatures.files import files_read
from gamefeatures_tiled.hooks import gamefeatures_read_map
from gamefeatures_topdown import Space, Sprite, TileLayer

SHEET = (
    '<tileset firstgid="1" tilewidth="16" tileheight="16" columns="1" tilecount="1">'
    '<image source="{}" width="16" height="16"/></tileset>'
)
HEADS = {
    "tga": b"\0\0\2" + bytes(9) + struct.pack("<HHBB", 48, 32, 24, 0),
    "qoi": b"qoif" + struct.pack(">IIBB", 48, 32, 3, 0),
    "png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 48, 32),
    "gif": b"GIF89a" + struct.pack("<HH", 48, 32),
    "jpg": b"\xff\xd8\xff\xc0\0\x11\x08" + struct.pack(">HH", 32, 48),
}


class Metal(Enum):
    WROUGHT_IRON = 1
    GOLD = 2


class Sides(Flag):
    LEFT = 1
    RIGHT = 2


@dataclass(eq=False)
class Chest(Actor):
    coins: int = 1
    weight: float | None = None
    locked: bool = False
    label: str = "plain"
    metal: Metal = Metal.GOLD
    hinges: Sides = Sides.LEFT
    tier: Literal[1, 2] = 1
    spot: tuple[int, int] = (0, 0)
    size: tuple[float, float] = (1, 1)
    twin: Actor | None = None


@dataclass(eq=False)
class Lever(Actor):
    door: int = 0

    def post_initialize(self):
        self.found_at_first = self.map_object(self.door)


def tmx(body, name="m.tmx"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f'<map width="1" height="1" tilewidth="16" tileheight="16">{body}</map>')
    return Path(name)


def cell(gid, head=""):
    return f'<layer width="1" height="1" {head}><data encoding="csv">{gid}</data></layer>'


def thing(cls, inside="", head='id="1"'):
    return f'<objectgroup><object type="{cls}" {head}>{inside}</object></objectgroup>'


def prop(name, value, kind="string"):
    return f'<properties><property name="{name}" type="{kind}" value="{value}"/></properties>'


def component(file, cls):
    objects = gamefeatures_read_map(file, None).objects
    (found,) = [c for each in objects for c in each.components if isinstance(c, cls)]
    return found


@pytest.fixture
def play(engine, write):
    files = {
        "actors/chest.toml": 'type = "@:Chest"',
        "actors/lever.toml": 'type = "@:Lever"',
        "actors/fence.toml": 'type = "gamefeatures_topdown:Wall"',
    }
    farm = write("farm", 'requires = ["topdown"]', files)
    return lambda body: engine.open(f"./{tmx(body)}", enable=[farm])


@pytest.mark.parametrize("ending", HEADS)
def test_a_picture_has_the_size_of_its_file(ending):
    Path(name := f"a.{ending}").write_bytes(HEADS[ending] + bytes(64))
    (tile,) = component(tmx(SHEET.format(name) + cell(6)), TileLayer).tiles
    assert tile.source == (32, 16, 16, 16)
    backdrop = tmx(f'<imagelayer><image source="{name}"/></imagelayer>')
    assert component(backdrop, Sprite).size == (48, 32)


@pytest.mark.parametrize("data", [b"", b"no picture", *(head[:9] for head in HEADS.values())])
def test_a_picture_of_unknown_size_has_the_size_that_the_tileset_remembers(data):
    Path("a.tga").write_bytes(data)
    (tile,) = component(tmx(SHEET.format("a.tga") + cell(1)), TileLayer).tiles
    assert tile.source == (0, 0, 16, 16)


@pytest.mark.parametrize(
    "body",
    [
        SHEET.format("gone.png") + cell(0),
        SHEET.format("gone.png") + cell(1, 'visible="0"'),
        '<tileset firstgid="1" source="gone.tsx"/>' + cell(0),
        '<tileset firstgid="1" source=":/automap-tiles.tsx"/>' + cell(1),
        '<imagelayer visible="0"><image source="gone.png"/></imagelayer>' + cell(0),
    ],
)
def test_what_is_not_drawn_need_not_exist(body):
    assert component(tmx(body), TileLayer).tiles == ()


def test_every_file_of_a_map_is_among_the_files_read_even_if_it_is_missing(tmp_path):
    Path("t.tx").write_text("<template><object/></template>")
    Path("s.tsx").write_text(SHEET.format("gone.png"))
    body = '<tileset firstgid="1" source="s.tsx"/>' + thing("", head='template="t.tx"') + cell(1)
    with files_read() as paths, pytest.raises(DataError, match=r'"gone\.png" is missing'):
        gamefeatures_read_map(tmx(body), None)
    assert paths == {tmp_path / name for name in ("m.tmx", "t.tx", "s.tsx", "gone.png")}


@pytest.mark.parametrize(
    ("name", "value", "kind", "expected"),
    [
        ("coins", " 5", "string", 5),
        ("coins", "5.0", "string", 5),
        ("coins", "5.0", "float", 5),
        ("coins", "", "string", 1),
        ("weight", "2.5e1", "string", 25.0),
        ("locked", "True", "string", True),
        ("label", "007", "string", "007"),
        ("label", "7", "int", "7"),
        ("label", "", "string", ""),
        ("metal", "Wrought iron", "string", Metal.WROUGHT_IRON),
        ("metal", "1", "string", Metal.WROUGHT_IRON),
        ("hinges", "Left,Right", "string", Sides.LEFT | Sides.RIGHT),
        ("tier", "2", "string", 2),
        ("spot", "3, 4", "string", (3, 4)),
    ],
)
def test_a_fields_type_decides_what_a_property_means(play, name, value, kind, expected):
    (chest,) = play(thing("Chest", prop(name, value, kind))).world.actors(Chest)
    assert repr(getattr(chest, name)) == repr(expected)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("coins", "5.5", "expected `int`"),
        ("coins", "1e999", "expected `int`"),
        ("weight", "nan", "expected `float`"),
        ("metal", "tin", "expected one of"),
        ("twin", "2", "Actor.map_object"),
    ],
)
def test_a_property_that_its_field_cannot_hold_is_refused(play, name, value, message):
    with pytest.raises(DataError, match=f"object 1: `{name}`: .*{message}"):
        play(thing("Chest", prop(name, value)))


@pytest.mark.parametrize(
    ("shape", "size", "stop"),
    [
        ('<polygon points="0,0 100,0 0,100"/>', "", 50),
        ('<polyline points="0,0 20,0 20,100"/>', "", 21),
        ("<ellipse/>", 'width="200" height="200"', 100 + 50 * 3**0.5),
    ],
)
def test_a_class_of_wall_has_the_shape_that_was_drawn(play, shape, size, stop):
    space = play(thing("Fence", shape, size)).world[Space]
    assert space.raycast((300, 50), (-1, 0), 500).point == pytest.approx((stop, 50))


def test_a_class_that_can_only_be_a_box_says_so(play, caplog):
    play(thing("Chest", '<polygon points="0,0 9,0 0,9"/>'))
    assert "Chest has a `size` but no `footprint`" in caplog.text


def test_a_file_property_counts_from_the_games_map_wherever_it_is_written(play):
    world = play("").world
    tmx(thing("", head='template="parts/t.tx"'), "north/a.tmx")
    Path("north/parts").mkdir()
    label = prop("label", "../b.tmx", "file")
    Path("north/parts/t.tx").write_text(
        f'<template><object type="Chest">{label}</object></template>'
    )
    world.levels.add(world.scope, LevelData(map="north/a.tmx"))
    assert [chest.label for chest in world.actors(Chest)] == ["north/b.tmx"]


def test_a_lever_reaches_the_door_that_it_names_in_its_own_level(play):
    world = play(thing("Lever", prop("door", 2, "object")) + thing("Fence", head='id="2"')).world
    world.levels.add(world.scope, LevelData(map="m.tmx", name="copy"))
    levers = world.actors(Lever)
    doors = [lever.found_at_first for lever in levers]
    assert [door.level for door in doors] == [lever.level for lever in levers]
    assert [door.id for door in doors] == [lever.id + 1 for lever in levers]
    doors[0].destroy()
    assert [lever.map_object(lever.door) for lever in levers] == [None, doors[1]]


def test_a_lever_reaches_a_door_that_was_made_afresh(engine, play, write):
    gates = write("gates", "", {"actors/gate.toml": 'type = "@:Chest"'})
    game = play(thing("Lever", prop("door", 2, "object")) + thing("Gate", head='id="2"'))
    (lever,) = game.world.actors(Lever)
    engine.features.activate(engine.features.register(gates))
    game.advance(ticks=1)
    assert [lever.map_object(lever.door)] == game.world.actors(Chest)
