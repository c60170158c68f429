"""Keeps clients in a game through its changes of experience and map."""

from __future__ import annotations

import math

from gamefeatures import Change, Game
from gamefeatures.mirror import loose_map_files
from gamefeatures_net import messages as m
from gamefeatures_net.server.baseline import ClientBaseline
from gamefeatures_net.server.broadcast import Broadcast
from gamefeatures_net.server.connection import ClientConnection


class GameChanges:
    """A server's clients, and the epoch that they must be in.

    Each change begins an epoch, in which a client gets snapshots once it says it is ready.
    """

    def __init__(self, game: Game) -> None:
        self.clients: list[ClientConnection] = []
        self.broadcast = Broadcast(game.world, self.clients, 0)
        self._game, self._setup = game, game.setup.for_clients()
        self._map_files = loose_map_files(game)
        self._epoch, self._sent_at = 1, -math.inf
        self.steady_since = 1
        """The epoch since which features have only been added. Older commands may mean anything."""

    def announce(self, change: Change) -> None:
        """Tell the clients of a change. What it has only rebuilt reaches them in snapshots."""
        game, travel = self._game, change.travel
        before, self._setup = self._setup, change.setup.for_clients()
        map_before, self._map_files = self._map_files, loose_map_files(game)
        if travel:
            self.broadcast = Broadcast(game.world, self.clients, self.broadcast.store.number)
        elif (before, map_before) == (self._setup, self._map_files):
            return
        self._epoch += 1
        if travel or not set(before.features) <= set(self._setup.features):
            self.steady_since = self._epoch
        for client in [each for each in self.clients if each.name]:
            if travel and (player := client.player) is not None:
                client.player, client.seen_time = None, None
                if player.alive and player.world is game.world:
                    client.set_player(self.broadcast.scope, player)
                else:
                    client.former_ids.append(player.id)
            self.send_epoch(client, travel)

    def send_epoch(self, client: ClientConnection, travel: m.Travel | None) -> None:
        client.baseline = None
        tick_rate = self._game.engine.tick_rate
        client.send(m.NewEpoch(self._epoch, self._setup, travel, tick_rate, self._map_files))

    def hear(self, client: ClientConnection, message: m.Loading | m.Ready, now: float) -> None:
        """Note how far a client is."""
        if isinstance(message, m.Ready) and client.claim is None:
            client.claim = message.token, now
        if message.epoch <= self._epoch:
            client.note_progress(message.epoch, isinstance(message, m.Ready), now)
        self.seat(client)

    def seat(self, client: ClientConnection) -> None:
        """Let a client play, if it has built this epoch's game and we know who it is."""
        is_ready = client.progress == (self._epoch, True)
        if is_ready and client.identity is not None and client.baseline is None:
            if client.player is None:
                player = self._game.add_player(client.name, local=False, identity=client.identity)
                client.set_player(self.broadcast.scope, player)
            client.baseline = ClientBaseline(self.broadcast.store)

    def send_if_due(self) -> None:
        game = self._game
        if game.ticks == self._sent_at:
            return
        # By the speed of now, or clients would hear late that the game has slowed down.
        gap = round(game.engine.tick_rate * game.speed / game.world.settings["net"]["rate"])
        if game.ticks >= self._sent_at + gap:
            self._sent_at = game.ticks
            self.broadcast.send(self._epoch)
