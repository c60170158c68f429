import hashlib
import math
import random

import pytest

from gamefeatures_topdown import angle_of, unit_at


def test_angles_are_right_and_have_the_same_digits_on_every_system():
    chance, found = random.Random(1), []
    for _ in range(2000):
        angle, x, y = (chance.uniform(-7, 7) for _ in range(3))
        found.append((*unit_at(angle), angle_of((x, y))))
        assert math.dist(found[-1], (math.cos(angle), math.sin(angle), math.atan2(y, x))) < 1e-15
    assert hashlib.sha256(repr(found).encode()).hexdigest()[:16] == "008519d72bd36f6a"


@pytest.mark.parametrize(
    ("degrees", "way"), [(0, (1, 0)), (90, (0, 1)), (180, (-1, 0)), (-90, (0, -1))]
)
def test_a_right_angle_is_exact(degrees, way):
    assert unit_at(math.radians(degrees)) == way
    assert (math.degrees(angle_of(way)), angle_of((0, 0))) == (degrees, 0)
