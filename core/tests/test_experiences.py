import logging
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from gamefeatures import (
    Actor,
    Component,
    Controller,
    DataError,
    Engine,
    FeatureError,
    GameFeaturesError,
    GameMode,
    GameState,
    Pawn,
    WorldAction,
    hookimpl,
)

BOOM = '{ type = "kit:Boom" }'


def note(text):
    return f'actions = [{{ type = "kit:Note", text = "{text}" }}]\n'


@pytest.fixture
def modes(add):
    """Register the feature "modes" with these experiences."""

    def modes(head="", files=None, **experiences):
        texts = {f"experiences/{name}.toml": text for name, text in experiences.items()}
        add("modes", head, files=texts | (files or {}))

    return modes


SOURCES = ["hook", "url", "command_line", "map", "project", "default"]


@pytest.mark.parametrize("winner", SOURCES)
def test_the_first_source_that_names_an_experience_wins(write, winner, caplog):
    named = {source: f"modes/{source}" for source in SOURCES[SOURCES.index(winner) : -1]}

    class Matchmaker:
        @hookimpl
        def gamefeatures_choose_experience(self, url):
            return named.get("hook")

    def line(source):
        return f'experience = "{named[source]}"' if source in named else ""

    files = {f"experiences/{source}.toml": "" for source in SOURCES}
    write("modes", files=files | {"maps/yard.toml": line("map")})
    Path("gamefeatures.toml").write_text(f'features = ["mods/modes"]\n{line("project")}')
    url = f"/modes/yard?experience={named.get('url', '')}"
    with Engine(hooks=[Matchmaker()]) as engine, caplog.at_level(logging.INFO):
        game = engine.open(url, experience=named.get("command_line"))
        assert game.experience == named.get(winner, "gamefeatures/empty")
        assert (game.experience_source, game.features) == (winner, ["modes"])
    assert f"chosen by: {winner}" in caplog.text


def test_features_then_action_sets_then_the_experiences_actions(engine, add, modes, log):
    add("extra")
    sets = {
        "action_sets/inner.toml": note("inner") + 'enable = ["extra"]',
        "action_sets/outer.toml": note("outer") + 'action_sets = ["modes/inner"]',
    }
    modes(
        files=sets,
        base=note("base") + 'action_sets = ["modes/inner"]',
        top=note("top") + 'extends = "modes/base"\naction_sets = ["modes/outer"]',
    )
    engine.open("?experience=top").close()
    order = ["extra", "modes", "inner", "outer", "base", "top"]
    assert log == [f"+{name}" for name in order] + [f"-{name}" for name in reversed(order)]


def test_the_later_layer_wins_for_features(engine, add, modes):
    for name in "abcde":
        add(name)
    modes(
        base='enable = ["a", "b", "c"]',
        top='extends = "modes/base"\ndisable = ["a", "b"]\nenable = ["d"]',
    )
    Path("gamefeatures.toml").write_text(
        'experiences."modes/top" = { enable = ["b"], disable = ["e"] }\n'
        'experiences."*" = { enable = ["e"], disable = ["c", "d", "modes"] }'
    )
    assert engine.open(experience="modes/top").features == ["b", "modes"]
    game = engine.open(experience="modes/top", enable=["d"], disable=["b"])
    assert game.features == ["d", "modes"]


def test_the_later_layer_wins_for_settings(engine, add, modes):
    def setting(keys, value):
        return "".join(f"settings.dials.{key} = {value}\n" for key in keys)

    add("dials", "[settings]\n" + "".join(f"{key} = 0\n" for key in "abcde"))
    modes(
        base='enable = ["dials"]\n' + setting("bcde", 1),
        top='extends = "modes/base"\n' + setting("cde", 2),
    )
    Path("gamefeatures.toml").write_text(setting("de", 3))
    settings = engine.open("?experience=modes/top?E=4").world.settings["dials"]
    assert dict(settings) == {"a": 0, "b": 1, "c": 2, "d": 3, "e": 4}


def test_url_options_take_their_settings_type(engine, add):
    add("a", '[settings]\nspeed = 1.0\nfast = false\nwho = ""\nlaps = [1]')
    add("b", "[settings]\nspeed = 1.0")
    game = engine.open("?a.speed=2&fast?who=B%C3%B6?laps=3,4", enable=["a", "b"])
    assert dict(game.world.settings["a"]) == {
        "speed": 2.0,
        "fast": True,
        "who": "Bö",
        "laps": (3, 4),
    }
    for url, message in [
        ("?speed=2", r"Write a\.speed or b\.speed"),
        ("?fats", 'Did you mean "fast"'),
        ("?a.speed=quick", "expected a number"),
        ("?a.speed=nan", "expected a number"),
    ]:
        with pytest.raises(DataError, match=message):
            engine.open(url, enable=["a", "b"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('enable = ["pary"]', r'x.toml: `enable` names "pary", which is not installed. Did.*parry'),
        ('enable = ["parry"]\ndisable = ["parry"]', "both enabled and disabled"),
        (
            'enable = ["riposte"]\ndisable = ["parry"]',
            'disables "parry", but riposte requires parry',
        ),
        ('disable = ["modes"]', "cannot be disabled"),
        ('extends = "modes/x"', "cycle: modes/x -> modes/x"),
        ('extends = "modes/y"', "`extends`.*not among the installed experiences"),
        ('action_sets = ["modes/loop"]', "cycle: modes/loop -> modes/loop"),
        ('pawn = "modes/nobody"', "`pawn`.*not among the installed pawns"),
        ("settings.parry.windw = 1", 'settings.parry.windw.*Did you mean "window"'),
        ("settings.pary.window = 1", 'Did you mean "parry"'),
        ('game_mode = "Pawn"', "not a subclass of GameMode"),
        ("titel = 1", 'Did you mean "title"'),
    ],
)
def test_a_bad_experience_is_refused_naming_the_cause(engine, add, modes, log, text, message):
    add("parry", "settings.window = 0.2")
    add("riposte", 'requires = ["parry"]')
    modes(x=text, files={"action_sets/loop.toml": 'action_sets = ["modes/loop"]'})
    with pytest.raises(GameFeaturesError, match=message):
        engine.open(experience="modes/x")
    assert (log, engine.games) == ([], [])


def test_disabling_what_is_not_installed_is_only_a_notice(engine, caplog):
    assert engine.open(disable=["ghost"]).state == "loaded"
    assert '"ghost", which is not installed' in caplog.text


class Phased(WorldAction):
    def add_to_world(self, world, scope):
        log, game = sys.modules["kit"].log, world.game
        for name, priority in [("bots", -1), ("teams", 1)]:
            game.when_loaded(
                scope, lambda name=name: log.append((name, len(world.actors(Pawn)))), priority
            )
        log.append(game.state)


def test_when_loaded_runs_teams_then_players_then_bots(engine, add, log):
    game = engine.open(enable=[add("phased", actions=['{ type = "@:Phased" }'])], wait=False)
    game.add_player("Ada")
    game.wait()
    game.when_loaded(game.world.scope, lambda: log.append("late"))
    game.set_experience(enable=["phased"])
    assert log == ["+phased", "activating", ("teams", 0), ("bots", 1), "late"]


@dataclass
class Score(Component):
    limit: int = 0
    points: int = 0


def scoring(limit, to="GameState"):
    component = f'{{ type = "@:Score", limit = {limit} }}'
    return f'{{ type = "AddComponents", to = "{to}", components = [{component}] }}'


def pawn_file(limit):
    return f'components = [{{ type = "@:Score", limit = {limit} }}]'


def test_pawn_data_comes_from_the_state_else_the_experience_else_the_project(engine, modes):
    modes(files={f"pawns/p{n}.toml": pawn_file(n) for n in (1, 2, 3)}, x='pawn = "modes/p2"')
    assert engine.open().add_player("Ada").pawn.components == []
    Path("gamefeatures.toml").write_text('pawn = "modes/p3"')
    assert engine.open().add_player("Ada").pawn[Score].limit == 3
    game = engine.open(experience="modes/x")
    player = game.add_player("Ada")
    assert player.pawn[Score].limit == 2
    player.state.pawn_data = "modes/p1"
    game.respawn(player)
    assert [pawn[Score].limit for pawn in game.world.actors(Pawn)] == [1]


def test_a_change_touches_only_the_difference(engine, add, modes, log):
    add("kept", actions=[scoring(1)])
    add("old")
    add("new")
    shared = 'action_sets = ["modes/hud"]\npawn = "modes/hero"\n'
    modes(
        files={"action_sets/hud.toml": note("hud"), "pawns/hero.toml": ""},
        one=shared + note("one") + 'enable = ["kept", "old"]',
        two=shared + note("two") + 'enable = ["kept", "new"]',
    )
    game = engine.open(experience="modes/one")
    player = game.add_player("Ada")
    pawn, game.game_state[Score].points = player.pawn, 7
    log.clear()
    game.set_experience("modes/two")
    assert log == ["+new", "+two", "-one", "-old"]
    assert (game.experience, player.pawn, game.game_state[Score].points) == ("modes/two", pawn, 7)


def test_changed_pawn_data_respawns_the_pawn(engine, modes):
    files = {f"pawns/p{n}.toml": pawn_file(n) for n in (1, 2)}
    modes(files=files, one='pawn = "modes/p1"', two='pawn = "modes/p2"')
    game = engine.open(experience="modes/one")
    player = game.add_player("Ada")
    game.set_experience("modes/two")
    assert (game.world.actors(Pawn), player.pawn[Score].limit) == ([player.pawn], 2)


class Referee(WorldAction):
    def add_to_world(self, world, scope):
        world.provide(scope, Referee, self)


CLASHES = {
    "declared": ('conflicts = ["old"]', []),
    "component": ("", [scoring(2)]),
    "service": ("", ['{ type = "@:Referee" }']),
}


@pytest.fixture(params=CLASHES)
def clashing(request, engine, add):
    """A game with "old" and "leaning" on it, where "new" cannot be beside "old"."""
    spawn = '{ type = "SpawnActors", actors = [{ type = "Pawn", components = ["@:Score"] }] }'
    add("old", actions=[scoring(1), '{ type = "@:Referee" }', spawn])
    add("leaning", 'requires = ["old"]')
    add("new", *CLASHES[request.param])
    return engine.open(enable=["leaning"])


def test_old_features_that_clash_leave_first(clashing, log):
    clashing.set_experience(enable=["new"])
    assert log[-3:] == ["-leaning", "-old", "+new"]
    assert (clashing.features, clashing.world.faults) == (["new"], [])


def test_after_a_failed_change_the_old_experience_runs_with_its_state(clashing, add):
    world = clashing.world
    for points, actor in enumerate(world.actors(Score), 5):
        actor[Score].points = points
    before = world.ledger()
    with pytest.raises(FeatureError, match="out of fuel"):
        clashing.set_experience(enable=["new", add("wreck", actions=[BOOM])])
    assert (clashing.features, clashing.state) == (["old", "leaning"], "loaded")
    assert [actor[Score].points for actor in world.actors(Score)] == [5, 6]
    assert (world.ledger(), world.faults) == (before, [])


def test_everything_loads_before_anything_changes(engine, add, log):
    game = engine.open(enable=[add("old")])
    with pytest.raises(FeatureError, match="cannot be loaded"):
        game.set_experience(enable=[add("fine", 'conflicts = ["old"]'), add("wreck", code="1 / 0")])
    assert log == ["+old"]


def test_a_failed_change_restores_the_settings(engine, add, modes):
    modes("settings.speed = 1", one="settings.modes.speed = 2", two=f"actions = [{BOOM}]")
    game = engine.open(experience="modes/one")
    with pytest.raises(FeatureError):
        game.set_experience("modes/two")
    assert (game.experience, game.world.settings["modes"]["speed"]) == ("modes/one", 2)


def test_url_settings_stay_and_the_calls_switches_are_replaced(engine, add, modes):
    modes("settings.speed = 1", one="", two="settings.modes.speed = 2")
    game = engine.open("?experience=modes/one?speed=9", enable=[add("a")])
    game.set_experience("modes/two", enable=[add("b")])
    assert (game.features, game.world.settings["modes"]["speed"]) == (["b", "modes"], 9)


class LastStart(GameMode):
    def choose_start(self, player, starts):
        return starts[-1]


class Captain(Controller):
    pass


class League(GameState):
    pass


YARD = """
    actors = [
        { type = "PlayerStart", name = "west", position = [1, 0] },
        { type = "PlayerStart", name = "east", position = [2, 0] },
    ]
"""


def test_players_spread_over_the_starts_unless_the_url_names_one(engine, modes):
    modes(files={"maps/yard.toml": YARD})
    game = engine.open("yard")
    assert [game.add_player(name).pawn.position[0] for name in "abc"] == [1, 2, 1]
    assert engine.open("/modes/yard#East").add_player("Ada").pawn.position == (2, 0)
    with pytest.raises(DataError, match=r'no player start named "eats"\. Did you mean "east"'):
        engine.open("/modes/yard#eats")


def test_an_experience_names_subclasses_even_for_a_player_who_came_early(engine, add, modes):
    classes = 'game_mode = "@:LastStart"\ncontroller = "@:Captain"\ngame_state = "@:League"'
    modes(files={"maps/yard.toml": YARD}, fancy=classes, plain="")
    add("scores", actions=[scoring(1)])
    game = engine.open("yard?experience=fancy", enable=["scores"], wait=False)
    player = game.add_player("Ada")
    game.wait()
    assert (type(player), type(game.game_state), player.pawn.position) == (Captain, League, (2, 0))
    game.game_state[Score].points = 4
    game.set_experience("modes/plain", enable=["scores"])
    assert (type(game.game_mode), type(game.game_state)) == (GameMode, GameState)
    assert game.game_state[Score].points == 4


@dataclass(eq=False)
class Prop(Actor):
    label: str = ""

    def post_initialize(self):
        sys.modules["kit"].log.append(f"initialize {self.label}")

    def begin_play(self, scope):
        sys.modules["kit"].log.append(f"begin {self.label} {Score in self}")


def test_in_a_map_every_actor_is_initialized_before_any_begins(engine, add, log):
    props = 'actors = [{ type = "@:Prop", label = "a" }, { type = "@:Prop", label = "b" }]'
    add("stage", actions=[scoring(1, to="@:Prop")], files={"maps/set.toml": props})
    game = engine.open("/stage/set")
    assert log[1:] == ["initialize a", "initialize b", "begin a True", "begin b True"]
    assert [prop.level for prop in game.world.actors(Prop)] == ["/stage/set"] * 2


def test_a_short_map_name_must_be_unique_and_a_file_is_a_loose_map(engine, add):
    for name in "ab":
        add(name, files={"maps/yard.toml": ""})
    with pytest.raises(DataError, match="could be a/yard or b/yard"):
        engine.open("yard")
    with pytest.raises(DataError, match='Did you mean "a/yard"'):
        engine.open("/a/yrad")
    Path("my yard.toml").write_text('enable = ["b"]' + YARD)
    game = engine.open("my yard.toml#east")
    assert (game.features, game.add_player("Ada").pawn.position) == (["b"], (2, 0))


class Ticking(Controller):
    def tick(self, dt):
        sys.modules["kit"].log.append("tick")


def test_a_players_class_leaves_with_its_experience(engine, modes, log):
    modes(fancy='controller = "@:Ticking"')
    game = engine.open()
    player, before = game.add_player("Ada"), game.world.ledger()
    for experience in ("modes/fancy", "gamefeatures/empty"):
        game.set_experience(experience)
        game.advance(ticks=2)
    assert (log.count("tick"), type(player), game.players) == (2, Controller, [player])
    assert game.world.ledger() == before


class Counting(GameMode):
    def __init__(self):
        self.rounds = 0


class BadConstructor(GameMode):
    def __init__(self):
        raise RuntimeError("no rules")


class BadBeginning(GameMode):
    def begin_play(self, scope):
        raise RuntimeError("no rules")


@pytest.mark.parametrize("mode", ["BadConstructor", "BadBeginning"])
def test_a_game_mode_that_cannot_start_fails_the_change(engine, modes, mode):
    modes(good='game_mode = "@:Counting"', bad=f'game_mode = "@:{mode}"')
    game = engine.open(experience="modes/good")
    game.game_mode.rounds = 3
    with pytest.raises(FeatureError, match=f"{mode}.*of modes.*no rules"):
        game.set_experience("modes/bad")
    assert (type(game.game_mode), game.game_mode.rounds, game.world.faults) == (Counting, 3, [])


class Undecided(GameMode):
    def choose_start(self, player, starts):
        raise ValueError("no idea")


class Bodiless(GameMode):
    spawns_pawns = False


def test_players_have_no_pawns_while_the_game_mode_spawns_none(engine, modes):
    modes(files={"maps/yard.toml": YARD}, x='game_mode = "@:Bodiless"', y="")
    game = engine.open("yard?experience=x")
    player = game.add_player("Ada")
    game.respawn(player)
    assert player.pawn is None
    game.set_experience("modes/y")
    assert player.pawn is not None
    game.set_experience("modes/x")
    assert (player.pawn, game.world.faults) == (None, [])


def test_a_player_still_spawns_when_choosing_a_start_raises(engine, modes):
    modes(files={"maps/yard.toml": YARD}, x='game_mode = "@:Undecided"')
    game = engine.open("yard?experience=x")
    assert game.add_player("Ada").pawn.position == (1, 0)
    assert [fault.feature for fault in game.world.faults] == ["modes"]


def test_a_players_own_pawn_data_holds_only_while_its_feature_is_active(engine, add, game, player):
    with engine.features.activate(add("mech", files={"pawns/suit.toml": pawn_file(1)}), game.world):
        player.state.pawn_data = "mech/suit"
        game.respawn(player)
        assert Score in player.pawn
    assert (game.world.actors(Pawn), player.pawn.components) == ([player.pawn], [])


def test_a_player_may_be_respawned_from_its_pawns_end(game, player, scope):
    class Phoenix(Component):
        def end_play(self, reason):
            game.respawn(player)

    for end in (lambda: player.pawn.destroy(), lambda: game.respawn(player)):
        player.pawn.add(scope, Phoenix())
        end()
        assert (game.world.actors(Pawn), game.world.faults) == ([player.pawn], [])


class MoveOn(WorldAction):
    def add_to_world(self, world, scope):
        world.game.when_loaded(scope, lambda: world.game.set_experience("modes/next"))


def test_a_when_loaded_callback_may_change_the_experience(engine, modes):
    modes(lobby='actions = [{ type = "@:MoveOn" }]', next="")
    game = engine.open(experience="modes/lobby")
    assert (game.experience, game.world.faults) == ("modes/next", [])


def test_a_feature_that_is_active_from_the_start_can_be_disabled(engine, add):
    add("eager", 'initial_state = "active"')
    game = engine.open(disable=["eager"])
    assert game.features == []
    game.set_experience()
    assert game.features == ["eager"]


def test_spawned_actors_start_with_the_map(engine, add, log):
    spawn = '{ type = "SpawnActors", actors = [{ type = "@:Prop", label = "b" }] }'
    add("stage", actions=[spawn], files={"maps/set.toml": 'actors = [{ type = "@:Prop" }]'})
    engine.open("/stage/set")
    assert [entry.split()[0] for entry in log[1:]] == ["initialize"] * 2 + ["begin"] * 2
