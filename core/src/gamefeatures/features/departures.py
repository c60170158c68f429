"""Features that take their time to leave a world."""

from dataclasses import dataclass

from gamefeatures.basics.errors import PLUGIN_ERRORS, FeatureError
from gamefeatures.basics.scope import Owner, Scope, callable_name
from gamefeatures.world.world import World


@dataclass
class _Departure:
    deadline: float
    holds: list[tuple[str, Scope]]


class Departures:
    def __init__(self, world: World, limit_seconds: float) -> None:
        self.under_way: dict[Owner, _Departure] = {}
        self._world = world
        self._limit_seconds = limit_seconds

    def holds_on(self, owner: Owner) -> bool:
        """Tell a feature, once, that it is to leave, and return whether it needs longer."""
        clock = self._world._clock
        if self._world.game.ended:
            return False  # No more time will pass.
        if owner not in self.under_way:
            deadline = clock.now + clock.span(self._limit_seconds)
            self.under_way[owner] = _Departure(deadline, self._offer_holds(owner))
        departure = self.under_way[owner]
        holding = [name for name, hold in departure.holds if not hold.closed]
        if holding and clock.now >= departure.deadline:
            problem = f"{', '.join(holding)} was ended after {self._limit_seconds:g} seconds"
            self._world._faults.blame(owner, FeatureError(problem), "holding its deactivation")
            return False
        return bool(holding)

    def call_off(self, owner: Owner) -> None:
        if departure := self.under_way.pop(owner, None):
            for _, hold in reversed(departure.holds):
                self._world._faults.close(hold)

    def _offer_holds(self, owner: Owner) -> list[tuple[str, Scope]]:
        holds = []
        for scope, call in list(self._world._leave_delays.values()):
            if scope.feature is owner and not scope.closed:
                name, hold = callable_name(call), scope.child()
                holds.append((name, hold))
                try:
                    call(hold)
                except PLUGIN_ERRORS as error:
                    self._world._faults.report(error, hold, name)
                    self._world._faults.close(hold)
        return holds
