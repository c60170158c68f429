"""Whether an ability started, and if not, why."""

from dataclasses import dataclass
from enum import StrEnum


class Refusal(StrEnum):
    """Why an ability did not start, in the order in which that is checked."""

    FAULTED = "faulted"
    """The ability raised an exception earlier, or has been taken away."""
    NO_PAWN = "no_pawn"
    """The player has no living pawn, and the ability lacks `survives_death`."""
    RUNNING = "running"
    """It is already running."""
    COOLDOWN = "cooldown"
    """Its cooldown is not over."""
    COST = "cost"
    """The actor cannot pay one of its costs."""
    BLOCKED = "blocked"
    """The actor has a tag in its `blocked_by`, or a running ability `blocks` it."""
    MISSING_TAG = "missing_tag"
    """The actor lacks a tag in its `requires`."""
    GROUP = "group"
    """An ability whose `group` is "blocking" is running."""


@dataclass(frozen=True)
class Outcome:
    """The answer to starting an ability. It is true if the ability started.

    `str(outcome)` is a short sentence for a HUD.
    """

    reason: Refusal | None = None
    """The first check that failed, or None if the ability started."""
    detail: str = ""
    """What stood in the way: a tag, the name of a cost, or the name of a running ability."""
    seconds: float = 0.0
    """Seconds that are left of the cooldown, if that was the reason."""

    def __bool__(self) -> bool:
        """Return whether the ability started."""
        return self.reason is None

    def __str__(self) -> str:
        return {
            None: "Ready",
            Refusal.FAULTED: "Out of order",
            Refusal.NO_PAWN: "Not now",
            Refusal.RUNNING: "Already running",
            Refusal.COOLDOWN: f"Ready in {self.seconds:.1f} s" if self.seconds else "Not ready",
            Refusal.COST: f"Not enough {self.detail}",
            Refusal.BLOCKED: f"Blocked by {self.detail}",
            Refusal.MISSING_TAG: f"Needs {self.detail}",
            Refusal.GROUP: f"Busy with {self.detail}",
        }[self.reason]


ALLOWED = Outcome()
