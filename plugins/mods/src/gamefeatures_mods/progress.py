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
    """What is being done, and to which distribution."""

    step: Step
    name: str = ""
    done: int = 0
    total: int = 0
    """The bytes of a download, or the distributions to install. It is 0 if unknown."""


@dataclass(frozen=True)
class Watch:
    """Hears of progress on the thread that works. Any thread may set `cancel`."""

    on_progress: Callable[[Progress], None] = lambda progress: None
    cancel: threading.Event = field(default_factory=threading.Event)

    def tell(self, step: Step, name: str = "", done: int = 0, total: int = 0) -> None:
        """Report progress, and raise CancelledError if the work has been called off."""
        self.on_progress(Progress(step, name, done, total))
        if self.cancel.is_set():
            raise CancelledError("It was called off, and nothing has changed.")
