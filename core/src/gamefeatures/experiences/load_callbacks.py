"""The callbacks that wait for an experience to load."""

from collections.abc import Callable

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import Scope, UndoStep, callable_name
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Label, Maker


class LoadCallbacks:
    """The calls of `when_loaded` in one world. Each runs once, unless its scope has closed."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._waiting: dict[UndoStep, tuple[int, Label, Callable[[], object]]] = {}

    def add(self, scope: Scope, call: Callable[[], object], priority: int, at_once: bool) -> None:
        step = scope.record("when loaded", callable_name(call), lambda: self._waiting.pop(step))
        self._waiting[step] = priority, self._kernel.origins.label_for("loaded"), scope.bind(call)
        if at_once:
            self._run(step)

    def run(self, between: Callable[[], object]) -> None:
        """Run all by priority, with `between` after the positive ones."""
        order = sorted(self._waiting.items(), key=lambda item: -item[1][0])
        for step, (priority, *_) in order:
            if priority > 0:
                self._run(step)
        between()
        for step, _ in order:
            self._run(step)

    def _run(self, step: UndoStep) -> None:
        if step in self._waiting:
            _, label, call = self._waiting[step]
            step.end()
            # One that set-up code asked for is set-up too.
            maker = None if isinstance(label, str) else Maker(label, step.scope)
            try:
                self._kernel.origins.run(maker, call)
            except PLUGIN_ERRORS as error:
                self._kernel.faults.report(error, step.scope, step.what)
