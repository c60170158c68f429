"""Swarms, and the mod that is made of them."""

import sys
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from gamefeatures import Engine, FeatureError
from gamefeatures.testing import advance_until
from gamefeatures_columns import columns_of
from gamefeatures_saves import load, save
from gamefeatures_topdown import Crowd
from outpost import Battle, Build, Campaign, Route, Swarmer, Upgrade, hurt_swarm, spawn_swarmer
from outpost.commands import attempt

sys.path.append(str(Path(__file__).parents[2] / "net/tests"))
from lan import Lan

MEADOW, MOD = "/outpost/meadow", ["outpost_swarm"]
TERMITE, GNAT = "outpost_swarm/termite", "outpost_swarm/gnat"


def drawn(game):
    """Return x and y of all that a window would show."""
    copies = list(game.game_state[Crowd].copies(0))
    return np.concatenate([np.empty((2, 0)), *((each.x, each.y) for each in copies)], axis=1)


def into_battle(game):
    game.advance(ticks=1)
    battle = game.game_state[Battle]
    for kind, cell in (("mortar", (10, 5)), ("frost", (10, 3)), ("archer", (11, 3))):
        assert attempt(battle, Build(f"outpost/{kind}", cell))
    battle.call_wave()
    return battle


def test_only_one_in_twenty_pays_or_costs_and_each_does_so_once(feature_engine):
    game = feature_engine.open(MEADOW, enable=MOD)
    game.advance(ticks=1)
    world, battle = game.world, game.game_state[Battle]
    (route,), gold = world.actors(Route), battle.campaign.gold
    crowd = [spawn_swarmer(world, TERMITE, route, counts=n % 20 == 0) for n in range(240)]
    gnat, runner = (spawn_swarmer(world, kind, route, counts=True) for kind in (GNAT, TERMITE))
    runner.left = 0.1
    game.advance(ticks=1)
    assert (battle.lives, battle.enemies) == (19, 241)

    crowd[0].hurt(10, slow=0.5)
    hurt_swarm(world, (gnat.x, gnat.y), 50, 10, air=False, slow=0.25)
    assert [(e.health, e.slow) for e in (*crowd[:2], gnat)] == [(0.5, 0.5), (0.75, 0.25), (1, 0)]
    for _ in range(2):
        crowd[0].hurt(99)
        hurt_swarm(world, (gnat.x, gnat.y), 50, 99, air=False)
    assert (battle.campaign.gold - gold, battle.enemies, drawn(game).shape) == (120, 1, (2, 1))
    game.advance(ticks=3)
    assert world.actors(Swarmer) == [gnat.actor]


def test_a_battle_saves_exactly_and_the_mod_leaves_it_without_a_trace(feature_engine):
    game = feature_engine.open(MEADOW, enable=MOD)
    battle = into_battle(game)
    game.advance(seconds=2)
    with columns_of(game.world, Swarmer) as rows:
        assert rows.slow.any()
        assert rows.health.min() < 1
    save(game, "one.save")
    loaded = load(feature_engine, "one.save")
    assert drawn(loaded).tolist() == drawn(game).tolist()
    for each in (game, loaded):
        each.advance(seconds=1)
    assert loaded.state_hash() == game.state_hash()

    assert (list(battle.campaign.stages), battle.enemies > 50) == (["outpost/meadow"], True)
    game.set_experience(enable=[])
    game.advance(ticks=2)
    assert [line for line in game.world.ledger() if line.feature in MOD] == []
    assert (len(game.game_state[Campaign].stages), drawn(game).size) == (3, 0)
    assert game.game_state[Battle].enemies == 0


def test_a_client_sees_the_swarm_where_the_server_has_it():
    with ExitStack() as stack:
        lan = Lan(stack)
        server = lan.serve(MEADOW, enable=MOD)
        client, _, _ = lan.join(enable=MOD)
        for kind in (TERMITE, GNAT) * 20:
            spawn_swarmer(server.world, kind, server.world.actors(Route)[0]).left -= 200
        lan.until(lambda: drawn(client).size)
        lan.step(10)
        assert abs(drawn(client) - drawn(server)).max() < 12
        hurt_swarm(server.world, (0, 0), 9999, 99)
        lan.until(lambda: not drawn(client).size)
        assert lan.faults() == []


def test_a_swarm_with_a_brood_is_refused(feature_engine, write):
    patch = f'requires = {MOD}\npatches."{GNAT}".brood = ["outpost/ant"]'
    with pytest.raises(FeatureError, match="cannot have a `brood`"):
        feature_engine.open(MEADOW, enable=[write("eggs", patch)])


def test_strong_towers_win_against_over_five_thousand_at_once():
    with Engine(seed=1, strict=True, tick_rate=3) as engine:
        game, most = engine.open(MEADOW, enable=MOD), 0
        battle = game.game_state[Battle]
        battle.wave, battle.campaign.gold = 6, 10_000
        for cell in product((17, 19, 22, 24), range(5, 9)):
            assert attempt(battle, Build("outpost/mortar", cell))
            assert all(attempt(battle, Upgrade(f"outpost/{e}", cell)) for e in ("bombard", "flak"))
        battle.call_wave()
        while battle.lives and not battle.campaign.won:
            game.advance(seconds=1)
            most = max(most, battle.enemies)
        assert (battle.campaign.won, most > 5000) == (True, True)


def test_an_undefended_keep_falls_and_the_swarm_goes():
    with Engine(seed=1, strict=True, tick_rate=2) as engine:
        game = engine.open(MEADOW, enable=MOD)
        (battle := game.game_state[Battle]).call_wave()
        advance_until(game, lambda: not battle.lives, seconds=90)
        advance_until(game, lambda: not game.world.actors(Swarmer), seconds=30)
