import math
from pathlib import Path

import pytest

from gamefeatures import Actor, GameFeaturesError, SpawnError
from gamefeatures_topdown import Collider, Mover, OverlapBegan, OverlapEnded, Space, Wall


@pytest.fixture
def game(engine):
    return engine.open(enable=["topdown"])


@pytest.fixture
def ball(world, scope):
    def ball(position, *more, kind="body", **options):
        collider = Collider(kind, radius=10)
        return world.spawn(scope, Actor, collider, *more, position=position, **options)

    return ball


def test_a_ray_hits_the_first_wall_or_body_and_passes_triggers(world, scope, ball):
    shooter, _, target = ball((0, 0)), ball((30, 0), kind="trigger"), ball((100, 0))
    wall = world.spawn(scope, Wall, position=(216, 0))
    space = world[Space]
    hit = space.raycast((0, 0), (5, 0), 1000, ignore=shooter)
    assert (hit.actor, hit.point, hit.distance) == (target, (90, 0), 90)
    assert space.raycast((0, 0), (1, 0), 89, ignore=shooter) is None
    assert space.raycast((0, 0), (1, 0), math.inf, walls_only=True).actor is wall
    target.position = (100, 500)
    assert space.raycast((0, 0), (1, 0), 1000, ignore=shooter).actor is wall
    assert space.within((100, 480), 15) == [target]


def test_overlaps_begin_and_end_once_and_end_with_an_actor(game, world, scope, ball, log):
    zone = world.spawn(scope, Actor, Collider("trigger", size=(40, 40)), position=(100, 0))
    runner = ball((0, 0), Mover(speed=100, direction=(1, 0)))
    for kind in (OverlapBegan, OverlapEnded):
        world.on(scope, kind, lambda event: event.actor is zone and log.append(event))
    game.advance(seconds=2)
    assert log == [OverlapBegan(zone, runner), OverlapEnded(zone, runner)]
    runner.position = (100, 0)
    assert world[Space].overlapping(zone) == [runner]
    runner.destroy()
    assert (log[2:], world[Space].overlapping(zone)) == (log[:2], [])


def test_a_listener_may_destroy_what_it_touches(world, scope, ball):
    coins = [ball((100, y), kind="trigger") for y in (-15, 15)]
    collector = ball((0, 0))
    world.on(scope, OverlapBegan, lambda event: event.actor in coins and event.actor.destroy())
    collector.position = (100, 0)
    assert (world.actors(Collider), world.faults) == ([collector], [])


def test_a_wall_stops_a_mover_only_while_it_stands(game, world, scope, ball):
    runner = ball((0, 0), Mover(speed=100, direction=(1, 0)))
    with scope.child() as standing:
        world.spawn(standing, Wall, position=(66, 0))
        game.advance(seconds=1)
        assert runner.position == pytest.approx((40, 0))
    game.advance(seconds=1)
    assert runner.position == pytest.approx((140, 0))


def test_a_blocked_spot(world, scope, ball):
    world.spawn(scope, Wall, position=(0, 0))
    with pytest.raises(SpawnError, match="no room"):
        ball((0, 0), if_blocked="refuse")
    assert 26 <= math.hypot(*ball((0, 0), if_blocked="nearby").position) <= 40


def test_colliders_that_were_there_first_are_found_when_the_feature_comes(game, world, ball):
    game.set_experience()
    target = ball((50, 0))
    game.set_experience(enable=["topdown"])
    assert world[Space].raycast((0, 0), (1, 0), 100).actor is target


def test_a_collider_has_exactly_one_shape():
    with pytest.raises(ValueError, match="exactly one"):
        Collider(radius=1, size=(1, 1))


def test_a_heap_of_actors_is_refused_at_the_limit(engine):
    portal = '{ type = "gamefeatures_topdown:Portal", to = "/a/b" }'
    Path("heap.toml").write_text(f"actors = [{', '.join([portal] * 460)}]")
    with pytest.raises(GameFeaturesError, match="more than 100,000 pairs"):
        engine.open("heap.toml", enable=["topdown"])


def test_a_crowd_never_pushes_a_newcomer_through_a_wall(world, scope, ball):
    world.spawn(scope, Actor, Collider(size=(2, 2000), kind="wall"), position=(15, 0))
    crowd = [ball((0, 0), if_blocked="nearby") for _ in range(12)]
    assert max(each.position[0] for each in crowd) < 15
