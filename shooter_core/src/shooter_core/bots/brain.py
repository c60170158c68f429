"""What a bot notices, and what it decides to do."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from itertools import islice
from typing import cast

from gamefeatures import Actor, Component, Controller, EndReason, Pawn, Scope
from gamefeatures_topdown import Collider, Mover, Pathfinder, Space, Vec, position_of
from shooter_core.bots.aiming import Aiming
from shooter_core.bots.map_knowledge import MapKnowledge
from shooter_core.bots.navigation import Navigation
from shooter_core.health import Health
from shooter_core.match import Match
from shooter_core.objectives import Objective
from shooter_core.teams import are_allies

THINK_SECONDS = 0.1
SIGHT = 430.0
_MOST_LOOKS = 4
_PLAN_SECONDS = 1.5
_HUNTING = 0.5
_ROAMING = 0.12
_HALF_WORTH_AT = 600.0
_LANDMARKS = 24
"""With nothing better to do, a bot goes to one of this many nearest starts and objectives."""


@dataclass
class Brain(Component):
    """The component that plays for a bot. It knows the map, but of enemies only what it saw."""

    _delay: float | None = None
    """Before its first thought."""
    _pawn: Pawn | None = None
    """The one that the plan is for."""
    _plan_at: float = 0.0
    _last_seen: Vec | None = None
    _landmark: Vec | None = None
    _objective: Actor | None = None
    _urgent: bool = False
    _aiming: Aiming = field(default_factory=Aiming)
    _navigation: Navigation = field(default_factory=Navigation)

    def begin_play(self, scope: Scope) -> None:
        self._player, self._scope = cast(Controller, self.actor), scope
        self.actor.add(scope, Pathfinder())
        if self._delay is None:
            # Out of step with each other, so that no tick has all the bots' work.
            self._delay = self.world.random.random() * THINK_SECONDS
        self.world.after(scope, self._delay, self._start_thinking)

    def end_play(self, reason: EndReason) -> None:
        if self._player.alive:
            self._aiming.let_go(self._player)

    def _start_thinking(self) -> None:
        self.world.every(self._scope, THINK_SECONDS, self._think)

    def _think(self) -> None:
        pawn = self._player.pawn
        if (
            pawn is None
            or Mover not in pawn
            or Collider not in pawn
            or not Match.of(self.world).live
        ):
            self._aiming.let_go(self._player)
            return
        if pawn is not self._pawn:
            self._start_life(pawn)
        self._navigation.take_path(pawn)
        here, now = position_of(pawn), self.world.time
        enemy = self._enemy_in_sight(pawn, here)
        if enemy is not None:
            self._last_seen = position_of(enemy)
        if now >= self._plan_at or self._navigation.idle:
            self._plan(pawn, here)
        if enemy is not None and not self._urgent:
            move = self._navigation.circle(
                pawn, position_of(enemy), self._aiming.best_distance(pawn)
            )
        else:
            move = self._navigation.walk(pawn)
        self._player.set_axis("Input.Move", move)
        self._aiming.act(self._player, pawn, enemy, move)

    def _start_life(self, pawn: Pawn) -> None:
        self._pawn, self._navigation = pawn, Navigation(pawn[Collider].radius or 14.0)
        self._last_seen = self._landmark = self._objective = None
        self._urgent, self._plan_at = False, 0.0
        self.actor[Pathfinder].stop()

    def _enemy_in_sight(self, pawn: Pawn, here: Vec) -> Actor | None:
        space = self.world[Space]
        near = [
            (math.dist(here, position_of(each)), each.id, each)
            for each in space.within(here, SIGHT)
        ]
        looks = 0
        for _, _, other in sorted(near):
            if other is pawn or not isinstance(other, Pawn) or are_allies(other, pawn):
                continue
            if Health in other and space.sees(here, position_of(other)):
                return other
            if (looks := looks + 1) == _MOST_LOOKS:
                break
        return None

    def _plan(self, pawn: Pawn, here: Vec) -> None:
        """Choose where to go: the place that is worth most for its distance."""
        random, navigation = self.world.random, self._navigation
        self._plan_at = self.world.time + _PLAN_SECONDS * (0.75 + random.random() / 2)
        if self._last_seen and navigation.is_done_with(pawn, self._last_seen):
            self._last_seen = None
        if self._landmark is None or navigation.is_done_with(pawn, self._landmark):
            self._landmark = self._new_landmark(pawn, here)
        best: tuple[float, float, Vec, Objective | None] = (_ROAMING, 0.0, self._landmark, None)
        if self._last_seen:
            best = (_HUNTING * _nearness(here, self._last_seen), 0.0, self._last_seen, None)
        for objective in self.world[MapKnowledge].objectives_near(here):
            actor, there = objective.actor, position_of(objective.actor)
            if math.dist(here, there) > objective.heard_within:
                continue
            # Sticking to its choice keeps a bot from dithering between two equal ones.
            weight = _nearness(here, there) * (1.4 if actor is self._objective else 1.0)
            appeal = self.world.ask(objective, objective.appeal, pawn) or 0.0
            if appeal * weight > best[0] and not navigation.cannot_reach(pawn, there):
                best = (appeal * weight, appeal, there, objective)
        _, appeal, goal, chosen = best
        self._urgent, self._objective = appeal >= 1, chosen.actor if chosen else None
        navigation.go(pawn, goal, chosen.radius if chosen else 0.0)

    def _new_landmark(self, pawn: Pawn, here: Vec) -> Vec:
        random, done_with = self.world.random, self._navigation.is_done_with
        others = (
            each for each in self.world[MapKnowledge].around(here) if not done_with(pawn, each)
        )
        near = list(islice(others, _LANDMARKS))
        if near:
            return random.choice(near)
        return here[0] + random.uniform(-400, 400), here[1] + random.uniform(-400, 400)


def _nearness(here: Vec, there: Vec) -> float:
    return 1 / (1 + math.dist(here, there) / _HALF_WORTH_AT)
