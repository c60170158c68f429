"""Actors with no hooks take a shorter path, which must be impossible to tell from the long one."""

import random
from dataclasses import dataclass

import pytest

from gamefeatures import Actor, AddComponents, Component
from gamefeatures.world.shortcuts import Shortcuts


@dataclass
class Badge(Component):
    rank: int = 0


@dataclass
class Clock(Component):
    ticks: int = 0

    def tick(self, dt):
        self.ticks += 1


@dataclass
class Hooked(Component):
    def begin_play(self, scope):
        self.actor.tags.add(scope, "Hooked")


def history(engine, seed):
    game, dice, seen = engine.open(), random.Random(seed), []
    world = game.world
    scopes, kinds = [world.scope.child()], [Badge, Clock, Hooked]

    def new_scope():
        scopes.append(world.scope.child())
        return scopes[-1]

    def spawn():
        parts = [cls() for cls in dice.sample(kinds, dice.randint(0, 2))]
        world.spawn(dice.choice(scopes), Actor, *parts, position=(dice.random(), 0))

    def supply():
        to, component = dice.choice([(Actor, Badge()), (Actor, Clock()), (Badge, Clock())])
        AddComponents(to=to, components=(component,)).add_to_world(world, new_scope())

    def with_an_actor(call):
        return lambda: call(dice.choice(world.actors())) if world.actors() else None

    steps = [
        *[spawn] * 4,
        supply,
        *[lambda: len(scopes) > 1 and scopes.pop(dice.randrange(1, len(scopes))).close()] * 2,
        lambda: game.advance(ticks=1),
        lambda: world.each(new_scope(), dice.choice(kinds), lambda a, s: seen.append(a.id)),
        with_an_actor(Actor.destroy),
        with_an_actor(lambda actor: actor.add(new_scope(), dice.choice(kinds)())),
    ]
    for _ in range(150):
        dice.choice(steps)()
        members = [[actor.id for actor in world.actors(cls)] for cls in (Actor, *kinds)]
        seen.append((members, game.state_hash(), world.ledger(), len(world.faults)))
    return seen


@pytest.mark.parametrize("seed", range(5))
def test_the_shortcuts_leave_the_world_as_the_general_path_would(engine, monkeypatch, seed):
    quick = history(engine, seed)
    monkeypatch.setattr(Shortcuts, "spawn", lambda *arguments: None)
    monkeypatch.setattr(Shortcuts, "destroy", lambda *arguments: False)
    monkeypatch.setattr(Shortcuts, "supply", lambda self, actors, *rest: actors)
    monkeypatch.setattr(Shortcuts, "withdraw", lambda self, kind, holders, served: served)
    assert quick == history(engine, seed)
