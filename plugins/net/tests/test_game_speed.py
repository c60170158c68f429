"""Fast-forward and slow motion."""

import math

import pytest

from gamefeatures import GameSpeed

ADDS = 'actions = [{ type = "AddComponents", to = "GameState", components = ["GameSpeed"] }]'


@pytest.mark.parametrize(("asked", "speed"), [(3, 3), (0, 0.25), (math.inf, 4), (math.nan, 1)])
def test_the_speed_stays_in_bounds_and_leaves_with_its_feature(engine, game, write, asked, speed):
    with engine.features.activate(write("hurry", ADDS), game.world):
        game.game_state[GameSpeed].times = asked
        assert game.speed == speed
    assert game.speed == 1


def test_a_client_follows_the_servers_speed(lan, write):
    hurry = write("hurry", ADDS)
    game = lan.serve("", enable=[hurry])
    client, _, _ = lan.join(enable=[hurry])
    game.game_state[GameSpeed].times = 3
    lan.until(lambda: client.speed == 3)
    assert lan.faults() == []
