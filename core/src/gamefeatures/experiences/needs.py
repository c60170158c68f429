"""What a save, a replay or a server needs to have installed. It never says from where."""

from collections.abc import Iterable

import msgspec

from gamefeatures.kernel.base.errors import FeatureError


class Needed(msgspec.Struct, frozen=True):
    """A feature that a save, a replay or a server needs."""

    name: str
    """The feature's name, as `engine.features` would know it."""
    version: str
    """The version that the game was played with. "0" if it had none."""
    distribution: str = ""
    """The name of the distribution that holds it, if that is not the feature's own."""
    optional: bool = False
    """Whether a machine can do without it."""


class MissingFeaturesError(FeatureError):
    """A save, a replay or a server has features that are absent here, or in another version."""

    source = ""
    """The path of the file, or the address of the server. Empty if unknown."""

    def __init__(self, message: str, features: Iterable[Needed] = ()) -> None:
        super().__init__(message)
        self.features: list[Needed] = list(features)
        """The features that would have to be installed."""
