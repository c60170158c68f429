"""What `gamefeatures new --game` makes: its own tests, its wheel, a network game and a save."""

import subprocess
import sys
from pathlib import Path

import pytest
from hatchling.build import build_wheel

from gamefeatures_input import Keys
from gamefeatures_saves import load, save

MENU = "HUD.Layer.GameMenu"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    parent = tmp_path_factory.mktemp("new")
    command = [sys.executable, "-m", "gamefeatures", "new", "Star-Hop", "--game"]
    subprocess.run(command, cwd=parent, check=True, capture_output=True)
    return parent / "Star-Hop"


def test_it_passes_its_own_tests_which_run_the_check(project):
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=project, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


def test_its_project_file_gives_it_a_face_and_no_shooter(lan, project):
    engine = lan.engine(project=project / "gamefeatures.toml")
    face = engine.face()
    assert (face.title, Path(face.icon).is_file()) == ("Star Hop", True)
    assert engine.open(face.first_map).features == ["input", "topdown", "star_hop"]
    assert "star_hop_skates" in engine.features


def test_its_wheel_is_played_over_the_network_and_saved(lan, project, tmp_path, monkeypatch):
    with monkeypatch.context() as there:
        there.chdir(project)
        wheel = tmp_path / build_wheel(str(tmp_path))
    game = lan.serve("/star_hop/island?stars=100", enable=[wheel])
    client, own, _ = lan.join(enable=[wheel])
    code = sys.modules["star_hop"]
    lan.until(lambda: client.world.actors(code.Star))

    for step in range(5):
        game.world.spawn(game.world.scope, code.Star, position=(60 + 10 * step, 0))
    own[Keys].press("d")
    lan.until(lambda: own.pawn[code.Bag].stars >= 5)
    own[Keys].press("e")
    lan.until(lambda: "[Boots]" in own.hud.text(MENU))
    own.hud.click("Boots")
    lan.until(lambda: own.pawn[code.Bag].bought == ("star_hop/boots",))
    own[Keys].release("e")
    own[Keys].press("e")
    lan.until(lambda: own.hud.focus is None)

    def seen(game):
        pawn = game.local_player.pawn
        return pawn.position, pawn[code.Bag], [s.position for s in game.world.actors(code.Star)]

    host = game.add_player("Bo")
    host.pawn[code.Bag].stars = 33
    host.send(code.Buy("star_hop/rocket"))
    lan.until(lambda: own.hud.text("HUD.Slot.Top") == "Bo is off to the stars!")
    save(game, "one.save")
    loaded = load(game.engine, "one.save")
    assert seen(loaded) == seen(game)
    loaded.advance(seconds=5)
    assert (loaded.ended, loaded.world.faults) == (True, [])
