"""Places that bots want to be."""

from __future__ import annotations

import math
from dataclasses import dataclass

from gamefeatures import Component, Pawn
from shooter_core.field_types import Amount


@dataclass
class Objective(Component):
    """A component that draws bots to its actor. Subclass it to say who should come, and when."""

    value: float = 1.0
    """What `appeal` returns, unless a subclass says otherwise."""
    radius: Amount = 0.0
    """Bots that have arrived stay within this distance. With none, they go to the very spot."""
    heard_within: float = math.inf
    """Bots that are farther away do not consider it."""

    def appeal(self, pawn: Pawn) -> float:
        """Return how much a pawn should want to come now. It must not change the game.

        0 is not at all, and hunting an enemy is about 0.5. From 1, a bot comes even under fire.
        """
        return self.value
