"""Errors that plugin code raised in a running world, each blamed on its feature."""

import logging
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gamefeatures.kernel.base.activity import Activity
from gamefeatures.kernel.base.errors import FaultError, describe
from gamefeatures.kernel.base.scope import Failures, Owner, Scope, ScopeClosedError, raise_interrupt

log = logging.getLogger("gamefeatures")

MOST_FAULTS = 1000


@dataclass(frozen=True)
class Fault:
    """One error that the game survived. It holds only text, so it keeps nothing alive."""

    feature: str
    """The name of the feature that is to blame: "(host)" for the main program."""
    version: str
    """That feature's version."""
    actor: str | None
    """The `repr` of the actor that it happened on, or None."""
    message: str
    """What was being done, and the error that was raised."""
    traceback: str
    """The error's traceback, as Python prints it."""
    where: str = ""
    """The innermost line outside the core, as `file:number`."""

    def __str__(self) -> str:
        feature = f"{self.feature} {self.version}".strip()
        return f"{feature}: {self.message}" + (f" (on {self.actor})" if self.actor else "")


def innermost_line(error: BaseException) -> str:
    lines = [
        f"{frame.f_code.co_filename}:{number}"
        for frame, number in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] != "gamefeatures"
    ]
    return lines[-1] if lines else ""


class FaultLog:
    """A game's faults. It decides who is to blame, and whether an error is a fault at all."""

    def __init__(self, activity: Activity, strict: bool) -> None:
        self.faults: list[Fault] = []
        self._unraised = activity.unraised
        self._strict = strict
        self._catchers: list[tuple[Collection[Owner], Failures]] = []

    def report(self, error: BaseException, scope: Scope, doing: str, actor: object = None) -> bool:
        """Blame the owner of `scope`, and return whether there was anything to blame."""
        # Code that ended its own life half way, say by destroying its actor, did nothing wrong.
        if isinstance(error, ScopeClosedError) and scope.closed:
            return False
        self.blame(scope.feature, error, doing, actor)
        return True

    def blame(self, owner: Owner, error: BaseException, doing: str, actor: object = None) -> None:
        for owners, caught in reversed(self._catchers):
            if owner in owners:
                error.add_note(doing)
                caught.append((owner, error))
                return
        if isinstance(error, FaultError):
            self._unraised.append(error)
            return
        fault = Fault(
            feature=owner.name,
            version=owner.version,
            actor=None if actor is None else repr(actor),
            message=f"{doing}: {describe(error)}",
            traceback="".join(traceback.format_exception(error)),
            where=innermost_line(error),
        )
        self.faults.append(fault)
        if len(self.faults) > MOST_FAULTS:
            del self.faults[MOST_FAULTS // 2]  # The first tell the cause, the latest the present.
        log.error("Fault in %s", fault)
        log.info("%s", fault.traceback)
        if self._strict:
            self._unraised.append(FaultError(f"Fault in {fault}"))
            self._unraised[-1].__cause__ = error

    def close(self, scope: Scope, actor: object = None) -> None:
        """Close a scope where nobody could handle an error: what its steps raise are faults."""
        failures: Failures = []
        scope._undo_(failures)
        if failures:
            self.blame_undo(failures, actor)

    def blame_undo(self, failures: Failures, actor: object = None) -> None:
        raise_interrupt(failures)
        for owner, error in failures:
            self.blame(owner, error, "an undo step", actor)

    @contextmanager
    def catching(self, owners: Collection[Owner]) -> Iterator[Failures]:
        """Collect the faults of features that are starting: for them, a fault is a failure.

        Collecting, not raising, lets the code in between finish and leave the world whole.
        """
        self._catchers.append((owners, []))
        try:
            yield self._catchers[-1][1]
        finally:
            self._catchers.pop()
