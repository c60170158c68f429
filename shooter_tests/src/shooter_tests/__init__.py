"""Test maps of the shooter, which can play themselves."""

from shooter_tests.map_test import MapTest
from shooter_tests.pads import Pad
from shooter_tests.trials import DamageTarget, ReachGoal, Trial

__all__ = [
    "DamageTarget",
    "MapTest",
    "Pad",
    "ReachGoal",
    "Trial",
]
