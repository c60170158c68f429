import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gamefeatures.testing import advance_until, assert_feature_is_sound, check_feature

ACTION = """
from gamefeatures import *
kept = []
class Do(WorldAction):
    def add_to_world(self, world, scope):
        %s
"""


@pytest.fixture
def doing(write):
    return lambda line: write("mod", 'actions = [{ type = "mod:Do" }]', code=ACTION % line)


@pytest.mark.parametrize(
    ("line", "found"),
    [
        (
            "world.every(world.scope, 1, print)",
            r'__init__\.py:6 left the timer "print" behind, under `world\.scope`',
        ),
        (
            "world.each(scope, Controller, lambda p, _: p.tags.add(p.scope, 'A'))",
            r'__init__\.py:6 left the tag "A on Controller"',
        ),
        ("world.spawn(world.scope, Actor)", r"__init__\.py:6 left the Actor behind"),
        (
            "world.spawn(scope, Pawn)",
            'only the server spawns it. Give the action `side = "server"`',
        ),
        ("kept.append(world)", r"__init__\.py keeps a closed world alive, through `kept`"),
        (
            "Do.first = getattr(Do, 'first', lambda: world)",
            r"__init__\.py keeps a closed world alive, through `Do\.first`",
        ),
        ("world.after(scope, 0.5, lambda: 1 / 0)", r"ZeroDivisionError.*__init__\.py:6"),
        (
            "w = Widget(); w.view = lambda: setattr(w.player, 'name', w.player.name + '!') or ''; "
            "[p.hud.add(scope, w, 'HUD.Slot.Top') for p in world.game.players[:1]]",
            "A widget's `view` changed the game",
        ),
        ("kept.append(1); assert len(kept) == 1, 'twice'", "twice"),
        (
            "[w.world.spawn(scope, Actor) for w in world.game.engine.games]",
            "changed a world that it was not in",
        ),
        (
            "slip = world.scope.child(); world.on(slip, int, print); scope.defer(slip.close)",
            r'When the undo "Scope.close" at .*:6 failed: .*:6 left the listener',
        ),
    ],
)
def test_the_check_finds_it_and_says_where(doing, line, found):
    with pytest.raises(AssertionError, match=found):
        assert_feature_is_sound(doing(line))


def test_one_leak_is_one_problem(doing):
    (problem,) = check_feature(doing("world.on(world.scope, int, print); world.on(scope, int, id)"))
    assert "left the listener" in problem.message


MILL = """
from dataclasses import dataclass
from gamefeatures import Actor, Component
@dataclass
class Mill(Component):
    turning: bool = False
    sails: object = None
    def begin_play(self, scope):
        self._scope, self._turns = scope, 0
        self.world.after(scope, 0.2, self.start)
        %s
    def start(self):
        self.turning = True
        %s
"""


@pytest.mark.parametrize(
    ("at_first", "in_play", "found"),
    [
        ("", "self.world.after(self._scope, 0.2, lambda: 0)", r':14: the timer "Mill.start.*gone'),
        (
            "",
            "self.world.on(self._scope, int, print)",
            r':14: the listener "print \(int\)" is gone',
        ),
        ("", "self.actor.tags.add(self._scope, 'Busy')", r':14: the tag "Busy on Pawn" is gone'),
        ("", "self._turns += 1", r":9: Mill._turns is not as it was.*Make it a dataclass field"),
        ("self.sacks = scope.child()", "self.world.spawn(self.sacks, Actor)", None),
        (
            "self.sacks = {1: scope.child()}",
            "self.world.spawn(self.sacks[1], Actor)",
            r":\d+: after saving and loading, closing the scope Mill.sacks no longer removes",
        ),
        (
            "self.sacks = scope.feature.scope.child()",
            "self.world.spawn(self.sacks, Actor)",
            r":\d+: after saving and loading, closing the scope Mill.sacks no longer removes",
        ),
        ("", "self.world.spawn(self._scope, Actor)", None),
        ("self.sacks = scope.child(); self.world.spawn(self.sacks, Actor)", "", None),
        ("", "self.sails = object()", r":7: Mill.sails holds a object, which is not saved"),
        ("", "self.world.after(self._scope, 0.2, self.start)", None),
        (
            "self.turning and self.actor.tags.add(scope, 'Busy')",
            "self.actor.tags.add(self._scope, 'Busy')",
            None,
        ),
    ],
)
def test_the_check_names_what_a_save_would_lose(write, at_first, in_play, found):
    actions = 'actions = [{ type = "AddComponents", to = "Pawn", components = ["mod:Mill"] }]'
    problems = check_feature(write("mod", actions, code=MILL % (at_first, in_play)), seconds=1)
    assert len(problems) == bool(found), problems
    assert not found or re.search(rf"__init__\.py{found}", problems[0].message), problems


@pytest.mark.parametrize(
    ("table", "found"),
    [
        ('renames = { Kiln = "Mill", "Mill.on" = "Mill.turning", "Kiln.go" = "start" }', None),
        ('renames = { Kiln = "Mil" }', 'has no "Mil"'),
        ('renames = { "Mill.on" = "Mill.turnin" }', 'has no "Mill.turnin"'),
        ('version = 2\nmigrate = "mod:migrate"', "state.migrate"),
    ],
)
def test_the_check_reads_the_state_table(write, table, found):
    problems = check_feature(write("mod", f"[state]\n{table}", code=MILL % ("", "")))
    assert [found in each.message for each in problems] == [True] * bool(found), problems


def test_the_check_opens_a_menu_by_its_tag_and_presses_its_buttons(write):
    code = """
        from gamefeatures import *
        class Shop(Widget):
            def view(self):
                locked = Button("Gem", lambda: [][0], "disabled")
                return Column(Button("Axe", str), locked, Button("Bow", lambda: 1 / 0))
        class Door(Widget):
            def begin_play(self, scope):
                shop = lambda: self.player.hud.add(scope, Shop(), "HUD.Layer.GameMenu")
                self.player.on_press(scope, "Input.Shop", shop)
    """
    manifest = """
        tags."Input.Shop" = "Shop."
        [[actions]]
        type = "AddWidgets"
        widgets = [{ type = "mod:Door", slot = "HUD.Slot.Top" }]
    """
    found = [each.message for each in check_feature(write("mod", manifest, code=code))]
    assert found
    assert all("'Bow'" in each and "ZeroDivisionError" in each for each in found), found


def test_a_tidy_feature_passes(doing):
    assert check_feature(doing("world.each(scope, Pawn, lambda p, s: p.tags.add(s, 'A'))")) == []


def test_all_problems_in_files_are_reported_at_once(cli, write):
    files = {
        "effects/a.toml": "duratoin = 1",
        "effects/b.toml": 'tags = ["Never.Declared"]',
        "experiences/x.toml": 'enable = ["absent"]',
        "maps/m.toml": 'experience = "mod/nowhere"',
    }
    mod = write("mod", 'actions = [{ type = "Nothing" }, { type = "AddComponents" }]', files)
    problems = cli("check", mod, "--json", status=1).json[mod]
    places = [re.search(r"mod/[\w/]+", each["message"])[0] for each in problems]
    assert places == [
        "mod/feature",
        "mod/feature",
        "mod/effects/a",
        "mod/effects/b",
        "mod/experiences/x",
        "mod/maps/m",
    ]
    assert "Did you mean" in cli("check", "topdwn", status=2).stderr


def test_advance_until_counts_game_time_and_fails_with_the_faults(game):
    assert advance_until(game, lambda: game.world.time >= 2) == 2
    game.world.after(game.world.scope, 0, lambda: 1 / 0)
    with pytest.raises(AssertionError, match=r"(?s)after 1 s of game time.*ZeroDivisionError"):
        advance_until(game, lambda: False, seconds=1)


def pytest_in(folder):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout


def test_the_pytest_plugin_imports_nothing_in_other_projects():
    test = "def test_it():\n    import sys\n    assert 'gamefeatures' not in sys.modules\n"
    test += "    assert 'pytest_gamefeatures' in sys.modules\n"
    Path("test_other.py").write_text(test)
    pytest_in(".")


@pytest.mark.parametrize("flags", [[], ["--plain"]])
def test_a_new_project_passes_its_own_tests(cli, flags):
    cli("new", "Jet-Pack", *flags)
    pytest_in("Jet-Pack")
    assert (
        "jet_pack"
        in cli("run", "", "--enable", "./Jet-Pack", "--seconds", 1, "--json").json["features"]
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [("json", "already the name"), ("3d", "cannot be"), ("taken", "left as it is")],
)
def test_new_refuses_what_would_not_work(cli, name, cause):
    Path("taken").mkdir()
    assert cause in cli("new", name, status=2).stderr


def test_explain_flags_two_features_that_set_one_value(cli, write):
    base = write("base", files={"effects/slow.toml": "duration = 1"})
    mods = [write(name, f'patches."base/slow".duration = {n}') for n, name in enumerate("ab", 2)]
    arguments = [word for mod in (base, *mods) for word in ("--enable", mod)]
    (value,) = json.loads(cli("explain", "", *arguments, "--json").stdout)["values"]
    assert (value["value"], value["contested_by"], [e["value"] for e in value["overrides"]]) == (
        3,
        ["a", "b"],
        [2, 1],
    )
    assert "Set by more than one feature" in cli("explain", "", *arguments).stdout
