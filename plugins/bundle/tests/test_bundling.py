"""What a bundle holds and where it goes, without freezing anything."""

import json
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from gamefeatures import Engine, GameFeaturesError
from gamefeatures.project import ProjectEditor
from gamefeatures_bundle.layout import INSIDE, LABEL
from gamefeatures_bundle.making.choosing import choose_features
from gamefeatures_bundle.making.command import bundle
from gamefeatures_bundle.making.contents import gather
from gamefeatures_bundle.making.destination import Destination
from gamefeatures_bundle.making.freezing import write_icon
from gamefeatures_bundle.making.leaks import refuse_leaks

EVERY_GAME = {"batch", "display", "input", "mods", "net", "saves", "topdown", "translation"}
SVG = b'<svg width="8" height="8"><rect width="8" height="8" fill="red"/></svg>'


def project(text):
    Path("gamefeatures.toml").write_text(text)


def chosen(engine):
    return choose_features(engine, ProjectEditor(Path("gamefeatures.toml")).project(), [], [])


def test_a_bundle_holds_its_own_game_and_no_other():
    project('first_map = "/outpost/meadow"')
    made = gather("Outpost", ["esper"], ["outpost_thorns"])
    assert {*made.features} - EVERY_GAME == {
        "outpost",
        "outpost_french",
        "outpost_menders",
        "outpost_swarm",
        "tiled",
    }
    assert (made.title, made.id, made.icon[1:4]) == ("Outpost", "outpost", b"PNG")
    packages = {path.split("/")[1] for path in made.files}
    assert {"esper", "click", "outpost_menders", "gamefeatures_columns", "numpy"} < packages
    assert packages.isdisjoint({"outpost_thorns", "shooter_core", "pytest", "PyInstaller"})
    assert "packages/gamefeatures/cli/scaffold/tests/test_NAME.py.txt" in made.files
    assert not [each for each in made.files if each.endswith((".pth", "direct_url.json"))]
    (entries,) = (v for k, v in made.files.items() if "_outpost-" in k and "entry_points" in k)
    assert b"outpost_menders" in entries
    assert b"outpost_thorns" not in entries
    with pytest.raises(GameFeaturesError, match="needs tiled, so it cannot be left out"):
        gather("Outpost", [], ["tiled"])


def test_the_shooter_gets_what_its_maps_use_but_not_its_test_maps(engine):
    project('first_map = "/shooter_maps/warehouse"')
    features = chosen(engine)
    assert {"streaming", "parry", "shooter_dash"} < features
    assert features.isdisjoint({"shooter_tests", "outpost", "outpost_french", "unreal_tags"})


def test_with_no_project_it_holds_all_that_is_installed(engine):
    assert chosen(engine) == {e.name for e in engine.features} - {"bundle"}


def test_strays_secrets_and_paths_stay_with_the_maker(write, tmp_path):
    strays = [".env", ".git/config", "a.py~", "a.toml.bak", "tests/test_a.py", "evening.save"]
    own = {"maps/sky.toml", "notes.txt", "hit_test.py", "maps/test/tiles.png"}
    files = dict.fromkeys([*strays, *own], "") | {"test_b.py": "def test_it(): pass"}
    folder = write("comet", 'title = "Comet"\nfirst_map = "sky"', files, "import esper")
    write("dropped", parent="drop")
    Path("face.svg").write_bytes(SVG)
    ((shop := tmp_path / "shop") / "tail").mkdir(parents=True)
    for each in ("shop/tail/tail.whl", "LICENSE", "LICENSE.bak", "licence_keys.txt", "notice.py"):
        Path(each).touch()
    project(f"""
        first_map = "/comet/sky"
        icon = '{tmp_path / "face.svg"}'
        features = ['{folder}']
        mods = "./drop"
        mod_indexes = ["https://ada:se/sa@me@mods.example.org/simple", "{shop.as_uri()}"]
        settings.net = {{ password = "sesame", key = "my.pem", rate = 30 }}
        experiences."*".settings.net.password = "sesame"
        experiences."*".disable = ["parry"]
    """)
    made = gather("Comet", [], [])
    game = {path.removeprefix("game/") for path in made.files if path.startswith("game/")}
    own = {f"features/comet/comet/{each}" for each in ("__init__.py", "feature.toml", *own)}
    assert game == {"gamefeatures.toml", "icon.svg", "index1/tail.whl", "index1/README.txt", *own}
    assert [each.name for each in made.own_licences] == ["LICENSE"]
    assert tomllib.loads(made.files["game/gamefeatures.toml"].decode()) == {
        "id": "comet",
        "first_map": "/comet/sky",
        "icon": "icon.svg",
        "features": ["features/comet/comet"],
        "mod_indexes": ["https://mods.example.org/simple", "./index1"],
        "settings": {"net": {"rate": 30}},
    }
    assert len(made.left_out) == 4
    assert "packages/esper/__init__.py" in made.files
    Path(folder, "notes.txt").write_text(f"See {tmp_path}.")
    with pytest.raises(GameFeaturesError, match=r"notes\.txt names .* that players do not have"):
        gather("Comet", [], [])


def test_a_path_is_found_however_it_is_spelt_and_so_is_a_key():
    folder = Path("Mein Spiel").absolute()
    path, backwards = folder.as_posix(), folder.as_posix().replace("/", "\\")
    spellings = [path.upper(), folder.as_uri(), json.dumps(backwards), path.replace("/", "\\/")]
    for data in (*map(str.encode, spellings), backwards.encode("utf-16")):
        with pytest.raises(GameFeaturesError, match="that players do not have"):
            refuse_leaks({"a.json": data}, folder, has_secrets=False)
    key = json.dumps({"key": "-----BEGIN PRIVATE KEY-----\n" + "A" * 64}).encode()
    with pytest.raises(GameFeaturesError, match=r"account\.json holds a private key"):
        refuse_leaks({"account.json": key}, folder, has_secrets=False)


def fill(folder, text):
    (folder / INSIDE).mkdir(parents=True)
    (folder / INSIDE / LABEL).write_text("{}")
    (folder / "Game").write_text(text)


def test_only_an_earlier_bundle_is_replaced_and_only_by_a_whole_one():
    out = Path("new/dist")

    def make(text, error=None):
        with Destination(out, "Game", as_zip=True).staging() as folder:
            fill(folder, text)
            if error:
                raise error

    with pytest.raises(GameFeaturesError, match="disk is full"):
        make("half", OSError("the disk is full"))
    assert not Path("new").exists()
    make("first")
    make("second")
    with pytest.raises(KeyboardInterrupt):
        make("half", KeyboardInterrupt())
    assert sorted(each.name for each in out.iterdir()) == ["Game", "Game.zip"]
    assert (out / "Game/Game").read_text() == "second"
    with zipfile.ZipFile(out / "Game.zip") as archive:
        assert archive.read("Game/Game") == b"second"
    (out / "Game.zip").write_text("mine")
    with pytest.raises(GameFeaturesError, match=r"Game\.zip is not an earlier bundle"):
        make("third")
    (out / "Game" / INSIDE / "diary.txt").touch()
    with pytest.raises(GameFeaturesError, match=r"holds _internal/diary\.txt"):
        make("third")
    with pytest.raises(GameFeaturesError, match="dist is not an earlier bundle"):
        Destination(Path("new"), "dist", as_zip=False)


@pytest.mark.parametrize("name", ["", "..", "a/b", "a:b", "nul.1.2", "end.", "_internal", "x" * 81])
def test_a_name_must_suit_every_system(name):
    with pytest.raises(GameFeaturesError, match="cannot be the name of a program"):
        Destination(Path("dist"), name, as_zip=False)


def test_a_name_may_be_in_any_script():
    for name in ("खेल", "เกมส์", "Cafe\u0301", "彗星 2", "Console"):
        assert Destination(Path("dist"), name, as_zip=False).folder.name == name


def test_without_pyinstaller_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "PyInstaller", None)
    assert "install pyinstaller" in str(CliRunner().invoke(bundle, ["--name", "Game"]).exception)


def test_a_drawing_becomes_a_windows_icon():
    with Image.open(write_icon(SVG, Path("game.ico"))) as icon:
        assert (icon.size, icon.getpixel((128, 128))) == ((256, 256), (255, 0, 0, 255))


def test_a_players_project_lies_over_the_makers(cli, write, tmp_path, monkeypatch):
    write("comet", "settings = { stars = 1, moons = 1 }", {"maps/sky.toml": ""}, parent="game")
    write("tail", parent="game")
    write("lantern")
    Path("game/gamefeatures.toml").write_text("""
        first_map = "/comet/sky"
        features = ["./comet", "./tail"]
        settings.comet = { stars = 2, moons = 2 }
        experiences."gamefeatures/empty".enable = ["tail"]
    """)
    (own := tmp_path / "player/gamefeatures.toml").parent.mkdir()
    own.write_text("settings.comet.moons = 3\n")
    monkeypatch.setenv("GAMEFEATURES_BASE_PROJECT", str(tmp_path / "game/gamefeatures.toml"))
    monkeypatch.setenv("GAMEFEATURES_PROJECT", str(own))
    with Engine() as engine:
        game = engine.open(engine.face().first_map)
        assert dict(game.world.settings["comet"]) == {"stars": 2, "moons": 3}
        assert "tail" in game.features
    cli("disable", "tail")
    cli("enable", "./mods/lantern")
    with Engine() as engine:
        assert {*engine.open("/comet/sky").features} == {"comet", "lantern"}
    own.write_text('first_map = "/outpost/meadow"')
    with Engine() as engine:
        assert "comet" not in engine.features


def test_a_usual_plugin_can_be_left_out_though_it_is_not_installed(engine, monkeypatch):
    monkeypatch.setattr("gamefeatures_bundle.making.choosing._FOR_EVERY_GAME", ("absent",))
    empty = ProjectEditor(Path("gamefeatures.toml")).project()
    with pytest.raises(GameFeaturesError, match="needs display"):  # And not "is not installed".
        choose_features(engine, empty, [], ["absent", "display"])
    with pytest.raises(GameFeaturesError, match='Did you mean "net"'):
        choose_features(engine, empty, [], ["nett"])
