"""Keeps clients in a game through its changes of experience and map."""

from __future__ import annotations

from gamefeatures import Game
from gamefeatures_net import messages as m
from gamefeatures_net.serving.broadcast import Broadcast
from gamefeatures_net.serving.feed import Feed
from gamefeatures_net.serving.guest import Guest


class Epochs:
    """Each change begins an epoch, in which a client gets snapshots once it says it is ready."""

    def __init__(self, game: Game) -> None:
        self.guests: list[Guest] = []
        self.broadcast = Broadcast(game.world, self.guests, 0)
        self._game, self._setup = game, game.setup
        self._epoch, self._next_tick = 1, 0

    def keep_up(self) -> bool:
        """Tell the clients if the game has changed, and return whether it has a new world."""
        game, before, self._setup = self._game, self._setup, self._game.setup
        travel: m.Travel | None = None
        if game.world is not self.broadcast.world:
            travel = "seamless" if game.came_seamlessly else "hard"
            self.broadcast = Broadcast(game.world, self.guests, self.broadcast.board.number)
        elif before is self._setup or before.for_clients() == self._setup.for_clients():
            return False
        self._epoch += 1
        for guest in [each for each in self.guests if each.name]:
            if travel and (player := guest.player) is not None:
                guest.player, guest.seen_time = None, None
                if player.alive and player.world is game.world:
                    guest.take_seat(self.broadcast.scope, player)
                else:
                    guest.former_ids.append(player.id)
            self.arrange(guest, travel)
        return travel is not None

    def arrange(self, guest: Guest, travel: m.Travel | None) -> None:
        guest.feed = None
        tick_rate = self._game.engine.tick_rate
        guest.send(m.Arrange(self._epoch, self._setup.for_clients(), travel, tick_rate))

    def hear(self, guest: Guest, message: m.Loading | m.Ready, now: float) -> None:
        """Note how far a client is. One that has built this epoch's game gets to play in it."""
        epoch, ready = message.epoch, isinstance(message, m.Ready)
        if epoch <= self._epoch:
            guest.note_progress(epoch, ready, now)
        if ready and epoch == self._epoch and guest.feed is None:
            if guest.player is None:
                player = self._game.add_player(guest.name, local=False)
                guest.take_seat(self.broadcast.scope, player)
            guest.feed = Feed(self.broadcast.board)

    def send_if_due(self) -> None:
        game = self._game
        if game.ticks >= self._next_tick:
            rate = game.world.settings["net"]["rate"]
            self._next_tick = game.ticks + max(1, round(game.engine.tick_rate / rate))
            self.broadcast.send(self._epoch)
