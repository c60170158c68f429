"""Lists of callbacks that scopes own, and that survive a callback which raises or leaves."""

from collections.abc import Callable
from typing import Any

from gamefeatures.basics.errors import PLUGIN_ERRORS
from gamefeatures.basics.scope import Scope, Step, callable_name

Report = Callable[[BaseException, Scope, str], object]
"""Records a fault, given the error, the scope to blame and what was running."""


def ignore(*arguments: object) -> None:
    """Stands in for a callback that left while its list was being walked."""


class Listener:
    __slots__ = ("call", "step")

    step: Step

    def __init__(self, call: Callable[..., object]) -> None:
        self.call = call

    def fail(self, error: BaseException, report: Report) -> None:
        self.step.end()
        report(error, self.step.scope, f"{self.step.kind} {self.step.what}")


class Listeners:
    """Calls back in order of arrival. One added during a call waits for the next."""

    __slots__ = ("_members", "_report", "_snapshot")

    def __init__(self, report: Report) -> None:
        self._members: dict[Listener, None] = {}
        self._snapshot: tuple[Listener, ...] | None = ()
        self._report = report

    def __bool__(self) -> bool:
        return bool(self._members)

    def add(
        self, scope: Scope, call: Callable[..., object], topic: str, until: Scope | None = None
    ) -> None:
        listener = Listener(scope._bind(call))

        def remove() -> None:
            listener.call = ignore
            del self._members[listener]
            self._snapshot = None

        listener.step = scope._record("listener", f"{callable_name(call)} ({topic})", remove, until)
        self._members[listener] = None
        self._snapshot = None

    def tell(self, *news: Any) -> None:
        if self._snapshot is None:
            self._snapshot = tuple(self._members)
        for listener in self._snapshot:
            try:
                listener.call(*news)
            except PLUGIN_ERRORS as error:
                listener.fail(error, self._report)
