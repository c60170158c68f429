"""How slow work tells how far it has come, and is called off."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from gamefeatures import GameFeaturesError

Step = Literal["waiting", "resolving", "downloading", "installing"]


class ModsError(GameFeaturesError):
    """Mods could not be changed. The last whole set is still in place."""


class CancelledError(GameFeaturesError):
    """The player called the work off. Nothing has changed."""


@dataclass(frozen=True)
class Progress:
    """A report of how far a change of mods has come."""

    step: Step
    """What is being done. "waiting" means that another change has to end first."""
    name: str = ""
    """The distribution that is being downloaded or installed. Otherwise it is empty."""
    done: int = 0
    """How much of `total` is done."""
    total: int = 0
    """The bytes of a download, or the number of distributions to install. It is 0 if unknown."""


@dataclass(frozen=True)
class Watch:
    """A way to follow a change of mods, and to cancel it from another thread."""

    on_progress: Callable[[Progress], None] = lambda progress: None
    """Called with each report of progress, on the thread that does the work."""
    cancel: threading.Event = field(default_factory=threading.Event)
    """Set this event, from any thread, to stop the work with a CancelledError."""

    def tell(self, step: Step, name: str = "", done: int = 0, total: int = 0) -> None:
        """Report progress, and raise CancelledError if the work has been called off.

        :meta private:
        """
        self.on_progress(Progress(step, name, done, total))
        if self.cancel.is_set():
            raise CancelledError("It was called off, and nothing has changed.")
