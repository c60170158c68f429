"""Portals: places that take the game to another map."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Literal

from gamefeatures import Actor, DataError, GameUrl, Pawn, Scope, local_file
from gamefeatures_topdown.collider import Collider, Footprint
from gamefeatures_topdown.shapes import Vec
from gamefeatures_topdown.space import OverlapBegan

# Only a path has a dot before any `#`, and it runs to its ending whatever `#` follows.
_PATH = re.compile(r"(?=[^?#]*\.)[^?]*?(\.[A-Za-z]\w*+)(?=[?#]|$)")


@dataclass(eq=False)
class Portal(Actor):
    """A trigger that takes a person who walks in to the URL `to`. One who spawns inside stays.

    Portals come from map editors, so `to` cannot name a server, or a loose map that can name code.
    """

    to: str = ""
    """The URL of the map that it leads to."""
    size: Vec = (32.0, 32.0)
    """The width and height of the trigger, in units of the world."""
    seamless: bool = False
    """Whether the travel is seamless, as for `game.travel`."""
    kind: Literal["absolute", "partial", "relative"] = "partial"
    """How much of the present URL the travel keeps, as for `game.travel`."""
    footprint: Footprint = Footprint.field()
    """A circle or a polygon to use in place of the box. A map reader sets it."""

    def __post_init__(self) -> None:
        _checked_url(self.to)

    def pre_initialize(self) -> None:
        self.add(self.scope, self.footprint.collider("trigger", self.size))

    def begin_play(self, scope: Scope) -> None:
        self.world.on(scope, OverlapBegan, self._enter)

    def _enter(self, event: OverlapBegan) -> None:
        pawn, game = event.other, self.world.game
        if event.actor is not self or not (isinstance(pawn, Pawn) and pawn[Collider].ready):
            return
        if self.world.authority and pawn.controller and not pawn.controller.bot:
            game.travel(_destination(self.to, game.map), seamless=self.seamless, kind=self.kind)


def _checked_url(to: str) -> GameUrl:
    if not to.strip():
        raise DataError("A Portal needs `to`, the URL of the map that it leads to.")
    path = _PATH.match(to.strip())
    url = GameUrl.parse(to, [path[1].lower()] if path else [])
    if url.host or "listen" in url.options or re.match(r"[/\\]{2}", url.file):
        raise DataError(f'A Portal cannot lead to "{to}": a map may not name or start a server.')
    if url.file and not path:
        raise DataError(f'A Portal cannot lead to "{to}": it does not end as a map\'s file does.')
    if path and path[1].lower() == ".toml":
        raise DataError(f'A Portal cannot lead to "{to}". Put that map in a feature.')
    return url


def _destination(to: str, here: str) -> str:
    """Write `to` so that it can only be read as it was checked, whatever formats are installed."""
    url = _checked_url(to)
    # With its dots escaped, nothing else can be taken for a host or for a path's ending.
    rest = str(replace(url, file="")).replace(".", "%2E")
    if not url.file:
        return rest
    if here and not PureWindowsPath(here).suffix:
        raise DataError(f'A Portal in {here} cannot lead to "{to}". Write "/feature/map".')
    folder = local_file(Path(here)).absolute().parent
    spellings = url.file, _checked_url(to.replace("%", "%25")).file
    files = [Path(os.path.normpath(folder / each.replace("\\", "/"))) for each in spellings]
    found = [each for each in files if local_file(each).is_file()] or files[:1]
    if len(set(found)) > 1:
        raise DataError(f'A Portal to "{to}" could lead to {found[0]} or {found[1]}. Rename one.')
    return f"{GameUrl(file=str(found[0]))}{rest}"
