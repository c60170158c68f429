"""The world as a far player saw it."""

from collections.abc import Mapping
from typing import Protocol

from gamefeatures.players.actors import Controller
from gamefeatures.world.actor import Position


class Hindsight(Protocol):
    """The service by which a server judges a shot fairly. Without one, all see the present."""

    def positions(self, player: Controller) -> Mapping[int, Position]:
        """Return, by id, where the actors that have since moved were on a player's screen."""
