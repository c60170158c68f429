import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamefeatures import GameFeaturesError
from gamefeatures_topdown import Body, Circle, Move, Polygon, step
from gamefeatures_topdown.grid import Grid
from gamefeatures_topdown.shapes import box


def walls(*shapes):
    grid = Grid()
    for key, shape in enumerate(shapes):
        grid.put(key, shape)
    return grid


def walk(position, direction, grid, ticks=60, speed=100):
    body = Body(position, 10)
    for _ in range(ticks):
        body = step(body, Move(direction, speed, 1 / 60), grid)
    return body.position


def test_a_diagonal_is_no_faster_and_half_a_push_is_half_as_fast():
    assert math.hypot(*walk((0, 0), (1, 1), walls())) == pytest.approx(100)
    assert walk((0, 0), (0.5, 0), walls()) == pytest.approx((50, 0))


def test_a_body_slides_along_a_wall_and_over_its_seams():
    floor = walls(*(box((x, 26), (32, 32)) for x in range(-32, 320, 32)))
    assert walk((0, 0), (0.6, 0.8), floor) == pytest.approx((60, 0), abs=0.5)


def test_a_body_stops_in_a_corner():
    corner = walls(box((60, 0), (20, 400)), box((0, 60), (400, 20)))
    assert walk((0, 0), (1, 1), corner) == pytest.approx((40, 40))


def test_no_speed_passes_through_a_thin_wall():
    assert walk((0, 0), (1, 0), walls(box((50, 0), (0.1, 400))), 3, 1e5)[0] < 40


def test_a_body_does_not_squeeze_through_a_narrow_gap():
    posts = walls(Circle((50, 18), 10), Circle((50, -18), 10))
    assert walk((0, 0), (1, 0), posts)[0] < 50


def test_a_body_that_a_wall_appeared_on_gets_out():
    crate = box((0, 0), (60, 60))
    assert crate.clearance(walk((5, 0), (1, 0), walls(crate), ticks=1))[0] >= 10 - 1e-6


ROOM = [
    *(box((x, 0), (20, 220)) for x in (-100, 100)),
    *(box((0, y), (220, 20)) for y in (-100, 100)),
    Polygon(((30, -60), (90, -90), (90, 20), (70, -40))),
    Circle((-50, 40), 25),
]
directions = st.tuples(st.floats(-1, 1), st.floats(-1, 1))


@given(st.lists(st.tuples(directions, st.floats(0, 5000)), max_size=20))
def test_a_body_never_enters_a_wall_and_the_same_moves_end_the_same(moves):
    grid, body = walls(*ROOM), Body((0, 0), 10)
    for direction, speed in moves:
        move, before = Move(direction, speed, 1 / 60), body
        body = step(before, move, grid)
        assert body == step(before, move, walls(*reversed(ROOM)))
        assert min(wall.clearance(body.position)[0] for wall in ROOM) >= 10 - 1e-5
        assert max(map(abs, body.position)) < 90


points = st.tuples(st.integers(-600, 600), st.integers(-600, 600))


@given(st.lists(points, min_size=20, max_size=60), points, st.floats(0, math.tau))
def test_the_index_finds_the_same_first_hit_as_a_search_of_everything(centres, origin, angle):
    shapes = [
        Circle(centre, 20) if index % 2 else box(centre, (90, 15))
        for index, centre in enumerate(centres)
    ]
    direction = math.cos(angle), math.sin(angle)
    hits = [(shape._ray(origin, direction), key) for key, shape in enumerate(shapes)]
    nearest = min((hit for hit in hits if hit[0] is not None and hit[0] <= 500), default=None)
    assert walls(*shapes).first_hit(origin, direction, 500) == nearest


def test_the_index_finds_huge_shapes_only_where_they_are_and_forgets_them():
    far, vast = box((0, 10**6), (10**4, 10**4)), box((0, -(10**9)), (10**12, 10**9))
    grid = walls(far, vast)
    assert grid.near((0, 10**6, 1, 10**6)) == [far]
    assert grid.near((0, 0, 1, 1)) == []
    assert grid.first_hit((0, 0), (0, -1), math.inf) == (10**9 / 2, 1)
    grid.discard(1)
    assert grid.first_hit((0, 0), (0, -1), math.inf) is None


@pytest.mark.parametrize(("radius", "speed"), [(10, 1e12), (1e-9, 100)])
def test_a_step_that_would_take_for_ever_to_trace_is_refused(radius, speed):
    with pytest.raises(GameFeaturesError, match="limit of 10,000 times the body's radius"):
        step(Body((0, 0), radius), Move((1, 0), speed, 1), walls(box((0, 30), (1e6, 10))))
