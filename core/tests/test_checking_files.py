"""The check finds what data names and is not there, and what is there and will not be read."""

import pytest

from gamefeatures.testing import check_feature

CODE = """
from dataclasses import dataclass
from gamefeatures import Component, FeatureFile
@dataclass
class Label(Component):
    font: FeatureFile = ""
    click: str = ""
"""


def problems(write, files, manifest="", code=None):
    return [each.message for each in check_feature(write("mod", manifest, files, code), seconds=0)]


def label(keys):
    return f'components = [{{ type = "mod:Label", {keys} }}]'


@pytest.mark.parametrize(
    ("stray", "fix"),
    [
        ("experience/duel.toml", "experiences/duel.toml"),
        ("Effect/burn.toml", "effects/burn.toml"),
        ("map/yard.toml", "maps/yard.toml"),
        ("experiences/old/duel.toml", "experiences/duel.toml"),
        ("data/actors/crate.toml", "actors/crate.toml"),
        ("actors/crate.toml.txt", "actors/crate.toml"),
        ("pawns/hero.yaml", "pawns/hero.toml"),
        ("tags.toml", "tags/tags.toml"),
    ],
)
def test_a_file_that_is_nearly_in_place_is_named_with_the_fix(write, stray, fix):
    (problem,) = problems(write, {stray: ""}, code=CODE)
    assert problem.startswith(f'mod/{stray}: nothing will read this file. Did you mean "{fix}"?')


def test_without_code_nothing_reads_an_unknown_folder(write):
    (problem,) = problems(write, {"modes/duel.toml": ""})
    assert "mod/modes/duel.toml: nothing will read" in problem
    assert "experiences" in problem
    assert problems(write, {}, code=CODE) == []


def test_files_with_another_purpose_are_no_problem(write):
    files = {
        "maps/home.toml": 'levels = [{ map = "../rooms/a.toml", load = "code" }]',
        "maps/coast/bay.toml": "",
        "rooms/a.toml": "",
        "experience/levels.toml": "",
        "actors/README.md": "",
        "actors/crate.toml": "",
        "actors/crate.toml.bak": "",
        "tests/effects/a.toml": "",
        "extra/feature.toml": "",
        "extra/effects/a.toml": "",
        "ruff.toml": "",
    }
    assert problems(write, files, 'preload.both = ["experience/*"]') == []


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("actors/a.toml", label('font = "mod/serf.ttf"'), 'Did you mean "mod/serif.ttf"?'),
        ("actors/a.toml", label('font = "serif.ttf"'), 'Write "feature/path"'),
        ("actors/a.toml", label('click = "mod/click.wav"'), 'no file "mod/click.wav"'),
        ("maps/a.toml", "[[actors]]\n" + label('font = "mod/gone"'), 'no file "mod/gone"'),
        ("maps/a.toml", 'levels = [{ map = "b.toml", load = "code" }]', "no map at mod/maps/b"),
        (
            "maps/a.toml",
            'levels = [{ map = "a.toml", picture = "far.png" }]',
            "`levels[0].picture`",
        ),
        ("feature.toml", 'settings.music = "mod/theme.ogg"', 'no file "mod/theme.ogg"'),
        ("feature.toml", 'settings.next = "/mod/gone?bots=2"', "not among the installed maps"),
        ("feature.toml", 'first_map = "gone"', "`first_map`"),
    ],
)
def test_a_missing_file_is_named_once_with_the_place_that_names_it(write, path, text, found):
    (problem,) = problems(write, {path: text, "serif.ttf": ""}, code=CODE)
    assert problem.startswith(f"mod/{path}: ")
    assert found in problem


def test_a_file_may_be_spelt_another_way_or_belong_to_an_absent_optional_feature(write):
    files = {
        "actors/a.toml": label("font = 'Mod\\Serif.ttf'"),
        "actors/b.toml": label('font = "fonts/sans.ttf"'),
        "serif.ttf": "",
    }
    assert problems(write, files, 'optional = ["fonts"]', CODE) == []


def test_a_game_goes_on_without_a_file(engine, write):
    mod = write("mod", "", {"maps/a.toml": "[[actors]]\n" + label('font = "mod/gone"')}, CODE)
    world = engine.open("/mod/a", enable=[mod]).world
    assert [c.font for actor in world.actors() if actor.level for c in actor.components] == [
        "mod/gone"
    ]


def test_a_games_experiences_are_played_on_its_first_map(write):
    code = """
from gamefeatures import PlayerStart, WorldAction
class Look(WorldAction):
    def add_to_world(self, world, scope):
        world.actors(PlayerStart)[0]
"""
    files = {
        "experiences/duel.toml": 'actions = [{ type = "mod:Look" }]',
        "maps/yard.toml": 'actors = [{ type = "PlayerStart" }]',
    }
    assert problems(write, files, 'first_map = "yard"', code) == []
