"""Files and names as people really save and type them give the same game as clean ones."""

import re
import sys
import unicodedata
from pathlib import Path

import pytest

from gamefeatures import DataError, Engine, GameFeaturesError, MapData, MapObject, file_at, hookimpl

FILES = {
    "mods/hot_sauce/feature.toml": """
        description = "Très épicé."
        initial_state = "registered"
        settings.burn_rate = 1.0
        limits.burn_rate.max = 50
        attributes.body_heat = "How hot."
        preload.both = ["art/*[0-9].txt"]
        [patches."hot_sauce/slow_burn"]
        stack_limit = 3
        [[actions]]
        type = "AddAbilities"
        to = "Pawn"
        side = "both"
        attributes.body_heat = 5
        effects = ["hot_sauce/slow_burn"]
        abilities = [{ type = "Ability", policy = "while_held" }]
    """,
    "mods/hot_sauce/art/big_flame1.txt": "",
    "mods/hot_sauce/tags/my_tags.toml": 'tags."Status.On_Fire" = "Burning."',
    "mods/hot_sauce/effects/slow_burn.toml": """
        duration = 9.0
        stacking = "target"
        stack_limit = 2
        grants = ["Status.On_Fire"]
        modifiers = [{ attribute = "body_heat", op = "add_final", amount = 2 }]
    """,
    "mods/hot_sauce/action_sets/the_set.toml": 'enable = ["hot_sauce"]',
    "mods/hot_sauce/experiences/cook_off.toml": 'action_sets = ["hot_sauce/the_set"]',
    "mods/hot_sauce/maps/big_kitchen.toml": """
        experience = "hot_sauce/cook_off"
        free_spot = [4, 5]
        levels = [{ map = "back_rooms/cold_store.toml", name = "store" }]
    """,
    "mods/hot_sauce/maps/back_rooms/cold_store.toml": '[[actors]]\nname = "fridge"',
    "gamefeatures.toml": """
        features = ["mods/hot_sauce"]
        [experiences."hot_sauce/cook_off".settings.hot_sauce]
        burn_rate = 7
    """,
}


def save(text=str, name=str, encoding="utf-8", newline="\n"):
    for path, content in FILES.items():
        file = Path(name(path))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text(content), encoding=encoding, newline=newline)


def check_the_game():
    with Engine(strict=True) as engine:
        game = engine.open("/Hot-Sauce/Big-Kitchen")
        pawn = game.add_player("Ada").pawn
        assert (game.map, game.experience) == ("/hot_sauce/big_kitchen", "hot_sauce/cook_off")
        assert (pawn.position, pawn.abilities.value("body_heat")) == ((4, 5), 7)
        assert list(pawn.tags) == ["Status.On_Fire"]
        assert [each.policy for each in pawn.abilities] == ["while_held"]
        assert game.world.data("hot_sauce/slow_burn").stack_limit == 3
        assert game.world.settings["hot_sauce"]["burn_rate"] == 7
        assert "fridge" in [each.name for each in game.world.actors()]
        feature = engine.features["hot_sauce"]
        assert feature.description == "Très épicé."
        assert feature.read("Art\\Big-Flame1.txt") == feature.read("art/big_flame1.txt")
        return feature.fingerprint


def shouted(text):
    return text.upper().replace("_", "-")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encoding_and_line_ends_change_nothing_not_even_the_fingerprint(encoding, newline):
    save()
    clean = check_the_game()
    save(encoding=encoding, newline=newline)
    assert check_the_game() == clean


def test_files_and_folders_may_have_another_case_and_dashes():
    save(name=shouted)
    check_the_game()


def test_keys_may_have_another_case_and_dashes():
    keys = re.compile(r'(?<!["\w./])[a-z_]+(?=(?:\.[a-z_]+)*(?: =|\]\]))|(?<=s\.)burn_rate')
    save(text=lambda text: keys.sub(lambda found: shouted(found[0]), text))
    assert "STACK-LIMIT" in Path("mods/hot_sauce/feature.toml").read_text("utf-8")
    check_the_game()


def test_ids_choices_and_paths_may_have_another_case_dashes_and_backslashes():
    values = re.compile(r'(?<=[ \[])"(?!Très|fridge)[^"\n]+"(?=[,\] \n]|$)')

    def typed(text):
        text = values.sub(lambda found: shouted(found[0]), text)
        return re.sub("(ROOMS|MODS|ART)/", r"\1\\\\", text)

    save(text=typed)
    assert r"BACK-ROOMS\\COLD" in Path("mods/hot_sauce/maps/big_kitchen.toml").read_text("utf-8")
    check_the_game()


def test_enable_edits_the_keys_that_are_there_in_the_encoding_that_is_there(write, cli):
    write("one")
    write("two")
    text = "Features = ['mods\\one']\r\n[Experiences.'*'] # Très bien.\r\nEnable = ['One']\r\n"
    Path("gamefeatures.toml").write_bytes(text.encode("utf-16"))
    cli("enable", "./mods/two")
    expected = text.replace("one']", 'one\', "./mods/two"]').replace("One']", 'One\', "two"]')
    assert Path("gamefeatures.toml").read_bytes().decode("utf-16") == expected


def test_a_key_in_two_spellings_is_refused(engine, write):
    with pytest.raises(GameFeaturesError, match='"initial_state" is given twice'):
        engine.features.register(write("a", 'initial_state = "loaded"\nInitial-State = "active"'))


def test_a_path_that_could_mean_two_files_is_refused(tmp_path):
    for name in ("a_b-c.png", "a-b_c.png"):
        (tmp_path / name).touch()
    assert file_at(tmp_path, "a-b_c.png").name == "a-b_c.png"
    with pytest.raises(DataError, match=r"could be a-b_c.png or a_b-c.png"):
        file_at(tmp_path, "a_b_c.png")


@pytest.mark.skipif(sys.getfilesystemencoding() != "utf-8", reason="No file has such a name.")
def test_an_accent_matches_however_the_system_composed_it(tmp_path):
    (tmp_path / unicodedata.normalize("NFD", "café.png")).write_bytes(b"x")
    assert file_at(tmp_path, unicodedata.normalize("NFC", "café.png")).read_bytes() == b"x"


@pytest.mark.parametrize(
    "path", ["../x", "a/../../x", "a\\..\\..\\x", "/etc/x", "\\x", "C:\\x", "a/C:x", "//host/x"]
)
def test_a_path_cannot_leave_its_folder(tmp_path, path):
    with pytest.raises(DataError, match="is outside the folder"):
        file_at(tmp_path, path)


def test_a_kind_of_data_cannot_name_another_folder(engine, write):
    with pytest.raises(GameFeaturesError, match="a kind is the name of a folder"):
        engine.features.register(write("a", 'data."../other" = "Actor"'))


@pytest.mark.parametrize(
    "name", ["my maps", "carte é", "level #1", "100% new", "50%effort", "a%20b"]
)
def test_loose_maps_and_features_may_have_any_path(engine, write, name):
    feature = write("mod", "settings.n = 1", parent=name)
    Path(name, f"{name}.toml").write_text('[[actors]]\ntype = "PlayerStart"\nname = "west"')
    game = engine.open(f"{name}/{name}.toml?n=2#west", enable=[feature])
    game.travel(str(game.url))
    assert (game.map, game.url.start) == (f"{name}/{name}.toml", "west")
    assert game.world.settings["mod"]["n"] == 2
    assert engine.features.register(Path(feature).as_uri()) == "mod"


def test_a_percent_sign_that_could_mean_two_maps_is_refused(engine):
    Path("a b.toml").touch()
    assert engine.open("a%20b.toml").map == "a b.toml"
    Path("a%20b.toml").touch()
    with pytest.raises(DataError, match="write each % as %25"):
        engine.open("a%20b.toml")
    assert engine.open("a%2520b.toml").map == "a%20b.toml"


def test_a_link_to_a_folder_above_is_not_followed(engine, write, link):
    folder = Path(write("loop", files={"maps/a.toml": ""}))
    for name in ("up", "again"):
        link(folder / "maps" / name, folder)
    plain = engine.features.register(write("plain", files={"maps/a.toml": ""}))
    looping = engine.features.register(folder)
    assert engine.features[looping].fingerprint == engine.features[plain].fingerprint


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ('description =\N{NO-BREAK SPACE}"Hot"', "line 1, column 14.*NO-BREAK SPACE"),
        ("\r\ndescription = “Hot”", "line 2, column 15.*LEFT DOUBLE QUOTATION MARK"),
        ('settings.heat = "3"\nlimits.heat.max = 5', "for numbers, and the default is '3'"),
        ('settings.heat = [3]\nlimits.heat.names = "sauces"', "for text, and the default is 3"),
        ("settings.heat = 7\nlimits.heat.max = 5", "the default, 7, is outside"),
    ],
)
def test_a_slip_that_is_hard_to_see_is_named(engine, write, manifest, cause):
    with pytest.raises(GameFeaturesError, match=cause):
        engine.features.register(write("sauce", manifest))


def test_a_map_objects_class_matches_however_its_accent_was_composed(write):
    class Reader:
        @hookimpl
        def gamefeatures_read_map(self, file):
            return MapData(objects=(MapObject(template=unicodedata.normalize("NFD", "Café Door")),))

    files = {"actors/café_door.toml": 'tags = ["Open"]', "maps/street.plan": ""}
    town = write("town", 'provides.map_extensions = [".plan"]\ntags.Open = ""', files)
    with Engine(hooks=[Reader()]) as engine:
        world = engine.open("/town/street", enable=[town]).world
        assert sum(actor.tags.has("Open") for actor in world.actors()) == 1
