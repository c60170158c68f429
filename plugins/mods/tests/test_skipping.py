"""Which mods are on, and what becomes of broken ones."""

import json
import sys
from pathlib import Path

import pytest

from gamefeatures import Engine, FeatureError, GameFeaturesError
from gamefeatures.state import capture_game, resume_game
from gamefeatures_mods.facts import list_mods

BASE = {
    "experiences/fight.toml": 'pawn = "base/hero"',
    "experiences/calm.toml": "mods = false",
    "pawns/hero.toml": "",
    "things/sword.toml": "",
    "maps/field.toml": 'experience = "base/fight"\n[[actors]]\ntype = "PlayerStart"',
}
BASE_CODE = """
from collections.abc import Callable
from dataclasses import dataclass
from subprocess import Popen
from gamefeatures import Actor, Component, WorldAction

tries = []

@dataclass(frozen=True)
class Thing:
    damage: int = 1
    on_hit: Callable[..., None] | None = None
    kind: type | None = None

@dataclass
class Mark(Component):
    n: int = 0

class Start(WorldAction):
    def add_to_world(self, world, scope):
        tries.append(1)
        world.spawn(scope, Actor, position=(world.random.random(), 0))
        if world.data("base/sword").damage == 13:
            raise ValueError("unlucky")
"""
BOOM = """
from gamefeatures import Actor, Component, WorldAction

class Boom(WorldAction):
    def add_to_world(self, world, scope):
        world.spawn(scope, Actor, position=(world.random.random(), 0))
        raise RuntimeError("out of fuel")

class Dud(Component):
    def begin_play(self, scope):
        raise RuntimeError("a dud")
"""
MARKS = 'actions = [{type = "AddComponents", to = "%s", components = [%s]}]'


@pytest.fixture(autouse=True)
def base(write):
    files = BASE | {
        "experiences/fight.toml": 'pawn = "base/hero"\nactions = [{type = "base:Start"}]'
    }
    write("base", 'version = "1"\ndata.things = "base:Thing"', files, BASE_CODE, parent="game")
    project()


def project(more=""):
    Path("gamefeatures.toml").write_text(f'mods = "./mods"\nfeatures = ["./game/base"]\n{more}')


def reasons(game):
    return {each.feature: each.reason for each in game.skipped}


def test_a_mod_is_on_where_the_game_has_what_it_requires(write):
    write("free")
    write("sharp", 'requires = ["base"]')
    write("sharper", 'requires = ["sharp"]')
    write("total", 'first_map = "own"', {"maps/own.toml": ""})
    with Engine() as engine:
        game = engine.open("")
        assert (game.features, game.skipped) == (["free"], [])
        game.travel("/base/field")
        assert game.features == ["base", "free", "sharp", "sharper"]
        game.set_experience(disable=["sharp"])
        assert reasons(game) == {"sharper": 'It requires "sharp", which is switched off.'}
        game.set_experience("base/calm")
        assert (game.features, game.skipped) == (["base"], [])
        assert engine.open("/total/own").features == ["free", "total"]
        assert engine.open("", disable=["mods"]).features == []


def test_a_mod_that_is_switched_off_is_read_only_when_asked_for(write):
    write("idle", 'title = "At rest"')
    write("spare", 'tags."Status.Spare" = ""\n' + MARKS % ("Pawn", '"base:Mark"'))
    project('experiences."*".disable = ["idle", "spare"]')
    with Engine() as engine:
        game = engine.open("/base/field")
        assert engine.features.state("idle") == engine.features.state("spare") == "installed"
        assert engine.features["idle"].title == "At rest"
        game.set_experience(enable=["spare"])
        assert game.features == ["base", "spare"]


def write_broken(write):
    write("typo", "titel = 1")
    write("crash", code="raise RuntimeError('boom')")
    write("bad_file", 'requires = ["base"]', {"things/axe.toml": 'damage = "lots"'})
    write("bad_patch", 'requires = ["base"]\npatches."base/sword".damage = "lots"')
    write("dud", MARKS % ("PlayerStart", '"dud:Dud"'), code=BOOM)
    write("hater", 'conflicts = ["base"]')
    write("lonely", 'requires = ["nobody"]')
    write("modern", 'requires = ["base>=2"]')
    write("unlucky", 'requires = ["base"]\npatches."base/sword".damage = 13')
    write("needy", 'requires = ["boom0"]')
    write("base")
    veto = "import gamefeatures\n@gamefeatures.hookimpl\ndef gamefeatures_veto_feature(): 1 / 0"
    write("veto", 'hooks = "veto"\nrequires = ["base"]', code=veto)
    for n in range(5):
        write(f"boom{n}", f'actions = [{{type = "boom{n}:Boom"}}]', code=BOOM)
    return {
        "typo": 'Did you mean "title"',
        "crash": "boom",
        "veto": "ZeroDivisionError",
        "bad_file": "things/axe.toml",
        "bad_patch": "expected `int`",
        "dud": "a dud",
        "hater": "conflict",
        "lonely": '"nobody" is not installed',
        "modern": "base 1 is installed",
        "unlucky": "unlucky",
        "needy": 'It requires "boom0", which is skipped.',
        "base": "has the same name as",
    } | {f"boom{n}": "out of fuel" for n in range(5)}


def played(engine, travel):
    game = engine.open("" if travel else "/base/field", wait=False)
    game.add_player("Ada")
    game.wait()
    if travel:
        game.travel("/base/field")
    game.advance(ticks=3)
    return game


@pytest.mark.parametrize("travel", [False, True])
def test_broken_mods_are_skipped_without_a_trace(write, travel):
    write("fine", 'requires = ["base"]\n' + MARKS % ("Pawn", '"base:Mark"'))
    with Engine(seed=1) as engine:
        clean = played(engine, travel).state_hash()
    expected = write_broken(write)
    with Engine(seed=1) as engine:
        game = played(engine, travel)
        assert game.features == ["base", "fine"]
        assert reasons(game).keys() == expected.keys()
        assert [name for name, why in reasons(game).items() if expected[name] not in why] == []
        assert (game.state_hash(), game.world.faults) == (clean, [])
        assert "boom0" not in sys.modules
        assert engine.open(setup=game.setup).features == ["base", "fine"]
        with pytest.raises(FeatureError, match="out of fuel"):
            engine.open("/base/field", enable=["boom1"])
        with pytest.raises(GameFeaturesError, match="no player start"):
            engine.open("/base/field#nowhere")


def test_many_broken_mods_cost_one_more_start(write):
    write("aaa", code="import base\nbase.tries.clear()")
    for n in range(8):
        manifest = f'actions = [{{type = "base:Start"}}, {{type = "boom{n}:Boom"}}]'
        write(f"boom{n}", f'requires = ["base"]\n{manifest}', code=BOOM)
    with Engine() as engine:
        assert len(engine.open("/base/field").skipped) == 8
        assert len(sys.modules["base"].tries) == 8 + 1


def test_the_project_file_cannot_make_a_mod_stop_the_game(write, cli):
    write("crash", 'provides.command_hooks = ["run"]\ninitial_state = "active"', code="1 / 0")
    write("fine")
    project('settings.fine.gone = 1\nexperiences."*".enable = ["crash"]')
    result = json.loads(cli("run", "", "--seconds", "0", "--json").stdout)
    assert result["features"] == ["fine"]
    assert [(e["feature"], "division" in e["reason"]) for e in result["skipped"]] == [
        ("crash", True)
    ]


def test_a_save_and_a_client_have_their_own_list_of_mods(write):
    write("old")
    with Engine() as engine:
        game = engine.open("/base/field")
        saved, setup = capture_game(game)[0], game.setup
        write("new")
        engine.features.refresh()
        assert resume_game(engine, saved).features == ["base", "old"]
        assert engine.open(setup=setup, authority=False).features == ["base", "old"]
        assert "new" in engine.open("/base/field").features


def test_a_mod_without_code_names_only_classes_of_features(write):
    files = {
        "function": 'on_hit = "os:system"',
        "callable_class": 'on_hit = "base:Mark"',
        "foreign": 'kind = "subprocess:Popen"',
        "imported": 'kind = "base:Popen"',
        "script": 'kind = "gamefeatures.__main__:main"',
        "unimported": 'kind = "this:Zen"',
    }
    for name, text in files.items():
        write(name, 'requires = ["base"]', {"things/axe.toml": text})
        write(f"{name}_patch", f'requires = ["base"]\n[patches."base/sword"]\n{text}')
    write("wide", 'requires = ["base"]\npatches."*/things/*".on_hit = "os:system"')
    write("own_kind", 'data.jobs = "subprocess:Popen"', {"jobs/one.toml": 'args = "true"'})
    write("engine", 'data.engines = "gamefeatures:Engine"', {"engines/one.toml": ""})
    write("hooked", 'hooks = "this"')
    write("fine", 'requires = ["base"]', {"things/axe.toml": 'kind = "base:Mark"'}, '"""Doc."""')
    write("coded", 'requires = ["base"]', {"things/axe.toml": 'on_hit = "os:getcwd"'}, "x = 1")
    with Engine() as engine:
        assert [each.name for each in list_mods(engine) if each.code] == ["coded"]
        assert "coded" not in sys.modules
        game = engine.open("/base/field")
        assert game.features == ["base", "coded", "fine"]
        assert [name for name, why in reasons(game).items() if "has no code" not in why] == []
        assert not {"this", "fine"} & sys.modules.keys()
