"""Knows whether an engine is in the middle of something, and finishes up when it no longer is."""

from collections.abc import Callable

from gamefeatures.kernel.base.errors import FaultError


class Activity:
    """Is entered for each tick, change of features, and call that runs plugin code.

    Only the outermost of them runs waiting requests and raises a strict engine's faults, so
    neither ever meets a world that is half changed.
    """

    __slots__ = ("depth", "unraised", "when_idle")

    def __init__(self) -> None:
        self.depth = 0
        self.unraised: list[FaultError] = []
        self.when_idle: Callable[[], None] | None = None
        """Is called once, when the outermost call ends."""

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        self.depth -= 1
        if failure is None and (self.unraised or self.when_idle):
            self.finish_up()

    def finish_up(self) -> None:
        if self.depth:
            return
        call, self.when_idle = self.when_idle, None
        if call is not None:
            call()
        if self.unraised:
            first = self.unraised[0]
            self.unraised.clear()
            raise first
