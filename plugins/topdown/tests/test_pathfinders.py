"""Searches for paths that go on over many ticks."""

import math
from collections import Counter

import pytest

from gamefeatures import Actor, DataError
from gamefeatures.state import capture_game, resume_game
from gamefeatures_topdown import Pathfinder, Space, Wall, paths, terrain
from shooter_core import Objective

LANES, LENGTH = 12, 2048
START, END, OUTSIDE = (48, 48), (48, 64 * LANES - 16), (48, -500)


def wall(left, top, right, bottom):
    middle, size = [(left + right) / 2, (top + bottom) / 2], [right - left, bottom - top]
    return f'{{ type = "gamefeatures_topdown:Wall", position = {middle}, size = {size} }}'


@pytest.fixture
def maze(engine, write):
    """Return the URL of a closed corridor that winds to and fro."""
    actors = [wall(x, 0, x + 32, 64 * LANES + 32) for x in (0, LENGTH)]
    for lane in range(LANES + 1):
        gap = 0 if lane in (0, LANES) else 64 * (-1) ** lane
        actors.append(wall(gap, 64 * lane, LENGTH + 32 + gap, 64 * lane + 32))
    actors.append(f'{{ type = "PlayerStart", position = {list(START)} }}')
    files = {"maps/lanes.toml": f"actors = [{', '.join(actors)}]"}
    engine.features.register(write("maze", 'requires = ["topdown"]', files=files))
    return "/maze/lanes"


def finder_in(world, start, goal):
    finder = world.spawn(world.scope_of("maze"), Actor, Pathfinder())[Pathfinder]
    finder.find(start, goal, 14)
    return finder


def ticks_until_found(game, *finders):
    began = game.ticks
    while any(each.searching for each in finders):
        game.advance(ticks=1)
    return game.ticks - began


def test_however_many_search_a_tick_opens_only_so_many_nodes(engine, maze, monkeypatch):
    game, opened, pop = engine.open(maze), Counter(), paths.heappop
    expected = game.world[Space].path(START, END, 14)
    monkeypatch.setattr(paths, "heappop", lambda queue: opened.update([game.ticks]) or pop(queue))
    door = game.world.spawn(game.world.scope, Wall, position=(-300, 0))
    game.world.every(game.world.scope, 1 / 60, lambda: setattr(door, "position", (-300, 0)))
    goals = [OUTSIDE, *[END] * 8]
    hopeless, *others = finders = [finder_in(game.world, START, goal) for goal in goals]
    assert (hopeless.searching, hopeless.path) == (True, None)
    ticks_until_found(game, *finders)
    assert [each.path for each in finders] == [None, *[expected] * len(others)]
    assert len(expected) >= 2 * LANES - 2
    assert max(opened.values()) < 1000 < opened.total() / 10


def test_a_short_search_does_not_wait_for_a_long_one(engine, maze):
    game = engine.open(f"{maze}?path_work=20000")  # Enough for the short one to take one tick.
    long = finder_in(game.world, START, OUTSIDE)
    game.advance(ticks=2)
    short = finder_in(game.world, (LENGTH - 100, 48), (LENGTH - 100, 112))
    assert (ticks_until_found(game, short), bool(short.path), long.searching) == (1, True, True)
    long.stop()
    assert (long.searching, long.path) == (False, None)


def test_a_search_goes_on_alike_in_a_game_that_is_loaded_at_any_tick(engine, maze):
    # With this little, some tick falls in each stage of the search.
    game, hashes = engine.open(f"{maze}?path_work=150"), []
    finder = finder_in(game.world, (LENGTH - 300, 48), (LENGTH - 300, 112))
    saves = [capture_game(game)[0]]
    while finder.searching:
        game.advance(ticks=1)
        saves.append(capture_game(game)[0])
        hashes.append(game.state_hash())
    assert finder.path
    for saved, following in zip(saves, hashes, strict=False):
        again = resume_game(engine, saved)
        again.advance(ticks=1)
        assert again.state_hash() == following
        again.close()


def test_a_search_begun_between_ticks_goes_alike_in_a_game_that_was_just_loaded(engine, maze):
    game = engine.open(maze)
    finder_in(game.world, START, OUTSIDE)
    game.advance(ticks=1)
    games = game, resume_game(engine, capture_game(game)[0])
    for each in games:
        finder_in(each.world, START, END)
        each.advance(ticks=1)
    assert len({each.state_hash() for each in games}) == 1


def test_a_search_ends_though_others_keep_taking_all_the_work(engine, maze):
    game = engine.open(f"{maze}?path_work=800")
    patient = finder_in(game.world, (LENGTH - 300, 48), (LENGTH - 300, 112))
    restless = finder_in(game.world, START, END)
    game.world.every(game.world.scope, 1 / 60, lambda: restless.find(START, END, 14))
    game.advance(ticks=60)
    assert patient.path


def test_with_no_limit_a_search_finishes_at_once_also_between_ticks(engine, maze):
    assert finder_in(engine.open(f"{maze}?path_work=0").world, START, END).path


def test_a_way_of_any_length_costs_no_more_than_all_the_walls(engine, maze):
    space = engine.open(maze).world[Space]
    assert space.path(OUTSIDE, (-1e9, -1e9), 14) == [(-1e9, -1e9)]
    assert space._terrain(14).work < 200
    assert terrain.place_of(-3 * terrain._ROWS - 5) == (-3, -5)


@pytest.mark.parametrize(("goal", "radius"), [((math.nan, 0), 14), (END, 0), (END, math.inf)])
def test_nonsense_is_refused_at_once(engine, maze, goal, radius):
    finder = finder_in(engine.open(maze).world, START, START)
    with pytest.raises(DataError, match="path"):
        finder.find(START, goal, radius)
    assert not finder.searching


def test_a_bot_waits_for_its_path_and_gets_through_also_after_a_load(engine, maze):
    url = f"{maze}?path_work=300?bots=1?warm_up_seconds=0?experience=shooter_core/elimination"
    game, goal = engine.open(url), (LENGTH - 400, 112)
    game.world.spawn(game.world.scope_of("maze"), Actor, Objective(value=9), position=goal)
    game.advance(ticks=15)
    assert game.players[0][Pathfinder].searching
    again = resume_game(engine, capture_game(game)[0])
    while math.dist(game.players[0].pawn.position, goal) > 48:
        assert game.world.time < 20
        game.advance(ticks=6)
    again.advance(ticks=game.ticks - again.ticks)
    assert again.state_hash() == game.state_hash()
