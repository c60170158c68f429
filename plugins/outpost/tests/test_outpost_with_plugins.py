"""What Outpost has no code for: mods that come and go, saves, the network and replays.

`tests/test_our_features.py` runs `check` on it and on its mods.
"""

import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from gamefeatures import Engine
from gamefeatures.testing import advance_until
from gamefeatures_batch import open_replay, record
from gamefeatures_saves import load, save
from gamefeatures_topdown import LookShown, Meter, Sprite, WorldClicked
from gamefeatures_translation import untranslated
from outpost import (
    Battle,
    Build,
    CallWave,
    Campaign,
    Enemy,
    March,
    Route,
    SetSpeed,
    Tower,
    Upgrade,
    spawn_enemy,
)
from outpost_menders import Mender

sys.path.append(str(Path(__file__).parents[2] / "net/tests"))
from lan import Lan

MEADOW, PLOT, SHOP = "/outpost/meadow", (14, 5), "HUD.Slot.Bottom"
MODS = ["outpost_thorns", "outpost_menders", "outpost_french"]


def kinds(game):
    towers = [each[Tower].steps[0] for each in game.world.actors(Tower)]
    return {*towers, *(each[Enemy].kind_id for each in game.world.actors(Enemy))}


def into_the_second_wave(game):
    game.advance(ticks=1)
    game.game_state[Battle].wave = 1
    for command in (Build("outpost_thorns/thorns", (17, 9)), Build("outpost/archer", (22, 5))):
        game.players[0].send(command)
    for command in (SetSpeed(3), CallWave(2)):
        game.players[0].send(command)
    advance_until(game, lambda: game.world.actors(Mender))
    assert kinds(game) >= {"outpost_thorns/thorns", "outpost_menders/mender"}


def test_the_mods_leave_and_return_in_mid_wave(feature_engine):
    feature_engine.features.load("translation")
    game = feature_engine.open(f"{MEADOW}?translation.language=fr", enable=MODS)
    hud, world = game.add_player("Ada").hud, game.world
    into_the_second_wave(game)
    ant = world.actors(Enemy)[-2][Enemy]
    ant.hurt(10)
    hurt = ant.health
    game.advance(seconds=1.2)
    assert ant.health > hurt
    assert "[Ronces]" in hud.text(SHOP)
    hud.click("Ronces")

    game.set_experience(enable=[])
    game.advance(ticks=2)
    assert kinds(game) <= {"outpost/archer", "outpost/ant", "outpost/spider"}
    assert [line for line in world.ledger() if line.feature in MODS] == []
    assert hud.text(SHOP) == "[Archer]  [Frost]  [Mortar]  [Spark]"

    game.set_experience(enable=MODS)
    assert Mender in spawn_enemy(world, "outpost_menders/mender", world.actors(Route)[0]).actor
    game.advance(seconds=0.5)
    assert "[Ronces]" in hud.text(SHOP)
    assert game.game_state[Battle].wave == 2


def test_a_save_loses_and_regains_the_mods(feature_engine):
    game = feature_engine.open(MEADOW, enable=MODS)
    game.add_player("Ada")
    into_the_second_wave(game)
    before = kinds(game)
    save(game, "with.save")
    without = load(feature_engine, "with.save", disable=MODS)
    assert kinds(without) == {each for each in before if each.startswith("outpost/")}
    without.game_state[Campaign].gold += 50
    without.players[0].send(Build("outpost/archer", (17, 9)))  # where the thorns stood
    without.advance(seconds=0.2)
    save(without, "without.save")
    again = load(feature_engine, "without.save", enable=MODS)
    again.advance(ticks=2)
    assert kinds(again) >= before
    assert len(again.world.actors(Mender)) == 1
    assert len({each.position for each in again.world.actors(Tower)}) == 3
    assert again.game_state[Campaign].gold == game.game_state[Campaign].gold


def test_a_tower_falls_back_while_its_upgrade_is_away_and_follows_patches(feature_engine, write):
    upgrade = (
        'name = "Giant"\nimage = "outpost/images/quake.png"\nupgrades = "outpost/archer"\n'
        "cost = 1\nrange = 900\ndamage = 1\nseconds = 0.1\nshot = 'outpost/images/shell.png'"
    )
    patch = 'requires = ["outpost"]\npatches."*/towers/*".damage.multiply = 2'
    game = feature_engine.open(MEADOW)
    ada = game.add_player("Ada")
    with feature_engine.features.activate(
        write("big", patch, {"towers/giant.toml": upgrade}), game.world
    ):
        game.advance(ticks=1)
        for command in (Build("outpost/archer", PLOT), Upgrade("big/giant", PLOT), CallWave(1)):
            ada.send(command)
        game.advance(seconds=0.5)
        (tower,) = game.world.actors(Tower)
        assert (tower[Tower].kind.name, tower[Tower].kind.damage) == ("Giant", 2)
    game.advance(seconds=0.5)
    assert (tower[Sprite].image, tower[Tower].kind.damage) == ("outpost/images/archer.png", 8)


@pytest.mark.parametrize("name", ["outpost", "outpost_swarm", *MODS[:2]])
def test_all_text_is_translated(feature_engine, name):
    feature_engine.open(MEADOW, enable=[*MODS, "outpost_swarm"])
    assert (
        untranslated(feature_engine, name, "de") == untranslated(feature_engine, name, "fr") == []
    )


def test_two_build_together_and_march_together():
    with ExitStack() as stack:
        lan = Lan(stack)
        server = lan.serve(MEADOW)
        (here, ada, _), (there, bo, _) = lan.join("Ada"), lan.join("Bo")
        seen = []
        there.world.on(there.world.scope, LookShown, lambda shown: seen.append(shown.cue.tag))
        ada.hud.click("Archer")
        here.world.emit(WorldClicked(ada, (700, 250)))
        lan.until(lambda: there.world.actors(Tower))
        there.world.emit(WorldClicked(bo, (700, 250)))
        bo.hud.click("Ranger")
        for player in (ada, bo):
            player.hud.click("Call wave 1")
        lan.until(lambda: any(each[Meter].filled < 1 for each in here.world.actors(Enemy)))
        assert here.world.actors(Enemy)[0][Sprite].frames[1].image == "outpost/images/ant_2.png"
        assert (ada.pawn, seen[0]) == (None, "Cue.Outpost.Built")
        assert here.world.actors(Tower)[0][Sprite].image == "outpost/images/ranger.png"
        assert f"{server.game_state[Campaign].gold}  20  Wave 1 of 8" in ada.hud.text(
            "HUD.Slot.TopLeft"
        )

        server.game_state[Campaign].held["outpost/meadow"] = 8
        bo.send(March("outpost/ford"))
        lan.until(
            lambda: (
                "0 of 9"
                in (here.local_player.hud.text("HUD.Slot.TopLeft") if here.local_player else "")
            )
        )
        assert lan.faults() == []


def test_a_replay_verifies():
    with Engine(seed=3) as engine:
        game = engine.open(MEADOW)
        record(game, "one.replay")
        ada = game.add_player("Ada")
        game.advance(ticks=1)
        ada.hud.click("Mortar")
        game.world.emit(WorldClicked(ada, (700, 250)))
        ada.press("Input.Outpost.Call")
        game.advance(seconds=6)
        expected = game.state_hash(), game.reports()
        assert expected[1]["outpost"]["wave"] == expected[1]["outpost"]["towers"] == 1
        game.close()
    with Engine() as engine:
        again = open_replay(engine, "one.replay")
        advance_until(again, lambda: again.ended)
        assert (again.success, again.state_hash(), again.reports()) == (True, *expected)


@pytest.mark.parametrize(
    ("difficulty", "only", "won"), [("easy", "", True), ("hard", "outpost/frost", False)]
)
def test_autoplay_wins_and_loses_the_campaign(difficulty, only, won):
    with Engine(seed=1, strict=True, tick_rate=3) as engine:
        options = f"?autoplay?difficulty=outpost/{difficulty}?autoplay_only={only}"
        game = engine.open(MEADOW + options, enable=MODS[:2])
        while not game.ended and game.ticks < 20_000:
            game.advance(seconds=10)
        assert (game.ended, game.reports()["outpost"]["won"]) == (True, won)
        assert ("outpost_thorns/thorns" in kinds(game)) == won
