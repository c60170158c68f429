"""What an `async` ability can await. The world's tick resumes it; asyncio plays no part."""

from collections.abc import Callable, Generator
from typing import Generic, Self, TypeVar

from gamefeatures.basics.scope import Scope

T = TypeVar("T")


class Wait(Generic[T]):
    """Something to await. `arm(scope, resume)` sets it up under a scope that ends with the wait."""

    def __init__(self, arm: Callable[[Scope, Callable[[T], None]], None]) -> None:
        self.arm = arm

    def __await__(self) -> Generator[Self, T, T]:
        return (yield self)
