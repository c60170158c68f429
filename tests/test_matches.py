"""Whole matches. `GAMEFEATURES_SEEDS=20` plays that many of each, in place of one."""

import math
import os
from random import Random

import pytest

from gamefeatures import Engine
from shooter_core import Equipment, Match, Objective

SEEDS = range(int(os.environ.get("GAMEFEATURES_SEEDS", "1")))
MODES = ["shooter_core/elimination", "shooter_core/control_points"]
OPTIONAL = ["shooter_dash", "shooter_grenades", "parry", "keycards"]


def stuck_bots(game, trails):
    """Return the bots that have spent eight seconds on one spot, with no objective there."""
    stuck = []
    for pawn in filter(None, (each.pawn for each in game.players)):
        trail = trails.setdefault(pawn.id, [])
        trail.append(pawn.position)
        if len(trail) > 16 and max(math.dist(pawn.position, at) for at in trail[-16:]) < 20:
            zones = [each for each in game.world.actors(Objective) if each[Objective].radius]
            if all(math.dist(pawn.position, e.position) > e[Objective].radius for e in zones):
                stuck.append((pawn.name, pawn.position))
    return stuck


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("arena", ["warehouse", "courtyard"])
def test_bots_finish_a_match_and_none_gets_stuck(engine, arena, mode, seed):
    game = engine.open(f"/shooter_maps/{arena}?bots=8", experience=mode, seed=seed)
    match, trails, picked_up = Match.of(game.world), {}, False
    while not game.ended and game.world.time < 400:
        game.advance(seconds=0.5)
        assert not (match.live and stuck_bots(game, trails))
        picked_up |= any(each[Equipment].given for each in game.world.actors(Equipment))
    assert (game.ended, game.world.faults) == (True, [])
    assert picked_up or mode.endswith("points")  # Bots that hold zones may pass no weapon.
    assert match.scores[match.winner] >= match.score_limit


@pytest.mark.parametrize("seed", SEEDS)
def test_anything_may_change_at_any_moment_of_a_firefight(engine, seed):
    url, random = (
        "/shooter_maps/warehouse?bots=12?warm_up_seconds=0?respawn_seconds=1",
        Random(seed),
    )
    game = engine.open(url, seed=seed)
    player = game.add_player("Ada")
    game.advance(seconds=4)
    for _ in range(120):
        on = random.sample(OPTIONAL, random.randrange(5))
        others = ["shooter_tests/basic", "gamefeatures/empty"] if random.random() < 0.1 else []
        change = {"enable": on, "disable": [each for each in OPTIONAL if each not in on]}
        experience = random.choice([None, None, *MODES, *others])
        if random.random() < 0.5:
            game.set_experience(experience, **change)
        else:
            game.world.after(game.world.scope, 0, lambda: game.set_experience(experience, **change))  # noqa: B023
        player.press(random.choice(["Input.Weapon.Fire", "Input.Grenade", "Input.Dash"]))
        game.advance(ticks=random.randrange(1, 40))
        for slot in ("Top", "TopRight", "Center", "BottomLeft", "BottomRight"):
            player.hud.text(f"HUD.Slot.{slot}")
        owners = {line.feature for line in game.world.ledger()}
        assert (game.world.faults, owners.intersection(change["disable"])) == ([], set())


def test_the_streamed_world_plays_with_only_its_nearby_districts(engine):
    game = engine.open("/shooter_maps/outskirts?bots=4?score_limit=3?warm_up_seconds=0")
    game.advance(seconds=120)
    assert (game.ended, game.world.faults) == (True, [])
    assert 1 < len(game.world.levels) < len(game.world.levels.listed) == 49


def test_a_seed_gives_the_same_match_with_or_without_a_profile():
    hashes = []
    for profiled in (False, True):
        with Engine(seed=4) as engine:
            game = engine.open("/shooter_maps/courtyard")
            costs = game.world.profile(game.world.scope) if profiled else {}
            game.advance(seconds=8)
            hashes.append(game.state_hash())
    assert hashes[0] == hashes[1]
    assert {"(game)", "shooter_core", "shooter_dash"} <= set(costs)
