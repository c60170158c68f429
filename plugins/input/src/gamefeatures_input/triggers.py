"""Triggers decide when a key that goes down and up presses its tag."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from gamefeatures import DataError
from gamefeatures_input.names import known_key

# Ticks add up to a little less than the round times that people write.
_SLACK = 1e-9


@dataclass(frozen=True)
class Hold:
    """A trigger that holds the tag once the key has been down for some time."""

    hold: float
    """The seconds for which the key must be down first."""

    def __post_init__(self) -> None:
        _check_seconds("hold", self.hold)


@dataclass(frozen=True)
class Tap:
    """A trigger that taps the tag if the key comes up soon after it went down."""

    tap: float
    """The most seconds for which the key may be down."""

    def __post_init__(self) -> None:
        _check_seconds("tap", self.tap)


@dataclass(frozen=True)
class Pulse:
    """A trigger that taps the tag when the key goes down, and repeats while it stays down."""

    pulse: float
    """The seconds from one tap to the next."""

    def __post_init__(self) -> None:
        _check_seconds("pulse", self.pulse)


@dataclass(frozen=True)
class Chord:
    """A trigger that holds the tag while both the key and another key are down.

    Meanwhile, bindings of the same key that have no chord do nothing.
    """

    chord: str
    """The name of the other key."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "chord", known_key(self.chord))


Trigger = Literal["down", "pressed", "released"] | Hold | Tap | Pulse | Chord


class Signal(Enum):
    """What a trigger does to its tag in one update."""

    OFF = auto()
    ON = auto()
    TAP = auto()
    """A press and a release in the same tick."""


class TriggerState:
    """The progress of one binding's trigger, which turns a key's ups and downs into signals."""

    def __init__(self, trigger: Trigger) -> None:
        self._trigger = trigger
        self._since: float | None = None
        self._taps = 0

    def update(self, down: bool, now: float) -> Signal:
        since = self._since
        if not down:
            self.cancel()
            return (
                Signal.TAP if since is not None and self._taps_on_rise(now - since) else Signal.OFF
            )
        if since is None:
            since = self._since = now
        held, taps = now - since + _SLACK, self._taps
        match self._trigger:
            case "down" | Chord():
                return Signal.ON
            case Hold(seconds):
                return Signal.ON if held >= seconds else Signal.OFF
            case "pressed":
                self._taps = 1
            case Pulse(seconds):
                self._taps = 1 + math.floor(held / seconds)
        return Signal.TAP if self._taps > taps else Signal.OFF

    def cancel(self) -> None:
        """Forget the key without treating that as its release."""
        self._since, self._taps = None, 0

    def _taps_on_rise(self, held: float) -> bool:
        trigger = self._trigger
        return trigger == "released" or (isinstance(trigger, Tap) and held <= trigger.tap + _SLACK)


def _check_seconds(key: str, seconds: float) -> None:
    if not 1e-6 <= seconds < math.inf:
        raise DataError(f"`{key}` is a number of seconds above 0, not {seconds}.")
