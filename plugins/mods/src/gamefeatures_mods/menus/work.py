"""Slow work on a thread of its own, and the box that shows it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from gamefeatures import Bar, Button, Column, Element, Text, Widget, translatable
from gamefeatures_mods.menus.dialogs import paragraph
from gamefeatures_mods.progress import Progress, Watch

_STEPS = {
    "waiting": translatable("Waiting for another program that changes mods"),
    "resolving": translatable("Finding out what is needed"),
    "downloading": translatable("Downloading {name}"),
    "installing": translatable("Installing {name}"),
}


class Work:
    """One piece of work. The game's thread only ever looks at it."""

    def __init__(self, then: Callable[[Any], object], *, changes: bool) -> None:
        self.then, self.changes = then, changes
        self.progress = Progress("installing" if changes else "resolving")
        self.watch = Watch(lambda progress: setattr(self, "progress", progress))
        self.outcome: Future[Any] = Future()

    def start(self, call: Callable[[], object]) -> None:
        def run() -> None:
            try:
                self.outcome.set_result(call())
            except Exception as error:  # The game's thread tells the player.
                self.outcome.set_exception(error)

        # A silent index must not keep the program alive after its window has closed.
        threading.Thread(target=run, name="gamefeatures-mods", daemon=not self.changes).start()

    @property
    def is_over(self) -> bool:
        """What changes nothing need not be waited for, once it is called off."""
        return self.outcome.done() or (self.watch.cancel.is_set() and not self.changes)


@dataclass(eq=False)
class Working(Widget):
    """How far work has come. Going back calls it off."""

    work: Work

    def view(self) -> Element:
        now = self.work.progress
        megabytes = f"{now.done / 1e6:.1f}" + f" / {now.total / 1e6:.1f}" * bool(now.total)
        part = now.done / now.total if now.total else time.monotonic() / 2 % 1  # A sign of life.
        return Column(
            Text(self.tr("Please wait"), "title accent"),
            paragraph(self.tr(_STEPS[now.step], name=now.name)),
            Bar(round(part, 2), style="plain wide"),
            Text(f"{megabytes} MB" if now.step == "downloading" else " ", "small dim"),
            Button(self.tr("Cancel"), self.on_back),
            style="panel solid wide",
        )

    def on_back(self) -> None:
        self.work.watch.cancel.set()
