import pytest

from gamefeatures.testing import advance_until

WALL = """
    requires = ["topdown"]
    [[actions]]
    type = "SpawnActors"
    actors = [{ type = "gamefeatures_topdown:Wall", position = [200, 128], size = [32, 128] }]
"""
EMPTY_RIFLE = 'patches."shooter_core/rifle" = { magazine = 0, reserve = 0 }'

IMMUNE = """
    [[actions]]
    type = "AddAbilities"
    to = "Pawn"
    effects = [{ duration = inf, immune_to = ["Effect.%s"] }]
"""


def automated(name):
    return "run", f"/shooter_tests/{name}?experience=shooter_tests/automated", "--json"


@pytest.mark.parametrize("name", ["auto_run", "fire_weapon", "pads"])
def test_each_map_plays_itself_and_passes(open_game, name):
    game = open_game(f"/shooter_tests/{name}", experience="shooter_tests/automated")
    game.add_player("Ada")
    advance_until(game, lambda: game.ended)
    assert game.reports()["shooter_tests"]["passed"] is True
    assert open_game(f"/shooter_tests/{name}").experience == "shooter_tests/basic"


@pytest.mark.parametrize(
    ("name", "sabotage", "outcome"),
    [
        ("auto_run", WALL, "after 5 s, the hero is still 534 units from the goal"),
        ("fire_weapon", WALL, "rounds were spent, for 0 of 60 damage"),
        ("fire_weapon", EMPTY_RIFLE, "after 3 s, 0 rounds were spent"),
        ("pads", IMMUNE % "Damage", "the hero took 0 of 30 damage"),
        ("pads", IMMUNE % "Heal", "the hero still lacks 35 health"),
    ],
    ids=["wall in the corridor", "wall before the target", "empty weapon", "no harm", "no cure"],
)
def test_a_trial_can_fail(cli, write, name, sabotage, outcome):
    result = cli(*automated(name), "--enable", write("sabotage", sabotage), status=1).json
    report = result["reports"]["shooter_tests"]
    assert (report["passed"], result["faults"]) == (False, [])
    assert outcome in report["outcome"]


def test_with_nobody_to_play_the_trial_fails_at_once(cli):
    result = cli(*automated("auto_run"), "--players", 0, status=1).json
    assert result["reports"]["shooter_tests"]["outcome"] == "no player has a hero"
