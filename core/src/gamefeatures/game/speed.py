"""Fast-forward and slow motion, which change how often ticks come and never what a tick does."""

import math
from dataclasses import dataclass

from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.replication.fields import replicated

SLOWEST, FASTEST = 0.25, 4.0
"""Outside these, a client's input would come more seldom or more often than a server expects."""


@dataclass
class GameSpeed(Component):
    """A component for the game state, which asks the host to run the game faster or slower."""

    outlasts_travel = True
    """The speed stays as it is when the game moves to another map."""

    times: float = replicated(1.0)
    """Seconds of game time in a real second, from 0.25 to 4."""


def speed_of(game_state: Actor) -> float:
    asked = game_state[GameSpeed].times if GameSpeed in game_state else 1.0
    return 1.0 if math.isnan(asked) else min(max(asked, SLOWEST), FASTEST)
