"""Portals: places that take the game to another map."""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from gamefeatures import Actor, DataError, GameUrl, Pawn, Scope
from gamefeatures_topdown.collider import Collider
from gamefeatures_topdown.shapes import Vec
from gamefeatures_topdown.space import OverlapBegan


@dataclass(eq=False)
class Portal(Actor):
    """Travels to the URL `to` when a person's pawn walks in. One that spawns inside stays."""

    to: str = ""
    size: Vec = (32.0, 32.0)
    seamless: bool = False
    kind: Literal["absolute", "partial", "relative"] = "partial"

    def __post_init__(self) -> None:
        if not self.to:
            raise DataError("A Portal needs `to`, the URL of the map that it leads to.")
        url = GameUrl.parse(self.to, [".toml"])
        # Portals come from map editors, and a loose map of the core's format can load code.
        if url.file.strip().lower().endswith(".toml"):
            raise DataError(f"A Portal cannot lead to {url.file}. Put that map in a feature.")

    def pre_initialize(self) -> None:
        self.add(self.scope, Collider("trigger", size=self.size))

    def begin_play(self, scope: Scope) -> None:
        self.world.on(scope, OverlapBegan, self._enter)

    def _enter(self, event: OverlapBegan) -> None:
        pawn, game = event.other, self.world.game
        if event.actor is not self or not (isinstance(pawn, Pawn) and pawn[Collider].ready):
            return
        if self.world.authority and pawn.controller and not pawn.controller.bot:
            game.travel(self._destination(), seamless=self.seamless, kind=self.kind)

    def _destination(self) -> str:
        """Return `to`, with a relative path counted from the folder of a loose map."""
        here = self.world.game.map
        if self.to.startswith(("./", "../")) and PureWindowsPath(here).suffix:
            folder = str(GameUrl(file=str(Path(here).absolute().parent)))
            return f"{folder}/{self.to}"
        return self.to
