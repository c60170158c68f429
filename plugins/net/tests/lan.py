"""A server and clients in one process, on real sockets, stepped in turn."""

import socket
import sys
import time

from gamefeatures import Engine
from gamefeatures_net import Server

QUIET = "/shooter_maps/warehouse?bots=0?warm_up_seconds=0?protection_seconds=0?net.relevance=9999"
PADS = "/shooter_tests/pads"
TICKS_A_SNAPSHOT = 3


class Lan:
    def __init__(self, stack):
        self.stack, self.game, self.clients, self.news = stack, None, [], []
        self.held = []
        """Games that do not tick, as if the network held all their messages."""

    def engine(self, **arguments):
        return self.stack.enter_context(Engine(seed=1, **arguments))

    def serve(self, url=QUIET, enable=(), engine=None, **arguments):
        game = (engine or self.engine(dedicated=True)).open(url, enable=enable)
        return self.listen(game, **arguments)

    def listen(self, game, **arguments):
        self.game = game
        self.server = Server(self.game, port=0, news=self.news.append, **arguments)
        self.port = int(self.server.address.rpartition(":")[2])
        return self.game

    def join(self, name="Ada", options="", enable=(), address=None, engine=None):
        """Return the client's game, its player there, and that player on the server."""
        url = f"{address or self.server.address}?name={name}{options}"
        client = (engine or self.engine()).open(url, enable=enable, wait=False)
        self.clients.append(client)
        # Loading takes as long as the machine likes, so no tick runs meanwhile.
        before = self.game.players
        self.until(lambda: client.state != "loading" or self.game.players != before, ticks=0)
        self.held.append(client)
        self.step(TICKS_A_SNAPSHOT)
        self.held.remove(client)
        self.until(lambda: client.state != "loading", ticks=0)
        if client.error:
            raise client.error
        return client, client.local_player, self.game.world.actor(client.local_player.id)

    def dial(self):
        return self.stack.enter_context(socket.create_connection(("127.0.0.1", self.port), 30))

    def step(self, ticks=1):
        for _ in range(ticks):
            self._advance(1)

    def until(self, condition, ticks=1):
        deadline = time.perf_counter() + 60
        while not condition():
            assert time.perf_counter() < deadline
            self._advance(ticks)
            loading = ticks and any(each.state == "loading" for each in self.clients)
            time.sleep(0.01 if loading else 0.0005)

    def _advance(self, ticks):
        for game in (self.game, *self.clients):
            if game in game.engine.games and game not in self.held:
                game.advance(ticks=ticks)
                if sys.platform != "linux":  # Elsewhere, loopback delivers a moment later.
                    time.sleep(0.001)

    def faults(self):
        games = filter(None, (self.game, *self.clients))
        return [str(fault) for game in games for fault in game.world.faults]
