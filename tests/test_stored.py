"""What users stored with a release opens whole. See `stored/README.md`."""

import shutil
from pathlib import Path

import pytest

from gamefeatures import Actor, Engine, GameMode


@pytest.fixture
def engine():
    shutil.copytree(Path(__file__).parent / "stored" / "project", ".", dirs_exist_ok=True)
    with Engine(strict=True) as engine:
        yield engine


def positions(world):
    return {actor.name: actor.position for actor in world.actors(Actor)}


def test_a_stored_feature_folder_means_what_it_did(engine):
    game = engine.open("/orchard/grove#gate")
    player = game.add_player("Ada")
    abilities = player.pawn.abilities
    player.press("Input.Pick")
    game.advance(seconds=1)
    assert (abilities.value("energy"), abilities.value("max_energy")) == (42, 120)
    assert str(abilities.can_start("Pick")) == "Ready in 1.0 s"
    assert player.pawn.tags.has("Status.Awake")
    assert player.pawn.tags.has("Status.Resting")
    placed = {"Ada": (64, 32), "ladder": (11, 20), "rake": (102, 3)}
    assert placed.items() <= (positions(game.world) | {"Ada": player.pawn.position}).items()
    assert game.world.data("orchard/scarecrow").name == "scarecrow"
    assert engine.features["orchard"].version == "1.2"
    assert engine.features["orchard"].read("notes/sign.txt").strip() == b"Mind the wasps."


def test_a_stored_project_file_means_what_it_did(engine):
    game = engine.open("/orchard/grove")
    player = game.add_player("Ada")
    assert (game.experience, list(game.features)) == ("orchard/stroll", ["orchard"])
    assert player.hud.text("HUD.Slot.Top") == "Pick gently"
    assert vars(game.world.data("orchard/apple")) == {"weight": 180, "ripe": True}

    game.travel("/orchard/grove?season=autumn", seamless=True)
    game.advance(seconds=1)
    assert (game.experience, list(game.features)) == ("orchard/harvest", ["orchard", "frost"])
    settings = game.world.settings["orchard"]
    assert (settings["baskets"], settings["rain"], list(settings["rows"])) == (9, True, [2.0])
    assert vars(game.world.data("orchard/apple")) == {"weight": 180, "ripe": False}
    assert game.world.data("orchard/picker").components[0].size == 4
    assert type(game.world.actors(GameMode)[0]).__name__ == "Harvest"
    assert positions(game.world)["cart"] == (5, 5)


def test_the_stored_features_pass_the_check(engine, cli):
    assert cli("check", "orchard", "frost", "--seconds", 1).stdout.count(": ok") == 2
