"""Moves other actors smoothly between the positions that snapshots give."""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import msgspec

from gamefeatures import Actor, World
from gamefeatures_net import messages as m
from gamefeatures_net.values import lerp

Position = tuple[float, ...]


class Interpolation:
    """The recent positions of the actors that move, of which a slightly old one is shown."""

    def __init__(self, world: World) -> None:
        self.last_time = 0.0
        """That of the snapshot before the one that is being applied."""
        self._world = world
        self._tracks: dict[int, deque[tuple[float, Position]]] = {}

    @property
    def time(self) -> float:
        """The server's time that is shown."""
        delay: float = self._world.settings["net"]["interpolation"]
        return self._world.time - delay * self._world.game.speed

    def aim(self, actor: Actor, wire: Any, time: float) -> None:
        position = position_from(wire)
        last = self._tracks[actor.id][-1][1] if actor.id in self._tracks else actor.position
        snap = self._world.settings["net"]["snap"] * max(1, self._world.game.speed)
        if (
            not (position and last and len(position) == len(last))
            or math.dist(position, last) > snap
        ):
            self._tracks.pop(actor.id, None)
            actor.position = position
        elif actor.id in self._tracks or position != actor.position:
            track = self._tracks.setdefault(actor.id, deque([(0.0, last)], maxlen=64))
            if track[-1][0] < self.last_time:  # It stood still until then.
                track.append((self.last_time, track[-1][1]))
            track.append((time, position))

    def move(self) -> None:
        time = self.time
        for key, track in list(self._tracks.items()):
            while len(track) > 1 and track[1][0] <= time:
                track.popleft()
            actor, (start, here) = self._world.actor(key), track[0]
            if actor is None or len(track) == 1:
                del self._tracks[key]
            elif time > start:
                here = lerp(here, track[1][1], (time - start) / (track[1][0] - start))
            if actor is not None and actor.position != here:
                actor.position = here


def position_from(wire: Any) -> Position | None:
    position: Position | None = msgspec.convert(wire, m.Place)
    return position
