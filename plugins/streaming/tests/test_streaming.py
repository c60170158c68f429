from pathlib import Path

import pytest

from gamefeatures import Actor, FeatureError, LevelChanged
from gamefeatures_streaming import Streamer

ROOF = '{ map = "tile.toml", name = "roof", load = "volume" }'
VOLUME = (
    '{ type = "gamefeatures_streaming:StreamingVolume", '
    'levels = "roof", position = [0, 5000], size = [100, 100] }'
)


def tile(column, more=""):
    left = 320 * column
    where = f"offset = [{left}, 0], bounds = [{left}, 0, {left + 320}, 320]"
    return f'{{ map = "tile.toml", name = "t{column}", load = "distance", {where}{more} }}'


@pytest.fixture
def start(engine):
    def start(options="?distance=200", last=""):
        Path("tile.toml").write_text("actors = [{ position = [1, 1] }]")
        tiles = ", ".join([*map(tile, range(9)), tile(9, last), ROOF])
        Path("road.toml").write_text(f"levels = [{tiles}]\nactors = [{VOLUME}]")
        return engine.open(f"road.toml{options}", enable=["streaming"])

    return start


@pytest.fixture
def game(start):
    game = start()
    yield game
    assert game.world.faults == []


def visit(player, position, seconds=5):
    player.pawn.position = position
    player.world.game.advance(seconds=seconds)
    return " ".join(player.world.levels)


def test_distance_is_measured_to_a_tiles_bounds(player):
    assert visit(player, (119, 160)) == "t0"
    assert visit(player, (120, 160)) == "t0 t1"
    assert visit(player, (1760, 160)) == "t4 t5 t6"
    assert visit(player, (1760, 500)) == "t5"


def test_the_tile_under_a_pawn_is_there_at_once(player):
    assert visit(player, (1760, 160), seconds=1 / 60) == "t5"


def test_any_player_keeps_a_level_and_a_camera_may_be_moved(game, world, scope, player):
    visit(game.add_player("Bo"), (10, 160))
    assert visit(player, (3190, 160)) == "t0 t9"
    player.view_from(scope, world.spawn(scope, Actor, position=(1760, 500)))
    assert visit(player, (3190, 160)) == "t0 t5"
    scope.close()
    player.pawn.position = (3190, 160)
    game.advance(seconds=1)
    player.pawn.destroy()
    game.advance(seconds=5)
    assert set(world.levels) == {"t0", "t9"}


def test_pacing_along_a_border_loads_nothing_twice(world, scope, player, log):
    world.on(
        scope, LevelChanged, lambda event: event.level.name == "t1" and log.append(event.state)
    )
    for _ in range(5):
        visit(player, (130, 160), seconds=1)
        visit(player, (110, 160), seconds=1.8)
    assert log == ["loading", "loaded", "visible"]
    assert visit(player, (110, 160), seconds=0.5) == "t0"


def test_a_volume_keeps_its_levels_while_a_camera_is_inside(player):
    assert visit(player, (40, 5040)) == "roof"
    assert visit(player, (60, 5040)) == ""


@pytest.mark.parametrize(
    ("options", "keys", "far_tile_visible"),
    [
        ("", ', layer = "far"', False),
        ("", ", distance = 5000", True),
        ("?layers=far=inf", ', layer = "far"', True),
        ("?layers=far=10", ', layer = "far", distance = 5000', False),
    ],
)
def test_a_layer_has_a_distance_which_can_be_overridden(start, options, keys, far_tile_visible):
    game = start(f"?distance=0{options}", f'{keys}, picture = "far.png"')
    assert visit(game.add_player("Ada"), (10, 160)) == ("t0 t9" if far_tile_visible else "t0")
    pictures = [level.data.picture for level in game.world[Streamer].pictures()]
    assert pictures == ([] if far_tile_visible else ["far.png"])


def test_a_bad_setting_is_refused(start):
    with pytest.raises(FeatureError, match='Write "name=2000"'):
        start("?layers=far")


@pytest.mark.parametrize("seconds", [0.1, 0.3, 5])
def test_streaming_leaves_at_any_moment_without_a_trace(engine, game, world, player, seconds):
    game.set_experience()
    before = world.ledger()
    with engine.features.activate("streaming", world):
        visit(player, (1760, 160), seconds)
    assert world.ledger() == before
    assert {level.state for level in world.levels.listed.values()} == {"unloaded"}


def test_a_volume_and_a_setting_may_spell_a_name_another_way(engine):
    Path("tile.toml").touch()
    far = tile(9, ', layer = "far_off"')
    Path("a.toml").write_text(
        f"levels = [{ROOF}, {far}]\nactors = [{VOLUME.replace('roof', 'Roof')}]"
    )
    game = engine.open("a.toml?layers=Far-Off=9000", enable=["streaming"])
    assert visit(game.add_player("Ada"), (0, 5000), seconds=1) == "roof t9"


def test_a_camera_keeps_only_the_nearest_thousand_levels(engine, caplog):
    Path("tile.toml").touch()
    Path("a.toml").write_text(f"levels = [{', '.join(map(tile, range(1001)))}]")
    game = engine.open("a.toml?distance=1e9", enable=["streaming"])
    visit(game.add_player("Ada"), (0, 0), seconds=0.1)
    unloaded = [each.name for each in game.world.levels.listed.values() if each.state == "unloaded"]
    assert unloaded == ["t1000"]
    assert "More than 1,000 levels" in caplog.text
