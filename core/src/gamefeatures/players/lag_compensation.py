"""The world as a far player saw it."""

from collections.abc import Mapping
from typing import Protocol

from gamefeatures.kernel.world.actor import Position
from gamefeatures.players.actors import Controller


class Hindsight(Protocol):
    """The service that tells a server what a lagging player saw, so as to judge a shot fairly.

    Get it with `world.get(Hindsight)`. If there is none, every player sees the present.
    """

    def positions(self, player: Controller) -> Mapping[int, Position]:
        """Return, by id, where the actors that have since moved were on a player's screen."""
