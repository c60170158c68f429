"""Whether an ability started, and if not, why."""

from dataclasses import dataclass
from enum import StrEnum


class Refusal(StrEnum):
    """Why an ability did not start, in the order in which that is checked."""

    FAULTED = "faulted"
    NO_PAWN = "no_pawn"
    RUNNING = "running"
    COOLDOWN = "cooldown"
    COST = "cost"
    BLOCKED = "blocked"
    MISSING_TAG = "missing_tag"
    GROUP = "group"


@dataclass(frozen=True)
class Outcome:
    """The answer to starting an ability. It is true if the ability started.

    `str(outcome)` is a short sentence for a HUD.
    """

    reason: Refusal | None = None
    detail: str = ""
    """What stood in the way: a tag, a cost's name, or a running ability's."""
    seconds: float = 0.0
    """What is left of the cooldown."""

    def __bool__(self) -> bool:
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
