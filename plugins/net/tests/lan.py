"""A server and clients in one process, on real sockets, stepped in turn."""

import time

from gamefeatures import Engine
from gamefeatures_net import Server

QUIET = "/shooter_maps/warehouse?bots=0?warm_up_seconds=0?protection_seconds=0?net.relevance=9999"


class Lan:
    def __init__(self, stack):
        self.stack, self.clients, self.news = stack, [], []
        self.held = []
        """Games that do not tick, as if the network held all their messages."""

    def engine(self, **arguments):
        return self.stack.enter_context(Engine(seed=1, **arguments))

    def serve(self, url=QUIET, enable=(), **arguments):
        self.game = self.engine(dedicated=True).open(url, enable=enable)
        self.server = Server(self.game, port=0, news=self.news.append, **arguments)
        return self.game

    def join(self, name="Ada", options="", enable=(), address=None):
        """Return the client's game, its player there, and that player on the server."""
        url = f"{address or self.server.address}?name={name}{options}"
        client = self.engine().open(url, enable=enable, wait=False)
        self.clients.append(client)
        self.until(lambda: client.state != "loading")
        if client.error:
            raise client.error
        own = next(each for each in client.players if each.local)
        return client, own, self.game.world.actor(own.id)

    def step(self, ticks=1):
        for _ in range(ticks):
            for game in (self.game, *self.clients):
                if game in game.engine.games and game not in self.held:
                    game.advance(ticks=1)

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            self.step()
            time.sleep(0.01 if any(each.state == "loading" for each in self.clients) else 0.0005)

    def faults(self):
        return [str(fault) for game in (self.game, *self.clients) for fault in game.world.faults]
