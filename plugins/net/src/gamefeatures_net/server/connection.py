"""One connection, as the server sees it."""

from __future__ import annotations

import ipaddress
import math
from collections import deque
from operator import itemgetter

from gamefeatures import Controller, PlayerInput, Scope
from gamefeatures.mirror import Commands, PackedCommand
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.server.allowance import Allowance
from gamefeatures_net.server.baseline import ClientBaseline
from gamefeatures_net.transports.base import Connection, NetError

# Inputs come in pairs and unevenly, so a few wait, and a long queue is caught up at once.
_ENOUGH_QUEUED, _MOST_QUEUED, _MOST_STARVED = 3, 8, 15
_TAG = itemgetter(0)


class ClientConnection:
    """One connection to a server, with its player and its queue of input."""

    def __init__(self, connection: Connection, now: float) -> None:
        self.connection = connection
        self.address = _network_of(getattr(connection, "address", ""))
        self.name = ""
        """Empty until it has been let in."""
        self.hello: m.Hello | None = None
        self.challenge: m.Challenge | None = None
        self.proof: m.Proof | None = None
        self.claim: tuple[bytes, float] | None = None
        """The token in its first Ready, and when that came."""
        self.identity: str | None = None
        """None until its claim is settled. Empty if it has sent no token."""
        self.has_spoken = False
        self.waiting_since = self.heard_at = self._excused_at = now
        self.loading = False
        """Whether it has said that it is building a game, and so may be silent for longer."""
        self.progress = (0, False)
        """The newest epoch that it has heard of, and whether it has built that game."""
        self.baseline: ClientBaseline | None = None
        """None until it has built the game of this epoch."""
        self.player: Controller | None = None
        self.former_ids: deque[int] = deque(maxlen=8)
        """Of the players that it had before hard travel. Input for them may still be on its way."""
        self.input_tick = 0
        self.seen_time: float | None = None
        self._queue: deque[tuple[int, PlayerInput, float]] = deque()
        self._newest_tick, self._newest = 0, PlayerInput()
        self._starved = math.inf
        """The ticks for which it has had no input. Endless once the last input has been let go."""
        self._speed = 1.0
        """The game's, but at least 1. A faster game gets more input, in larger bursts."""
        self.commands: deque[m.Command] = deque()
        self._may_say = Allowance(
            "messages", limits.MESSAGES_A_SECOND, limits.MESSAGES_AT_ONCE, now
        )
        self._may_ask = Allowance(
            "commands", limits.COMMANDS_A_SECOND, limits.COMMANDS_AT_ONCE, now
        )
        self._input_tags: set[str] = set()

    def send(self, message: m.Message, reliable: bool = True) -> None:
        self.connection.send(m.encode(message), reliable)

    def dismiss(self, farewell: m.Bye) -> None:
        self.send(farewell)
        self.connection.close()
        if self.player is not None:
            self.player.destroy()

    def count(self, messages: int, now: float, speed: float) -> None:
        """Note that messages have come, and raise if they are too many."""
        self.heard_at, self.has_spoken = now, True
        self._speed = max(1, speed)
        self._may_say.spend(messages / self._speed, now)

    def excuse(self, seconds: float, now: float) -> None:
        """The server was not listening for this long, which is no fault of the client's."""
        self._may_say.extend(seconds)
        self._may_ask.extend(seconds)
        # Only once for each silence, or a server that keeps stalling would never drop anyone.
        if self.heard_at >= self._excused_at:
            self.waiting_since, self._excused_at = min(now, self.waiting_since + seconds), now

    def note_progress(self, epoch: int, ready: bool, now: float) -> None:
        """Only a step forward buys time: neither a repeat nor a change of the server's does."""
        if (epoch, ready) > self.progress:
            self.progress, self.loading, self.waiting_since = (epoch, ready), not ready, now

    def set_player(self, scope: Scope, player: Controller) -> None:
        self.player = player
        self._queue.clear()
        player.before_input(scope, self._play_next)

    def take_inputs(self, inputs: m.Inputs, tick_rate: int) -> None:
        own = self.player is not None and inputs.player == self.player.id
        if inputs.player and not own and inputs.player not in self.former_ids:
            raise NetError("It sent input for someone else's pawn.")
        if self.baseline is not None and self.baseline.acknowledge(inputs.acknowledged):
            self.waiting_since = self.heard_at
        if own:
            self._enqueue(inputs, tick_rate)

    def take_command(self, command: m.Command, now: float) -> None:
        self._may_ask.spend(1 / self._speed, now)  # `send` counts in game time.
        self.commands.append(command)

    def pass_on_commands(self, oldest_epoch: int) -> None:
        """Give the game each command whose turn has come: after the input that came before it."""
        waiting, player = self.commands, self.player
        while waiting and (
            waiting[0].after_tick <= self.input_tick
            or self._starved == math.inf
            or len(waiting) > limits.COMMANDS_AT_ONCE
        ):
            command = waiting.popleft()
            if player is not None and command.epoch >= oldest_epoch:
                packed = PackedCommand(command.name, command.fields)
                Commands.of(player.world).receive(player, packed)

    def _enqueue(self, inputs: m.Inputs, tick_rate: int) -> None:
        last, frames, tags = inputs.last_tick, inputs.frames, self._input_tags
        # Where messages can be lost, most frames are repeats.
        for age in reversed(range(min(len(frames), last - self._newest_tick))):
            if (frame := frames[-1 - age]) != self._newest:
                self._newest = PlayerInput._make(frame)
                tags.update(*frame[:3], map(_TAG, frame[3]))
            self._newest_tick = last - age
            self._queue.append((last - age, self._newest, inputs.seen_time - age / tick_rate))
        # While its input is blocked, a player remembers each tag that it is owed a release of.
        if len(tags) > limits.MOST_INPUT_TAGS:
            raise NetError(f"It used over {limits.MOST_INPUT_TAGS:,} different input tags.")
        while len(self._queue) > 4 * limits.MOST_FRAMES:
            self._queue.popleft()

    def _play_next(self) -> None:
        player, queue = self.player, self._queue
        if player is None:
            return
        speed, waiting = self._speed, len(queue)
        if not waiting or (self._starved and waiting < round(_ENOUGH_QUEUED * speed)):
            # For a moment the last input goes on, since that is most likely right.
            self._starved += 1
            if _MOST_STARVED * speed <= self._starved < math.inf:
                self._starved = math.inf
                player.feed(PlayerInput())
            return
        self._starved = 0
        left = round(_ENOUGH_QUEUED * speed) if waiting > _MOST_QUEUED * speed else waiting - 1
        while len(queue) > left:
            self.input_tick, given, self.seen_time = queue.popleft()
            player.feed(given)


def _network_of(address: str) -> str:
    """Return what counts as one address. With IPv6, a home has a whole network of them."""
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(ip.ipv4_mapped or ipaddress.IPv6Network((int(ip), 64), strict=False))
