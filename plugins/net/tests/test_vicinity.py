"""What a server finds near a client's camera."""

import math

from hypothesis import given, settings
from hypothesis import strategies as st

from gamefeatures_net.server.vicinity import Vicinity

positions = st.lists(st.integers(-40, 40).map(lambda n: n / 2), max_size=3).map(tuple)


@settings(max_examples=50)
@given(st.lists(positions), positions, st.sampled_from([0, 0.5, 5, 12.5, math.inf]))
def test_it_finds_what_is_in_reach_and_what_cannot_be_compared(places, camera, reach):
    near = [
        key
        for key, place in enumerate(places)
        if len(place) != len(camera) or math.dist(place, camera) <= reach
    ]
    assert sorted(Vicinity(dict(enumerate(places)), reach).near(camera)) == near


def test_what_is_far_away_is_not_even_measured(monkeypatch):
    vicinity, measured = Vicinity({n: (100 * n, 0) for n in range(1000)}, 150), []
    monkeypatch.setattr(math, "dist", lambda a, b: measured.append(a) or abs(a[0] - b[0]))
    assert (sorted(vicinity.near((500, 0))), len(measured) <= 11) == ([4, 5, 6], True)


def test_in_a_small_arena_cameras_share_one_answer():
    vicinity = Vicinity({n: (n, 2 * n) for n in range(100)}, 300)
    assert vicinity.near((0, 0)) is vicinity.near((99, 198))
