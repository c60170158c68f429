"""Game time, in tests."""

from __future__ import annotations

from collections.abc import Callable

from gamefeatures.game.game import Game


def advance_until(game: Game, condition: Callable[[], object], seconds: float = 10.0) -> float:
    """Tick until `condition()` is true, and return the seconds that it took; or fail the test."""
    __tracebackhide__ = True
    ticks, rate = 0, game.engine.tick_rate
    while not condition():
        if game.ended or ticks >= seconds * rate:
            when = "when the game ended" if game.ended else f"after {seconds:g} s of game time"
            faults = "".join(f"\n  Fault in {fault}" for fault in game.world.faults)
            raise AssertionError(f"The condition was still false {when}.{faults}")
        game.advance(ticks=1)
        ticks += 1
    return ticks / rate
