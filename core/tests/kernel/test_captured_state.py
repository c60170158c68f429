"""Capturing what play changed, and restoring it in the same world or in another."""

import enum
import sys
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
import pytest

from gamefeatures import (
    Actor,
    Component,
    FeatureError,
    WorldAction,
    transient,
)
from gamefeatures.kernel.state.capture import Capture, capture, state_hash
from gamefeatures.kernel.state.records import State, StateData
from gamefeatures.kernel.state.restore import restore


class Walls(enum.Flag):
    NORTH = 1
    SOUTH = 2


class Spot(NamedTuple):
    x: int
    near: Any = None


@dataclass(eq=False)
class Room:
    doors: list = field(default_factory=list)


@dataclass
class Box(Component):
    value: Any = 0
    shown: int = transient(0)


@dataclass
class Fuse(Component):
    sparks: int = 0

    def begin_play(self, scope):
        self.world.after(scope, 1, self.spark)
        self.world.after(scope, 3, self.actor.destroy)

    def spark(self):
        self.sparks += 1


class Furnish(WorldAction):
    def add_to_world(self, world, scope):
        for x in range(3):
            world.spawn(scope, Actor, Box(), Fuse(), position=(x, 0))


class Vandalise(WorldAction):
    def add_to_world(self, world, scope):
        first, second, *_ = world.actors(Box)
        first.destroy()
        second[Box].value, second.position = world.random.random(), (9, 9)
        world.after(world.scope_of("mod1"), 1, second[Fuse].spark)
        world.spawn(world.scope, Actor)
        raise ValueError("a slip")


def boxes(world):
    return {actor.position: actor[Box].value for actor in world.actors(Box)}


def test_only_what_differs_from_the_declaration_is_captured(game, world, feature):
    game.activate(feature(Furnish))
    first, second, third = world.actors()
    first.destroy()
    second[Box].value, second[Box].shown, third.position = 5, 1, (7, 7)
    data = capture(world).data
    assert data.gone == {
        "mod1/feature.toml/{test_captured_state.Furnish}/{gamefeatures.Actor}": "mod1"
    }
    assert [each.position for each in data.actors] == [msgspec.UNSET, (7, 7)]
    fields = [part.fields for each in data.actors for part in each.components.values()]
    assert fields == [{"value": 5}, {}, {}, {}]


def test_a_state_is_plain_data_that_another_world_can_take(game, world, feature, new_game):
    game.activate(folder := feature(Furnish))
    first, second, third = world.actors()
    first.destroy()
    second[Box].value = [third, third[Box]]
    world.spawn(world.scope_of("mod1"), Actor, Box(second), position=(5, 5))
    game.advance(seconds=2)
    stored = msgspec.msgpack.encode(Capture(world.kernel, False, "elsewhere").state().data)
    other = new_game(seed=2)
    # A save would find a feature's classes by name. These are the test's own.
    state = State(msgspec.msgpack.decode(stored, type=StateData), classes=capture(world).classes)
    with restore(other.world, state):
        other.activate(folder)
    one, two, three = other.world.actors()
    assert boxes(other.world) == {(1, 0): [two, two[Box]], (2, 0): 0, (5, 5): one}
    assert ([one.id, three.id], state_hash(other.world)) == ([2, 4], state_hash(world))
    other.advance(ticks=59)
    assert (one.alive, one[Fuse].sparks) == (True, 1)
    other.advance(ticks=1)
    assert other.world.actors() == [three]


def test_a_refused_feature_leaves_no_damage_chance_or_id_behind(game, world, feature):
    game.activate(feature(Furnish))
    game.advance(seconds=2)
    before = state_hash(world), world.actors(), world.ledger()
    with pytest.raises(FeatureError, match="a slip"):
        game.activate(feature(Vandalise))
    assert (state_hash(world), world.actors(), world.ledger()) == before
    assert world.spawn(world.scope, Actor).id == 4


def loop():
    room = Room()
    room.doors += [room, Room([room])]
    return room


@pytest.mark.parametrize(
    "value",
    [
        {(1, 2): [b"a", 1.5, None], "set": {1, "b"}},
        [Walls(0), Walls.NORTH | Walls.SOUTH, Walls, Spot(1, Spot(2))],
        (deque([1], maxlen=3), Counter("aab"), frozenset("xy"), defaultdict(list, a=[1])),
    ],
    ids=["containers", "classes", "collections"],
)
def test_a_value_comes_back_equal_and_of_its_type(world, scope, value):
    box = world.spawn(scope, Actor, Box(value))[Box]
    state, box.value = capture(world, whole=True), None
    with restore(world, state):
        pass
    assert (box.value, [*map(type, box.value)]) == (value, [*map(type, value)])


def test_values_that_hold_themselves_or_are_very_deep_come_back(world, scope):
    chain = None
    for _ in range(5000):
        chain = [chain]
    first, second = (world.spawn(scope, Actor, Box(each))[Box] for each in (loop(), chain))
    state, first.value, second.value = capture(world, whole=True), None, None
    with restore(world, state):
        pass
    assert first.value.doors[0] is first.value.doors[1].doors[0] is first.value
    assert second.value is chain


def test_an_array_is_state(world, scope):
    numpy = pytest.importorskip("numpy")
    box = world.spawn(scope, Actor, Box(numpy.zeros((2, 3), "float32")))[Box]
    state, before = capture(world), state_hash(world)
    box.value[1, 2] = 4
    assert state_hash(world) != before
    with restore(world, state):
        pass
    assert (state_hash(world), box.value.shape, box.value.dtype) == (before, (2, 3), "float32")


def test_the_hash_covers_the_time_that_timers_have_left(new_game):
    hashes = set()
    for seconds in (1, 2):
        world = new_game().world
        world.after(world.scope, seconds, world.spawn(world.scope, Actor).destroy)
        hashes.add(state_hash(world))
    assert len(hashes) == 2


def test_a_timer_can_be_set_for_a_time(game, world, scope, log):
    game.advance(ticks=7)
    for time in (1.0, 0.0):
        world.at(scope, time, lambda: log.append(world.ticks))
    game.advance(seconds=2)
    assert log == [8, 60]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_overrides_stack_and_come_out_in_any_order(world, scope, order):
    box, scopes = world.spawn(scope, Actor, Box(1))[Box], [scope.child(), scope.child()]
    for each, value in zip(scopes, (2, 3), strict=True):
        world.override(each, box, value=value)
    assert box.value == 3
    scopes[order[0]].close()
    assert box.value == (3, 2)[order[0]]
    scopes[order[1]].close()
    assert box.value == 1


def test_an_override_is_no_part_of_the_state_and_what_play_assigns_is(world, scope):
    box = world.spawn(scope, Actor, Box(1))[Box]
    before = capture(world)
    with scope.child() as spell:
        world.override(spell, box, value=2)
        assert capture(world) == before
        box.value = 7
    assert box.value == 7
    with pytest.raises(KeyError, match='Did you mean "value"'):
        world.override(scope, box, valeu=2)


def test_chains_of_any_length_come_out(world, scope):
    inner, leader = scope, world.spawn(scope, Actor, position=(0, 0))
    head = leader
    for _ in range(sys.getrecursionlimit()):
        follower = world.spawn(inner, Actor)
        follower.attach(scope, leader, (1, 0))
        inner, leader = follower.scope.child(), follower
    head.position = (0, 5)
    assert (leader.position, bool(world.ledger())) == ((sys.getrecursionlimit(), 5), True)
    scope.close()
    assert (world.actors(), world.ledger(), world.faults) == ([], [], [])


def test_an_actor_equals_only_itself(world, scope):
    @dataclass
    class Coin(Actor):
        value: int = 1

    assert len({world.spawn(scope, Coin), world.spawn(scope, Coin)}) == 2
