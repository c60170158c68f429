import math
from dataclasses import dataclass

import pytest

from gamefeatures import Ability, Actor, DataError, FeatureError
from gamefeatures_topdown import Wall
from shooter_core import (
    Damaged,
    Eliminated,
    Equipment,
    Health,
    Objective,
    colour_of,
    hurt,
    player_of,
    team_of,
)
from shooter_core.control_points import Zone
from shooter_core.rotation import next_url
from shooter_grenades import Grenade

FOUR = ("Ada", "Bo", "Cy", "Di")


def eliminate(victim, by=None):
    hurt(victim.world.scope, victim.pawn, 1000, by and by.pawn)


def tap(game, player, tag, then):
    player.press(tag)
    player.release(tag)
    game.advance(seconds=then)


def phases(match):
    return list(match.actor.tags)


def test_a_newcomer_joins_the_smallest_team(arena):
    game, _, *people = arena(people=FOUR)
    assert [team_of(each) for each in people] == ["Red", "Blue", "Red", "Blue"]
    people[1].destroy()
    assert team_of(game.add_player("Ed")) == "Blue"


def test_allies_do_no_harm_and_shots_pass_through_them(arena):
    game, _, ada, bo, cy, _ = arena(people=FOUR)
    ada.pawn.position, cy.pawn.position, bo.pawn.position = (0, 200), (50, 200), (100, 200)
    hurt(game.world.scope, cy.pawn, 50, ada.pawn)
    tap(game, ada, "Input.Weapon.Fire", 0.1)
    assert (cy.pawn[Health].fraction, bo.pawn[Health].fraction) == (1, 0.88)


def test_a_pawn_spawns_at_the_free_start_whose_nearest_enemy_is_farthest(arena):
    _, _, *people = arena(people=FOUR)
    assert [each.pawn.position[0] for each in people] == [0, 2000, 300, 600]


def test_a_match_goes_through_its_phases_and_ends_the_game(arena):
    game, match, ada, bo = arena("warm_up_seconds=3?score_limit=1")
    eliminate(bo, ada)
    assert (phases(match), bo.pawn[Health].fraction) == (["Phase.WarmUp"], 1)
    assert "12:00" in ada.hud.text("HUD.Slot.TeamScore")
    game.advance(seconds=3)
    assert (phases(match), match.seconds_left) == (["Phase.Playing"], 720)
    eliminate(bo, ada)
    assert (phases(match), match.winner) == (["Phase.PostGame"], "Red")
    assert "Red wins" in bo.hud.text("HUD.Slot.Top")
    assert "Eliminations\n1" in bo.hud.text("HUD.Slot.Center")
    game.advance(seconds=6)
    report = {"scores": {"Red": 1, "Blue": 0}, "winner": "Red", "eliminations": 1}
    assert (game.ended, game.reports()["shooter_core"]) == (True, report)


def test_starting_a_phase_ends_every_phase_that_is_not_its_ancestor(arena):
    game, match = arena(people=())
    sudden = match.start_phase(game.world.scope, "Phase.Playing.SuddenDeath")
    assert phases(match) == ["Phase.Playing", "Phase.Playing.SuddenDeath"]
    match.start_phase(game.world.scope, "Phase.Playing.Bonus")
    assert (sudden.closed, phases(match)) == (True, ["Phase.Playing", "Phase.Playing.Bonus"])
    match.start_phase(game.world.scope, "Phase.Play")
    assert phases(match) == ["Phase.Play"]


def test_a_tie_plays_on(arena):
    game, match, ada, bo = arena("time_limit=1")
    game.advance(seconds=30)
    assert (match.winner, phases(match)) == ("", ["Phase.Playing", "Phase.Playing.Overtime"])
    eliminate(ada, bo)
    assert match.winner == "Blue"


def test_falling_scores_for_nobody(arena):
    _, match, ada, _ = arena()
    eliminate(ada)
    assert (match.scores, ada.hud.text("HUD.Slot.Feed")) == ({"Red": 0, "Blue": 0}, "Ada  fell")
    with pytest.raises(DataError, match=r'No team is named "Green"\. There are: Red, Blue'):
        match.add_score("Green")


def test_the_dead_watch_their_victor_and_come_back_protected_until_they_attack(arena):
    game, _, ada, bo = arena("protection_seconds=2")
    game.advance(seconds=2)
    eliminate(ada, bo)
    game.advance(seconds=1)
    assert (ada.pawn, ada.viewpoint) == (None, bo.pawn)
    assert "Back in 2" in ada.hud.text("HUD.Slot.Top")
    game.advance(seconds=2)
    eliminate(ada, bo)
    assert (ada.viewpoint, ada.pawn[Health].fraction) == (ada.pawn, 1)
    tap(game, ada, "Input.Weapon.Fire", 0.1)
    eliminate(ada, bo)
    assert ada.pawn is None


def test_a_player_who_is_dead_when_the_shooter_leaves_gets_the_next_pawn(arena):
    game, _, ada, _ = arena()
    eliminate(ada)
    game.set_experience("gamefeatures/empty")
    assert ada.pawn.components == []


def test_another_mode_starts_a_new_match_but_another_feature_or_a_failure_does_not(
    arena, write, kit
):
    game, match, ada, bo = arena()
    eliminate(bo, ada)
    game.set_experience(disable=["shooter_dash"])
    broken = write("broken", 'actions = [{ type = "kit:Boom" }]')
    with pytest.raises(FeatureError):
        game.set_experience("control_points", enable=[broken], options={"bots": "3"})
    game.advance(seconds=1)
    assert (match.scores["Red"], len(game.players)) == (1, 2)
    game.set_experience("control_points")
    assert (match.scores["Red"], match.score_limit) == (0, 100)


def test_a_control_point_is_taken_by_one_team_alone_and_then_scores(arena):
    game, match, ada, bo = arena(mode="control_points")
    zone = game.world.actors(Zone)[0][Zone]
    ada.pawn.position = bo.pawn.position = zone.actor.position
    game.advance(seconds=9)
    assert (zone.contested, zone.holder) == (True, "")
    bo.pawn.position = (0, 500)
    game.advance(seconds=4)
    assert (zone.holder, ada.hud.text("HUD.Slot.Feed")) == ("Red", "Red  took  A")
    game.advance(seconds=10)
    assert match.scores == {"Red": 5, "Blue": 0}


@pytest.mark.parametrize("option", ["rotation=/field/row", "rematch=true"])
def test_a_rotation_or_a_rematch_travels_on_with_the_same_players(arena, option):
    game, match, ada, bo = arena(f"score_limit=1?{option}")
    eliminate(bo, ada)
    game.advance(seconds=7)
    assert (game.world is match.world, game.ended, game.players) == (False, False, [ada, bo])
    assert game.reports()["shooter_core"]["winner"] is None


def test_a_dash_covers_its_distance_and_cools_down(arena):
    game, _, ada = arena(people=["Ada"])
    tap(game, ada, "Input.Dash", 1)
    tap(game, ada, "Input.Dash", 1)
    assert ada.pawn.position == pytest.approx((150, 0))
    assert "Space  Dash" in ada.hud.text("HUD.Slot.Equipment")


def test_your_own_grenade_harms_you_but_not_an_ally_nor_through_a_wall(arena):
    game, _, ada, bo, cy, di = arena(people=FOUR)
    bo.pawn.position, cy.pawn.position, di.pawn.position = (70, 0), (30, 10), (20, 70)
    game.world.spawn(game.world.scope, Wall, position=(20, 36))
    ada.set_axis("Input.AimAt", (20, 0))
    tap(game, ada, "Input.Grenade", 2)
    assert [each.pawn[Health].fraction < 1 for each in (ada, bo, cy, di)] == [1, 1, 0, 0]


def test_a_grenade_bounces_and_still_counts_for_a_thrower_who_has_died(arena, log):
    game, match, ada, bo = arena()
    game.world.spawn(game.world.scope, Wall, position=(150, 0))
    game.world.on(
        game.world.scope, Eliminated, lambda e: log.append((e.instigator, player_of(e.source)))
    )
    tap(game, ada, "Input.Grenade", 1.1)
    bo.pawn.position = x, _ = game.world.actors(Grenade)[0].position
    eliminate(ada)
    game.advance(seconds=1)
    assert (x < 100, match.scores["Red"], log[1]) == (True, 1, (None, ada))


def test_grenades_leave_in_mid_air_without_a_trace(arena):
    game, _, ada, _ = arena()
    without, *_ = arena(disable=["shooter_grenades"])
    tap(game, ada, "Input.Grenade", 0.5)
    game.set_experience(disable=["shooter_grenades"])
    assert game.world.ledger() == without.world.ledger()
    assert "Grenade" not in ada.hud.text("HUD.Slot.Equipment")


def test_the_number_of_bots_follows_the_setting(arena):
    game, *_ = arena("bots=3")
    game.set_experience(options={"bots": "1"})
    game.advance(ticks=1)
    assert [each.bot for each in game.players] == [True, False, False]
    with pytest.raises(DataError, match="`bots`: it must be from 0 to 200, not -1"):
        arena("bots=-1")


def test_a_bot_attacks_only_what_it_can_see(arena, log):
    game, _, ada = arena("bots=1", people=["Ada"])
    world, ada.pawn.position = game.world, (100, 150)
    with world.scope.child() as box:
        for offset in ((-32, 0), (32, 0), (0, -32), (0, 32)):
            world.spawn(box, Wall, position=(100 + offset[0], 150 + offset[1]))
        world.on_cue(world.scope, "Cue", log.append)
        game.advance(seconds=5)
        assert game.players[0].pawn.abilities.can_start("ThrowGrenade")
        assert ada.pawn[Health].fraction == 1
    world.on(world.scope, Damaged, log.append)
    game.advance(seconds=20)
    assert any(isinstance(each, Damaged) for each in log)


def test_a_bot_goes_round_walls_to_anyones_objective(arena):
    game, _ = arena("bots=1", people=())
    world = game.world
    for y in range(-96, 97, 32):
        world.spawn(world.scope, Wall, position=(-200, y))
    world.spawn(world.scope, Actor, Objective(value=5), position=(-400, 0))
    game.advance(seconds=4)
    assert game.players[0].pawn.position == pytest.approx((-400, 0), abs=15)


def test_a_bot_tries_an_ability_that_it_has_never_heard_of(arena, log):
    @dataclass
    class Shout(Ability):
        def run(self, scope):
            log.append("shout")

    game, _, ada = arena("bots=1?protection_seconds=60", people=["Ada"])
    ada.pawn.position = (200, 0)
    game.players[0].pawn.abilities.grant(game.world.scope, Shout(), input="Input.Shout")
    game.advance(seconds=10)
    assert log


def test_a_team_is_known_in_any_letter_case(arena):
    game, match = arena("Teams=Shooter-Core/RED,shooter_core/blue", people=())
    match.add_score("RED")
    assert (match.scores, colour_of(game.world, "red")) == ({"Red": 1, "Blue": 0}, "#ff5a5f")


def test_two_teams_cannot_share_a_name(arena):
    with pytest.raises(FeatureError, match='`teams` lists two teams named "Red"'):
        arena("teams=shooter_core/red,shooter_core/red")


def test_a_time_limit_of_zero_is_none(arena):
    game, match, ada, bo = arena("time_limit=0")
    eliminate(bo, ada)
    game.advance(seconds=1)
    assert (phases(match), match.seconds_left) == (["Phase.Playing"], math.inf)
    assert ":" not in ada.hud.text("HUD.Slot.TeamScore")


def test_when_no_start_is_free_a_crowd_is_shared_out(arena):
    game, _ = arena("bots=20", people=())
    xs = [each.pawn.position[0] for each in game.players]
    assert [sum(abs(x - start) < 100 for x in xs) for start in (0, 300, 600, 2000)] == [5] * 4


@pytest.mark.parametrize(
    ("rotation", "here", "following"),
    [
        (["/a/x", "/a/y"], "/a/other", "/a/x?experience=m/one"),
        (["Big-Hall", "/a/y?bots=2#west"], "/a/big_hall", "/a/y?experience=m/one?bots=2#west"),
        (["/a/x#east", "/a/y"], "/a/x", "/a/y?experience=m/one"),
        (["./Maps/No #1.tmx", "b.tmx"], "Maps\\No #1.tmx", "b.tmx?experience=m/one"),
        (["x?experience=two", "x?experience=one", "y"], "/a/x", "y?experience=m/one"),
    ],
)
def test_a_rotation_goes_on_from_the_entry_that_is_being_played(rotation, here, following):
    assert next_url(rotation, here, "m/one") == following


def test_a_bot_does_not_reach_for_a_slot_that_has_no_input(arena, write):
    figures = (
        "name = 'Gun'\nmagazine = 9\nreserve = 0\ninterval = 1\nreload_seconds = 1\nrange = 900"
    )
    guns = {f"weapons/{n}.toml": f"{figures}\ndamage = {999 * (n == 6)}" for n in (4, 5, 6)}
    game, _ = arena("bots=1", people=(), enable=[write("guns", files=guns)])
    equipment = game.players[0].pawn[Equipment]
    for slot in (4, 5, 6):
        equipment.give(game.world.scope, f"guns/{slot}")
    equipment.select(4)
    game.advance(seconds=1)
    assert equipment.weapon.name == "Rifle"
