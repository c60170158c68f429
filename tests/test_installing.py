"""Each way of installing, into a new virtual environment, with real pip and real wheels.

Members are built without isolation, which would install hatchling again for each. `uv run` has
already built them all with it.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

pytestmark = pytest.mark.installs

ROOT = Path(__file__).resolve().parent.parent
MAIN_JOB = ["run", "/shooter_tests/fire_weapon?experience=shooter_tests/automated", "--json"]
PLUGIN = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "1.0"
dependencies = ["gamefeatures-core"]
entry-points."gamefeatures.features".{name} = "{name}"
"""
INSTALL_WHILE_RUNNING = """
import subprocess, sys
from gamefeatures import Engine

with Engine() as engine:
    game = engine.open()
    for name, flags in [("plain", []), ("editable", ["-e"])]:
        subprocess.check_call([sys.executable, "-m", "pip", "install", *flags, f"./{name}"])
        assert name not in engine.features
        engine.features.refresh()
        engine.features.activate(name, game.world)
    print(*game.features)
"""


def call(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A copy of the working tree as it is now, committed or not."""
    copy = tmp_path_factory.mktemp("repository") / "gamefeatures"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    return copy


@pytest.fixture(scope="module")
def wheels(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    options = "--no-build-isolation", "--python", sys.executable, "--out-dir", folder
    call(find_uv_bin(), "build", "--all-packages", *options, cwd=repository)
    return sorted(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def new_environment(tmp_path_factory):
    """Copying one is far quicker than installing pip again."""
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, with_pip=True)
    return folder


@pytest.fixture
def scripts(new_environment, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_COMPILE", "0")  # For pip, this switches compiling off.
    shutil.copytree(new_environment, tmp_path / "venv", symlinks=True)
    return tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")


def test_every_wheel_carries_the_licence(wheels):
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as files:
            (licence,) = (name for name in files.namelist() if name.endswith("/LICENSE"))
            assert files.read(licence) == (ROOT / "LICENSE").read_bytes()


@pytest.mark.parametrize("way", ["path", "git", "wheels"])
def test_the_main_job_runs_after_installing(scripts, repository, way, request):
    python = scripts / "python"
    install = find_uv_bin(), "pip", "install", "--python", scripts.parent  # pip is slower.
    if way == "path":
        call(*install, "hatchling")
        call(*install, "--no-build-isolation", "--no-sources", repository)
    elif way == "git":
        if not shutil.which("git"):
            pytest.skip("needs git")
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
            call("git", *arguments, cwd=repository)
        call(python, "-m", "pip", "install", "hatchling")
        call(python, "-m", "pip", "install", "--no-build-isolation", f"git+{repository.as_uri()}")
    else:
        call(*install, *request.getfixturevalue(way))
    result = json.loads(call(scripts / "gamefeatures", *MAIN_JOB))
    assert result["reports"]["shooter_tests"]["passed"] is True
    for number, url in enumerate(["/shooter_maps/warehouse", "/outpost/meadow"]):
        shot = Path(f"{number}.png")
        call(scripts / "gamefeatures", "play", url, "--seconds", 0.1, "--screenshot", shot)
        assert shot.stat().st_size > 50_000


def test_with_only_the_core_a_new_project_installs_and_its_wheel_passes_the_check(scripts, wheels):
    (core,) = (wheel for wheel in wheels if wheel.name.startswith("gamefeatures_core"))
    call(scripts / "python", "-m", "pip", "install", core)
    game = [scripts / "gamefeatures", "new", "comet", "--game"]
    refused = subprocess.run(game, capture_output=True, encoding="utf-8")
    assert (refused.returncode, Path("comet").exists()) == (2, False)
    assert "needs the plugin `display`" in refused.stderr
    call(scripts / "gamefeatures", "new", "jetpack")
    call(scripts / "python", "-m", "pip", "wheel", "--no-deps", "./jetpack")
    (wheel,) = Path().glob("jetpack-*.whl")
    assert call(scripts / "gamefeatures", "check", wheel).endswith(": ok\n")
    call(scripts / "python", "-m", "pip", "install", wheel)
    call(scripts / "gamefeatures", "run", "", "--experience", "jetpack/practice", "--seconds", 1)


def test_with_only_the_core_a_plugin_can_be_installed_while_a_game_runs(scripts, wheels):
    for name in ("plain", "editable"):
        Path(name, "src", name).mkdir(parents=True)
        Path(name, "pyproject.toml").write_text(PLUGIN.format(name=name))
        for file in ("__init__.py", "feature.toml"):
            Path(name, "src", name, file).touch()
    (core,) = (wheel for wheel in wheels if wheel.name.startswith("gamefeatures_core"))
    call(scripts / "python", "-m", "pip", "install", core)
    assert call(scripts / "python", "-c", INSTALL_WHILE_RUNNING).split()[-2:] == [
        "editable",
        "plain",
    ]
