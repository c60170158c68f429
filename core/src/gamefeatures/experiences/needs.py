"""What a save, a replay or a server needs to have installed. It never says from where."""

from collections.abc import Iterable

import msgspec

from gamefeatures.kernel.base.errors import FeatureError


class Needed(msgspec.Struct, frozen=True):
    """One feature that a game from elsewhere has."""

    name: str
    version: str
    distribution: str = ""
    """The name of the distribution that holds it, if that is not the feature's own."""
    optional: bool = False
    """Whether a machine can do without it."""


class MissingFeaturesError(FeatureError):
    """A save, a replay or a server has features that are absent here, or in another version.

    `features` lists them. `source` is the file's path or the server's address.
    """

    source = ""

    def __init__(self, message: str, features: Iterable[Needed] = ()) -> None:
        super().__init__(message)
        self.features: list[Needed] = list(features)
