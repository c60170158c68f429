import pytest

from gamefeatures import GameFeaturesError
from gamefeatures_net.testing import LocalNetwork


def test_clients_join_follow_and_are_closed_with_the_network(feature_game, tmp_path):
    with LocalNetwork(feature_game) as network:
        ada, bo = network.join("Ada"), network.join("Bo? 100%")
        assert [each.name for each in feature_game.players] == ["Ada", "Bo? 100%"]
        ada.local_player.press("Input.Jump")
        ticks = feature_game.ticks
        network.advance(seconds=0.5)
        assert feature_game.ticks == ticks + 30
        assert feature_game.players[0].holds("Input.Jump")

        (tmp_path / "loose").mkdir()
        (tmp_path / "loose/feature.toml").write_text("settings.gold = 1")
        bo.close()
        ada.close()
        network.advance(seconds=0.1)
        feature_game.engine.features.activate(tmp_path / "loose", feature_game.world)
        with pytest.raises(GameFeaturesError, match="loose"):
            network.join("Cy")
        cy = network.join("Cy", enable=[tmp_path / "loose"])
    assert cy not in cy.engine.games
    assert not feature_game.online
    assert not feature_game.ended
