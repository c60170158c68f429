"""A change that runs no plugin's code captures no state. These are the edges of that."""

import sys
from dataclasses import dataclass, field

import pytest

from gamefeatures import Actor, AddComponents, Component, FeatureError, hookimpl


def spend():
    sys.modules["kit"].log[0].coins -= 1


@dataclass
class Purse(Component):
    coins: int = 100


@dataclass
class Watched(Component):
    secret: int = 0

    def __getattribute__(self, name):
        if name == "secret":
            sys.modules["kit"].log.append("read")
        return super().__getattribute__(name)


@dataclass
class Badge(Component):
    rank: int = 0

    def tick(self, dt):
        self.rank += 1


@dataclass
class PostInit(Component):
    def __post_init__(self):
        spend()


@dataclass
class OwnInit(Component):
    def __init__(self):
        spend()


@dataclass
class Factory(Component):
    made: None = field(default_factory=spend, init=False)


class Spending:
    def __get__(self, component, cls):
        return 0

    def __set__(self, component, value):
        spend()


@dataclass
class Described(Component):
    rank: int = Spending()


class Ending(Component):
    def end_play(self, reason):
        spend()


class Followed(Component):
    pass


class Awaited(Component):
    pass


class Waiter(Component):
    waits_for = (Awaited,)

    def begin_play(self, scope):
        spend()


class Meddling(AddComponents):
    def add_to_world(self, world, scope):
        spend()


@pytest.fixture
def add(engine, write, log):
    """Register a feature that has only these actions."""
    return lambda name, actions: engine.features.register(
        write(name, f"actions = [{', '.join(actions)}]")
    )


def giving(component, action="AddComponents", rank=None):
    value = f'"@:{component}"' if rank is None else f'{{ type = "@:{component}", rank = {rank} }}'
    return f'{{ type = "{action}", to = "@:Purse", components = [{value}] }}'


def test_a_change_that_runs_no_code_reads_no_field(engine, add, game, world, scope, log):
    actor = world.spawn(scope, Actor, Purse(), Watched())
    add("badges", actions=[giving("Badge")])
    add("endings", actions=[giving("Ending")])
    with engine.features.activate("badges", world):
        game.advance(ticks=2)
        assert (actor[Badge].rank, actor[Badge].ready) == (2, True)
    game.set_experience(enable=["badges"])
    assert (log, actor[Badge].rank) == ([], 0)
    game.set_experience(enable=["badges", "endings"])
    assert "read" in log
    log[:] = [actor[Purse]]
    game.set_experience(disable=["badges", "endings"])
    assert (log, Badge in actor) == ([Purse(99)], False)


def test_a_refused_change_leaves_the_world_as_it_was_whatever_code_it_set_off(
    engine, add, game, world, scope, log
):
    log.append(world.spawn(scope, Actor, Purse(), Waiter())[Purse])
    world.each(scope, Followed, lambda actor, scope: spend())
    engine.features.activate(add("first", actions=[giving("Badge", rank=1)]), world)
    game.advance(ticks=3)
    kinds = ["PostInit", "OwnInit", "Factory", "Described", "Ending", "Followed", "Awaited"]
    for number, action in enumerate(
        [*map(giving, kinds), giving("Watched"), giving("Watched", "@:Meddling")]
    ):
        name = add(f"second{number}", actions=[action, giving("Badge", rank=2)])
        engine.features.load(name)  # That constructs a prototype.
        before = game.state_hash(), world.ledger()
        with pytest.raises(FeatureError, match="different values"):
            engine.features.activate(name, world)
        assert (game.state_hash(), world.ledger()) == before, action


class Observer:
    @staticmethod
    @hookimpl
    def gamefeatures_state_changed(name):
        if name == "base" and sys.modules["kit"].log:
            spend()


def test_what_an_observer_of_features_did_in_a_refused_change_is_taken_back(
    engine, write, game, world, scope, log
):
    badges = f"actions = [{giving('Badge', rank=1)}, {giving('Badge', rank=2)}]"
    engine.features.register(write("base"))
    engine.features.load(write("top", f'requires = ["base"]\n{badges}'))
    engine.features.load(write("observer", 'hooks = "@:Observer"'))
    log.append(world.spawn(scope, Actor, Purse())[Purse])
    with pytest.raises(FeatureError, match="different values"):
        engine.features.activate("top", world)
    assert log == [Purse(100)]


def test_a_feature_that_made_room_for_a_refused_one_has_its_state_back(add, game, world, scope):
    actor = world.spawn(scope, Actor, Purse())
    add("old", actions=[giving("Badge", rank=1)])
    add("new", actions=[giving("Badge", rank=2), giving("Badge", rank=3)])
    game.set_experience(enable=["old"])
    game.advance(ticks=5)
    with pytest.raises(FeatureError, match="different values"):
        game.set_experience(enable=["new"], disable=["old"])
    assert actor[Badge].rank == 6


class Counting(Component):
    def initialize(self):
        sys.modules["kit"].log.append(("initialize", len(self.world.actors(Counting))))

    def begin_play(self, scope):
        sys.modules["kit"].log.append("begin")


def test_components_with_hooks_come_one_actor_at_a_time(engine, add, world, scope, log):
    for _ in range(2):
        world.spawn(scope, Actor, Purse())
    engine.features.activate(add("counts", actions=[giving("Counting")]), world)
    assert log == [("initialize", 1), "begin", ("initialize", 2), "begin"]
