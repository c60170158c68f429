"""Costs, cooldowns, groups, relationships, events and waits."""

import math
from dataclasses import dataclass
from pathlib import Path

import pytest

from gamefeatures import (
    Ability,
    AbilityRefused,
    Actor,
    Attribute,
    ByLevel,
    Cost,
    Effect,
    FeatureError,
    FromAttribute,
    Modifier,
    TagQuery,
)


class Endless(Ability):
    async def run(self, scope):
        await self.wait(math.inf)


@dataclass
class Hit:
    target: Actor


@pytest.fixture
def abilities(player, world):
    player.pawn.abilities.add_attributes(world.scope, mana=Attribute(30, min=0))
    return player.pawn.abilities


@pytest.fixture
def grant(abilities, scope):
    def grant(name, cls=Endless, to=abilities, **options):
        ability = cls()
        vars(ability).update(options, name=name)
        return to.grant(scope, ability)

    return grant


@pytest.fixture
def script(grant, log):
    """Start an ability that logs the result of one wait."""

    def script(wait):
        class Script(Ability):
            async def run(self, scope):
                log.append(await wait(self))

        return grant("Script", Script, policy="on_spawn")

    return script


def test_the_checks_come_in_order(game, grant, abilities, player, scope):
    spell = {"cost": {"mana": 30}, "cooldown": 1, "blocked_by": ["Mute"], "requires": ["Awake"]}
    grant("Spell", group="replaceable", **spell)
    grant("Trance", group="blocking")
    mute, awake = scope.child(), scope.child()
    player.pawn.tags.add(awake, "Awake")
    assert abilities.start("Spell")
    player.pawn.tags.add(mute, "Mute")
    awake.close()
    remedies = [
        lambda: abilities.start("Trance"),
        lambda: game.advance(seconds=1),
        lambda: abilities.set_base("mana", 30),
        mute.close,
        lambda: player.pawn.tags.add(scope, "Awake"),
        lambda: abilities.stop("Trance"),
    ]
    refusals = []
    for remedy in remedies:
        outcome = abilities.start("Spell")
        refusals.append((outcome.reason, str(outcome)))
        remedy()
    assert refusals == [
        ("running", "Already running"),
        ("cooldown", "Ready in 1.0 s"),
        ("cost", "Not enough mana"),
        ("blocked", "Blocked by Mute"),
        ("missing_tag", "Needs Awake"),
        ("group", "Busy with Trance"),
    ]
    assert abilities.start("Spell")


def test_a_cost_may_take_an_attribute_to_exactly_zero(grant, abilities):
    abilities.set_base("mana", 0.3)
    grant("Spark", Ability, cost={"mana": 0.1})
    assert [bool(abilities.start("Spark")) for _ in range(4)] == [True, True, True, False]
    assert abilities.value("mana") == 0


def test_what_a_modifier_only_lends_cannot_be_spent(grant, abilities, scope):
    abilities.apply(scope, Effect(modifiers=[Modifier("mana", "add", 100)], duration=9))
    grant("Storm", Ability, cost={"mana": 50})
    assert abilities.start("Storm").reason == "cost"


def test_a_custom_cost_is_paid_only_when_all_can_be(grant, abilities):
    @dataclass
    class Arrows(Cost):
        left: int

        def can_pay(self, ability):
            return self.left > 0

        def pay(self, ability):
            self.left -= 1

    grant("Volley", Ability, cost={"mana": 10}, custom_costs=[Arrows(1)])
    assert abilities.start("Volley")
    assert (abilities.start("Volley").detail, abilities.value("mana")) == ("Arrows", 20)


def test_a_cost_that_raises_is_a_fault_of_its_ability(world, grant, abilities):
    grant("Odd", cost={"mana": lambda cause: -1})
    assert (abilities.start("Odd").reason, len(world.faults)) == ("faulted", 1)


def test_levels_and_attributes_set_costs_and_cooldowns(abilities, scope):
    ability = Ability()
    ability.cost, ability.cooldown = {"mana": ByLevel((5, 10))}, FromAttribute("mana", scale=0.1)
    abilities.grant(scope, ability, level=2)
    abilities.start("Ability")
    assert (abilities.value("mana"), abilities.can_start("Ability").seconds) == (20, 3)


def test_a_shared_tag_is_a_shared_cooldown(game, grant, abilities, player):
    for name in ("Fire", "Ice"):
        grant(name, Ability, cooldown=2, cooldown_tag="Cooldown.Magic")
    grant("Kick", Ability, cooldown=2)
    abilities.start("Fire")
    game.advance(seconds=1.5)
    assert (abilities.start("Ice").seconds, bool(abilities.start("Kick"))) == (0.5, True)
    game.advance(seconds=0.5)
    assert abilities.start("Ice")


def test_a_held_ability_keeps_the_beat_of_its_cooldown(game, grant, abilities, player):
    abilities.set_base("mana", 1000)
    grant("Zap", Ability, cooldown=0.12, cost={"mana": 1}, input="Input.Go", policy="while_held")
    player.press("Input.Go")
    game.advance(seconds=12)
    assert abilities.value("mana") == 900


def test_the_cooldown_of_a_players_ability_outlasts_the_pawn(game, grant, player):
    grant("Ultimate", Ability, to=player.state.abilities, cooldown=60)
    player.pawn.abilities.start("Ultimate")
    game.respawn(player)
    assert player.pawn.abilities.start("Ultimate").reason == "cooldown"


@pytest.mark.parametrize(("mana_left", "paid"), [(30, True), (5, False)])
def test_a_late_commit_pays_then_and_checks_again(game, grant, abilities, log, mana_left, paid):
    class Charge(Ability):
        commit_on_start = False

        async def run(self, scope):
            await self.wait(1)
            log.extend([bool(self.commit()), bool(self.commit())])

    grant("Charge", Charge, cost={"mana": 10}, cooldown=5)
    abilities.start("Charge")
    assert (abilities.value("mana"), abilities.effects) == (30, [])
    abilities.set_base("mana", mana_left)
    game.advance(seconds=1)
    assert (log, abilities.value("mana")) == ([paid] * 2, mana_left - 10 * paid)


@pytest.mark.parametrize(
    ("first", "second", "running"),
    [
        ("independent", "blocking", [True, True]),
        ("blocking", "independent", [True, True]),
        ("replaceable", "independent", [True, True]),
        ("replaceable", "replaceable", [False, True]),
        ("replaceable", "blocking", [False, True]),
        ("blocking", "replaceable", [True, False]),
        ("blocking", "blocking", [True, False]),
    ],
)
def test_groups(grant, abilities, first, second, running):
    both = [grant("A", group=first), grant("B", group=second)]
    for name in "AB":
        abilities.start(name)
    assert [ability.running for ability in both] == running


def test_an_ability_blocks_and_cancels_others_by_tag(grant, abilities):
    sprint = grant("Sprint", tags=["Move.Sprint"])
    grant("Kneel", blocks=["Move"], cancels=["Move"])
    abilities.start("Sprint")
    abilities.start("Kneel")
    assert (sprint.running, str(abilities.start("Sprint"))) == (False, "Blocked by Kneel")
    abilities.stop("Kneel")
    assert abilities.start("Sprint")


def test_pawn_data_relates_abilities_that_know_nothing_of_each_other(engine, add):
    knight = """
        relationships = [
            { tag = "Melee", cancels = ["Reload"], blocks = ["Reload"] },
            { tag = "Reload", blocked_by = ["Swimming"] },
        ]
    """
    add(
        "rules", 'tags = { Melee = "", Reload = "", Swimming = "" }', files={"pawns/k.toml": knight}
    )
    Path("gamefeatures.toml").write_text('pawn = "rules/k"')
    game = engine.open()
    pawn, scope = game.add_player("Ada").pawn, game.world.scope
    reload, _ = (
        pawn.abilities.grant(scope, type(tag, (Endless,), {"tags": (tag,)})())
        for tag in ("Reload", "Melee")
    )
    assert pawn.abilities.start("Reload")
    assert pawn.abilities.start("Melee")
    assert (reload.running, pawn.abilities.start("Reload").detail) == (False, "Melee")
    pawn.abilities.stop("Melee")
    pawn.tags.add(scope, "Swimming")
    assert pawn.abilities.start("Reload").detail == "Swimming"


def test_an_event_for_its_actor_starts_and_stops_an_ability(world, scope, grant, player):
    flinch = grant("Flinch", started_by=Hit, stopped_by=str)
    world.emit(Hit(world.spawn(scope, Actor)))
    assert not flinch.running
    world.emit(Hit(player.pawn))
    assert (flinch.running, flinch.trigger) == (True, Hit(player.pawn))
    world.emit("for everyone")
    assert not flinch.running


def test_a_hud_hears_of_a_refused_press_once(game, world, scope, grant, player, log):
    grant("Storm", cost={"mana": 99}, input="Input.Go", policy="while_held")
    world.on(scope, AbilityRefused, lambda event: log.append((event.actor, str(event.outcome))))
    player.press("Input.Go")
    game.advance(seconds=1)
    assert log == [(player.pawn, "Not enough mana")]


def test_waiting_for_another_input(game, script, player, log):
    script(lambda ability: ability.pressed("Input.Confirm"))
    for tag, heard in [("Input.Other", []), ("Input.Confirm", [None])]:
        player.press(tag)
        game.advance(ticks=1)
        assert log == heard


def test_waiting_for_an_event(world, script, log):
    script(lambda ability: ability.next_event(int, where=lambda number: number > 1))
    for number in range(4):
        world.emit(number)
    assert log == [2]


def test_waiting_for_a_tag_to_come_or_go(script, scope, player, log):
    script(lambda ability: ability.until_tag("Wet", present=False))
    script(lambda ability: ability.until_tag("Wet"))
    assert len(log) == 1
    player.pawn.tags.add(scope, "Wet.Soaked")
    assert len(log) == 2


def test_waiting_for_an_attribute_to_change(script, abilities, log):
    script(lambda ability: ability.next_change("mana"))
    abilities.set_base("mana", 1)
    assert [(change.old, change.new) for change in log] == [(30, 1)]


@pytest.mark.parametrize(("seconds", "winner"), [(0.5, (1, 7)), (2, (0, None))])
def test_the_first_of_several_wins_and_the_rest_are_dropped(
    game, world, script, log, seconds, winner
):
    script(lambda ability: ability.first(ability.wait(1), ability.next_event(int)))
    game.advance(seconds=seconds)
    world.emit(7)
    game.advance(seconds=2)
    assert log == [winner]
    assert not {"wait", "running ability"} & {line.kind for line in world.ledger()}


def test_suspending_the_effect_that_grants_an_ability_keeps_its_cooldown(abilities, scope, player):
    blink = type("Blink", (Ability,), {"cooldown": 60})()
    calm = TagQuery(none=("Stunned",))
    abilities.apply(scope, Effect(duration=99, abilities=[blink], active_if=calm))
    abilities.start("Blink")
    with scope.child() as stun:
        player.pawn.tags.add(stun, "Stunned")
    assert abilities.start("Blink").reason == "cooldown"


def test_paying_keeps_what_others_take_meanwhile(grant, abilities):
    class Toll(Cost):
        def pay(self, ability):
            abilities.set_base("mana", abilities.base("mana") - 5)

    grant("Spell", cost={"mana": 10}, custom_costs=[Toll()])
    abilities.start("Spell")
    assert abilities.value("mana") == 15


def test_a_negative_cooldown_is_refused_when_it_loads(engine, add):
    spells = 'abilities = [{ type = "Ability", cooldown = { by_level = [1, -1] } }]'
    with pytest.raises(FeatureError, match=r"spells.toml: `abilities\[0\]`: `cooldown` must be"):
        engine.features.load(add("magic", files={"ability_sets/spells.toml": spells}))


def test_a_cooldown_lasts_while_its_feature_does_though_its_grant_ends(engine, add, game, player):
    wand = 'abilities = [{ type = "Ability", name = "Bolt", cooldown = 60 }]'
    add("wands", files={"ability_sets/wand.toml": wand})
    abilities, before = player.pawn.abilities, game.world.ledger()
    with engine.features.activate("wands", game.world):
        with game.world.scope_of("wands").child() as in_hand:
            abilities.grant_set(in_hand, "wands/wand")
            assert abilities.start("Bolt")
        game.advance(seconds=1)
        abilities.grant_set(game.world.scope_of("wands"), "wands/wand")
        assert str(abilities.start("Bolt")) == "Ready in 59.0 s"
    assert game.world.ledger() == before
