"""How much a client may say."""

from gamefeatures_net.transports.base import NetError


class Allowance:
    """A count that is spent, and fills up again with time."""

    def __init__(self, what: str, rate: int, most: int, now: float) -> None:
        self._what, self._rate, self._most = what, rate, most
        self._left, self._spent_at = float(most), now

    def spend(self, count: float, now: float) -> None:
        refilled = min(self._most, self._left + self._rate * (now - self._spent_at))
        self._left, self._spent_at = max(self._left, refilled) - count, now
        if self._left < 0:
            raise NetError(f"It sent too many {self._what}: over {self._rate} a second.")

    def extend(self, seconds: float) -> None:
        self._left += self._rate * seconds
