"""The world as a far player saw it."""

from collections.abc import Mapping
from typing import Protocol

from gamefeatures.kernel.world.actor import Position
from gamefeatures.players.actors import Controller


class Hindsight(Protocol):
    """The service by which a server judges a shot fairly. Without one, all see the present."""

    def positions(self, player: Controller) -> Mapping[int, Position]:
        """Return, by id, where the actors that have since moved were on a player's screen."""
