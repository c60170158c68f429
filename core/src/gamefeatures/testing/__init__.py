"""For the tests of features. pytest also gets fixtures, from the module `pytest_gamefeatures`."""

from gamefeatures.testing.checking import Problem, assert_feature_is_sound, check_feature
from gamefeatures.testing.stepping import advance_until

__all__ = ["Problem", "advance_until", "assert_feature_is_sound", "check_feature"]
