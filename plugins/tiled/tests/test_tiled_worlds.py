import json
import zipfile
from pathlib import Path

import pytest

from gamefeatures import DataError, LevelData
from gamefeatures_tiled.hooks import gamefeatures_read_map

TILE = '<map width="10" height="5" tilewidth="32" tileheight="32">{}</map>'
PATTERN = {"regexp": r"t_(?<x>-?\d+)_(-?\d+)", "multiplierX": 320, "multiplierY": 160}


def read(root=None, **keys):
    Path("a.world").write_text(json.dumps({"type": "world", **keys}))
    return gamefeatures_read_map(Path("a.world"), root)


def entry(name, **keys):
    return {"fileName": name, "x": 100, "y": 200, "width": 30, "height": 40, **keys}


def test_a_listed_map_is_a_level_that_is_not_opened_yet():
    data = read(maps=[entry("north\\a.tmx")], experience="x/y")
    assert (data.enable, data.experience) == (("topdown", "streaming"), "x/y")
    assert data.levels == (
        LevelData(
            map="north/a.tmx", offset=(100, 200), load="distance", bounds=(100, 200, 130, 240)
        ),
    )


def test_a_size_that_is_not_given_comes_from_the_map():
    Path("a.tmx").write_text(TILE.format(""))
    found, missing = read(maps=[{"fileName": "a.tmx", "x": 5}, {"fileName": "b.tmx"}]).levels
    assert (found.bounds, missing.bounds) == ((5, 0, 325, 160), None)


def test_a_pattern_places_the_maps_beside_the_world_that_are_not_listed():
    for name in ("t_-1_2.tmx", "t_0_0.tmx", "t_1_1.tmx.bak", "t_-1_2.png", "other.tmx"):
        Path(name).write_text(TILE.format(""))
    pattern = PATTERN | {"offsetX": 20, "picture": "{name}.png"}
    listed, matched = read(maps=[entry("t_0_0.tmx")], patterns=[pattern]).levels
    assert listed.offset == (100, 200)
    assert (matched.map, matched.bounds) == ("t_-1_2.tmx", (-300, 320, 20, 480))
    assert matched.picture == "t_-1_2.png"


def test_bounds_are_in_the_world_for_a_map_and_from_each_corner_for_a_pattern():
    Path("t_1_0.tmx").touch()
    bounds = {"bounds": [-1, -2, 3, 4]}
    levels = read(maps=[entry("a.tmx", **bounds)], patterns=[PATTERN | bounds]).levels
    assert [level.bounds for level in levels] == [(-1, -2, 3, 4), (319, -2, 323, 4)]


def test_a_maps_own_distance_wins_over_its_layers():
    maps = [entry("a.tmx", layer="far"), entry("b.tmx", layer="far", distance=0), entry("c.tmx")]
    assert [level.distance for level in read(maps=maps, layers={"far": 9}).levels] == [9, 0, None]


def test_keys_layers_and_files_may_be_spelt_another_way():
    Path("My-Cave.tmx").write_text(TILE.format(""))
    maps = [{"File_Name": "my_cave.TMX", "X": 5, "layer": "far-off"}]
    data = read(Maps=maps, LAYERS={"Far_Off": 9})
    assert (data.levels[0].bounds, data.levels[0].distance) == ((5, 0, 325, 160), 9)
    assert data.free_spot == (165, 80)


def test_the_pattern_in_tileds_manual_is_within_the_limits():
    Path("ow-p0002-n0001-o0000.tmx").touch()
    pattern = {"regexp": r"ow-p0*(\d+)-n0*(\d+)-o0000\.tmx", "multiplierX": 64, "multiplierY": 64}
    assert read(patterns=[pattern]).levels[0].bounds == (128, 64, 192, 128)


def test_a_pattern_may_look_around_and_repeat_a_group():
    for name in ("t_1_2.tmx", "t_3_4_old.tmx"):
        Path(name).touch()
    pattern = PATTERN | {"regexp": r"^(?!.*old)(?:[[:alpha:]]_)+(\d{1})_(\d+)"}
    assert [level.offset for level in read(patterns=[pattern]).levels] == [(320, 320)]


def test_every_key_may_be_a_property_of_the_world(caplog):
    for name in ("a.png", "b.png", "c.png", "own.png"):
        Path(name).touch()
    properties = [
        {"name": "layers.far", "type": "string", "value": "4000"},
        {"name": "distance", "type": "int", "value": 7},
        {"name": "picture", "type": "string", "value": "{name}.png"},
        {"name": "a.layer", "type": "string", "value": "Far"},
        {"name": "a.bounds", "type": "string", "value": "0, 0, 5, 6"},
        {"name": "north/b", "type": "class", "value": {"layer": "far", "distance": 0}},
        {"name": "b.picture", "type": "file", "value": "own.png"},
        {"name": "gone.distance", "type": "float", "value": 1},
    ]
    maps = [entry("a.tmx"), entry("north/b.tmx"), entry("c.tmx"), entry("a.tmx", distance=3)]
    levels = read(maps=maps, properties=properties).levels
    assert [(level.layer, level.distance, level.picture) for level in levels] == [
        ("Far", 4000, "a.png"),
        ("far", 0, "own.png"),
        ("", 7, "c.png"),
        ("Far", 3, "a.png"),
    ]
    assert levels[0].bounds == (100, 200, 105, 206)
    (notice,) = caplog.messages
    assert '"gone.distance": the world has no such map' in notice


def test_maps_that_share_a_stem_get_distinct_names():
    files = ["n/a.tmx", "s/a.tmx", "s/a.tmx", "s/a.tmj", "b.tmx"]
    levels = read(maps=list(map(entry, files))).levels
    assert [level.name for level in levels] == ["n/a", "s/a", "s/a-2", "s/a-3", ""]


def test_pawns_appear_in_the_first_map():
    Path("a.tmx").write_text(TILE.format(""))
    assert read(maps=[entry("a.tmx")]).free_spot == (260, 280)
    start = '<objectgroup><object class="player_start" x="3" y="4"/></objectgroup>'
    Path("a.tmx").write_text(TILE.format(start))
    assert read(maps=[entry("a.tmx")]).free_spot == (103, 204)


def test_a_world_is_read_from_inside_a_wheel():
    with zipfile.ZipFile("x.whl", "w") as archive:
        archive.writestr("pack/maps/a.world", json.dumps({"patterns": [PATTERN]}))
        archive.writestr("pack/maps/t_1_0.tmx", TILE.format(""))
    with zipfile.ZipFile("x.whl") as archive:
        root = zipfile.Path(archive, "pack/")
        assert gamefeatures_read_map(root / "maps/a.world", root).free_spot == (480, 80)


def test_only_a_loose_world_may_reach_out_of_its_folder(tmp_path):
    maps = [entry("../a.tmx"), entry(str(tmp_path / "b.tmx"))]
    assert [level.map for level in read(maps=maps).levels] == ["../a.tmx", "b.tmx"]
    with pytest.raises(DataError, match=r"maps\[0\].*outside the feature's folder"):
        read(tmp_path, maps=maps)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"maps": [{"x": 1}]}, r"maps\[0\]`: it has no `fileName`"),
        ({"maps": [entry("a.tmx", distance=-1)]}, r"maps\[0\].distance"),
        ({"maps": [entry("a.tmx", bounds=[5, 0, 0, 0])]}, "left, top, right and bottom"),
        ({"maps": [entry("a.tmx", picture="far.png")]}, 'the image "far.png" is missing'),
        ({"patterns": [{"regexp": "(a"}]}, "not a regular expression"),
        ({"maps": [entry("a.world")]}, "is not a .tmx, .tmj or .json map"),
        ({"maps": [entry("a.tmx", filename="b.tmx")]}, '"fileName" and "filename" are one name'),
        ({"patterns": [PATTERN] * 101}, "more than 100 patterns"),
        ({"patterns": [{"regexp": "(a{999}){999}(b)"}]}, "more than the limit of 10,000"),
        ({"patterns": [{"regexp": "(?R)(a)(b)"}]}, "call one of its groups"),
        ({"properties": {"a.distance": "far"}}, 'property "a.distance", `distance`: expected'),
        ({"properties": {"layers": "far"}}, 'such as "layers.far"'),
        ({"patterns": [{"regexp": "(a)"}]}, "needs two groups"),
        ({"patterns": [{"regexp": "(a)(.)"}]}, 'no two numbers in "a.tmx"'),
    ],
)
def test_a_malformed_world_is_refused_with_the_place(keys, message):
    Path("a.tmx").touch()
    with pytest.raises(DataError, match=f"^a.world.*{message}"):
        read(**keys)


def test_show_lists_a_worlds_maps(cli):
    read(maps=[entry("north/cave.tmx")])
    (cave,) = cli("show", "a.world", "--json").json["maps"]
    assert (cave["name"], cave["x"], cave["bounds"]) == ("cave", 100, [100, 200, 130, 240])
    assert "north/cave.tmx" in cli("show", "a.world").stdout
