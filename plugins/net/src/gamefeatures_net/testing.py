"""For the tests of features that must work in a network game."""

import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike
from typing import Self
from urllib.parse import quote

from gamefeatures import Engine, Game
from gamefeatures_net.server.server import Server


class LocalNetwork:
    """Serves a game on a free loopback port, to clients in the same process.

    Use it in a `with` block, whose end closes the clients and the server, but not the game.
    """

    def __init__(self, game: Game) -> None:
        self._game, self._server = game, Server(game, "127.0.0.1", 0)
        self._clients: list[Game] = []
        self._stack = ExitStack()
        self._stack.callback(self._server.close)

    def __enter__(self) -> Self:
        """Return the network."""
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def join(self, name: str, *, enable: Iterable[str | PathLike[str]] = ()) -> Game:
        """Return the game of a new client, whose `local_player` has this name; or raise why not.

        `enable` gives the paths of loose features. The client's faults are raised as exceptions.
        """
        rate = self._game.engine.tick_rate
        engine = self._stack.enter_context(
            Engine(seed=0, strict=True, project=None, tick_rate=rate)
        )
        url = f"{self._server.address}?name={quote(name, safe='')}"
        client, before = engine.open(url, enable=enable, wait=False), set(self._game.players)
        while client.state == "loading":
            # No game time passes while files load. Only the first snapshot needs some ticks.
            self._step(0 if before.issuperset(self._game.players) else 1)
            time.sleep(0.001)
            client.advance(ticks=0)
        if client.error:
            raise client.error
        self._clients.append(client)
        return client

    def advance(self, *, seconds: float) -> None:
        """Run the server and all clients for this much game time, a tick each in turn."""
        for _ in range(round(seconds * self._game.engine.tick_rate)):
            self._step(1)

    def _step(self, ticks: int) -> None:
        for game in (self._game, *self._clients):
            if game in game.engine.games:
                game.advance(ticks=ticks)
                if sys.platform != "linux":  # Elsewhere, loopback delivers a moment later.
                    time.sleep(0.001)
