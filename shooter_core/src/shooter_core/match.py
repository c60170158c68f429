"""The score, the clock and the phases."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass

from gamefeatures import Component, DataError, Scope, World, check_tag, replicated
from shooter_core.teams import team_named, teams_in

WARM_UP, PLAYING, POST_GAME = "Phase.WarmUp", "Phase.Playing", "Phase.PostGame"
OVERTIME = "Phase.Playing.Overtime"


@dataclass(frozen=True)
class Scored:
    """The event sent when a team's score has changed."""

    team: str
    """The team's name."""
    points: int
    """The points that were just added to its score."""


@dataclass
class Match(Component):
    """The state of the match, on the GameState."""

    _: KW_ONLY
    winner: str = replicated("")
    """The name of the team that has won. Empty until then."""
    eliminations: int = replicated(0)
    """How many times a player has been eliminated in this match."""
    started_at: float = replicated(0.0)
    """The world's time at which the clock starts. During the warm-up that is still to come."""
    _ended_at: float | None = replicated(None)
    _points: dict[str, int] = replicated({})

    @staticmethod
    def of(world: World) -> Match:
        """Return a world's match."""
        return world.game.game_state[Match]

    def initialize(self) -> None:
        self.started_at = self.world.time
        self._phases: dict[str, Scope] = {}

    @property
    def scores(self) -> dict[str, int]:
        """Each team's score, by name."""
        return {team.name: self._points.get(team.name, 0) for team in teams_in(self.world)}

    @property
    def score_limit(self) -> int:
        """The score that wins, or 0 for none."""
        return int(self.world.settings["shooter_core"]["score_limit"])

    @property
    def seconds_left(self) -> float:
        """What remains of the time limit, or `inf` if there is none."""
        limit = float(self.world.settings["shooter_core"]["time_limit"]) or math.inf
        now = self.world.time if self._ended_at is None else self._ended_at
        return max(0.0, limit - max(0.0, now - self.started_at))

    @property
    def live(self) -> bool:
        """Whether shots harm and points count: at all times but warm-up and post-game."""
        return not (self.actor.tags.has(WARM_UP) or self.actor.tags.has(POST_GAME))

    def add_score(self, team: str, points: int = 1) -> None:
        """Give a team points, if the match is live."""
        scores, found = self.scores, team_named(self.world, team)
        if found is None:
            raise DataError(f'No team is named "{team}". There are: {", ".join(scores) or "none"}.')
        if self.live:
            self._points[found.name] = scores[found.name] + points
            self.world.emit(Scored(found.name, points))

    def start_phase(self, scope: Scope, tag: str) -> Scope:
        """End every phase that is not an ancestor of `tag`, and give the GameState that tag.

        Returns a scope that lasts as long as the phase, which `scope` also ends.
        """
        key = check_tag(tag).casefold()
        for other in reversed(list(self._phases)):
            if not key.startswith(f"{other}.") and other in self._phases:
                self._phases[other].close()
        return self._open_phase(scope, tag)

    def _open_phase(self, scope: Scope, tag: str) -> Scope:
        key = tag.casefold()
        phase = self._phases[key] = scope.child()
        phase.defer(lambda: self._phases.pop(key, None))
        self.actor.tags.add(phase, tag)
        return phase

    def _reset(self) -> None:
        self._points, self.winner, self.eliminations = {}, "", 0
        self.started_at, self._ended_at = self.world.time, None

    def _decide(self, winner: str) -> None:
        self.winner, self._ended_at = winner, self.world.time
