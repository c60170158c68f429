"""Lists of callbacks that scopes own, and that survive a callback which raises or leaves."""

from collections.abc import Callable
from typing import Any

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.profiler import profiling
from gamefeatures.kernel.base.scope import Scope, callable_name

Report = Callable[[BaseException, Scope, str], object]
"""Records a fault, given the error, the scope to blame and what was running."""


def ignore(*arguments: object) -> None:
    """Stands in for a callback that left while its list was being walked."""


class Listener:
    """One callback in a list. It leaves the list with its scope, or when it raises."""

    __slots__ = ("call", "step")

    call: Callable[..., object]

    def __init__(
        self,
        scope: Scope,
        call: Callable[..., object],
        topic: str,
        unlist: Callable[["Listener"], object],
        until: Scope | None = None,
    ) -> None:
        def leave() -> None:
            self.call = ignore
            unlist(self)

        self.call = scope.bind(call)
        self.step = scope.record("listener", f"{callable_name(call)} ({topic})", leave, until)

    def timed(self) -> Callable[..., object]:
        return self.step.scope.timed(self.call)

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
        self._members[Listener(scope, call, topic, self._remove, until)] = None
        self._snapshot = None

    def _remove(self, listener: Listener) -> None:
        del self._members[listener]
        self._snapshot = None

    def notify(self, *news: Any) -> None:
        if self._snapshot is None:
            self._snapshot = tuple(self._members)
        for listener in self._snapshot:
            try:
                (listener.timed() if profiling else listener.call)(*news)
            except PLUGIN_ERRORS as error:
                listener.fail(error, self._report)
