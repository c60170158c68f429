"""Test maps of the shooter, which can play themselves."""

from shooter_tests.referee import PlayTrial
from shooter_tests.trials import DamageTarget, ReachGoal, Trial

__all__ = [
    "DamageTarget",
    "PlayTrial",
    "ReachGoal",
    "Trial",
]
