"""One real bundle, moved and started with an empty environment."""

import json
import marshal
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from markupsafe import _speedups
from packaging.tags import sys_tags
from PyInstaller.archive.readers import CArchiveReader

sys.path.append(str(Path(__file__).parents[2] / "mods/tests"))
from mod_index import wheel

MAP = ["run", "/comet/island", "--seconds", "1", "--json"]
LATER = """
import os, sqlite3, sys, unittest.mock, xml.dom.minidom
import click.testing, pygame.sprite
from quick import _speedups

assert "_internal" not in os.environ.get("LD_LIBRARY_PATH", "")
assert sqlite3.connect(":memory:").execute("select 7").fetchone() == (7,)
assert _speedups.__file__.endswith((".so", ".pyd"))
"""
WHOLE_LIBRARY = """
import importlib.util, json, sys
print(json.dumps([e for e in sys.stdlib_module_names if importlib.util.find_spec(e)]))
"""


def compiled_wheel(folder):
    """A wheel that suits only this Python, around an extension module that is at hand."""
    plain = wheel(folder, "quick", manifest=None)
    with zipfile.ZipFile(plain, "a") as archive:
        archive.write(_speedups.__file__, f"quick/{Path(_speedups.__file__).name}")
    tag = next(each for each in sys_tags() if not each.platform.startswith("linux"))
    return plain.rename(plain.with_name(f"quick-1.0-{tag}.whl"))


def unpacked(program):
    for file in program.parent.rglob("*"):
        if file.suffix == ".zip":
            with zipfile.ZipFile(file) as archive:
                yield from ((each, archive.read(each)) for each in archive.namelist())
        elif file.is_file():
            yield file, file.read_bytes()
    archive = CArchiveReader(str(program))
    yield from ((each, archive.extract(each)) for each in archive.toc)
    library = archive.open_embedded_archive("PYZ.pyz")
    yield from ((each, marshal.dumps(library.extract(each))) for each in library.toc)


@pytest.mark.installs
def test_a_bundle_is_the_same_game_and_takes_later_mods(cli, tmp_path, monkeypatch):
    assert cli("new", "comet", "--game").returncode == 0
    monkeypatch.chdir(project := tmp_path / "comet")
    with Path("gamefeatures.toml").open("a") as file:
        file.write('[settings]\nnet.password = "let us in now"\ncomet.stars = 7\n')
    Path("src/comet/.env").write_text("let us in now")
    command = ["gamefeatures", "bundle", "--name", "Comet Ü", "--out", "../out", "--json"]
    made = subprocess.run([sys.executable, "-m", *command], capture_output=True)
    assert made.returncode == 0, made.stderr
    assert json.loads(made.stdout)["left_out"] == ["settings.net.password"]
    assert json.loads(made.stdout)["no_licence_text"] == []
    assert os.listdir("../out") == ["Comet Ü"]  # noqa: PTH208
    unfrozen = json.loads(cli(*MAP, "--save", tmp_path / "old.save").stdout)

    monkeypatch.chdir(tmp_path)
    folder = Path("out/Comet Ü").rename(tmp_path / "Meine Spiele ö")
    shutil.rmtree(project)
    program = folder / ("Comet Ü.com" if os.name == "nt" else "Comet Ü")
    before = {*folder.rglob("*")}
    private = [tmp_path, Path(__file__).parents[3], sys.prefix, "let us in now"]
    private += [sys.base_prefix] * (sys.base_prefix not in ("/usr", "/usr/local"))
    for name, data in unpacked(program):
        assert not [each for each in private if os.fsencode(each) in data], name
    for each in ("Python", "PyInstaller", "pygame-ce", "uv", "gamefeatures-core"):
        assert any((folder / "licences" / each).iterdir())
    assert "libffi" in (folder / "licences/Python/libraries/incorporated.txt").read_text("utf-8")
    assert "SDL" in (folder / "licences/pygame-ce/libraries/sdl2_image.txt").read_text()

    variables = {k: v for k, v in os.environ.items() if k.startswith(("GAMEFEATURES_", "SYSTEM"))}

    def game(*arguments, status=0, **more):
        done = subprocess.run(
            [program, *arguments], env=variables | more, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    assert json.loads(game(*MAP))["state_hash"] == unfrozen["state_hash"]
    loaded = json.loads(game("run", "--load", "old.save", "--seconds", "0", "--json"))
    assert loaded["state_hash"] == unfrozen["state_hash"]
    theirs = subprocess.check_output([sys.executable, "-c", WHOLE_LIBRARY])
    missing = {*json.loads(theirs)} - {*json.loads(game("-c", WHOLE_LIBRARY))}
    assert missing <= {"antigravity", "ensurepip", "idlelib", "turtledemo"}
    game("batch", "/comet/island", "--matches", "2", "--workers", "2", "--seconds", "0.1")

    compiled_wheel("shop")
    later = wheel("shop", "later", manifest='hooks = "later"', needs=["quick", "click"], code=LATER)
    game("mods", "add", later.relative_to(tmp_path), "--index", "shop")
    modded = json.loads(game(*MAP))
    assert ("later" in modded["features"], modded["skipped"]) == (True, [])
    (home,) = (tmp_path / "data/games").iterdir()
    assert (home / "pylock.toml").is_file()

    (home / "mods/bomb").mkdir()
    (home / "mods/bomb/feature.toml").write_text(
        'hooks = "bomb"\nprovides.command_hooks = ["play"]'
    )
    (home / "mods/bomb/__init__.py").write_text("import os\nos.abort()")
    if os.name == "posix":  # Windows always has a screen, on which the box would wait.
        said = game(status=70, LANGUAGE="de")
        assert "Comet wurde wegen eines Fehlers beendet." in said
        assert str(home / "log.txt") in said
        assert "bomb" in (home / "log.txt").read_text("utf-8")
    assert {*folder.rglob("*")} == before
