"""What eliminations count for: points, each player's record, and the report."""

from __future__ import annotations

from functools import partial
from typing import Any

from gamefeatures import Scope, World, WorldAction
from shooter_core.field_types import Side
from shooter_core.health import Eliminated
from shooter_core.match import Match
from shooter_core.teams import Member, player_of, team_of


class ScoreEliminations(WorldAction, kw_only=True):
    """Give a team points for each enemy that it eliminates."""

    points: int = 1
    """The points for each elimination."""
    side: Side = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        def score(event: Eliminated) -> None:
            match, team = Match.of(world), team_of(event.source)
            if team in match.scores and player_of(event.target) and team != team_of(event.target):
                match.add_score(team, self.points)

        world.on(scope, Eliminated, score)


class KeepStats(WorldAction):
    """Count eliminations and deaths, and report them with the score."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.on(scope, Eliminated, _count)
        world.game.add_report(scope, partial(_report, world))


def _count(event: Eliminated) -> None:
    victim, victor = player_of(event.target), player_of(event.source)
    if victim is not None:
        Match.of(victim.world).eliminations += 1
        victim.state[Member].deaths += 1
        if victor not in (None, victim):
            victor.state[Member].eliminations += 1


def _report(world: World) -> dict[str, Any]:
    match = Match.of(world)
    winner = match.winner or None
    return {"scores": match.scores, "winner": winner, "eliminations": match.eliminations}
