"""One connection, as the server sees it."""

from __future__ import annotations

import re
import time
from collections import deque

from gamefeatures import Controller, PlayerInput, Scope
from gamefeatures_net import messages as m
from gamefeatures_net.serving.feed import Feed
from gamefeatures_net.transports.base import Connection

MOST_MESSAGES = 200
"""In a second, on average. A client sends 30."""
_BURST = 600
_LONGEST_NAME = 24
# Inputs come in pairs and unevenly, so a few wait, and a long queue is caught up at once.
_ENOUGH_QUEUED, _MOST_QUEUED, _MOST_STARVED = 3, 8, 15


class Guest:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.name = ""
        """Empty until it has been let in."""
        self.heard_at = self.waiting_since = time.monotonic()
        self.feed: Feed | None = None
        """None while it loads."""
        self.player: Controller | None = None
        self.former_ids: deque[int] = deque([0], maxlen=8)
        """Of the players that it had before hard travel. Input for them may still be on its way."""
        self.input_tick = 0
        self.seen_time: float | None = None
        self._queue: deque[tuple[int, m.Frame, float]] = deque()
        self._newest_tick = 0
        self._starved = _MOST_STARVED
        self._allowance = float(_BURST)

    def send(self, message: m.Message, reliable: bool = True) -> None:
        self.connection.send(m.encode(message), reliable)

    def may_send(self, count: int, now: float) -> bool:
        self._allowance = (
            min(_BURST, self._allowance + MOST_MESSAGES * (now - self.heard_at)) - count
        )
        self.heard_at = now
        return self._allowance >= 0

    def take_seat(self, scope: Scope, player: Controller) -> None:
        self.player = player
        self._queue.clear()
        player.before_input(scope, self._play_next)

    def queue(self, inputs: m.Inputs, tick_rate: int) -> None:
        last = inputs.last_tick
        for tick, frame in enumerate(inputs.frames, last - len(inputs.frames) + 1):
            if tick > self._newest_tick:
                self._newest_tick = tick
                self._queue.append((tick, frame, inputs.seen_time - (last - tick) / tick_rate))
        while len(self._queue) > 4 * m.MOST_FRAMES:
            self._queue.popleft()

    def _play_next(self) -> None:
        player, queue = self.player, self._queue
        if player is None:
            return
        if len(queue) < (_ENOUGH_QUEUED if self._starved else 1):
            # For a moment the last input goes on, since that is most likely right.
            self._starved += 1
            if self._starved == _MOST_STARVED:
                player.feed(PlayerInput())
            return
        self._starved = 0
        for _ in range(len(queue) - _ENOUGH_QUEUED if len(queue) > _MOST_QUEUED else 1):
            self.input_tick, frame, self.seen_time = queue.popleft()
            player.feed(PlayerInput(*frame))


def plain_name(name: str) -> str:
    """Return a name as one short line of characters that can be seen."""
    shown = "".join(each if each.isprintable() else " " for each in name)
    return re.sub(" +", " ", shown).strip()[:_LONGEST_NAME] or "Player"
