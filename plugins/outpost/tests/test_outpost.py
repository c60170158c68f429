"""Outpost's rules, as a player meets them through the HUD."""

import pytest

from gamefeatures.testing import advance_until
from gamefeatures_topdown import Sprite, Viewport, WorldClicked
from outpost import (
    Battle,
    Build,
    CallWave,
    Campaign,
    Enemy,
    March,
    Retry,
    Route,
    Sell,
    Tower,
    Upgrade,
    spawn_enemy,
)

PLOT, OTHER, ROAD, POND, TREE, KEEP = (14, 5), (17, 9), (13, 5), (10, 9), (16, 6), (26, 6)
SHOP, MENU = "HUD.Slot.Bottom", "HUD.Layer.GameMenu"


class Seat:
    """One player at a game, through any travel."""

    def __init__(self, game):
        self.game = game
        game.add_player("Ada")
        game.advance(ticks=1)

    hud = property(lambda self: self.game.players[0].hud)
    battle = property(lambda self: self.game.game_state[Battle])
    campaign = property(lambda self: self.game.game_state[Campaign])
    towers = property(lambda self: [e[Tower].kind.name for e in self.game.world.actors(Tower)])

    def send(self, *commands):
        for command in commands:
            self.game.players[0].send(command)
        self.game.advance(ticks=2)

    def click(self, *things):
        for thing in things:
            if isinstance(thing, str):
                self.hud.click(thing)
            else:
                at = (thing[0] * 48 + 9, thing[1] * 48 + 30)
                self.game.world.emit(WorldClicked(self.game.players[0], at))
            self.game.advance(ticks=2)

    def skip_to_the_end(self):
        self.battle.wave = self.campaign.last_wave(self.battle.board.stage)
        self.game.advance(seconds=0.6)


@pytest.fixture
def seat(open_game):
    return Seat(open_game("/outpost/meadow"))


def test_clicks_build_upgrade_and_sell(seat):
    start = seat.campaign.gold
    seat.click("Archer", PLOT)
    assert (seat.towers, seat.campaign.gold) == (["Archer"], start - 50)
    seat.game.players[0][Viewport].pointer = (700, 250)
    assert "range.png" in repr(seat.hud.view(SHOP))
    seat.click(PLOT, "Ranger")
    assert seat.game.world.actors(Tower)[0][Sprite].image == "outpost/images/ranger.png"
    assert "[Longbow]" in seat.hud.text(SHOP)
    seat.click("Sell")
    assert (seat.towers, seat.campaign.gold) == ([], start)
    seat.click("Archer", PLOT, "Call wave 1", PLOT, "Sell")
    assert (seat.battle.wave, seat.campaign.gold) == (1, start - 20)


def test_the_authority_refuses_what_is_not_allowed(seat):
    seat.send(Build("outpost/archer", PLOT))
    gold = seat.campaign.gold = 60
    seat.send(
        *(Build("outpost/archer", e) for e in (PLOT, ROAD, POND, TREE, KEEP, (0, 0), (2**60, -1))),
        *(Build(kind, OTHER) for kind in ("outpost/spark", "outpost/ranger", "outpost/ant", "")),
        *(Upgrade(kind, PLOT) for kind in ("outpost/ranger", "outpost/archer", "nothing")),
        *(Upgrade("outpost/ranger", OTHER), Sell(OTHER), CallWave(2), Retry()),
        *(March("outpost/ford"), March("outpost/meadow"), March("/shooter_maps/warehouse")),
    )
    assert (seat.towers, seat.campaign.gold, seat.battle.wave) == (["Archer"], gold, 0)
    assert seat.battle.board.stage == "outpost/meadow"


def test_a_wave_is_announced_and_pays_for_being_called_early(seat):
    assert "Ant  8" in seat.hud.text("HUD.Slot.TopRight")
    seat.send(CallWave(1), CallWave(1), CallWave(2))
    assert seat.battle.wave == 1
    advance_until(seat.game, lambda: seat.battle.bonus == 19)
    gold = seat.campaign.gold
    seat.click("Call wave 2")
    assert (seat.battle.wave, seat.campaign.gold) == (2, gold + 19)


@pytest.mark.parametrize(
    ("tower", "enemy", "damage", "slow"),
    [
        ("archer", "ant", 8, 0),
        ("archer", "beetle", 8 / 5, 0),
        ("spark", "beetle", 36, 0),
        ("frost", "spider", 3, 0.35),
        ("mortar", "ant", 24, 0),
        ("mortar", "wasp", 0, 0),
    ],
)
def test_each_tower_has_its_role(seat, tower, enemy, damage, slow):
    world = seat.game.world
    route = world.actors(Route)[0]
    left = (route.air if enemy == "wasp" else route.ground).length - 190
    first, second = (spawn_enemy(world, f"outpost/{enemy}", route, 10, left + e) for e in (0, 9))
    seat.send(Build(f"outpost/{tower}", PLOT))
    seat.game.advance(seconds=0.5)
    assert (1 - first.health) * first.kind.health * 10 == pytest.approx(damage)
    assert (first.slow, second.health < 1) == (slow, bool(damage) and tower in ("frost", "mortar"))


def test_a_lost_battle_can_be_tried_again_with_the_same_gold(seat):
    world, gold = seat.game.world, seat.campaign.gold
    seat.send(
        Build("outpost/archer", PLOT), Build("outpost/frost", OTHER), CallWave(1), Sell(OTHER)
    )
    spawn_enemy(world, "outpost/queen", world.actors(Route)[0]).hurt(1e6)
    assert [e[Enemy].kind.name for e in world.actors(Enemy)].count("Mite") == 8
    for _ in range(4):
        spawn_enemy(world, "outpost/queen", world.actors(Route)[0], left=0)
    seat.game.advance(seconds=0.6)
    assert "Overrun" in seat.hud.text(MENU)
    seat.click("Retry")
    seat.game.advance(seconds=0.6)
    assert (seat.towers, seat.campaign.gold, seat.hud.focus) == ([], gold, None)
    assert (seat.battle.wave, seat.battle.lives, world.actors(Enemy)) == (0, 20, [])


def test_losing_a_raid_does_not_pay_for_the_towers_that_stay(seat):
    seat.skip_to_the_end()
    seat.campaign.gold = 0
    seat.battle.earn(50)
    seat.send(Build("outpost/archer", PLOT))
    seat.battle.lives_lost = 20
    seat.send(Retry())
    assert (seat.towers, seat.campaign.gold) == (["Archer"], -50)


def test_gold_travels_and_a_raid_finds_the_towers_where_they_were(seat):
    seat.click("Archer", PLOT)
    gold = seat.campaign.gold
    seat.skip_to_the_end()
    assert "Outpost held" in seat.hud.text(MENU)
    seat.click("March on")
    gold += seat.campaign.stages["outpost/ford"].gold
    assert (seat.towers, seat.battle.wave, seat.campaign.gold) == ([], 0, gold)
    seat.skip_to_the_end()
    seat.click("Clover Meadow")
    assert (seat.towers, seat.battle.wave, seat.campaign.gold) == (["Archer"], 8, gold)
    assert "Golden aphid" in seat.hud.text("HUD.Slot.TopRight")
    seat.send(March("outpost/summit"))
    seat.skip_to_the_end()
    assert "Victory!" in seat.hud.text(MENU)
