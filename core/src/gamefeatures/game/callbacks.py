"""The callbacks that wait for an experience to load."""

from collections.abc import Callable

from gamefeatures.basics.errors import PLUGIN_ERRORS
from gamefeatures.basics.listeners import Report
from gamefeatures.basics.scope import Scope, Step, callable_name


class LoadCallbacks:
    """Each runs once, unless its scope has closed by then."""

    def __init__(self, fault: Report) -> None:
        self._fault_ = fault
        self._waiting: dict[Step, tuple[int, Callable[[], object]]] = {}

    def add(self, scope: Scope, call: Callable[[], object], priority: int, at_once: bool) -> None:
        step = scope._record("when loaded", callable_name(call), lambda: self._waiting.pop(step))
        self._waiting[step] = priority, scope._bind(call)
        if at_once:
            self._run(step)

    def run(self, between: Callable[[], object]) -> None:
        """Run all by priority, with `between` after the positive ones."""
        order = sorted(self._waiting.items(), key=lambda item: -item[1][0])
        for step, (priority, _) in order:
            if priority > 0:
                self._run(step)
        between()
        for step, _ in order:
            self._run(step)

    def _run(self, step: Step) -> None:
        if step in self._waiting:
            _, call = self._waiting[step]
            step.end()
            try:
                call()
            except PLUGIN_ERRORS as error:
                self._fault_(error, step.scope, step.what)
