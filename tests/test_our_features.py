"""Our own features, held to what we ask of others'."""

import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import entry_points
from pathlib import Path

import jsonschema
import pytest

from gamefeatures.testing import assert_feature_is_sound
from shooter_core import Equipment, Health, hurt

NAMES = sorted(each.name for each in entry_points(group="gamefeatures.features"))
RELOAD_EVERYTHING = """
from gamefeatures import Engine

with Engine(seed=1, strict=True) as engine:
    game = engine.open("/shooter_maps/warehouse?warm_up_seconds=0", enable=["parry"])
    player = game.add_player("Ada")
    player.pawn.abilities.set_base("health", 77)
    where, features = player.pawn.position, game.features
    for name in reversed(features):
        engine.features.reload(name)
        assert (player.pawn.position, player.pawn.abilities.value("health")) == (where, 77), name
        assert (game.features, len(game.players)) == (features, 8), name
    game.advance(seconds=15)
    assert game.reports()["shooter_core"]["eliminations"]
"""


@pytest.mark.parametrize("name", NAMES)
def test_each_passes_the_check(name):
    assert_feature_is_sound(name)


def test_each_can_be_reloaded_in_a_match():
    # In a process of its own, since the other tests hold on to the old classes.
    done = subprocess.run(
        [sys.executable, "-c", RELOAD_EVERYTHING], capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_the_schemas_accept_all_our_files_and_refuse_a_typo(cli, engine):
    checked = 0
    validators = {k: jsonschema.Draft7Validator(s) for k, s in cli("schema", "--json").json.items()}
    for folder in (Path(str(engine.features[name].files)) for name in NAMES):
        for file in folder.rglob("*.toml"):
            kind = "feature" if file.parent == folder else file.parent.name
            validators[kind].validate(tomllib.loads(file.read_text("utf-8")))
            checked += 1
    assert checked > 70
    action = {"type": "shooter_core:GiveWeapon", "weapon": "shooter_core/rifle"}
    assert validators["feature"].is_valid({"actions": [action]})
    assert not validators["feature"].is_valid({"actions": [action | {"wepon": 1}]})
    assert not validators["pawns"].is_valid(
        {"components": [{"type": "shooter_core:Health", "maximum": "x"}]}
    )


def test_patches_reach_a_running_match_and_undo(engine, write):
    patches = """
        patches."shooter_dash/dash".abilities.0.cooldown = 9
        patches."shooter_core/hero".components."shooter_core:Steering".speed = 50
        patches."shooter_core/rifle".tags = ["Weapon.Pistol"]
    """
    game = engine.open("/shooter_tests/fire_weapon", enable=["shooter_dash"])
    player = game.add_player("Ada")
    hurt(game.world.scope, player.pawn, 25)
    player.pawn[Equipment].spend(5)

    def state():
        pawn = player.pawn
        dash = next(each for each in pawn.abilities if each.input == "Input.Dash")
        assert (pawn[Health].fraction, pawn[Equipment].loaded) == (0.75, 25)
        return dash.cooldown, pawn.abilities.value("speed"), list(pawn.tags)

    with engine.features.activate(write("tuning", patches), game.world):
        assert state() == (9, 50, ["Weapon.Pistol"])
    assert state() == (2.5, 220, ["Weapon.Rifle"])


@pytest.mark.parametrize(
    ("example", "given", "shown"),
    [
        ("crypt", "e\ne\n+lantern\ne\n-lantern\nq\n", ["lantern is on", "Light 5"]),
        ("pond", "+pike\n-pike\n+trout\n", ["><((>", "no feature at"]),
        ("orbit", "", ["moons: 3", "moons: 0"]),
    ],
)
def test_the_examples_run_on_the_core_alone(example, given, shown):
    shutil.copytree(Path(__file__).parent.parent / "docs/examples" / example, example)
    command = [sys.executable, "-X", "importtime", f"{example}/main.py", "--demo"]
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", timeout=100)
    assert (done.returncode, [each in done.stdout for each in shown]) == (0, [True, True]), (
        done.stderr[-2000:]
    )
    assert "gamefeatures_" not in done.stderr
