import pytest

from shooter_core import Match

STARTS = [(0, 0), (300, 0), (600, 0), (2000, 0)]


@pytest.fixture
def arena(engine, write):
    """Open a bare map with a row of starts, with no bots, warm-up or protection unless asked."""
    starts = "".join(f'[[actors]]\ntype = "PlayerStart"\nposition = {list(at)}\n' for at in STARTS)
    engine.features.register(write("field", files={"maps/row.toml": starts}))
    games = []

    def arena(options="", mode="elimination", people=("Ada", "Bo"), **choices):
        url = f"/field/row?bots=0?warm_up_seconds=0?protection_seconds=0?{options}"
        game = engine.open(url, experience=f"shooter_core/{mode}", **choices)
        games.append(game)
        return game, Match.of(game.world), *map(game.add_player, people)

    yield arena
    assert [fault for game in games for fault in game.world.faults] == []
