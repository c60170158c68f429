"""Test maps of the shooter, which can play themselves."""

from shooter_tests.map_test import MapTest
from shooter_tests.pads import Pad
from shooter_tests.referee import PlayTrial
from shooter_tests.trials import CrossPads, DamageTarget, ReachGoal, Trial

__all__ = [
    "CrossPads",
    "DamageTarget",
    "MapTest",
    "Pad",
    "PlayTrial",
    "ReachGoal",
    "Trial",
]
