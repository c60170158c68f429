"""The game's random numbers, and those that presentation gets in their place."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from random import Random
from typing import TypeVar

from gamefeatures.kernel.base.scope import Runner

T = TypeVar("T")


class Chance:
    """Decides which generator `world.random` is at each moment."""

    def __init__(self, seed: int | str) -> None:
        self.game = self.current = Random(seed)
        self.seed = seed
        self._runners: dict[tuple[str, str], Runner] = {}

    def start_again(self, seed: int | str) -> None:
        """Give set-up code the numbers that it got when a saved world was first built."""
        self.seed = seed
        self.game.seed(seed)

    def apart(self, feature: str, purpose: str) -> Runner:
        """Return what runs code with a generator of its own, which the game's seed decides.

        Purposes share none, so a view that is drawn at any rate does not disturb what ticks.
        """
        if (feature, purpose) not in self._runners:
            generator = Random(f"{self.seed} {feature} {purpose}")
            self._runners[feature, purpose] = partial(self._run_with, generator)
        return self._runners[feature, purpose]

    @contextmanager
    def of_game(self) -> Iterator[None]:
        """For a change that a replay repeats without whoever asked for it, such as a button."""
        outer, self.current = self.current, self.game
        try:
            yield
        finally:
            self.current = outer

    def _run_with(self, generator: Random, call: Callable[..., T], *arguments: object) -> T:
        outer, self.current = self.current, generator
        try:
            return call(*arguments)
        finally:
            self.current = outer
