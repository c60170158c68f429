"""States, leases, rollback and dependencies."""

import gc
import itertools
import sys
import weakref
from pathlib import Path

import pytest

from gamefeatures import (
    Action,
    Component,
    Engine,
    FeatureError,
    GameFeaturesError,
    UndoError,
    WorldAction,
)

BOOM = '{ type = "kit:Boom" }'


def note(text):
    return f'{{ type = "kit:Note", text = "{text}" }}'


class Phases(WorldAction):
    name: str

    def on_register(self, feature, scope):
        self._log("register", scope)

    def on_load(self, feature, scope):
        self._log("load", scope)

    def on_activate(self, feature, scope):
        self._log("activate", scope)

    def add_to_world(self, world, scope):
        self._log("world", scope)

    def _log(self, phase, scope):
        log = sys.modules["kit"].log
        log.append(f"+{phase} {self.name}")
        scope.defer(lambda: log.append(f"-{phase} {self.name}"))


PHASES = 'actions = [{ type = "@:Phases", name = "1" }, { type = "@:Phases", name = "2" }]'


def test_actions_go_up_phase_by_phase_and_down_in_exact_reverse(engine, write, world, log):
    name = engine.features.register(write("steps", PHASES))
    assert (engine.features.state(name), log) == ("registered", [])
    with engine.features.activate(name, world):
        assert engine.features.state(name) == "active"
    assert engine.features.state(name) == "loaded"
    engine.features.unregister(name)
    up = ["register 1", "register 2", "load 1", "load 2"]
    up += ["activate 1", "world 1", "activate 2", "world 2"]
    assert log == [f"+{step}" for step in up] + [f"-{step}" for step in reversed(up)]
    assert name not in engine.features


def test_engine_hooks_run_once_however_many_worlds(engine, write, log):
    name = engine.features.register(write("steps", PHASES))
    first, second = (engine.features.activate(name, engine.open("").world) for _ in range(2))
    first.close()
    assert (log.count("+activate 1"), log.count("+world 1"), log.count("-activate 1")) == (1, 2, 0)
    second.close()
    engine.features.unload(name)
    engine.features.load(name)
    assert (log.count("-activate 1"), log.count("+register 1"), log.count("+load 1")) == (1, 1, 2)


def test_when_the_third_of_four_actions_raises_all_is_undone(engine, add, world, log, kit):
    add("faulty", actions=[note("second"), BOOM, note("fourth")])
    before = world.ledger(), world.actors()
    with pytest.raises(FeatureError, match=r'"faulty".*actions\[2\].*Boom.*out of fuel'):
        engine.features.activate("faulty", world)
    assert log == ["+faulty", "+second", "-second", "-faulty"]
    assert (world.ledger(), world.actors(), world.faults) == (*before, [])
    assert engine.features.state("faulty") == "failed"
    assert "out of fuel" in str(engine.features["faulty"].error)
    kit.armed = False
    engine.features.activate("faulty", world)
    assert engine.features.state("faulty") == "active"


class BadStart(Component):
    def begin_play(self, scope):
        self.actor.tags.add(scope, "Half.Done")
        raise RuntimeError("cold start")


def test_a_component_that_raises_as_it_starts_fails_the_activation(engine, add, world, player):
    add("faulty", actions=['{ type = "AddComponents", to = "Pawn", components = ["@:BadStart"] }'])
    before = world.ledger()
    with pytest.raises(FeatureError, match=r"AddComponents.*BadStart.begin_play.*cold start"):
        engine.features.activate("faulty", world)
    assert (world.ledger(), world.faults, player.pawn.components) == (before, [], [])


def test_a_failed_activation_takes_its_dependencies_out_again(engine, add, world, log):
    add("base")
    with pytest.raises(FeatureError):
        engine.features.activate(add("top", 'requires = ["base"]', [BOOM]), world)
    assert (log, world.game.features) == (["+base", "+top", "-top", "-base"], [])


class Interrupt(WorldAction):
    def add_to_world(self, world, scope):
        raise KeyboardInterrupt


def test_ctrl_c_during_an_activation_rolls_it_back(engine, add, world, log):
    with pytest.raises(KeyboardInterrupt):
        engine.features.activate(add("slow", actions=['{ type = "@:Interrupt" }']), world)
    assert (log, world.game.features) == (["+slow", "-slow"], [])


class BadLoad(Action):
    def on_load(self, feature, scope):
        raise RuntimeError("no disk")


def test_a_failed_load_undoes_the_hooks_before_it(engine, write, log):
    url = write("faulty", 'actions = [{ type = "@:Phases", name = "1" }, { type = "@:BadLoad" }]')
    with pytest.raises(FeatureError, match=r"faulty.*BadLoad.*no disk"):
        engine.features.load(url)
    assert log == ["+register 1", "+load 1", "-load 1", "-register 1"]


class BadUndo(WorldAction):
    def add_to_world(self, world, scope):
        scope.defer(lambda: 1 / 0)
        scope.defer(lambda: {}["key"])


def test_undo_errors_are_all_reported_and_the_feature_still_leaves(engine, add, world, log):
    lease = engine.features.activate(add("messy", actions=['{ type = "@:BadUndo" }']), world)
    with pytest.raises(UndoError, match=r"(?s)messy: KeyError.*messy: ZeroDivisionError"):
        lease.close()
    assert (log, engine.features.state("messy")) == (["+messy", "-messy"], "loaded")
    assert [fault.feature for fault in world.faults] == ["messy", "messy"]


@pytest.mark.parametrize("code", ["raise OSError('broken')", "import sys; sys.exit(3)", "def (:"])
def test_a_plugin_that_fails_on_import_harms_no_other(engine, add, world, code):
    with pytest.raises(FeatureError, match=r'"broken" cannot be loaded'):
        engine.features.activate(add("broken", code=code), world)
    engine.features.activate(add("sound"), world)
    assert (engine.features.state("broken"), world.game.features) == ("failed", ["sound"])


def test_a_retry_reads_the_mended_files(engine, add, write, world):
    add("mended", actions=['{ type = "mended:Missing" }'], code="")
    with pytest.raises(FeatureError, match='mended has no "Missing"'):
        engine.features.activate("mended", world)
    code = "from gamefeatures import Action\nclass Present(Action): ..."
    write("mended", 'actions = [{ type = "mended:Present" }]', code=code)
    engine.features.activate("mended", world)
    assert world.game.features == ["mended"]


def test_a_feature_stays_until_its_last_lease_closes(engine, add, world, log):
    add("shared")
    leases = [engine.features.activate("shared", world) for _ in range(2)]
    leases[0].close()
    leases[0].close()
    assert log == ["+shared"]
    leases[1].close()
    assert log == ["+shared", "-shared"]


def test_a_failure_in_one_world_leaves_the_others_alone(engine, add, kit):
    here, there = engine.open(""), engine.open("")
    kit.armed = False
    engine.features.activate(add("moody", actions=[BOOM]), here.world)
    kit.armed = True
    with pytest.raises(FeatureError):
        engine.features.activate("moody", there.world)
    assert (engine.features.state("moody"), here.features) == ("active", ["moody"])
    assert there.features == []


def test_a_lease_that_names_no_world_covers_later_ones(engine, add, log):
    with engine.features.activate(add("global")):
        assert (engine.features.state("global"), log) == ("active", [])
        game = engine.open("")
        game.set_experience()
        assert game.features == ["global"]
    assert (game.features, engine.features.state("global")) == ([], "loaded")


def test_a_lease_for_all_worlds_goes_into_all_or_none(engine, add, log):
    first, second = engine.open(""), engine.open("")
    add("picky", actions=['{ type = "AddComponents", to = "Pawn", components = ["@:BadStart"] }'])
    second.add_player("Ada")
    with pytest.raises(FeatureError):
        engine.features.activate("picky")
    assert (first.features, second.features, engine.open("").features) == ([], [], [])
    assert engine.features.state("picky") == "failed"


class Lean(WorldAction):
    def add_to_world(self, world, scope):
        scope.defer(lambda: sys.modules["kit"].log.append(world[int]))


class Provide(WorldAction):
    def add_to_world(self, world, scope):
        world.provide(scope, int, 7)


def test_a_dependency_still_works_while_its_dependent_is_undone(engine, add, world, log):
    add("zinc", actions=['{ type = "@:Provide" }'])
    add("alloy", 'requires = ["zinc"]', ['{ type = "@:Lean" }'])
    engine.features.activate("alloy", world).close()
    assert log == ["+zinc", "+alloy", 7, "-alloy", "-zinc"]


@pytest.mark.parametrize("history", list(itertools.permutations("abcd"))[::5])
def test_history_never_changes_the_feature_order(engine, add, game, history):
    heads = {"a": 'requires = ["d"]', "b": 'optional = ["c"]'}
    for name in history:
        add(name, heads.get(name, ""))
    for name in history:
        engine.features.activate(name, game.world)
    assert game.features == ["c", "b", "d", "a"]


@pytest.mark.parametrize(
    ("inner", "message"),
    [
        ('requires = ["top"]', "cycle: top requires middle, which requires top"),
        ('requires = ["zink"]', 'top requires middle, which requires zink.*Did you mean "zinc"'),
        ('requires = ["zinc>=2"]', "top requires middle, which requires zinc>=2, but zinc 1.5 is"),
    ],
)
def test_a_broken_chain_is_refused_before_any_action(engine, add, world, log, inner, message):
    add("zinc", 'version = "1.5"')
    add("middle", inner)
    add("top", 'requires = ["middle"]', code="import kit; kit.log.append('imported')")
    with pytest.raises(FeatureError, match=message):
        engine.features.activate("top", world)
    assert log == []


def test_optional_never_enables_and_may_be_absent_or_failed(engine, add, world):
    add("idle")
    with pytest.raises(FeatureError):
        engine.features.load(add("broken", code="1 / 0"))
    engine.features.activate(add("hopeful", 'optional = ["idle", "broken", "absent"]'), world)
    assert world.game.features == ["hopeful"]


def test_an_optional_dependency_must_have_the_right_version_if_it_is_on(engine, add):
    add("old", 'version = "1"')
    with pytest.raises(FeatureError, match="only with old>=2, but 1 is installed"):
        engine.open("", enable=["old", add("new", 'optional = ["old>=2"]')])


def test_two_features_optional_to_each_other_run_in_name_order(engine, add, log):
    engine.open("", enable=[add("b", 'optional = ["a"]'), add("a", 'optional = ["b"]')])
    assert log == ["+a", "+b"]


@pytest.mark.parametrize("order", [("fire", "water"), ("water", "fire")])
def test_a_conflict_is_refused_in_either_order(engine, add, world, order):
    add("fire")
    add("water", 'conflicts = ["fire"]')
    engine.features.activate(order[0], world)
    with pytest.raises(FeatureError, match=r"water/feature\.toml declares"):
        engine.features.activate(order[1], world)
    assert world.game.features == [order[0]]
    engine.features.activate(order[1], engine.open("").world)


def test_an_active_feature_cannot_be_unloaded_and_a_loaded_one_takes_dependents(engine, add, world):
    add("base")
    with engine.features.activate(add("top", 'requires = ["base"]'), world):
        with pytest.raises(FeatureError, match="is active"):
            engine.features.unload("base")
        assert world.game.features == ["base", "top"]
    engine.features.unload("base")
    assert engine.features.state("top") == engine.features.state("base") == "registered"


@pytest.mark.parametrize("state", ["loaded", "active"])
def test_a_manifest_may_ask_for_a_higher_initial_state(engine, add, state):
    add("eager", f'initial_state = "{state}"')
    assert engine.features.state("eager") == state
    assert engine.open("").features == (["eager"] if state == "active" else [])
    engine.features.unregister("eager")
    assert engine.games[0].features == []


class FadeOut(WorldAction):
    seconds: float

    def add_to_world(self, world, scope):
        world.before_leaving(scope, lambda hold: world.after(hold, self.seconds, hold.close))


def test_a_feature_may_hold_its_deactivation_and_its_dependency_waits(engine, add, game, log):
    add("base")
    add("music", 'requires = ["base"]', ['{ type = "@:FadeOut", seconds = 1 }'])
    before = game.world.ledger()
    engine.features.activate("music", game.world).close()
    game.advance(seconds=0.5)
    assert (game.features, game.state) == (["base", "music"], "deactivating")
    game.advance(seconds=0.5)
    assert (log[-2:], game.state) == (["-music", "-base"], "loaded")
    assert (game.world.ledger(), game.world.faults) == (before, [])


def test_a_time_limit_ends_a_hold_and_names_it(engine, add, game):
    add("clingy", actions=['{ type = "@:FadeOut", seconds = 1000 }'])
    engine.features.activate("clingy", game.world).close()
    game.advance(seconds=5)
    (fault,) = game.world.faults
    assert (game.features, fault.feature) == ([], "clingy")
    assert "FadeOut" in fault.message


def test_a_new_lease_calls_a_departure_off(engine, add, game, log):
    add("music", actions=['{ type = "@:FadeOut", seconds = 1 }'])
    engine.features.activate("music", game.world).close()
    engine.features.activate("music", game.world)
    game.advance(seconds=10)
    assert (log, game.state, game.world.faults) == (["+music"], "loaded", [])


def test_a_dedicated_server_never_imports_what_is_for_clients(write, log):
    loud = "import kit; kit.log.append('imported')"
    write("visuals", 'side = "client"', code=loud)
    manifest = """
        requires = ["visuals"]
        actions = [
            { type = "rules.sound:Play", side = "client" },
            { type = "AddWidgets", widgets = [{ type = "rules.sound:Meter" }] },
            { type = "kit:Note", text = "rules", side = "server" },
        ]
        preload.client = ["nothing/*"]
    """
    write("rules", manifest, {"sound.py": loud}, code="")
    with Engine(dedicated=True) as engine:
        assert engine.open("", enable=["./mods/visuals", "./mods/rules"]).features == ["rules"]
        assert log == ["+rules"]


def test_a_world_without_authority_skips_what_is_for_servers(engine, add, log):
    add("referee", 'side = "server"')
    add("rules", actions=['{ type = "kit:Note", text = "judge", side = "server" }'])
    assert engine.open("", enable=["referee", "rules"], authority=False).features == ["rules"]
    assert log == ["+rules"]


def test_preloaded_files_are_read_before_activation(engine, add):
    add("loud", 'preload.client = ["sounds/*"]', files={"sounds/bang.wav": "bang"})
    engine.features.load("loud")
    feature = engine.features["loud"]
    Path(feature.files, "sounds/bang.wav").unlink()
    assert feature.read("sounds/bang.wav") == b"bang"
    with pytest.raises(GameFeaturesError, match="outside the folder"):
        feature.read("../secret")
    with pytest.raises(FeatureError, match=r'no file matches "music/\*"'):
        engine.features.load(add("quiet", 'preload.both = ["music/*"]'))


def test_a_closed_game_can_be_collected(engine, add, log):
    engine.features.activate(add("global"))
    game = engine.open("", enable=[add("local")])
    game.add_player("Ada")
    game.close()
    assert (log[-2:], game.world.ledger(), game.world.actors()) == (["-local", "-global"], [], [])
    game = weakref.ref(game.world)
    gc.collect()
    assert game() is None


def test_a_lease_for_all_worlds_that_fails_in_one_does_not_linger_in_another(engine, write):
    code = """
        from gamefeatures import WorldAction
        class Linger(WorldAction):
            def add_to_world(self, world, scope):
                world.before_leaving(scope, lambda hold: None)
                assert not world.game.players
    """
    first, second = engine.open(), engine.open()
    second.add_player("Ada")
    with pytest.raises(FeatureError):
        engine.features.activate(write("slow", 'actions = [{ type = "slow:Linger" }]', code=code))
    assert first.features == []


def test_a_misspelt_requirement_fails_the_feature_until_its_manifest_is_mended(
    engine, world, add, write
):
    add("base")
    name = engine.features.register(write("typo", 'requires = ["bass"]'))
    with pytest.raises(FeatureError, match='Did you mean "base"'):
        engine.features.activate(name, world)
    assert engine.features.state(name) == "failed"
    assert "typo requires bass" in str(engine.features[name].error)
    write("typo", 'requires = ["base"]')
    engine.features.activate(name, world)
    assert engine.features.state(name) == "active"
