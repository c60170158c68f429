"""Zones that a team takes by standing in them, and that score while it holds them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from gamefeatures import (
    Actor,
    Pawn,
    PlayerStart,
    Scope,
    World,
    WorldAction,
    replicated,
    translatable,
)
from gamefeatures_topdown import Space, Sprite, Vec, position_of
from shooter_core.feed import Announced
from shooter_core.field_types import Positive, Side
from shooter_core.match import Match
from shooter_core.objectives import Objective
from shooter_core.teams import team_of, tint_of

_LOOK_SECONDS = 0.1
_Seconds = Annotated[float, Meta(ge=_LOOK_SECONDS, le=1e9)]


@dataclass(eq=False)
class ControlPointSpot(Actor):
    """A mark where a map wants a control point. Other modes ignore it."""

    radius: Positive = 80.0


class ControlPoint(Actor):
    """The actor of a Zone. Every client sees it, however far away."""

    replicated = always_relevant = True


@dataclass
class Zone(Objective):
    """An area that a team takes by standing in it alone, and that scores while it is held."""

    capture_seconds: float = 4.0
    score_seconds: float = 2.0
    holder: str = replicated("")
    taker: str = replicated("")
    progress: float = replicated(0.0)
    """How far `taker` has come, from 0 to 1."""
    contested: bool = replicated(False)

    def begin_play(self, scope: Scope) -> None:
        self.world.every(scope, _LOOK_SECONDS, self._look)
        self.world.every(scope, self.score_seconds, self._score)

    def appeal(self, pawn: Pawn) -> float:
        return 1.2 if self.holder != team_of(pawn) or self.taker or self.contested else 0.15

    def _look(self) -> None:
        inside = self.world[Space].within(position_of(self.actor), self.radius)
        teams = {team_of(each) for each in inside if isinstance(each, Pawn)} - {""}
        step = _LOOK_SECONDS / self.capture_seconds
        self.contested = len(teams) > 1
        if self.contested or not Match.of(self.world).live:
            return
        team = teams.pop() if teams else self.holder
        if team != self.holder and self.taker in ("", team):
            self.taker, self.progress = team, self.progress + step
        else:
            self.progress = max(0.0, self.progress - step)
            self.taker = self.taker if self.progress else ""
        if self.progress > 1 - 1e-9:
            self._fall_to(team)

    def _fall_to(self, team: str) -> None:
        self.holder, self.taker, self.progress = team, "", 0.0
        self.actor[Sprite].tint = tint_of(self.world, team)
        self.world.cue("Cue.Capture", self.actor, radius=self.radius)
        did, zone = translatable("took"), self.actor.name
        self.world.emit(
            Announced(who=team, did=did, what=zone, teams=(team, ""), translate=(True, True))
        )

    def _score(self) -> None:
        match = Match.of(self.world)
        if self.holder in match.scores:
            match.add_score(self.holder)


class AddControlPoints(WorldAction, kw_only=True):
    """Put a control point on each of the map's spots; or, if it has none, on three far starts."""

    capture_seconds: _Seconds = 4.0
    score_seconds: _Seconds = 2.0
    """A held point scores once in this time."""
    side: Side = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        def at_spot(spot: ControlPointSpot, life: Scope) -> None:
            self._place(world, life, spot.name, position_of(spot), spot.radius)

        def at_starts() -> None:
            if not (world.actors(ControlPointSpot) or world.levels.listed):
                starts = [position_of(start) for start in world.actors(PlayerStart)]
                for name, position in zip("ABC", _far_apart(starts), strict=False):
                    self._place(world, scope, name, position, ControlPointSpot.radius)

        world.each(scope, ControlPointSpot, at_spot)
        world.game.when_loaded(scope, at_starts)

    def _place(self, world: World, scope: Scope, name: str, position: Vec, radius: float) -> None:
        zone = Zone(
            radius=radius, capture_seconds=self.capture_seconds, score_seconds=self.score_seconds
        )
        ring = Sprite("shooter_core/images/zone.png", size=(2 * radius, 2 * radius))
        world.spawn(scope, ControlPoint, zone, ring, position=position).name = name or "Point"


def _far_apart(points: list[Vec]) -> list[Vec]:
    chosen = points[:1]
    while len(chosen) < min(3, len(set(points))):
        chosen.append(max(points, key=lambda point: min(math.dist(point, c) for c in chosen)))
    return chosen
