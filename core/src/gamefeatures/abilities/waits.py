"""What an `async` ability can await. The world's tick resumes it; asyncio plays no part."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, Generic, Self, TypeVar

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.scope import Scope

T = TypeVar("T")


class Wait(Generic[T]):
    """Something that an ability can await, or pass to `first`."""

    def __init__(self, arm: Callable[[Scope, Callable[[T], None]], None]) -> None:
        self._arm = arm
        """Sets it up, under a scope that ends with the wait."""

    def __await__(self) -> Generator[Self, T, T]:
        return (yield self)


def first_of(waits: Sequence[Wait[Any]]) -> Wait[tuple[int, Any]]:
    if not waits or not all(isinstance(wait, Wait) for wait in waits):
        raise GameFeaturesError("`first` takes one or more waits, such as `self.wait(1)`.")

    def arm(scope: Scope, resume: Callable[[tuple[int, Any]], None]) -> None:
        for index, wait in enumerate(waits):
            if not scope.closed:  # It closes as soon as one of them is over.
                wait._arm(scope, partial(lambda at, value: resume((at, value)), index))

    return Wait(arm)
