"""The drop-in folder, and mods that come and go while a game runs."""

import importlib.metadata
import os
import sys
import zipfile
from pathlib import Path

import pytest

from gamefeatures import DataError, Engine
from gamefeatures_mods import archives
from gamefeatures_mods.dropins import install_dropped, remove_dropped
from gamefeatures_mods.facts import list_mods
from gamefeatures_mods.running_games import apply_mods


@pytest.fixture(autouse=True)
def _project():
    Path("gamefeatures.toml").write_text('mods = "./mods"')


def zipped(path, files):
    Path(path).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return Path(path)


def wheel(name, version="1.0", code="", needs=(), is_mod=True, files=None):
    info = f"{name}-{version}.dist-info"
    texts = {
        f"{name}/__init__.py": code,
        f"{info}/METADATA": f"Name: {name}\nVersion: {version}\nAuthor: Ada\n"
        + "".join(f"Requires-Dist: {each}\n" for each in needs),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        **(files or {}),
    }
    if is_mod:
        texts[f"{name}/feature.toml"] = ""
        texts[f"{info}/entry_points.txt"] = f"[gamefeatures.features]\n{name} = {name}\n"
    texts[f"{info}/RECORD"] = "".join(f"{each},,\n" for each in [*texts, f"{info}/RECORD"])
    return zipped(f"mods/{name}-{version}-py3-none-any.whl", texts)


def test_mods_are_found_however_they_are_wrapped(write):
    project = (
        '[project]\nname = "a"\n[project.entry-points."gamefeatures.features"]\nbuilt = "built"'
    )
    named = {"feature.toml": 'name = "lantern"\nhooks = "lantern.hooks"', "hooks.py": "x = 1"}
    zipped("mods/1.zip", {f"Someone-Lantern-1.4.2/{name}": text for name, text in named.items()})
    zipped("mods/2.ZIP", {"a/twice-main/feature.toml": "", "__MACOSX/a/x/feature.toml": "?"})
    zipped("mods/bare-1.2 (1).zip", {"Feature.TOML": "", "README.txt": ""})
    zipped("mods/4.zip", {"windows\\": "", "windows\\feature.toml": ""})
    zipped("mods/5.zip", {"r-main/pyproject.toml": project, "r-main/src/built/feature.toml": ""})
    zipped("mods/6.zip", {"pack/one/feature.toml": "", "pack/two/feature.toml": ""})
    zipped("mods/7.zip", {"U\u0308bel/feature.toml": ""})
    zipped("mods/8.zip", {"wrapped-1.0-py3-none-any.whl": wheel("wrapped").read_bytes()})
    Path("mods/wrapped-1.0-py3-none-any.whl").unlink()
    write("My Mod/inner")
    wheel("round")
    for stray in ("notes.txt", ".DS_Store", "big.zip.crdownload"):
        Path("mods", stray).write_text("?")
    names = ["bare", "built", "inner", "lantern", "one", "round", "twice", "two", "windows"]
    for cleaned in ("hooks.py", "*.toml", "nothing"):
        with Engine() as engine:
            game = engine.open("")
            assert (game.features, game.skipped) == ([*names, "wrapped", "übel"], [])
        for each in list(Path("cache").rglob(cleaned)):
            each.unlink()


def test_what_is_no_mod_is_skipped_with_the_cause(monkeypatch):
    whole = zipped("mods/half.zip", {"a/feature.toml": "#" * 500}).read_bytes()
    Path("mods/half.zip").write_bytes(whole[:300])
    Path("mods/other.7z").write_bytes(b"7z")
    zipped("mods/photos.zip", {"a.png": ""})
    for name, path in {"up": "a/../../x", "back": "..\\x", "root": "/x", "drive": "C:x"}.items():
        zipped(f"mods/{name}.zip", {"feature.toml": "", path: ""})
    monkeypatch.setattr(archives, "MOST_FILES", 9)
    monkeypatch.setattr(archives, "MOST_BYTES", 2000)
    zipped("mods/many.zip", {str(n): "" for n in range(10)})
    zipped("mods/large.zip", {"a": "0" * 2001})
    wheel("needy", needs=["absent>=2"])
    wheel("antique", needs=["click<7"])
    expected = dict.fromkeys(["up", "back", "root", "drive"], "outside the mod") | {
        "half": "only half copied",
        "other": "not a zip file",
        "photos": "holds no mod",
        "many": "limit of 9 files",
        "large": "GiB",
        "needy": 'mods add "absent>=2"',
        "antique": '"click<7", but',
    }
    with Engine() as engine:
        problems = {each.name: each.problem for each in list_mods(engine)}
        skipped = {each.feature: each.reason for each in engine.open("").skipped}
    for found in (problems, skipped):
        assert {name: expected[name] in why for name, why in found.items()} == dict.fromkeys(
            expected, True
        )
    assert not list(Path().rglob("x"))


def test_the_newer_of_two_versions_is_used_with_a_notice(caplog):
    for version in ("1.9", "1.10"):
        zipped(f"mods/{version}.zip", {"a/feature.toml": f'name = "a"\nversion = "{version}"'})
    with Engine() as engine:
        assert engine.features["a"].version == "1.10"
    assert "1.10.zip is used, and not 1.9.zip" in caplog.text


def test_a_dropped_file_is_installed_updated_and_removed_in_a_running_game():
    Path("gamefeatures.toml").unlink()
    with Engine() as engine:
        game = engine.open("")
        for version in "12":
            files = {"a/feature.toml": f'version = "{version}"', "a/__init__.py": f"V = {version}"}
            assert install_dropped(engine, zipped("downloads/a.zip", files)) == ["a"]
            assert (apply_mods(engine), game.features) == ([], ["a"])
            assert int(version) == sys.modules["a"].V
        for files in ({"a.png": ""}, {"saves/feature.toml": ""}):
            with pytest.raises(DataError, match=r"holds no mod|game's features"):
                install_dropped(engine, zipped("downloads/b.zip", files))
        assert sorted(each.name for each in Path("mods").iterdir()) == ["a (2).zip", "a.zip"]
        assert remove_dropped(engine, "a") == ["a"]
        assert (apply_mods(engine), game.features, list_mods(engine)) == ([], [], [])
        assert "a" not in sys.modules
        assert len(list(Path("mods/.removed").iterdir())) == 2


PURSE = """
from dataclasses import dataclass
from gamefeatures import Actor, Component
@dataclass
class {0}(Component):
    {1}: int = 0
    chest: Actor | None = None
class Chest(Actor): pass
def migrate(state, version):
    for each in state["Wallet"]:
        each["cents"] *= 100
"""


def test_an_updated_mod_keeps_its_state_even_past_a_broken_version():
    def update(version, cls, field, state="", more=""):
        action = f'{{ type = "AddComponents", to = "Pawn", components = ["a:{cls}"] }}'
        manifest = f'version = "{version}"\nactions = [{action}]\n{state}'
        files = {"a/feature.toml": manifest, "a/__init__.py": PURSE.format(cls, field) + more}
        zipped(f"mods/{version}.zip", files)
        assert apply_mods(engine) == []
        return sys.modules.get("a")

    with Engine() as engine:
        game = engine.open("")
        pawn = game.add_player("Ada").pawn
        old = update(1, "Purse", "coins")
        chest = game.world.spawn(game.world.kernel.feature_scopes["a"], old.Chest)
        pawn[old.Purse].coins, pawn[old.Purse].chest = 7, chest
        update(2, "Purse", "coins", more="1 / 0")
        assert (game.features, pawn.components) == ([], [])
        state = """[state]
            version = 2
            migrate = "a:migrate"
            renames = { Purse = "Wallet", "Wallet.coins" = "Wallet.cents" }"""
        new = update(3, "Wallet", "cents", state)
        assert (pawn[new.Wallet].cents, type(pawn[new.Wallet].chest)) == (700, new.Chest)
        remove_dropped(engine, "a")
        apply_mods(engine)
        assert pawn[update(3, "Wallet", "cents", state).Wallet].cents == 0


def test_a_folder_is_removed_from_under_a_running_game(write):
    write("a", code="V = 1")
    with Engine() as engine:
        game = engine.open("")
        remove_dropped(engine, "a")
        assert (apply_mods(engine), game.features) == ([], [])


def test_the_cache_lets_go_of_zips_that_have_been_gone_for_a_day():
    def unpack(name):
        return archives.unpacked(zipped(f"mods/{name}.zip", {name: ""}).absolute(), Path("cache"))

    kept, replaced, gone, recent = map(unpack, ["kept", "replaced", "gone", "recent"])
    for folder in (kept, replaced, gone):
        os.utime(folder / ".contents", (0, 0))
    for name in ("gone", "recent"):
        Path(f"mods/{name}.zip").unlink()
    os.utime("mods/replaced.zip", (5, 5))
    new = unpack("new")
    assert set(Path("cache/dropped").glob("mod-*")) == {kept, recent, new}


def test_a_library_comes_and_goes_with_the_mods_that_need_it():
    path, finders = list(sys.path), list(sys.meta_path)
    wheel("knots", "1.0", "V = 1", is_mod=False)
    wheel("ropes", "1.0", "from knots import V", needs=["knots"])
    wheel("quiet", needs=["knots"])
    with Engine() as engine:
        assert [(e.name, e.code, e.authors) for e in list_mods(engine)] == [
            ("quiet", True, ("Ada",)),
            ("ropes", True, ("Ada",)),
        ]
        game = engine.open("")
        assert (sys.modules["ropes"].V, importlib.metadata.version("knots")) == (1, "1.0")
        wheel("knots", "2.0", "V = 2", is_mod=False)
        assert (apply_mods(engine), game.features) == ([], ["quiet", "ropes"])
        assert sys.modules["ropes"].V == 2
    assert (sys.path, sys.meta_path, "knots" in sys.modules) == (path, finders, False)


def test_only_a_restart_replaces_a_compiled_library(monkeypatch):
    import msgspec._core as compiled

    from gamefeatures_mods import libraries

    monkeypatch.setattr(libraries._libraries, "stuck", {})
    binary = Path(compiled.__file__)
    files = {f"fast/{binary.name}": binary.read_bytes()}
    wheel("fast", "1.0", "from . import _core", is_mod=False, files=files)
    wheel("ropes", code="import fast", needs=["fast"])
    with Engine() as engine:
        game = engine.open("")
        assert game.features == ["ropes"]
        wheel("fast", "2.0", is_mod=False)
        assert apply_mods(engine) == ["ropes"]
        assert "Restart the game" in game.skipped[0].reason
    del sys.modules["fast"], sys.modules["fast._core"]
