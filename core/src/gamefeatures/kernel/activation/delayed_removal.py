"""Features that take their time to leave a world."""

from collections.abc import Callable
from dataclasses import dataclass

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, FeatureError
from gamefeatures.kernel.base.scope import Owner, Scope, UndoStep, callable_name
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import FLEETING


@dataclass
class _Removal:
    """A feature that has been told to leave, and the holds that keep it."""

    deadline: float
    holds: list[tuple[str, Scope]]


class LeaveDelays:
    """One world's calls of `before_leaving`, and the removals that they are holding up."""

    def __init__(self, kernel: Kernel) -> None:
        self.under_way: dict[Owner, _Removal] = {}
        self._calls: dict[UndoStep, Callable[[Scope], object]] = {}
        self._clock, self._faults = kernel.clock, kernel.faults

    def add(self, scope: Scope, call: Callable[[Scope], object]) -> None:
        step = scope.record("leave delay", callable_name(call), lambda: self._calls.pop(step))
        self._calls[step] = scope.bind(call)

    def holds_on(self, owner: Owner, limit_seconds: float) -> bool:
        """Tell a feature, once, that it is to leave, and return whether it needs longer."""
        if owner not in self.under_way:
            deadline = self._clock.now + self._clock.span(limit_seconds)
            self.under_way[owner] = _Removal(deadline, self._offer_holds(owner))
        removal = self.under_way[owner]
        holding = [name for name, hold in removal.holds if not hold.closed]
        if holding and self._clock.now >= removal.deadline:
            problem = f"{', '.join(holding)} was ended after {limit_seconds:g} seconds"
            self._faults.blame(owner, FeatureError(problem), "holding its deactivation")
            return False
        return bool(holding)

    def call_off(self, owner: Owner) -> None:
        if removal := self.under_way.pop(owner, None):
            for _, hold in reversed(removal.holds):
                self._faults.close(hold)

    def _offer_holds(self, owner: Owner) -> list[tuple[str, Scope]]:
        holds = []
        for step, call in list(self._calls.items()):
            if step.scope.feature is owner and not step.scope.closed:
                hold = step.scope.child()
                hold.label = FLEETING
                holds.append((step.what, hold))
                try:
                    call(hold)
                except PLUGIN_ERRORS as error:
                    self._faults.report(error, hold, step.what)
                    self._faults.close(hold)
        return holds
