import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from gamefeatures import (
    Actor,
    Component,
    DataError,
    Engine,
    FeatureError,
    LevelChanged,
    LevelData,
    MapData,
    MapObject,
    hookimpl,
)


@dataclass(eq=False)
class Crate(Actor):
    weight: int = 1
    size: tuple[float, float] = (1, 1)
    contents: type | None = None

    def post_initialize(self):
        sys.modules["kit"].log.append("initialize")

    def begin_play(self, scope):
        sys.modules["kit"].log.append("begin")


class Paint(Component):
    pass


def crates(count):
    return "".join(f'[[actors]]\ntype = "@:Crate"\nposition = [{n}, 0]\n' for n in range(count))


HOUSE = """
    levels = [
        { map = "parts/porch.toml" },
        { map = "/house/cellar", offset = [100, 50], load = "code" },
        { map = "parts/missing.toml", load = "code" },
    ]
"""


@pytest.fixture
def game(engine, add, log):
    files = {
        "maps/home.toml": HOUSE,
        "maps/parts/porch.toml": crates(1),
        "maps/cellar.toml": crates(9),
    }
    game = engine.open("/house/home", enable=[add("house", files=files)])
    log.clear()
    return game


def test_a_level_loaded_by_code_comes_and_goes_over_several_ticks(game, world, scope, log):
    states, counts, before = [], set(), world.ledger()
    assert set(world.levels) == {"porch"}
    with scope.child() as listening:
        world.on(listening, LevelChanged, lambda event: states.append(event.state))
        with scope.child() as visit:
            world.levels.load(visit, "cellar")
            for _ in range(40):
                game.advance(ticks=1)
                counts.add(len(world.actors(Crate)))
            last = world.actors(Crate)[-1]
            assert (set(world.levels), last.position, last.level) == (
                {"porch", "cellar"},
                (108, 50),
                "cellar",
            )
        game.advance(seconds=1)
    assert states == ["loading", "loaded", "visible", "loaded", "unloaded"]
    assert (len(counts) > 2, log, world.ledger()) == (
        True,
        ["initialize"] * 9 + ["begin"] * 9,
        before,
    )


@pytest.mark.parametrize("ticks", range(0, 30, 2))
def test_a_load_may_be_called_off_and_asked_for_again_at_any_tick(game, world, scope, ticks):
    before = world.ledger()
    for pause in (1, 60):
        with scope.child() as visit:
            world.levels.load(visit, "cellar")
            game.advance(ticks=ticks)
        game.advance(ticks=pause)
    assert (world.ledger(), world.levels.listed["cellar"].state) == (before, "unloaded")
    world.levels.load(scope, "cellar")
    game.advance(seconds=1)
    assert (len(world.actors(Crate)), world.faults) == (10, [])


def test_a_preloaded_level_is_read_but_has_no_actors(game, world, scope):
    cellar = world.levels.listed["cellar"]
    cellar.preload(scope)
    game.advance(seconds=1)
    assert (cellar.state, len(world.actors(Crate))) == ("loaded", 1)


def test_active_features_reach_a_streamed_levels_actors(engine, add, world, scope):
    paint = '{ type = "AddComponents", to = "@:Crate", components = ["@:Paint"] }'
    engine.features.activate(add("painter", actions=[paint]), world)
    world.levels.load(scope, "cellar", now=True)
    assert len(world.actors(Paint)) == 10


def test_a_level_that_fails_is_a_fault_and_the_game_goes_on(game, world, scope):
    level = world.levels.load(scope, "missing")
    game.advance(seconds=1)
    (fault,) = world.faults
    assert (level.state, fault.feature, world.ticks) == ("failed", "house", 60)
    assert "house/maps/parts/missing.toml: no such file" in fault.message


def add_levels(levels, to="/house/home"):
    return [f'{{ type = "AddLevels", to = "{to}", levels = [{levels}] }}']


def test_a_feature_adds_a_room_to_anothers_map_and_takes_it_away(engine, add, game, world):
    add("annex", actions=add_levels('{ map = "/annex/room" }'), files={"maps/room.toml": crates(2)})
    before = world.ledger()
    with engine.features.activate("annex"):
        assert (set(world.levels), len(world.actors(Crate))) == ({"porch", "room"}, 3)
        assert set(engine.open("").world.levels) == set()
    assert (set(world.levels.listed), world.ledger()) == ({"porch", "cellar", "missing"}, before)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{ map = "/annex/torn" }', "torn.toml is not valid TOML"),
        ('{ map = "/house/cellar" }', "both list"),
    ],
)
def test_a_room_that_cannot_load_fails_its_feature(engine, add, world, second, message):
    files = {"maps/room.toml": crates(2), "maps/torn.toml": "actors = ["}
    add("annex", actions=add_levels(f'{{ map = "/annex/room" }}, {second}'), files=files)
    before = world.ledger()
    with pytest.raises(FeatureError, match=message):
        engine.features.activate("annex", world)
    assert (world.ledger(), world.faults) == (before, [])


def test_a_features_map_cannot_reach_outside_it(engine, add):
    add("nosy", files={"maps/a.toml": 'levels = [{ map = "../../other/maps/b.toml" }]'})
    assert "outside its feature" in engine.open("/nosy/a").world.faults[0].message


def test_a_map_that_lists_itself_is_a_fault_not_a_hang(engine):
    Path("loop.toml").write_text('levels = [{ map = "loop.toml" }]')
    assert 'both list a level named "loop"' in engine.open("loop.toml").world.faults[0].message


class Reader:
    """Reads the made-up format `.obj`, slowly if asked."""

    def __init__(self, *objects, delay=0):
        self.data, self.delay = MapData(objects=objects), delay

    @hookimpl
    def gamefeatures_read_map(self, file):
        self.thread = threading.current_thread()
        time.sleep(self.delay)
        return self.data


def test_the_tick_on_which_a_level_appears_does_not_depend_on_the_disk():
    Path("tile.obj").touch()

    def first_seen(delay):
        reader = Reader(*[MapObject()] * 10, delay=delay)
        with Engine(seed=0, hooks=[reader]) as engine:
            game = engine.open("")
            game.world.levels.add(game.world.scope, LevelData(map="tile.obj", load="code"))
            game.world.levels.load(game.world.scope, "tile")
            while not game.world.levels:
                game.advance(ticks=1)
        assert reader.thread is not threading.current_thread()
        return game.ticks, game.state_hash()

    assert first_seen(0) == first_seen(0.2)


def test_the_loaded_levels_share_a_limit_on_memory_and_the_rest_are_not_read():
    Path("huge.obj").touch()
    reader, reads = Reader(*[MapObject(properties={"cells": bytes(2**20)})] * 300), []

    class Counter:
        @hookimpl(tryfirst=True)
        def gamefeatures_read_map(self, file):
            reads.append(file)

    with Engine(hooks=[reader, Counter()]) as engine:
        game = engine.open("")
        world, visit = game.world, game.world.scope.child()
        listed = (LevelData(map="huge.obj", name=str(n), load="code") for n in range(21))
        *levels, last = [world.levels.add(world.scope, data) for data in listed]
        for level in levels:
            level.preload(visit)
        game.advance(seconds=1)
        assert [level.state for level in levels] == ["loaded"] * 4 + ["failed"] * 16
        assert len(reads) == 4
        assert "1,024 MiB, which is the limit" in world.faults[0].message
        visit.close()
        game.advance(seconds=1)
        last.show(world.scope, now=True)
        assert last.state == "visible"


@pytest.fixture
def place(write, log):
    """Open a map of another format with these objects, and return its actors."""
    Path("map.obj").touch()
    url = write(
        "depot", 'tags.Heavy = ""', {"actors/big_crate.toml": 'type = "@:Crate"\nweight = 5'}
    )

    def place(*objects):
        with Engine(hooks=[Reader(*objects)]) as engine:
            world = engine.open("./map.obj", enable=[url]).world
            return [(each, list(each.tags)) for each in world.actors() if each.level]

    return place


def test_an_objects_class_names_a_template_and_its_properties_fill_it(place):
    shape = {"size": [3, 4], "radius": 9}
    (plain, _), (crate, tags) = place(
        MapObject(template="depot/big_crate"),
        MapObject(template="BigCrate", properties={"Weight": 8, "tags": "heavy"}, shape=shape),
    )
    assert (plain.weight, crate.weight, crate.size, tags) == (5, 8, (3, 4), ["Heavy"])


def test_an_unknown_class_is_scenery_with_one_notice(place, caplog):
    actors = place(*[MapObject(template="BigCrat", components=(Paint(),))] * 3)
    assert [type(actor) for actor, _ in actors] == [Actor] * 3
    (notice,) = caplog.messages
    assert 'class "BigCrat", so it is scenery. Did you mean "big_crate"' in notice


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ({"weight": "lots"}, "`weight`: expected `int`"),
        ({"contents": "os:error"}, "cannot name code"),
    ],
)
def test_an_objects_properties_are_checked_and_never_name_code(place, properties, message):
    with pytest.raises(DataError, match=f"map.obj, object 7: .*{message}"):
        place(MapObject(template="BigCrate", properties=properties, where="object 7"))
