"""What an `async` ability can await. The world's tick resumes it; asyncio plays no part."""

import itertools
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, Generic, Self, TypeVar

from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.time.clock import Schedule
from gamefeatures.kernel.world.kernel import Kernel, Phase

T = TypeVar("T")


class AbilityClock(Schedule):
    """One world's waits and effect times. They ring first in a tick, before input is read."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel.clock)
        self.serials = itertools.count()
        """Numbers the applications of effects, since among overrides the newest wins."""
        kernel.on_tick(Phase.WAITS, self.run)


class Wait(Generic[T]):
    """Something that an ability can await, or pass to `first`."""

    def __init__(self, arm: Callable[[Scope, Callable[[T], None]], None]) -> None:
        """:meta private:"""
        self._arm = arm

    def __await__(self) -> Generator[Self, T, T]:
        return (yield self)


def arm_wait(wait: Wait[T], scope: Scope, resume: Callable[[T], None]) -> None:
    """Have `resume` called when a wait is over, unless `scope` has closed by then."""
    wait._arm(scope, resume)


def first_of(waits: Sequence[Wait[Any]]) -> Wait[tuple[int, Any]]:
    if not waits or not all(isinstance(wait, Wait) for wait in waits):
        raise GameFeaturesError("`first` takes one or more waits, such as `self.wait(1)`.")

    def arm(scope: Scope, resume: Callable[[tuple[int, Any]], None]) -> None:
        for index, wait in enumerate(waits):
            if not scope.closed:  # It closes as soon as one of them is over.
                arm_wait(wait, scope, partial(lambda at, value: resume((at, value)), index))

    return Wait(arm)
