import gc
import sys
import weakref
from dataclasses import dataclass, field

import pytest

from gamefeatures import Ability, Actor, AddComponents, Component, FeatureError, Pawn


@dataclass
class Purse(Component):
    coins: int = 0
    gems: list[str] = field(default_factory=list)

    def begin_play(self, scope):
        self.scope = scope

    def end_play(self, reason):
        sys.modules["kit"].log.append(f"purse {reason}")


class Strap(Component):
    def end_play(self, reason):
        sys.modules["kit"].log.append(f"strap, purse ready: {self.actor[Purse].ready}")


class Shopper(Pawn):
    def begin_play(self, scope):
        self.had_purse = Purse in self


class Sprint(Ability):
    grants = ("Status.Sprinting",)

    async def run(self, scope):
        try:
            await self.released()
        finally:
            sys.modules["kit"].log.append("stopped")


def giving(component, to="Pawn"):
    return [f'{{ type = "AddComponents", to = "{to}", components = [{component}] }}']


def purse(coins=1):
    return giving(f'{{ type = "@:Purse", coins = {coins}, gems = ["ruby"] }}')


def test_components_reach_actors_that_exist_and_later_ones_before_they_begin(
    engine, add, world, scope
):
    early, bystander = world.spawn(scope, Pawn), world.spawn(scope, Actor)
    with engine.features.activate(add("money", actions=purse()), world):
        late = world.spawn(scope, Shopper)
        assert (world.actors(Purse), late.had_purse) == ([early, late], True)
        assert early[Purse].gems == ["ruby"]
        assert early[Purse].gems is not late[Purse].gems
    assert (world.actors(Purse), bystander.components) == ([], [])
    assert world.actors(Pawn) == [early, late]


def test_a_component_target_applies_on_gain_and_is_undone_just_before_loss(
    engine, add, world, scope, log
):
    engine.features.activate(add("straps", actions=giving('"@:Strap"', to="@:Purse")), world)
    actor = world.spawn(world.scope, Actor)
    actor.add(scope, Purse())
    assert Strap in actor
    scope.close()
    assert log[1:] == ["strap, purse ready: True", "purse removed"]
    assert actor.components == []


def test_an_equal_component_is_shared_until_both_features_leave(engine, add, world, player):
    first, second = (engine.features.activate(add(name, actions=purse()), world) for name in "ab")
    shared = player.pawn[Purse]
    shared.coins = 99
    first.close()
    assert player.pawn[Purse] is shared
    assert shared.scope.feature.name == "b"
    second.close()
    assert player.pawn.components == []


@pytest.mark.parametrize("pawns", [0, 1])
def test_differing_values_are_refused_naming_both_features(engine, add, world, scope, pawns):
    for _ in range(pawns):
        world.spawn(scope, Pawn)
    engine.features.activate(add("poor", actions=purse(1)), world)
    before = world.ledger()
    with pytest.raises(FeatureError, match=r"poor and rich both add Purse.*coins = 1 and 100"):
        engine.features.activate(add("rich", actions=purse(100)), world)
    assert world.ledger() == before


def test_an_actor_keeps_the_component_that_it_was_spawned_with(engine, add, world, scope):
    with engine.features.activate(add("money", actions=purse(1)), world):
        pawn = world.spawn(scope, Pawn, Purse(5))
    assert pawn[Purse].coins == 5


def test_components_that_would_keep_each_other_are_refused(engine, add, world):
    engine.features.activate(add("a", actions=giving('"@:Strap"', to="@:Purse")), world)
    with pytest.raises(FeatureError, match="for ever"):
        engine.features.activate(add("b", actions=giving('"@:Purse"', to="@:Strap")), world)


def test_an_actor_may_die_and_its_feature_leave_in_one_tick(engine, add, game, world, scope, log):
    lease = engine.features.activate(add("money", actions=purse()), world)
    pawn = weakref.ref(world.spawn(scope, Pawn))
    world.after(scope, 0, lambda: (lease.close(), pawn().destroy()))
    game.advance(ticks=1)
    gc.collect()
    assert (log, world.faults, pawn()) == (["+money", "purse destroyed", "-money"], [], None)


def test_an_action_works_from_python_too(world, scope, player, log):
    AddComponents(to=Pawn, components=(Purse(coins=3),)).add_to_world(world, scope)
    assert player.pawn[Purse].coins == 3


def test_actors_are_spawned_at_positions_and_at_tagged_markers(engine, add):
    arena = """
        actors = [
            { position = [10, 10], tags = ["Marker.Loot.Rare"] },
            { position = [20, 20], tags = ["Marker.Loot"] },
            { position = [30, 30] },
        ]
    """
    add("arena", 'tags."Marker.Loot.Rare" = ""', files={"maps/yard.toml": arena})
    actions = [
        '{ type = "SpawnActors", actors = [{ type = "Pawn", position = [1, 2] }] }',
        '{ type = "SpawnActors", at = "Marker.Loot",'
        ' actors = [{ type = "Pawn", position = [0, 5] }] }',
    ]
    game = engine.open("/arena/yard", enable=[add("loot", actions=actions)])
    assert [pawn.position for pawn in game.world.actors(Pawn)] == [(1, 2), (10, 15), (20, 25)]
    game.set_experience()
    assert game.world.actors(Pawn) == []


@pytest.mark.parametrize("to", ["Pawn", "PlayerState"])
def test_undoing_abilities_cancels_them_and_unbinds_their_input(engine, add, game, player, log, to):
    action = f'{{ type = "AddAbilities", to = "{to}", abilities = [%s] }}'
    add(
        "sprint",
        'tags.Input.Sprint = ""',
        [action % '{ type = "@:Sprint", input = "Input.Sprint" }'],
    )
    before = game.world.ledger()
    with engine.features.activate("sprint", game.world):
        player.press("Input.Sprint")
        game.advance(ticks=1)
        assert player.pawn.tags.has("Status.Sprinting")
    player.press("Input.Sprint")
    game.advance(ticks=1)
    assert (log, list(player.pawn.tags)) == (["+sprint", "stopped", "-sprint"], [])
    assert game.world.ledger() == before
