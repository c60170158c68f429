"""One more of a thing takes as many calls among many as among few, and gives the same results."""

import math
import random
import sys
from dataclasses import dataclass
from functools import reduce
from operator import mul

import pytest

from gamefeatures import Actor, Component, Effect, FromAttribute, Modifier, TagQuery


@dataclass
class Pair:
    first: object
    second: object


@dataclass
class Dial(Component):
    value: object = None


def calls_of(work):
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += event == "call"

    earlier = sys.getprofile()
    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(earlier)
    return count


@pytest.mark.parametrize(
    "keys",
    [
        {"stacking": "target"},
        {"stacking": "target", "stack_limit": 5},
        {"active_if": TagQuery(any=["Fast"], none=["Stunned"]), "grants": ["Fast.Very"]},
        {"immune_to": ["Slow"], "removes": ["Cold"], "tags": ["Warm"]},
    ],
)
def test_an_effect_costs_the_same_among_many(world, player, keys):
    abilities = player.pawn.abilities
    abilities.add_attributes(world.scope, speed=1, strength=2)
    player.pawn.tags.add(world.scope, "Fast")
    modifiers = [
        Modifier("speed", "add", 1),
        Modifier("speed", "multiply", 1.5),
        Modifier("speed", "percent", FromAttribute("strength", "target")),
    ]

    def add():
        scope = world.scope.child()
        abilities.apply(scope, Effect(modifiers=modifiers, duration=math.inf, **keys))
        return scope.close

    counts = []
    for many in (16, 48):
        for _ in range(many):
            add()
        counts.append(calls_of(lambda: add()()))
    assert counts[1] <= counts[0]


def test_a_rule_and_an_override_cost_the_same_among_many(world):
    dial = world.spawn(world.scope, Actor, Dial()).get(Dial)

    def add(scope):
        world.each(scope, Actor, lambda actor, scope: None)
        world.override(scope, dial, value=scope)
        return scope.close

    counts = []
    for many in (4, 40):
        for _ in range(many):
            add(last := world.scope.child())
        counts.append(calls_of(lambda: add(world.scope.child())()))
        assert dial.value is last
    assert counts[1] == counts[0]


@pytest.mark.parametrize("patch", ["", 'patches."base/settings".size.add = 1'])
def test_a_lease_on_top_costs_the_same_among_many(engine, world, write, patch):
    text = f'requires = ["base"]\n{patch}'
    *names, top = (engine.features.register(write(f"m{n:02}", text)) for n in range(30))
    engine.features.register(write("base", "settings.size = 1"))
    engine.features.activate(engine.features.register(write("zoo")), world)
    counts = []
    for some in (names[:4], names[4:]):
        for name in some:
            engine.features.activate(name, world)
        engine.features.activate(top, world).close()
        counts.append(calls_of(lambda: engine.features.activate(top, world).close()))
    assert counts[1] - counts[0] <= (12 if patch else 0)  # A binary search takes three more steps.


def test_a_player_who_leaves_captures_only_the_actors_that_refer_to_them(game, world):
    pawn = (player := game.add_player("Bo", identity="bo")).pawn
    values = pawn, {"a": [(1, Dial), Pair(0, pawn)]}, {pawn: 1}, pawn.add(world.scope, Dial())
    dials = [world.spawn(world.scope, Actor, Dial(each)).get(Dial) for each in (*values, pawn)]
    world.override(world.scope, dials[-1], value=None)
    shot = world.spawn(world.scope, Actor, owner=pawn)
    player.destroy()
    pawn = game.add_player("Bo", identity="bo").pawn
    assert dials[0].value is dials[1].value["a"][1].second is shot.owner is pawn
    assert pawn in dials[2].value
    assert dials[4].value is pawn
    assert dials[3].value is pawn.get(Dial)

    counts = []
    for many in (1, 50):
        for _ in range(many):
            world.spawn(world.scope, Actor, Dial(1))
        counts.append(calls_of(game.add_player("Cy", identity=str(many)).destroy))
    assert counts[1] - counts[0] <= 2 * 50


def test_a_value_depends_only_on_the_modifiers_that_are_there_to_the_last_bit(world, player):
    abilities, chance, present = player.pawn.abilities, random.Random(1), []
    abilities.add_attributes(world.scope, speed=0.1, strength=0.3)
    for _ in range(400):
        if present and chance.random() < 0.47:
            present.pop(chance.randrange(len(present)))[0].remove()
        else:
            op = chance.choice(["add", "percent", "multiply", "add_final"])
            number = chance.uniform(-2, 2) * (chance.choice([1, 1e17, 1e-17]) if op == "add" else 1)
            amount = chance.choice([number, FromAttribute("strength", "target", 7)])
            effect = Effect(modifiers=[Modifier("speed", op, amount)], duration=math.inf)
            value = number if amount is number else 7 * 0.3
            present.append((abilities.apply(world.scope, effect), op, value))
        add, percent, multiply, final = (
            sorted(value for _, own, value in present if own == op)
            for op in ("add", "percent", "multiply", "add_final")
        )
        value = math.fsum([0.1, *add]) * (1 + math.fsum(percent) / 100) * reduce(mul, multiply, 1.0)
        assert abilities.value("speed") == math.fsum([value, *final])


@pytest.mark.parametrize("tie", ["before", "optional"])
def test_patches_follow_the_order_as_leases_come_and_go(engine, game, write, tie):
    chance, names, held = random.Random(2), [f"m{n}" for n in range(8)], []
    engine.features.register(write("base", "settings.names = []"))
    for at, name in enumerate(chance.sample(names, len(names))):
        key = ("optional", tie, "", "")[at % 4]
        ties = f"{key} = {chance.sample(names, 2)}" if key else ""
        patch = f'patches."base/settings".names.add = ["{name}"]'
        engine.features.register(write(name, f'requires = ["base"]\n{ties}\n{patch}'))
    engine.features.activate("base", game.world)
    for _ in range(50):
        if held and chance.random() < 0.45:
            held.pop(chance.randrange(len(held))).close()
        else:
            held.append(engine.features.activate(chance.choice(names), game.world))
        expected = [each.name for each in engine.explain(enable=game.features).features]
        assert ["base", *game.world.settings["base"]["names"]] == game.features == expected
