"""Values that would make one tick last for ever, or overflow."""

import math

import pytest

from gamefeatures import (
    Ability,
    Attribute,
    DataError,
    Effect,
    FeatureError,
    FromAttribute,
    GameFeaturesError,
    Modifier,
)


@pytest.fixture
def abilities(player):
    return player.pawn.abilities


def lasting(*modifiers):
    return Effect(modifiers=modifiers, duration=math.inf)


def test_a_period_below_a_millisecond_is_refused(engine, add, world, scope):
    with pytest.raises(DataError, match=r"0\.001 s or more"):
        Effect(duration=1, period=1e-6)
    with pytest.raises(GameFeaturesError, match=r"0\.001 s or more"):
        world.every(scope, 1e-6, print)
    name = add("hum", files={"effects/hum.toml": "duration = 1\nperiod = 1e-6"})
    with pytest.raises(FeatureError, match=r"hum\.toml: `period`: .*0\.001"):
        engine.features.activate(name)


@pytest.mark.parametrize(("seconds", "least", "most"), [(0.001, 1000, 1000), (1e-6, 60, 3000)])
def test_a_loop_of_waits_keeps_time_down_to_a_millisecond(
    game, scope, abilities, seconds, least, most
):
    rounds = []

    class Hum(Ability):
        async def run(self, scope):
            while True:
                await self.wait(seconds)
                rounds.append(1)

    abilities.grant(scope, Hum())
    abilities.start("Hum")
    game.advance(seconds=1)
    assert least <= len(rounds) <= most


def test_an_ability_that_never_lets_time_pass_is_a_fault(game, scope, abilities):
    class Spin(Ability):
        async def run(self, scope):
            while True:
                await self.until_tag("Busy", present=False)

    abilities.grant(scope, Spin())
    abilities.start("Spin")
    assert "10,000 things in a row" in game.world.faults[0].message


def test_a_long_chain_of_limits_is_refused_and_leaves_nothing(world, scope, abilities):
    def chain(length):
        return {f"a{n}": Attribute(length - n, max=f"a{n + 1}") for n in range(length)}

    before = world.ledger()
    with pytest.raises(DataError, match="more than the limit of 100 others"):
        abilities.add_attributes(scope, **chain(2000))
    assert (world.ledger(), dict(abilities.attributes)) == (before, {})
    abilities.add_attributes(scope, **chain(101))
    assert abilities.value("a0") == 1


def test_an_effect_that_makes_too_long_a_chain_is_a_fault_and_ends(world, scope, abilities):
    abilities.add_attributes(scope, **{f"a{n}": 1 for n in range(200)})
    links = (Modifier(f"a{n}", "add", FromAttribute(f"a{n + 1}", "target")) for n in range(199))
    assert abilities.apply(scope, lasting(*links)).ended
    assert "limit of 100" in world.faults[0].message
    assert set(abilities.attributes.values()) == {1}


def test_an_attribute_that_is_reached_in_many_ways_is_derived_once(scope, abilities):
    ladder = {f"a{n}": Attribute(n, min=f"a{n + 1}", max=f"a{n + 1}") for n in range(90)}
    abilities.add_attributes(scope, **ladder)
    assert abilities.value("a0") == 89


def test_modifiers_never_make_an_attribute_infinite(scope, abilities):
    abilities.add_attributes(scope, might=10)
    huge = Modifier("might", "multiply", 1e300)
    abilities.apply(scope, lasting(huge, huge))
    assert abilities.value("might") == 1e300
    abilities.apply(scope, lasting(Modifier("might", "multiply", 0)))
    assert abilities.value("might") == 0
    with pytest.raises(DataError, match="must stay finite"):
        abilities.apply(scope, Effect(modifiers=[huge]))
