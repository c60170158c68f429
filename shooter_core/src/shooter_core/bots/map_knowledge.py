"""What all the bots know of the map."""

from __future__ import annotations

import math
from functools import partial

from gamefeatures import Actor, PlayerStart, Scope, World
from gamefeatures_topdown import Vec, position_of
from shooter_core.objectives import Objective

_DISTRICT = 512.0
_FRESH_SECONDS = 20.0

_Nearby = tuple[list[Objective], list[Vec]]


class MapKnowledge:
    """A cache of the starts and objectives near each district, so a plan need not scan the map."""

    def __init__(self, world: World, scope: Scope) -> None:
        self._world = world
        self._districts: dict[tuple[int, int], _Nearby] = {}
        for kind in (Objective, PlayerStart):
            world.each(scope, kind, self._watch)
        world.every(scope, _FRESH_SECONDS, self._districts.clear)

    def objectives_near(self, here: Vec) -> list[Objective]:
        return self._nearby(here)[0]

    def around(self, here: Vec) -> list[Vec]:
        """Return where the starts and objectives are, roughly the nearest first."""
        return self._nearby(here)[1]

    def _watch(self, actor: Actor, scope: Scope) -> None:
        self._districts.clear()
        scope.defer(self._districts.clear)
        if Objective in actor and actor[Objective].heard_within < math.inf:
            actor.on_move(scope, lambda _: self._districts.clear())

    def _nearby(self, here: Vec) -> _Nearby:
        world, district = self._world, (round(here[0] / _DISTRICT), round(here[1] / _DISTRICT))
        if district not in self._districts:
            far = partial(math.dist, (district[0] * _DISTRICT, district[1] * _DISTRICT))
            actors = world.actors(Objective)
            objectives = (each[Objective] for each in actors)
            self._districts[district] = (
                [e for e in objectives if far(position_of(e.actor)) <= e.heard_within + _DISTRICT],
                sorted(map(position_of, (*world.actors(PlayerStart), *actors)), key=far),
            )
        return self._districts[district]
