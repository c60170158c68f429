"""A ColumnComponent keeps all that a component has: undo, faults, reloads, saves, the network."""

import gc
import sys
import weakref
from contextlib import ExitStack
from pathlib import Path

import pytest

from gamefeatures import Actor, Engine, FeatureError
from gamefeatures.testing import advance_until, check_feature
from gamefeatures_batch import open_replay, record
from gamefeatures_columns import columns_of
from gamefeatures_saves import load, save

sys.path.append(str(Path(__file__).parents[2] / "net/tests"))
from lan import Lan

CODE = """
from dataclasses import dataclass
from gamefeatures import Actor, Component, replicated
from gamefeatures_columns import ColumnComponent

class Mote(Actor):
    replicated = always_relevant = True

@dataclass
class Spark(ColumnComponent):
    x: float = replicated(0.0)
    speed: float = 60
    age: int = 0

    @classmethod
    def tick_columns(cls, columns, dt):
        if columns.age.max() >= 1000:
            for spark in columns[columns.age == 2000]:
                spark.actor.destroy()
            raise RuntimeError("burnt out")
        columns.x += columns.speed * dt

@dataclass
class Glow(ColumnComponent):
    on_clients = "all"
    size: int = replicated(1)
    ticks: int = 0

    @classmethod
    def tick_columns(cls, columns, dt):
        columns.ticks += 1

@dataclass
class Queuer(ColumnComponent):
    '''Where each gets to depends on the order of the rows.'''

    x: float = 1.0

    @classmethod
    def tick_columns(cls, columns, dt):
        columns.x += columns.x.cumsum() * dt
        random = columns.world.random
        if len(columns) > 8 and random.random() < 0.7:
            columns[random.randrange(len(columns))].actor.destroy()

@dataclass
class Door(Component):
    def tick(self, dt):
        scope = self.world.scope_of("sparks")
        self.world.spawn(scope, Actor)
        free = [each for each in self.world.actors() if type(each) is Actor and not each.components]
        if len(free) > 3:  # So rows are in another order than their actors.
            self.world.random.choice(free).add(scope, Queuer(self.world.random.random()))
"""
ADDS = """
[[actions]]
type = "AddComponents"
to = "Actor"
components = [{ type = "sparks:Spark", speed = 120 }]
"""
DOOR = 'actions = [{ type = "AddComponents", to = "GameMode", components = ["sparks:Door"] }]'


def code():
    return sys.modules["sparks"]


def xs(world):
    return [each[code().Spark].x for each in world.actors(code().Spark) if type(each) is Actor]


@pytest.fixture
def lit(engine, game, world, scope, write):
    """Two actors, whose sparks have flown for one tick."""
    world.spawn(scope, Actor), world.spawn(scope, Actor)
    lease = engine.features.activate(write("sparks", ADDS, code=CODE), world)
    game.advance(ticks=1)
    assert xs(world) == [2, 2]
    return lease


def test_it_leaves_no_trace_and_its_arrays_and_class_are_freed(engine, world, lit):
    with columns_of(world, code().Spark) as columns:
        held = weakref.ref(columns.x.base), weakref.ref(code().Spark)
    del columns
    engine.features.reload("sparks")
    lit.close()
    gc.collect()
    assert [each() for each in held] == [None, None]
    assert [line for line in world.ledger() if line.feature == "sparks"] == []


def test_a_row_that_left_keeps_nothing_alive_beside_those_that_stay(world, scope, lit):
    gone = weakref.ref(world.actors(code().Spark)[-1])
    gone().destroy()
    gc.collect()
    assert gone() is None


def test_it_passes_the_check(write):
    assert check_feature(write("sparks", ADDS, code=CODE), seconds=0.2) == []


def test_a_patch_changes_what_was_declared_and_keeps_what_was_played(engine, write):
    files = {
        "pawns/one.toml": 'components = [{ type = "sparks:Spark", speed = 120 }]',
        "experiences/fly.toml": 'pawn = "sparks/one"',
    }
    patch = 'patches."sparks/one".components."sparks:Spark".speed = 600'
    engine.features.register(write("sparks", files=files, code=CODE))
    game = engine.open("?experience=sparks/fly")
    player = game.add_player("Ada")
    game.advance(ticks=1)
    with engine.features.activate(write("fast", patch), game.world):
        game.advance(ticks=1)
    game.advance(ticks=1)
    assert player.pawn[code().Spark].x == 14


def test_a_reload_adds_and_removes_fields_and_a_failed_one_goes_back(engine, game, write, lit):
    world = game.world
    world.spawn(world.scope_of("sparks"), Actor, code().Spark(50, 60))
    write("sparks", ADDS, code=CODE.replace("    age: int = 0", "    age: int = 0\n    y: int = 7"))
    engine.features.reload("sparks")
    game.advance(ticks=1)
    with columns_of(world, code().Spark) as columns:
        assert (set(columns.y), xs(world)) == ({7}, [4, 4, 51])
    write("sparks", ADDS, code=CODE)
    engine.features.reload("sparks")
    broken = "    age: int = 0\n    def begin_play(self, scope): self.x = 1 / 0"
    write("sparks", ADDS, code=CODE.replace("    age: int = 0", broken))
    with pytest.raises(FeatureError, match="division by zero"):
        engine.features.reload("sparks")
    write("sparks", ADDS, code=CODE.replace("x: float = replicated(0.0)", "x: int = 0"))
    with pytest.raises(FeatureError, match=r"Spark\.x holds ints"):
        engine.features.reload("sparks")
    game.advance(ticks=1)
    assert (xs(world), hasattr(code().Spark, "y"), world.faults) == ([6, 6, 52], False, [])


def test_a_feature_that_fails_to_go_in_leaves_the_rows_as_they_were(engine, game, add, lit):
    before = game.state_hash()
    with pytest.raises(FeatureError, match="out of fuel"):
        engine.features.activate(add("dud", actions=['{ type = "kit:Boom" }']), game.world)
    assert game.state_hash() == before
    game.advance(ticks=1)
    assert xs(game.world) == [4, 4]


def test_an_error_stops_that_class_alone_and_is_one_fault_of_its_feature(game, world, scope, lit):
    glow = world.spawn(scope, Actor, code().Glow())[code().Glow]
    glow.actor[code().Spark].age = 1000
    game.advance(ticks=3)
    (fault,) = world.faults
    assert (fault.feature, fault.message) == ("sparks", "Spark.tick: RuntimeError: burnt out")
    assert (xs(world), glow.ticks, glow.actor[code().Spark].ready) == ([2, 2, 0], 3, False)


def test_an_error_is_reported_though_its_tick_ended_every_row(engine, game, world, write):
    with engine.features.activate(write("sparks", code=CODE), world):
        world.spawn(world.scope_of("sparks"), Actor, code().Spark(age=2000))
        game.advance(ticks=1)
    assert [each.feature for each in world.faults] == ["sparks"]


def test_a_loaded_save_and_a_replay_go_on_exactly_as_the_game_did(engine, write):
    game = engine.open("", enable=[url := write("sparks", DOOR, code=CODE)])
    record(game, "one.replay")
    game.advance(ticks=40)
    save(game, "one.save")
    loaded = load(engine, "one.save")
    assert loaded.state_hash() == game.state_hash()
    for _ in range(20):
        game.advance(ticks=1)
        loaded.advance(ticks=1)
        with columns_of(loaded.world, code().Queuer) as columns:  # Looking changes nothing.
            ids = [each.actor.id for each in columns]
    assert ids != sorted(ids)
    assert loaded.state_hash() == (expected := game.state_hash())
    columns[0].x += 1e-9
    assert loaded.state_hash() != expected
    game.close()
    with Engine() as other:
        other.features.register(url)
        again = open_replay(other, "one.replay")
        advance_until(again, lambda: again.ended)
        assert (again.success, again.state_hash()) == (True, expected)


def test_an_old_save_takes_a_new_default(engine, write):
    adds = 'actions = [{ type = "AddComponents", to = "GameMode", components = ["sparks:Spark"] }]'
    game = engine.open("", enable=[write("sparks", adds, code=CODE)])
    game.advance(ticks=1)
    save(game, "one.save")
    write("sparks", adds, code=CODE.replace("speed: float = 60", "speed: float = 5"))
    engine.features.reload("sparks")
    (actor,) = load(engine, "one.save").world.actors(code().Spark)
    assert actor[code().Spark] == code().Spark(1, 5)


def test_a_kept_actor_takes_its_row_along_on_travel(engine, write):
    url = write("sparks", files={"maps/a.toml": "", "maps/b.toml": ""}, code=CODE)
    engine.features.register(url)
    game = engine.open("/sparks/a")
    game.world.spawn(game.world.scope, Actor, code().Spark(100))
    game.world.spawn(game.world.scope, Actor, code().Spark()).keep(game.world.scope)
    game.advance(ticks=2)
    game.travel("/sparks/b", seamless=True)
    advance_until(game, lambda: game.map == "/sparks/b")
    (before,) = xs(game.world)
    game.advance(ticks=1)
    assert 2 <= before == xs(game.world)[0] - 1 < 100


def test_replicated_fields_reach_a_client_where_only_some_classes_tick(write):
    url = write("sparks", code=CODE)
    with ExitStack() as stack:
        lan = Lan(stack)
        world = lan.serve("", enable=[url]).world
        client = lan.join(enable=[url])[0].world
        spark, glow = code().Spark, code().Glow
        motes = [world.spawn(world.scope, code().Mote, spark(), glow(n)) for n in range(3)]
        lan.step(6)
        motes[0].destroy()
        with columns_of(world, glow) as glows, columns_of(world, spark) as sparks:
            glows.size *= 10
            sparks.speed, sparks.x = 0, [0.5, 1.5]
        lan.until(lambda: [each[spark].x for each in client.actors(spark)] == [0.5, 1.5])
        with columns_of(client, glow) as glows, columns_of(client, spark) as sparks:
            assert (glows.size.tolist(), glows.ticks.min() > 0, len(sparks)) == ([10, 20], True, 0)
        assert lan.faults() == []
