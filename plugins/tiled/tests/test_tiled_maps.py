"""`maps/yard.tmj` and `maps/parts/ground.tsj` are Tiled 1.8.2's exports of their XML twins."""

import base64
import gzip
import json
import shutil
import struct
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamefeatures import DataError
from gamefeatures_tiled.cells import zstd
from gamefeatures_tiled.hooks import gamefeatures_read_map
from gamefeatures_tiled.merging import merged
from gamefeatures_topdown import Cell, Collider, Space, Sprite, TileLayer

MAPS = Path(__file__).parent / "maps"
GROUND = '<tileset firstgid="1" source="parts/ground.tsx"/>'
SOLID = '<properties><property name="solid" type="bool" value="true"/></properties>'
HOLLOW = SOLID.replace("true", "false")
X, Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


@pytest.fixture(autouse=True)
def _maps(tmp_path):
    shutil.copytree(MAPS, tmp_path, dirs_exist_ok=True)


def read(name):
    return gamefeatures_read_map(Path(name), None)


def tmx(body, head="", tilesets=GROUND, size=2):
    Path("m.tmx").write_text(
        f'<map width="{size}" height="{size}" tilewidth="16" tileheight="16" {head}>'
        f"{tilesets}{body}</map>"
    )
    return read("m.tmx")


def tmj(**keys):
    head = {"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16}
    tilesets = [{"firstgid": 1, "source": "parts/ground.tsj"}]
    Path("m.json").write_text(json.dumps({**head, "tilesets": tilesets, **keys}))
    return read("m.json")


def layer(data, form='encoding="csv"', size=2, extra=""):
    head = f'name="a" width="{size}" height="{size}"'
    return f"<layer {head}>{extra}<data {form}>{data}</data></layer>"


def objects(*items):
    return f"<objectgroup>{''.join(items)}</objectgroup>"


def packed(cells, compression):
    return base64.b64encode(PACKERS[compression](struct.pack(f"<{len(cells)}I", *cells))).decode()


def parts(data, cls):
    return [(o, c) for o in data.objects for c in o.components if isinstance(c, cls)]


def cells(data):
    ((_, tiles),) = parts(data, TileLayer)
    return [cell for chunk in tiles.chunks for cell in chunk.cells()]


def walls(data):
    return [c.shape_at(o.position).bounds for o, c in parts(data, Collider)]


def named(data):
    return {each.name: each for each in data.objects}


def test_both_formats_give_the_same_map():
    assert read("yard.tmx") == read("yard.tmj")
    assert (read("yard.tmx").title, read("yard.tmx").enable) == ("The yard", ("topdown",))


def test_other_endings_are_left_to_other_readers():
    assert read("yard.ldtk") is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["yard.tmx", "yard.tmj"])
def test_a_byte_order_mark_and_backslashes_change_nothing(name, encoding):
    before, text = read(name), Path(name).read_text()
    text = text.replace("parts/", "parts\\").replace("parts\\/", "parts\\\\")
    Path(name).write_text(text, encoding=encoding)
    assert read(name) == before


@pytest.mark.parametrize("in_feature", [False, True])
@pytest.mark.parametrize("name", ["yard.tmx", "yard.tmj"])
def test_paths_in_another_case_and_odd_folders_change_nothing(name, in_feature, tmp_path):
    folder = shutil.copytree(MAPS, tmp_path / "m\u00e9 #1 50%")
    text = Path(name).read_text().replace("parts", "PARTS").replace("ground.", "Ground.")
    (folder / name).write_text(text, newline="\r\n")
    # A disk that ignores case finds the files under the names as they are written.
    same = str.casefold if (folder / "PARTS").exists() else str
    found = gamefeatures_read_map(folder / name, folder if in_feature else None)
    assert same(repr(found)) == same(repr(read(name)))


def test_a_property_in_another_spelling_still_wins_and_two_spellings_are_refused():
    own = '<properties><property name="GOLD" type="int" value="9"/>{}</properties>'
    chest = f'<object id="3" template="parts/chest.tx">{own}</object>'
    assert tmx(objects(chest.format(""))).objects[0].properties == {"GOLD": 9, "locked": True}
    with pytest.raises(DataError, match='object 3: "gold" and "GOLD" are one name'):
        tmx(objects(chest.format('<property name="gold"/>')))
    assert walls(tmx(layer("1,0,0,0", extra=SOLID.replace("solid", "Solid "))))


def test_a_property_with_no_value_has_its_types_default():
    written = "".join(f'<property name="{t}" type="{t}"/>' for t in ("int", "float", "bool"))
    (item,) = tmx(objects(f"<object><properties>{written}</properties></object>")).objects
    assert item.properties == {"int": 0, "float": 0.0, "bool": False}


def test_the_parallax_origin_moves_pictures_but_not_walls():
    tree = objects('<object gid="1"/>')
    body = f'<group parallaxx="0.25">{layer("2,0,0,0")}{tree}</group>'
    data = tmx(body, 'parallaxoriginx="100" parallaxoriginy="100"')
    assert parts(data, TileLayer)[0][0].position == (-75, 0)
    assert parts(data, Sprite)[0][0].position == (8 - 75, -8)
    assert walls(data) == [(0, 0, 16, 16)]


def test_every_encoding_gives_the_same_cells():
    gids = [1, 0, 1 | X | DIAGONAL, 4 | Y]
    expected = [
        Cell(0, 0, 1, False, False, False),
        Cell(0, 1, 1, True, False, True),
        Cell(1, 1, 4, False, True, False),
    ]
    table = {"type": "tilelayer", "width": 2, "height": 2}
    assert cells(tmx(layer(",".join(map(str, gids))))) == expected
    assert cells(tmx(layer("".join(f'<tile gid="{gid}"/>' for gid in gids), ""))) == expected
    assert cells(tmj(layers=[table | {"data": gids}])) == expected
    for name in PACKERS:
        data = packed(gids, name)
        form = f'encoding="base64" compression="{name}"'
        assert cells(tmx(layer(f"\n {data}\n", form))) == expected
        form = {"encoding": "base64", "compression": name, "data": data}
        assert cells(tmj(layers=[table | form])) == expected


def test_an_infinite_map_keeps_its_negative_chunks():
    chunk = {"x": -4, "y": -2, "width": 2, "height": 1, "data": [1, 2]}
    written = '<chunk x="-4" y="-2" width="2" height="1">1,2</chunk>'
    for data in (
        tmx(layer(written), 'infinite="1"'),
        tmj(infinite=True, layers=[{"type": "tilelayer", "chunks": [chunk]}]),
    ):
        assert [cell[:3] for cell in cells(data)] == [(-4, -2, 1), (-3, -2, 2)]
        assert walls(data) == [(-48, -32, -32, -16)]
        assert -64 < data.free_spot[0] < -48
    assert cells(tmx(layer(""), 'infinite="1"')) == []


def test_a_tile_layer_holds_the_picture_of_each_tile_it_uses():
    (floor,) = named(read("yard.tmx"))["floor"].components
    tiles = {tile.id: tile for tile in floor.tiles}
    assert tiles[1][1:4] == ("parts/post.png", (0, 0, 16, 32), (16, 32))
    assert tiles[3][1:3] == ("parts/ground.png", (16, 0, 16, 16))
    assert [frame[1:] for frame in tiles[5].frames] == [
        ((16, 16, 16, 16), 0.1),
        ((0, 0, 16, 16), 0.25),
    ]
    assert tiles[1].image.file.read_bytes() == (MAPS / "parts/post.png").read_bytes()


def test_margin_and_spacing_cut_a_sheet_whose_size_is_not_written():
    tileset = (
        '<tileset firstgid="1" tilewidth="8" tileheight="8" margin="1" spacing="2">'
        '<tileoffset x="3" y="-1"/><image source="parts/ground.png" trans="ff00ff"/></tileset>'
    )
    ((_, tiles),) = parts(tmx(layer("5,0,0,0"), tilesets=tileset), TileLayer)
    assert tiles.tiles[0][2:6] == ((11, 11, 8, 8), (8, 8), (3, -1), (255, 0, 255, 255))


def test_a_tile_that_was_removed_is_blank_with_a_notice(caplog):
    ((_, tiles),) = parts(tmx(layer("1,9,0,0")), TileLayer)
    assert [tile.id for tile in tiles.tiles] == [1]
    assert "tile 8 has no image file" in caplog.text


def test_an_image_layer_is_a_sprite_below_the_later_layers():
    found = named(read("yard.tmx"))
    (sky,), (floor,) = found["sky"].components, found["floor"].components
    assert (found["sky"].position, sky.size, sky.repeat) == ((18, 20), (32, 32), (True, False))
    assert sky.order < floor.order < Sprite().order


@pytest.mark.parametrize(
    ("name", "centre", "shape"),
    [
        ("box", (10, 5), {"size": [20, 10]}),
        ("turned", (-5, 10), {"size": [10, 20]}),
        ("circle", (5, 5), {"size": [10, 10], "radius": 5}),
        ("spot", (7, 8), {}),
        ("wedge", (14, 8), {"size": [8, 4], "points": [[-4, 2], [4, 2], [-4, -2]]}),
        ("route", (5, 3), {"size": [10, 6], "points": [[-5, -3], [5, -3], [5, 3]]}),
        ("sign", (20, 10), {"size": [40, 20]}),
        ("coin", (8, 16), {"size": [16, 32]}),
    ],
)
def test_an_object_is_at_the_centre_of_its_shape_after_every_offset(name, centre, shape):
    item = named(read("yard.tmx"))[name]
    assert (item.position, item.shape) == ((110 + centre[0], 200 + centre[1]), shape)


def test_a_tile_object_takes_after_its_tile_and_its_groups():
    coin = named(read("yard.tmx"))["coin"]
    (sprite,) = coin.components
    assert (coin.template, coin.properties, coin.where) == ("Coin", {"worth": 1}, "object 8")
    assert (sprite.size, sprite.rotation, sprite.flip_x, sprite.flip_y) == (
        (32, 16),
        90,
        True,
        False,
    )
    assert (sprite.opacity, sprite.tint, sprite.parallax) == (0.25, (255, 0, 0, 255), (0.5, 1))


@pytest.mark.parametrize(
    ("alignment", "centre"),
    [("unspecified", (4, -3)), ("topleft", (4, 3)), ("center", (0, 0)), ("right", (-4, 0))],
)
def test_a_tileset_aligns_its_objects(alignment, centre):
    tileset = (
        f'<tileset firstgid="1" tilewidth="8" tileheight="6" objectalignment="{alignment}"><tile '
        'id="0" x="2" y="3" width="8" height="6"><image source="parts/post.png"/></tile></tileset>'
    )
    ((item, sprite),) = parts(tmx(objects('<object gid="1"/>'), tilesets=tileset), Sprite)
    assert (item.position, sprite.source) == (centre, (2, 3, 8, 6))


def test_an_objects_own_values_win_over_its_templates():
    found = named(read("yard.tmx"))
    chest, hoard = found["chest"], found["hoard"]
    assert (chest.properties, chest.shape) == ({"gold": 5, "locked": True}, {"size": [32, 16]})
    assert (hoard.properties, hoard.shape) == ({"gold": 50, "locked": True}, {"size": [64, 16]})
    assert (hoard.template, hoard.components[0].image) == ("Chest", "parts/ground.png")


def test_an_object_may_replace_the_shape_and_class_of_a_json_template():
    base = {"type": "Pond", "ellipse": True, "width": 8, "height": 8}
    Path("pond.tj").write_text(json.dumps({"type": "template", "object": base}))
    plain, changed = tmx(
        objects(
            '<object template="pond.tj"/>',
            '<object template="pond.tj" class="Pit"><polyline points="0,0 2,0"/></object>',
        )
    ).objects
    assert (plain.template, plain.shape["radius"]) == ("Pond", 4)
    assert (changed.template, changed.shape["size"]) == ("Pit", [2, 0])


def test_typed_properties_become_plain_values():
    assert named(read("yard.tmx"))["box"].properties == {
        "count": 3,
        "file": PurePosixPath("notes.txt"),
        "lines": "one\ntwo",
        "on": False,
        "ratio": 0.5,
        "target": 2,
        "tint": "#ff102030",
    }


def test_classes_and_lists_nest():
    expected = {"loot": [2, {"rare": True}, ["a"]]}
    written = """<object><properties><property name="loot" type="list"><item type="int" value="2"/>
        <item type="class" propertytype="Drop">
          <properties><property name="rare" type="bool" value="true"/></properties></item>
        <item type="list"><item value="a"/></item></property></properties></object>"""
    assert tmx(objects(written)).objects[0].properties == expected
    items = [
        {"type": "int", "value": 2},
        {"type": "class", "propertytype": "Drop", "value": {"rare": True}},
        {"type": "list", "value": [{"type": "string", "value": "a"}]},
    ]
    item = {"properties": [{"name": "loot", "type": "list", "value": items}]}
    assert tmj(layers=[{"objects": [item]}]).objects[0].properties == expected


def test_the_json_of_early_versions_is_read():
    tileset = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "image": "parts/ground.png"}
    tileset |= {"tiles": {"0": {"type": "Rock"}}, "tileproperties": {"1": {"solid": True}}}
    floor = {"type": "tilelayer", "width": 2, "height": 2, "data": [1, 2, 0, 0]}
    layers = [floor, {"type": "objectgroup", "objects": [{"gid": 1}]}]
    data = tmj(properties={"experience": "a/b"}, tilesets=[tileset], layers=layers)
    assert (data.experience, data.objects[-1].template) == ("a/b", "Rock")
    assert walls(data) == [(16, 0, 32, 16)]


def test_full_cells_merge_into_few_walls():
    data = tmx(layer("2,2,1, 2,2,1, 2,1,1", size=3))
    assert walls(data) == [(0, 0, 32, 32), (0, 32, 16, 48)]


@given(st.sets(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=1))
def test_merged_rectangles_cover_each_solid_cell_once(solid):
    covered = [
        (row + down, column + across)
        for column, row, columns, rows in merged((r, c, c + 1) for r, c in solid)
        for down in range(rows)
        for across in range(columns)
    ]
    assert sorted(covered) == sorted(solid)


def test_a_group_makes_its_layers_solid_even_when_hidden_and_a_layer_can_opt_out():
    group = f'<group offsetx="5" visible="0">{SOLID}{layer("1,1,0,0")}</group>'
    assert walls(tmx(group)) == [(5, 0, 37, 16)]
    assert walls(tmx(layer("2,3,0,0", extra=HOLLOW))) == []


@pytest.mark.parametrize(
    ("flips", "bounds"),
    [
        (0, (0, 0, 4, 8)),
        (X, (12, 0, 16, 8)),
        (Y, (0, 8, 4, 16)),
        (DIAGONAL, (0, 0, 8, 4)),
        (DIAGONAL | X, (8, 0, 16, 4)),
    ],
)
def test_a_collision_shape_flips_with_its_tile(flips, bounds):
    assert walls(tmx(layer(f"{3 | flips},0,0,0"))) == [bounds]


def test_a_tile_object_scales_its_collision_shapes_unless_it_has_a_class():
    item = f'<object gid="{3 | X}" y="32" width="32" height="32"/>'
    assert walls(tmx(objects(item))) == [(24, 0, 32, 16)]
    assert walls(tmx(objects(item.replace("<object", '<object type="Coin"')))) == []


def test_objects_of_every_shape_can_be_walls():
    data = tmx(
        objects(
            '<object type="Wall" width="4" height="2"/>',
            f'<object width="4" height="4">{SOLID}<ellipse/></object>',
            '<object width="9" height="9"/>',
        )
        + objects(
            SOLID,
            '<object width="8" height="4"><ellipse/></object>',
            '<object width="12" height="4"><capsule/></object>',
            '<object><polyline points="0,0 10,0 10,0 10,6"/></object>',
            "<object><point/></object>",
        )
    )
    assert walls(data) == [
        (0, 0, 4, 2),
        (0, 0, 4, 4),
        (0, 0, 8, 4),
        (0, 0, 12, 4),
        (0, -1, 10, 1),
        (9, 0, 11, 6),
    ]
    assert not any(each.template or each.properties for each in data.objects)


def test_a_solid_object_keeps_its_class():
    (door,) = tmx(objects(f'<object type="Door" width="4" height="2">{SOLID}</object>')).objects
    assert (door.template, door.components) == ("Door", (Collider("wall", size=(4, 2)),))


def test_with_no_player_start_the_pawn_appears_clear_of_walls(engine):
    rows = [[1 if column < 3 and row < 3 else 2 for column in range(9)] for row in range(9)]
    tmx(layer(",".join(str(gid) for row in rows for gid in row), size=9), size=9)
    game = engine.open("./m.tmx")
    x, y = game.add_player("Ada").pawn.position
    assert 0 < x <= 32
    assert 0 < y <= 32
    assert game.world[Space].raycast((x, y), (1, 0), 100).point == (48, y)


def test_a_features_map_names_its_actors_and_its_experience(engine, write):
    files = {
        "actors/crate.toml": 'type = "gamefeatures_topdown:Wall"',
        "experiences/calm.toml": "",
        "maps/depot.tmx": """<map width="1" height="1" tilewidth="8" tileheight="8">
            <properties><property name="experience" value="depot/calm"/></properties>
            <objectgroup><object type="PlayerStart" x="50" y="60"><point/></object>
            <object name="c" class="Crate" width="6" height="4"/></objectgroup></map>""",
    }
    engine.features.register(write("depot", 'requires = ["tiled"]', files))
    game = engine.open("/depot/depot")
    assert (game.experience, game.add_player("Ada").pawn.position) == ("depot/calm", (50, 60))
    assert [each.size for each in game.world.actors() if each.name == "c"] == [(6, 4)]


def test_a_game_does_not_depend_on_where_its_map_is(cli):
    here, there = (
        cli("run", f, "--seconds", 0.1, "--json") for f in ("yard.tmx", MAPS / "yard.tmx")
    )
    assert here.json["state_hash"] == there.json["state_hash"]


def test_a_map_is_read_from_inside_a_wheel():
    with zipfile.ZipFile("x.whl", "w") as archive:
        for file in MAPS.rglob("*.*"):
            archive.write(file, f"pack/maps/{file.relative_to(MAPS).as_posix()}")
    with zipfile.ZipFile("x.whl") as archive:
        root = zipfile.Path(archive, "pack/")
        assert gamefeatures_read_map(root / "maps/yard.tmx", root) == read("yard.tmx")


def test_only_a_loose_map_may_reach_out_of_its_folder(tmp_path):
    file = tmp_path / "pack/maps/yard.tmx"
    file.parent.mkdir(parents=True)
    for prefix in ("../../parts/", "..\\..\\parts\\", f"{tmp_path}/parts/"):
        file.write_text(Path("yard.tmx").read_text().replace("parts/", prefix))
        assert gamefeatures_read_map(file, None).title == "The yard"
        with pytest.raises(DataError, match=r"pack/maps/yard.tmx, .*outside the feature"):
            gamefeatures_read_map(file, tmp_path / "pack")


def test_a_template_cannot_lead_to_another():
    Path("loop.tx").write_text('<template><object template="loop.tx"/></template>')
    with pytest.raises(DataError, match="cannot have a template of its own"):
        tmx(objects('<object template="loop.tx"/>'))


def test_an_edited_tileset_is_read_afresh():
    assert walls(tmx(layer("2,0,0,0")))
    file = Path("parts/ground.tsx")
    file.write_text(file.read_text().replace('"true"', '"false"'))
    assert not walls(read("m.tmx"))


@pytest.mark.parametrize("orientation", ["isometric", "staggered", "hexagonal"])
def test_other_orientations_are_shown_but_not_played(orientation, cli):
    with pytest.raises(DataError, match=f"m.tmx is {orientation}, and only orthogonal"):
        tmx(layer("1,1,1,0"), f'orientation="{orientation}"')
    assert cli("show", "m.tmx", "--json").json["tile_layers"][0]["tiles"] == 3


def test_show_gives_positions_as_tiled_shows_them(cli):
    shown = cli("show", "yard.tmx", "--json").json
    assert [(each["name"], each["tiles"]) for each in shown["tile_layers"]] == [("floor", 7)]
    wedge, hoard = shown["objects"][4], shown["objects"][9]
    assert (wedge["id"], wedge["x"], wedge["y"], wedge["shape"]) == (5, 10, 10, "polygon")
    assert (hoard["class"], hoard["properties"]) == ("Chest", {"gold": 50, "locked": True})


def test_show_prints_a_files_text_as_plain_text(cli):
    tmj(layers=[{"objects": [{"name": "[red]a\x1b[2J\u202e"}]}])
    assert "[red]a\\x1b[2J\\u202e" in cli("show", "m.json").stdout
    assert "nowhere.tmx cannot be read" in cli("show", "nowhere.tmx", status=2).stderr


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("ground.tsx", 'yard.tmx, tileset 2: the tileset "parts/ground.tsx" is missing'),
        ("chest.tx", 'yard.tmx, object 9: the template "parts/chest.tx" is missing'),
        ("ground.png", 'yard.tmx, layer "sky": the image "parts/ground.png" is missing'),
        ("post.png", 'yard.tmx, tileset 1, tile 0: the image "parts/post.png" is missing'),
    ],
)
def test_a_missing_file_is_named_with_the_place_that_needs_it(file, message):
    Path("parts", file).unlink()
    with pytest.raises(DataError, match=message):
        read("yard.tmx")


@pytest.mark.parametrize("name", ["yard.tmx", "yard.tmj", "parts/ground.tsx", "parts/chest.tx"])
def test_a_truncated_file_is_refused_with_its_line(name):
    text = Path(name).read_text().rstrip()
    for length in range(1, len(text), 37):
        Path(name).write_text(text[:length])
        with pytest.raises(DataError, match=rf"{name} is cut short.*line \d+"):
            read(name if name.startswith("yard") else "yard.tmx")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (layer("1,1,1"), 'layer "a": it is 2 by 2 cells, but its data holds only 3'),
        (layer("1,1,1,1,1"), "its data holds more"),
        (layer("1,1,1,x"), 'layer "a": its csv data is damaged'),
        (layer("1,1,1,-1"), "its csv data is damaged"),
        (layer("!!", 'encoding="base64"'), "its base64 data is damaged"),
        (layer("", 'encoding="base64" compression="rar"'), "`compression`"),
        (layer("1", size=100_000), "more than 16,777,216 cells"),
        ('<layer name="a" width="2" height="2"/>', "it has no data"),
        (objects('<object id="4" x="nan"/>'), "object 4, `x`"),
        (objects('<object id="4" rotation="inf"/>'), "object 4, `rotation`"),
        (objects('<object id="4"><polygon points="0,0 1"/></object>'), "object 4, `polygon"),
        (SOLID.replace("bool", "float").replace("true", "nan"), "nan is not a finite number"),
        (SOLID.replace("bool", "int"), "'true' is not of the type int"),
        (SOLID.replace("bool", "int").replace("true", "9" * 20), "too large for 64 bits"),
        (objects('<object template="\\\\host\\a.tx"/>'), "is on another machine"),
        (objects(f'<object template="{"a/" * 3000}"/>'), "limit of 4,096 characters"),
        ('<group parallaxx="1e9"><group parallaxx="1e9"/></group>', "factor is too large"),
        (f'<group name="{"a" * 4097}"/>', "`name`.*4096"),
        ('<group tintcolor="red"/>', "'red' is not a colour"),
        ("<group>" * 100 + "</group>" * 100, "nested more than 100 deep"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_malformed_map_is_refused_with_the_place(body, message):
    with pytest.raises(DataError, match=f"^m.tmx.*{message}"):
        tmx(body)


@pytest.mark.parametrize("name", ["zlib", "gzip", "zstd"])
def test_compressed_data_must_be_whole_and_no_larger_than_declared(name):
    form = f'encoding="base64" compression="{name}"'
    with pytest.raises(DataError, match="its data holds more"):
        tmx(layer(packed([0] * 100_000, name), form))
    with pytest.raises(DataError, match=f"its {name} data is damaged"):
        tmx(layer(packed([1] * 4, name)[:-4], form))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("[]", "not from Tiled"),
        ('{"name": "x"}', "not a Tiled map"),
        ('{"type": "tileset"}', 'not a Tiled map: it holds a "tileset"'),
        ('{\n"width": NaN}', "not valid JSON.*line 2"),
        ('{"a":' * 101 + "1" + "}" * 101, "nested more than 100"),
        ("[" * 100_000, "nested more than 100"),
        ('<!DOCTYPE map [<!ENTITY a "b">]><map/>', "XML entities"),
        ("<map/>", "it has no `width`"),
    ],
    ids=lambda value: value[:24],
)
def test_a_file_that_is_no_map_is_refused(text, message):
    Path("m.json").write_text(text)
    with pytest.raises(DataError, match=f"^m.json.*{message}"):
        read("m.json")
