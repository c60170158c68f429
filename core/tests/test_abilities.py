import asyncio
from dataclasses import dataclass, field

import pytest

from gamefeatures import Ability, GameFeaturesError, Pawn

GO = "Input.Go"


@dataclass
class Probe(Ability):
    seconds: float = 0.5
    heard: list = field(default_factory=list)

    async def run(self, scope):
        self.heard.append(self.world.ticks)
        await self.wait(self.seconds)


@dataclass
class Listening(Probe):
    async def run(self, scope):
        self.heard.append("start")
        await self.released()
        self.heard.append("release")
        await self.pressed()
        self.heard.append("press")
        await self.wait(self.seconds)


@pytest.fixture
def grant(player, scope):
    def grant(ability=None, to=None, **options):
        ability = ability or Probe()
        vars(ability).update(options)
        return (to or player.pawn).abilities.grant(scope, ability, input=GO)

    return grant


@pytest.mark.parametrize("name", ["Probe", "probe", "Dash", GO, Probe])
def test_an_ability_is_started_and_stopped_by_name(grant, player, name):
    ability = grant(name="Dash", grants=("Status.Busy",))
    assert player.pawn.abilities.start(name)
    assert (ability.running, list(player.pawn.tags)) == (True, ["Status.Busy"])
    player.pawn.abilities.stop(name)
    assert (ability.running, list(player.pawn.tags)) == (False, [])


def test_a_misspelt_ability_suggests_the_nearest(grant, player):
    grant()
    with pytest.raises(GameFeaturesError, match='Did you mean "Probe"'):
        player.pawn.abilities.start("Prob")


def test_a_refusal_is_returned_with_its_reason(grant, player, scope):
    abilities, tags = player.pawn.abilities, player.pawn.tags
    grant(blocked_by=("Status.Rooted",), requires="Status.Awake")
    with scope.child() as rooted:
        tags.add(rooted, "Status.Rooted.Vines")
        refusal = abilities.start(Probe)
        assert (bool(refusal), refusal.reason, refusal.detail) == (
            False,
            "blocked",
            "Status.Rooted",
        )
    assert abilities.start(Probe).reason == "missing_tag"
    tags.add(scope, "Status.Awake")
    assert abilities.start(Probe)
    assert abilities.start(Probe).reason == "running"


@pytest.mark.parametrize(("policy", "starts"), [("on_press", [1]), ("while_held", [1, 31, 61])])
def test_holding_repeats_only_while_held(grant, game, player, policy, starts):
    ability = grant(policy=policy)
    player.press(GO)
    game.advance(seconds=1.1)
    player.release(GO)
    game.advance(seconds=2)
    assert ability.heard == starts


def test_a_held_ability_keeps_its_beat(grant, game, player):
    ability = grant(Probe(0.12), policy="while_held")
    player.press(GO)
    game.advance(seconds=12)
    assert len(ability.heard) == 100


def test_waits_that_follow_each_other_do_not_drift(grant, game, log):
    class Drum(Ability):
        async def run(self, scope):
            for _ in range(100):
                await self.wait(0.12)
            log.append(self.world.time)

    grant(Drum(), policy="on_spawn")
    game.advance(seconds=20)
    assert log == [12]


@pytest.mark.parametrize("policy", ["on_press", "while_held"])
def test_a_tap_within_one_tick_starts_once_then_hears_the_release(grant, game, player, policy):
    ability = grant(Listening(), policy=policy)
    player.press(GO)
    player.release(GO)
    game.advance(ticks=3)
    assert ability.heard == ["start", "release"]
    assert ability.running
    player.press(GO)
    game.advance(ticks=3)
    assert ability.heard == ["start", "release", "press"]


def test_input_tags_match_exactly(grant, game, player):
    ability = grant()
    player.press("Input")
    player.press(f"{GO}.Fast")
    game.advance(ticks=1)
    assert ability.heard == []
    player.press(GO.upper())
    game.advance(ticks=1)
    assert ability.heard == [2]


def test_blocked_input_is_cleared(grant, game, player, scope):
    ability = grant(policy="while_held")
    player.set_axis("Input.Move", (1, 0))
    with scope.child() as blocked:
        player.pawn.tags.add(blocked, "Input.Blocked")
        player.press(GO)
        game.advance(ticks=1)
        assert (player.holds(GO), player.axis("Input.Move")) == (False, (0, 0))
    game.advance(ticks=5)
    assert (ability.heard, player.axis("Input.Move")) == ([], (1, 0))


def test_a_release_that_a_block_swallowed_is_heard_after_it(grant, game, player, scope):
    ability = grant(Listening())
    player.press(GO)
    game.advance(ticks=1)
    with scope.child() as blocked:
        player.pawn.tags.add(blocked, "Input.Blocked")
        player.release(GO)
        game.advance(ticks=5)
        assert ability.heard == ["start"]
    game.advance(ticks=1)
    assert ability.heard == ["start", "release"]


def test_on_spawn_starts_when_granted_and_at_each_possession(grant, game, player):
    ability = grant(to=player.state, policy="on_spawn")
    game.advance(ticks=5)
    game.respawn(player)
    assert ability.heard == [0, 5]
    assert ability.actor is player.pawn


def test_a_pawn_without_a_player_has_its_own_abilities(world, scope, player, log):
    class Greet(Ability):
        policy = "on_spawn"

        def run(self, scope):
            log.append(self.actor)

    world.each(scope, Pawn, lambda pawn, scope: pawn.abilities.grant(scope, Greet()))
    turret = world.spawn(scope, Pawn)
    assert log == [player.pawn, turret]


def test_a_grant_lasts_as_long_as_its_target(grant, game, player):
    on_pawn, on_state = grant(), grant(to=player.state)
    player.press(GO)
    game.advance(ticks=1)
    player.pawn.destroy()
    assert (on_pawn.running, on_state.running, player.pawn) == (False, False, None)
    assert player.state.abilities.start(Probe).reason == "no_pawn"
    game.respawn(player)
    assert list(player.pawn.abilities) == [on_state]


def test_an_ability_may_survive_death_and_takes_its_tags_along(grant, game, player):
    ability = grant(Probe(5), to=player.state, survives_death=True, grants=("Status.Brave",))
    player.pawn.abilities.start(Probe)
    player.pawn.destroy()
    game.advance(seconds=1)
    game.respawn(player)
    assert (ability.running, list(player.pawn.tags)) == (True, ["Status.Brave"])
    assert list(player.state.tags) == []


def test_an_ability_may_destroy_its_own_pawn(grant, game, player, log):
    class Martyr(Ability):
        async def run(self, scope):
            try:
                self.actor.destroy()
                await self.wait(1)
                log.append("too late")
            finally:
                log.append("cleaned up")

    grant(Martyr())
    player.press(GO)
    game.advance(seconds=2)
    assert (log, game.world.faults) == (["cleaned up"], [])


def test_awaiting_asyncio_is_a_fault_that_teaches(grant, game):
    class Confused(Ability):
        async def run(self, scope):
            await asyncio.sleep(0)

    assert not grant(Confused(), policy="on_spawn").running
    assert "not by asyncio" in game.world.faults[0].message


def test_a_misspelt_policy_is_refused(grant):
    with pytest.raises(GameFeaturesError, match='Did you mean "while_held"'):
        grant(policy="when_held")


def test_possessing_a_pawn_takes_it_from_its_player(game, player):
    thief, pawn = game.add_player("Bo"), player.pawn
    own = thief.pawn
    thief.possess(pawn)
    assert (player.pawn, thief.pawn, pawn.controller, own.controller) == (None, pawn, thief, None)


def test_a_player_leaves_with_pawn_and_state(game, world):
    before = world.ledger(), world.actors()
    game.add_player("Ada").destroy()
    assert (world.ledger(), world.actors(), game.players) == (*before, [])


def test_an_ability_may_possess_another_pawn_as_its_own_dies(grant, world, scope, player):
    ghost, hero = world.spawn(scope, Pawn), player.pawn

    class Haunt(Ability):
        async def run(self, scope):
            try:
                await self.wait(100)
            finally:
                player.possess(ghost)

    grant(Haunt())
    hero.abilities.start(Haunt)
    hero.destroy()
    assert (player.pawn, ghost.controller, hero.controller) == (ghost, player, None)
    assert world.faults == []
