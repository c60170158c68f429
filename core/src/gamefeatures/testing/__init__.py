"""For the tests of features. pytest also gets fixtures, from the module `pytest_gamefeatures`."""

from gamefeatures.testing.checking import Problem, assert_feature_is_sound, check_feature
from gamefeatures.testing.host_games import HostGame
from gamefeatures.testing.stepping import advance_until

__all__ = ["HostGame", "Problem", "advance_until", "assert_feature_is_sound", "check_feature"]
