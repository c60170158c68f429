"""Leases: the reason why a feature is active."""

from collections.abc import Callable

from gamefeatures.kernel.base.requests import LoadState, Request, RequestQueue
from gamefeatures.kernel.base.scope import Failures, Scope


class Lease(Scope, Request):
    """Keeps a feature active until it is closed. It is also the request that activates it.

    A feature stays until its last lease closes. Closing one inside a tick takes effect after it.
    """

    def __init__(self, queue: RequestQueue, release: Callable[[object], Failures]) -> None:
        """:meta private:"""
        Scope.__init__(self)
        Request.__init__(self, queue)
        self._release = release

    def _undo_(self, failures: Failures) -> None:
        if self.closed:
            return
        super()._undo_(failures)
        self._queue.cancel(self)

        def release() -> None:
            failures.extend(self._release(self))
            if self.state is not LoadState.FAILED:
                self.state = LoadState.UNLOADED

        self._queue.between_ticks(release, cleans_up=True)
