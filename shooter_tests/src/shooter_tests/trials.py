"""Trials: actors in a map that say how to play it, and what counts as passing."""

import abc
import math
from dataclasses import dataclass, field

from gamefeatures import Actor, Controller, DataError, Pawn, Scope
from gamefeatures_topdown import Space, position_of, unit
from shooter_core import Damaged, Equipment


@dataclass(eq=False)
class Trial(Actor, abc.ABC):
    """A test of one map. It acts only as a player could: through input tags and axes."""

    time_limit: float = 5.0
    """Seconds until it fails."""

    def __post_init__(self) -> None:
        if not 0 < self.time_limit < math.inf:
            raise DataError(f"`time_limit` is a number of seconds above 0, not {self.time_limit}.")

    @abc.abstractmethod
    def start(self, player: Controller, hero: Pawn, scope: Scope) -> None:
        """Begin to play. What is added under `scope` ends with the attempt.

        After a reload it is called again, so keep the progress in fields and do not reset it here.
        """

    @abc.abstractmethod
    def shortfall(self, hero: Pawn) -> str | None:
        """Say what is still missing, or return None to pass. Asked sixty times a second."""

    def face(self, player: Controller, hero: Pawn, scope: Scope) -> None:
        """Aim the hero at this actor."""
        (x, y), (from_x, from_y) = position_of(self), position_of(hero)
        player.set_axis("Input.Aim", unit((x - from_x, y - from_y)))
        scope.defer(lambda: player.set_axis("Input.Aim", (0, 0)))


@dataclass(eq=False)
class ReachGoal(Trial):
    """A trial in which the hero must auto-run into this actor's collider."""

    def start(self, player: Controller, hero: Pawn, scope: Scope) -> None:
        self.face(player, hero, scope)
        player.press("Input.AutoRun")
        player.release("Input.AutoRun")
        scope.defer(lambda: hero.abilities.stop("AutoRun") if hero.alive else None)

    def shortfall(self, hero: Pawn) -> str | None:
        if hero in self.world[Space].overlapping(self):
            return None
        distance = math.dist(position_of(hero), position_of(self))
        return f"the hero is still {distance:.0f} units from the goal"


@dataclass(eq=False)
class CrossPads(ReachGoal):
    """A trial in which the hero must lose this much health, regain it, and reach the goal."""

    damage: float = 1.0
    _lost: float = field(default=0.0, init=False)

    def start(self, player: Controller, hero: Pawn, scope: Scope) -> None:
        def count(event: Damaged) -> None:
            self._lost += event.amount if event.target is hero else 0

        self.world.on(scope, Damaged, count)
        super().start(player, hero, scope)

    def shortfall(self, hero: Pawn) -> str | None:
        missing = hero.abilities.value("max_health") - hero.abilities.value("health")
        if self._lost < self.damage:
            return f"the hero took {self._lost:g} of {self.damage:g} damage"
        if missing:
            return f"the hero still lacks {missing:g} health"
        return super().shortfall(hero)


@dataclass(eq=False)
class DamageTarget(Trial):
    """A trial in which the hero must spend rounds, and do this much damage to this actor."""

    damage: float = 1.0
    """The least damage, in all, with which the trial passes."""
    _taken: float = field(default=0.0, init=False)
    _rounds_before: int | None = field(default=None, init=False)

    def start(self, player: Controller, hero: Pawn, scope: Scope) -> None:
        if self._rounds_before is None:
            self._rounds_before = _rounds(hero)
        self.world.on(scope, Damaged, self._count)
        self.face(player, hero, scope)
        player.press("Input.Weapon.Fire")
        scope.defer(lambda: player.release("Input.Weapon.Fire"))

    def shortfall(self, hero: Pawn) -> str | None:
        spent = (self._rounds_before or 0) - _rounds(hero)
        if spent > 0 and self._taken >= self.damage:
            return None
        return f"{spent} rounds were spent, for {self._taken:g} of {self.damage:g} damage"

    def _count(self, event: Damaged) -> None:
        if event.target is self:
            self._taken += event.amount


def _rounds(hero: Pawn) -> int:
    equipment = hero.get(Equipment)
    return equipment.loaded + equipment.reserve if equipment else 0
