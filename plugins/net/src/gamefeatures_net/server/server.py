"""Serves a game to clients."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gamefeatures import Change, Controller, Game, GameUrl
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.server.admission import Admission
from gamefeatures_net.server.connection import ClientConnection
from gamefeatures_net.server.game_changes import GameChanges
from gamefeatures_net.transports.base import HOST, PORT, NetError, Options, transport_for

log = logging.getLogger("gamefeatures.net")

_CLOSED = "The server has closed."


class Server:
    """Serves a game to clients, until it or the game is closed. It is `world[Server]`.

    `game.advance` does all its work, so call that often, with `ticks=0` while no tick is due.

    Port 0 picks a free port. `news` is called with a line of text whenever a player comes or goes.
    Without `password`, the password comes from the game's URL, `GAMEFEATURES_PASSWORD` or the
    setting `net.password`.
    """

    def __init__(
        self,
        game: Game,
        host: str = HOST,
        port: int = PORT,
        *,
        scheme: str = "",
        password: str = "",
        certificate: str | None = None,
        key: str | None = None,
        news: Callable[[str], object] = lambda line: log.info("%s", line),
    ) -> None:
        if game.online or not game.world.authority:
            raise NetError("This game is already served, or is a client's.")
        if not 0 <= port < 2**16:
            raise NetError(f"A port is a number up to 65535, not {port}.")
        settings = game.world.settings["net"]
        options = Options(
            largest=limits.LARGEST_TO_SERVER,
            most_connections=settings["max_clients"] + 2 * limits.MOST_WAITING,
            certificate=certificate or settings["certificate"],
            key=key or settings["key"],
        )
        scheme = scheme or ("wss" if options.certificate else "")
        if certificate and scheme in ("ws", "udp"):
            raise NetError(f"{scheme}:// is not encrypted, so it has no use for a certificate.")
        try:
            listener = transport_for(game.engine, scheme).listen(host, port, options)
        except (OSError, UnicodeError) as error:
            raise NetError(f"Cannot listen on {host}:{port}: {error}") from None
        self.address = str(GameUrl(scheme, host, listener.port))
        """The URL by which a client joins."""
        self._game, self._farewell = game, _CLOSED
        self._changes = GameChanges(game)
        self._admission = Admission(game, self._changes, listener, password, news)
        self._scope = game.scope.child()
        self._scope.defer(self._shut_down)
        self._offer_to_world()
        game.online = True
        game.on_change(self._scope, self._on_change)
        game.between_ticks(self._scope, self._work)

    def send(self, player: Controller, url: str) -> None:
        """Send one player to another server, or to an installed map of its own."""
        if GameUrl.parse(url).file or len(url) > limits.LONGEST_TEXT:
            raise NetError(
                f"A player cannot be sent to a file, or by over {limits.LONGEST_TEXT:,} characters."
            )
        self._client_of(player).send(m.Redirect(url))

    def drop(self, player: Controller, reason: str) -> None:
        """Disconnect a player, and tell them the reason."""
        self._admission.drop(self._client_of(player), reason)

    def close(self, reason: str = _CLOSED) -> None:
        """Let every client go. The game goes on, offline."""
        self._farewell = reason
        self._scope.close()

    def _client_of(self, player: Controller) -> ClientConnection:
        if client := next((each for each in self._changes.clients if each.player is player), None):
            return client
        raise NetError(f"{player.name} is not a client of this server.")

    def _on_change(self, change: Change) -> None:
        with self._ending_on_failure():
            self._changes.announce(change)
            if change.travel:
                self._offer_to_world()

    def _work(self) -> None:
        with self._ending_on_failure():
            self._admission.work()
            self._changes.send_if_due()

    @contextmanager
    def _ending_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # It is a fault, after which nothing would call us again.
            self._game.end(success=False, reason=f"The server failed: {error!r:.200}")
            raise

    def _offer_to_world(self) -> None:
        self._game.world.provide(self._changes.broadcast.scope, Server, self)

    def _shut_down(self) -> None:
        game = self._game
        self._admission.close(
            (game.reason or "The game is over.") if game.ended else self._farewell
        )
        self._changes.broadcast.scope.close()
        game.online = False
