import gc
import math
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamefeatures import (
    Ability,
    AbilitySet,
    Attribute,
    AttributeChanged,
    ByLevel,
    DataError,
    Effect,
    Engine,
    FeatureError,
    FromAttribute,
    FromCaller,
    GameFeaturesError,
    Modifier,
    Pawn,
    TagQuery,
)


def effect(op="add", amount=10, attribute="speed", duration=math.inf, priority=0, **keys):
    return Effect(modifiers=[Modifier(attribute, op, amount, priority)], duration=duration, **keys)


@pytest.fixture
def abilities(world, player):
    player.pawn.abilities.add_attributes(world.scope, speed=100)
    return player.pawn.abilities


@pytest.fixture
def speed(abilities):
    return lambda: abilities.value("speed")


@pytest.mark.parametrize(
    ("modifiers", "value"),
    [
        ([("percent", 50), ("percent", 50)], 200),
        ([("multiply", 0.5), ("multiply", 0.5)], 25),
        ([("add", 20), ("percent", 100), ("multiply", 0.5), ("add_final", 5)], 125),
    ],
)
def test_modifiers_combine_and_leave(abilities, scope, speed, modifiers, value):
    for op, amount in modifiers:
        abilities.apply(scope, effect(op, amount))
    assert (speed(), abilities.base("speed")) == (value, 100)
    scope.close()
    assert speed() == 100


def test_the_override_of_highest_priority_holds_then_the_newest(abilities, scope, speed):
    abilities.apply(scope, effect("add", 1000))
    overrides = [abilities.apply(scope, effect("override", n, priority=n % 2)) for n in (1, 3, 4)]
    seen = []
    for index in (1, 0, 2):
        seen.append(speed())
        overrides[index].remove()
    assert [*seen, speed()] == [3, 1, 4, 1100]


def test_a_lasting_modifier_waits_for_its_attribute(abilities, world, scope):
    abilities.apply(world.scope, effect(attribute="luck"))
    with pytest.raises(KeyError, match='no attribute "luck"'):
        abilities.value("luck")
    abilities.add_attributes(scope, luck=1)
    assert abilities.value("Luck") == 11


def test_an_instant_effect_changes_the_base_for_good(abilities, scope, speed):
    assert abilities.apply(scope, effect("percent", 50, duration=None)).ended
    scope.close()
    assert (speed(), abilities.base("speed"), abilities.effects) == (150, 150, [])


def test_a_timed_effect_ends_on_time(game, abilities, scope, speed):
    active = abilities.apply(scope, effect(duration=1))
    game.advance(ticks=59)
    assert (speed(), active.remaining) == (110, pytest.approx(1 / 60))
    game.advance(ticks=1)
    assert (speed(), active.ended) == (100, True)


@pytest.mark.parametrize(("on_application", "ticks"), [(False, 3), (True, 4)])
def test_a_periodic_effect_ticks_also_at_expiry(
    game, abilities, scope, speed, on_application, ticks
):
    abilities.apply(scope, effect(duration=3, period=1, tick_on_application=on_application))
    game.advance(seconds=10)
    assert speed() == 100 + 10 * ticks


def test_limits_hold_and_a_falling_limit_can_be_undone(abilities, scope):
    abilities.add_attributes(scope, top=100, health=Attribute(100, min=0, max="top"))
    curse = abilities.apply(scope, effect("add", -60, "top"))
    assert abilities.value("health") == 40
    abilities.apply(scope, effect("add", 10, "health", None))
    curse.remove()
    assert abilities.value("health") == 100
    for amount, health in [(500, 100), (-30, 70), (-500, 0), (5, 5)]:
        abilities.apply(scope, effect("add", amount, "health", None))
        assert abilities.value("health") == health


def test_changes_are_told_in_order_with_their_cause(world, abilities, scope, player, log):
    abilities.on_change(scope, "speed", lambda c: c.new == 110 and abilities.set_base("speed", 7))
    world.on(scope, AttributeChanged, log.append)
    player.pawn.tags.add(scope, "Angry")
    abilities.apply(scope, effect(duration=None), source=player.pawn)
    abilities.apply(scope, effect(amount=0))
    assert [(change.old, change.new) for change in log] == [(100, 110), (110, 7)]
    assert (log[0].cause.source, log[0].cause.source_tags) == (player.pawn, ("Angry",))


def test_two_owners_share_an_equal_attribute_and_not_another(abilities, scope, speed):
    abilities.set_base("speed", 5)
    abilities.add_attributes(scope, speed=100)
    with pytest.raises(GameFeaturesError, match="different values"):
        abilities.add_attributes(scope, luck=1, speed=1)
    scope.close()
    assert abilities.attributes == {"speed": 5}


@pytest.mark.parametrize(
    ("stacking", "stacks", "value"),
    [("separate", [1] * 5, 150), ("source", [3, 1], 140), ("target", [3], 130)],
)
def test_stacking(world, abilities, scope, speed, stacking, stacks, value):
    one, other = world.spawn(scope, Pawn), world.spawn(scope, Pawn)
    limit = None if stacking == "separate" else 3
    for source in (one, one, one, one, other):
        abilities.apply(scope, effect(stacking=stacking, stack_limit=limit), source=source)
    assert ([active.stacks for active in abilities.effects], speed()) == (stacks, value)


@pytest.mark.parametrize(("refresh", "value"), [(True, 120), (False, 100)])
def test_a_stack_may_refresh_its_duration(game, abilities, scope, speed, refresh, value):
    for _ in range(2):
        abilities.apply(scope, effect(duration=2, stacking="target", refresh=refresh))
        game.advance(seconds=1.5)
    assert speed() == value


def test_each_owner_takes_back_only_its_own_layer_of_a_stack(world, abilities, scope, speed):
    for owner in (world.scope, scope):
        abilities.apply(owner, effect(stacking="target", stack_limit=1))
    scope.close()
    assert speed() == 110


@pytest.mark.parametrize(
    ("amount", "gain"),
    [
        (ByLevel((1, 2, 3)), 2),
        (ByLevel((1,)), 1),
        (FromAttribute("power", scale=2), 14),
        (FromAttribute("speed", of="target", scale=0.5), 50),
        (FromAttribute("absent"), 0),
        (FromCaller("charge", scale=-1), -4),
        (FromCaller("other", default=9), 9),
        (lambda cause: cause.level * cause.amounts["charge"], 8),
    ],
)
@pytest.mark.parametrize("duration", [None, 5])
def test_every_source_of_amounts(world, abilities, scope, speed, amount, gain, duration):
    source = world.spawn(scope, Pawn)
    source.abilities.add_attributes(scope, power=7)
    boost = effect(amount=amount, duration=duration)
    abilities.apply(scope, boost, source=source, level=2, amounts={"charge": 4})
    assert speed() == 100 + gain


def test_the_targets_attribute_is_followed_and_the_sources_is_not(world, abilities, scope, speed):
    source = world.spawn(scope, Pawn)
    for holder, of in [(source.abilities, "source"), (abilities, "target")]:
        holder.add_attributes(scope, power=1)
        abilities.apply(scope, effect(amount=FromAttribute("power", of)), source=source)
        holder.set_base("power", 10)
    assert speed() == 111
    source.destroy()
    source = holder = weakref.ref(source)
    gc.collect()
    assert (source(), speed()) == (None, 111)


@pytest.mark.parametrize(
    "amount", [FromCaller("charge"), lambda cause: math.nan, lambda cause: math.inf]
)
def test_an_unusable_amount_changes_nothing(world, abilities, scope, amount):
    abilities.apply(scope, effect(tags=["Old"]))
    before = world.ledger()
    with pytest.raises(DataError, match="amount"):
        abilities.apply(scope, effect(amount=amount, removes=["Old"]))
    assert world.ledger() == before


def test_a_periodic_function_that_raises_stops_only_its_effect(game, abilities, scope, speed):
    amounts = iter([1, 2, 3])
    abilities.apply(scope, effect(amount=lambda cause: next(amounts), period=1))
    game.advance(seconds=9)
    assert (speed(), len(game.world.faults), abilities.effects) == (105, 1, [])


def test_tags_gate_application(abilities, scope, player):
    gated = effect(apply_if=TagQuery(all=("Wet",), none=("Warm",)))
    assert abilities.apply(scope, gated) is None
    player.pawn.tags.add(scope, "Wet")
    assert abilities.apply(scope, gated) is not None


def test_tags_suspend_an_effect_while_its_time_runs_on(game, abilities, scope, player, speed):
    keys = {"active_if": TagQuery(none=("Frozen",)), "duration": 3}
    haste = abilities.apply(scope, effect(grants=["Hasted"], **keys))
    abilities.apply(scope, effect(amount=1, period=1, **keys))
    abilities.apply(scope, Effect(duration=1.5, grants=["Frozen"]))
    assert (haste.suspended, speed(), player.pawn.tags.has("Hasted")) == (True, 100, False)
    game.advance(seconds=2)
    assert (haste.suspended, speed(), player.pawn.tags.has("Hasted")) == (False, 111, True)
    game.advance(seconds=1)
    assert (haste.ended, speed()) == (True, 102)


def test_effects_that_keep_switching_each_other_are_a_fault_not_a_hang(world, abilities, scope):
    abilities.apply(scope, effect(grants=["A"], active_if=TagQuery(none=("B",))))
    abilities.apply(scope, effect(grants=["B"], active_if=TagQuery(all=("A",))))
    assert ("keep switching" in world.faults[0].message, len(abilities.effects)) == (True, 1)


def test_an_effect_does_not_keep_itself_in_force(abilities, world, scope, player, speed):
    abilities.apply(world.scope, effect(grants=["Fire.Big"], active_if=TagQuery(all=("Fire",))))
    player.pawn.tags.add(scope, "Fire")
    assert speed() == 110
    scope.close()
    assert (speed(), list(player.pawn.tags)) == (100, [])


def test_an_owner_that_leaves_a_stack_takes_its_refresh_along(world, abilities, scope):
    timed = effect(duration=FromCaller("seconds"), stacking="target")
    for owner, seconds in [(world.scope, 2), (scope, 1000)]:
        stack = abilities.apply(owner, timed, amounts={"seconds": seconds})
    scope.close()
    assert (stack.stacks, stack.remaining) == (1, 2)


def test_a_states_effect_does_not_keep_a_dead_pawn_alive(game, scope, player):
    player.state.abilities.apply(scope, effect(grants=["Blessed"]), source=player.pawn)
    pawn = weakref.ref(player.pawn)
    game.respawn(player)
    gc.collect()
    assert pawn() is None


def test_immunity_keeps_effects_out_and_removal_ends_them(abilities, scope, speed):
    poison = effect(tags=["Harm.Poison"])
    abilities.apply(scope, poison)
    ward = abilities.apply(scope, Effect(duration=9, immune_to=["Harm"]))
    assert (abilities.apply(scope, poison), speed()) == (None, 110)
    abilities.apply(scope, Effect(removes=["Harm"]))
    assert (abilities.effects, speed()) == ([ward], 100)


class Fly(Ability):
    policy = "on_spawn"
    grants = ("Flying",)

    async def run(self, scope):
        await self.wait(math.inf)


def test_an_effect_grants_tags_and_abilities_while_it_lasts(game, abilities, scope, player):
    before = game.world.ledger()
    abilities.apply(scope, Effect(duration=1, grants=["Winged"], abilities=[Fly()]))
    assert list(player.pawn.tags) == ["Flying", "Winged"]
    game.advance(seconds=1)
    assert (Fly in abilities, game.world.ledger()) == (False, before)


def test_what_a_players_state_has_follows_it_from_pawn_to_pawn(game, scope, player):
    player.state.abilities.add_attributes(scope, luck=1)
    player.state.abilities.apply(scope, effect(attribute="luck", grants=["Blessed"]))
    player.pawn.abilities.apply(scope, effect("multiply", 2, "luck"))
    assert player.state.abilities.value("luck") == 22
    game.respawn(player)
    assert (player.pawn.abilities.value("luck"), list(player.pawn.tags)) == (11, ["Blessed"])


def test_cues_fall_back_to_the_parent_tag_and_change_nothing(game, world, abilities, scope, log):
    world.on_cue(scope, "Cue", lambda cue: log.append(("general", cue.tag, cue.phase)))
    with scope.child() as special:
        world.on_cue(special, "Cue.Fire", lambda cue: log.append(("fire", cue.tag, cue.phase)))
        abilities.apply(scope, effect(duration=1, period=1, cues=["Cue.Fire.Small"]))
    game.advance(seconds=1)
    assert log == [
        ("fire", "Cue.Fire.Small", "started"),
        ("general", "Cue.Fire.Small", "played"),
        ("general", "Cue.Fire.Small", "ended"),
    ]
    world.on_cue(scope, "Cue.Bad", lambda cue: 1 / 0)
    abilities.apply(scope, effect(duration=None, cues=["Cue.Bad"]))
    assert (abilities.value("speed"), len(world.faults)) == (120, 1)


def test_a_set_grants_attributes_then_abilities_then_effects(world, abilities, scope, log):
    class Look(Ability):
        policy = "on_spawn"

        def run(self, scope):
            log.append(self.abilities.value("luck"))

    before = world.ledger()
    whole = AbilitySet(
        attributes={"luck": 1}, abilities=(Look(),), effects=(effect(attribute="luck"),)
    )
    abilities.grant_set(scope, whole)
    assert (log, abilities.value("luck")) == ([1], 11)
    scope.close()
    with pytest.raises(DataError):
        abilities.grant_set(world.scope, AbilitySet(attributes={"luck": 1}, effects=("no/such",)))
    assert world.ledger() == before


def spark(cue):
    raise RuntimeError(f"{cue.tag} {cue.phase}")


DECLARED = """
    attributes = { mana = "", power = "" }
    tags = { "Status.Hasted" = "", "Input.Cast" = "", "Cue.Magic" = "" }
"""
MAGIC = {
    "effects/haste.toml": """
        duration = { by_level = [1, 2] }
        grants = ["Status.Hasted"]
        cues = ["Cue.Magic"]
        [[modifiers]]
        attribute = "power"
        op = "add"
        amount = { attribute = "mana", of = "target" }
    """,
    "ability_sets/mage.toml": """
        attributes = { mana = { base = 30, min = 0 } }
        [[abilities]]
        type = "Ability"
        name = "Haste"
        input = "Input.Cast"
        level = 2
        cost = { mana = 10 }
        cooldown = 5
        applies = ["magic/haste"]
    """,
}
GRANT_MAGIC = (
    '{ type = "AddAbilities", to = "Pawn", sets = ["magic/mage"], attributes = { power = 1 }, '
    "effects = [{ duration = inf, "
    'modifiers = [{ attribute = "power", op = "multiply", amount = 2 }] }] }'
)


def test_all_of_it_works_from_files_alone_and_leaves_whole(engine, add, game, player):
    cues = '{ type = "AddCues", cues = { Cue = "@:spark" } }'
    before = game.world.ledger()
    with engine.features.activate(add("magic", DECLARED, [GRANT_MAGIC, cues], MAGIC), game.world):
        player.press("Input.Cast")
        game.advance(seconds=1.5)
        assert player.pawn.abilities.attributes == {"mana": 20, "power": 42}
        assert list(player.pawn.tags) == ["Cooldown.Haste", "Status.Hasted"]
    assert (player.pawn.abilities.attributes, game.world.ledger()) == ({}, before)
    assert "Cue.Magic started" in game.world.faults[0].message


def test_a_rollback_brings_attributes_back_as_they_were(engine, add):
    game = engine.open(enable=[add("magic", DECLARED, [GRANT_MAGIC], MAGIC)])
    abilities = game.add_player("Ada").pawn.abilities
    abilities.set_base("mana", 3)
    hashed = game.state_hash()
    with pytest.raises(FeatureError):
        game.set_experience(
            enable=[add("wreck", 'conflicts = ["magic"]', ['{ type = "kit:Boom" }'])]
        )
    assert (abilities.value("mana"), game.state_hash()) == (3, hashed)
    abilities.set_base("mana", 4)
    assert game.state_hash() != hashed


def modifier(attribute="mana", op="add", amount="1"):
    return f'modifiers = [{{ attribute = "{attribute}", op = "{op}", amount = {amount} }}]'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (modifier("manna"), r'`modifiers\[0\].attribute`.*attribute "manna". Did you mean "mana"'),
        (modifier(op="multipy"), r'`modifiers\[0\].op`.*Did you mean "multiply"'),
        (modifier(amount="nan"), r"`modifiers\[0\].amount`: nan"),
        (modifier(amount="inf"), r"`modifiers\[0\].amount`"),
        (modifier(amount='{ attribute = "manna" }'), r"amount.attribute`.*manna"),
        (modifier(amount="{ by_level = [] }"), r"amount.by_level`"),
        ('duration = 1\ngrants = ["Status.Hastd"]', r'`grants\[0\]`.*Did you mean "Status.Hasted"'),
        ("duration = -1", "`duration`.*>= 0"),
        ("duration = { by_level = [1, -1] }", "`duration` must be zero or more"),
        ("duration = nan", "`duration`: nan"),
        ("duration = 1\nperiod = 0", "`period`"),
        ("period = 1", "`period` needs a `duration`"),
    ],
)
def test_a_bad_effect_is_refused_when_its_feature_loads(engine, add, text, message):
    with pytest.raises(FeatureError, match=f"magic/effects/bad.toml: .*{message}"):
        engine.features.load(add("magic", DECLARED, files={"effects/bad.toml": text}))


@pytest.mark.parametrize(
    "keys",
    [{"op": "plus"}, {"amount": math.nan}, {"duration": -1}, {"period": 0}, {"tags": ["a b"]}],
)
def test_a_bad_effect_is_refused_in_python_too(keys):
    with pytest.raises(DataError):
        effect(**keys)


amounts = st.floats(-1e3, 1e3) | st.builds(FromAttribute, st.sampled_from("ab"), st.just("target"))
modifiers = st.builds(
    Modifier,
    st.sampled_from("ab"),
    st.sampled_from(["add", "percent", "multiply", "add_final"]),
    amounts,
)


@st.composite
def effects(draw):
    # An effect may depend only on tags of a lower tier than it grants, so there is no paradox.
    tier = draw(st.integers(0, 2))
    condition = st.sampled_from([TagQuery(all=(f"T{tier - 1}",)), TagQuery(none=(f"T{tier - 1}",))])
    stacking = draw(st.sampled_from(["separate", "target"]))
    return Effect(
        duration=math.inf,
        modifiers=draw(st.lists(modifiers, max_size=3)),
        grants=[f"T{tier}.{draw(st.sampled_from('xy'))}"],
        active_if=draw(st.none() | condition),
        stacking=stacking,
        stack_limit=2 if stacking == "target" else None,
    )


@given(st.lists(effects(), min_size=1, max_size=4), st.data())
def test_no_order_of_applying_and_removing_changes_a_value_or_leaves_a_tag(kinds, data):
    chosen = data.draw(st.lists(st.sampled_from(kinds), min_size=2, max_size=8))
    everyone = range(len(chosen))
    leaving = data.draw(st.sets(st.sampled_from(everyone)))
    with Engine(project=None, strict=True) as engine:
        world = engine.open().world

        def play(steps):
            """Each effect's first mention applies it, and its second removes it."""
            pawn = world.spawn(world.scope, Pawn)
            pawn.abilities.add_attributes(pawn.scope, a=0.1, b=Attribute(100, min=-1e6, max=1e6))
            scopes = {}
            for index in steps:
                if index in scopes:
                    scopes[index].close()
                else:
                    scopes[index] = world.scope.child()
                    pawn.abilities.apply(scopes[index], chosen[index])
            return pawn.abilities.attributes, list(pawn.tags)

        shuffled = data.draw(st.permutations([*everyone, *leaving]))
        assert play(shuffled) == play([index for index in everyone if index not in leaving])
        assert play(data.draw(st.permutations([*everyone, *everyone]))) == (
            {"a": 0.1, "b": 100},
            [],
        )
