"""The score and the clock."""

from dataclasses import dataclass

from gamefeatures import Component, replicated


@dataclass
class Match(Component):
    """The state of the match, on the GameState."""

    scores: dict[str, int] = replicated({"Red": 0, "Blue": 0})
    started_at: float = replicated(0.0)

    def initialize(self) -> None:
        self.started_at = self.world.time

    @property
    def score_limit(self) -> int:
        """The score that wins."""
        return int(self.world.settings["shooter_core"]["score_limit"])

    @property
    def seconds_left(self) -> float:
        """What remains of the time limit."""
        limit = float(self.world.settings["shooter_core"]["time_limit"])
        return max(0.0, limit - (self.world.time - self.started_at))
