"""Lets clients into a game, and keeps them there through its changes."""

from __future__ import annotations

import hmac
import logging
import time
from collections.abc import Callable
from typing import Literal

from gamefeatures import Controller, Game, GameFeaturesError, GameUrl
from gamefeatures_net import messages as m
from gamefeatures_net.serving.broadcast import Broadcast
from gamefeatures_net.serving.feed import Feed
from gamefeatures_net.serving.guest import Guest, plain_name
from gamefeatures_net.transports.base import HOST, PORT, NetError, Options, transport_for

log = logging.getLogger("gamefeatures.net")

_MOST_WAITING = 64
_MOST_BACKLOG = 20_000


class Server:
    """Serves a game until either is closed. In each of the game's worlds it is `world[Server]`.

    `game.advance` does all its work, so call that often: with `ticks=0` while no tick is due.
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
        if game.url.file:
            raise NetError(
                f"Clients cannot load the loose map {game.url.file}. Put it in a feature."
            )
        if not 0 <= port < 2**16:
            raise NetError(f"A port is a number up to 65535, not {port}.")
        settings = game.world.settings["net"]
        options = Options(
            largest=m.LARGEST_TO_SERVER,
            most_connections=settings["max_clients"] + _MOST_WAITING,
            certificate=certificate or settings["certificate"],
            key=key or settings["key"],
        )
        scheme = scheme or ("wss" if options.certificate else "")
        if certificate and scheme in ("ws", "udp"):
            raise NetError(f"{scheme}:// is not encrypted, so it has no use for a certificate.")
        try:
            self._listener = transport_for(game.engine, scheme).listen(host, port, options)
        except (OSError, UnicodeError) as error:
            raise NetError(f"Cannot listen on {host}:{port}: {error}") from None
        self.address = str(GameUrl(scheme, host, self._listener.port))
        """The URL by which a client joins."""
        self._game, self._password, self._news = game, password, news
        self._guests: list[Guest] = []
        self._epoch, self._setup, self._next_tick, self._next_check = 1, game.setup, 0, 0.0
        self._broadcast = self._attend_world(0)
        self._scope = game.scope.child()
        self._scope.defer(self._shut_down)
        self._farewell = m.Bye("The server has closed.", in_good_order=True)
        game.online = True
        game.between_ticks(self._scope, self._work)

    def send(self, player: Controller, url: str) -> None:
        """Send one player to another server, or to a map of its own."""
        GameUrl.parse(url)
        self._guest_of(player).send(m.Redirect(url))

    def drop(self, player: Controller, reason: str) -> None:
        """Put a player out, and tell it why."""
        self._drop(self._guest_of(player), reason)

    def close(self, reason: str = "The server has closed.") -> None:
        """Let every client go. The game goes on, offline."""
        self._farewell = m.Bye(reason[:1000], in_good_order=True)
        self._scope.close()

    def _guest_of(self, player: Controller) -> Guest:
        if guest := next((each for each in self._guests if each.player is player), None):
            return guest
        raise NetError(f"{player.name} is not a client of this server.")

    def _work(self) -> None:
        game, now = self._game, time.monotonic()
        if game.world is not self._broadcast.world or game.setup is not self._setup:
            self._rearrange(now)
        self._guests += map(Guest, self._listener.poll())
        for guest in list(self._guests):
            if messages := guest.connection.receive():
                self._hear(guest, messages, now)
            if (reason := guest.connection.closed) is not None:
                self._drop(guest, reason)
        if now >= self._next_check:
            self._next_check = now + 0.1
            self._drop_the_stalled(now)
        if game.ticks >= self._next_tick:
            rate = game.world.settings["net"]["rate"]
            self._next_tick = game.ticks + max(1, round(game.engine.tick_rate / rate))
            self._broadcast.send(self._epoch, self._guests)

    def _attend_world(self, last_number: int) -> Broadcast:
        broadcast = Broadcast(self._game.world, self._guests, last_number)
        self._game.world.provide(broadcast.scope, Server, self)
        return broadcast

    def _rearrange(self, now: float) -> None:
        game, before, self._setup = self._game, self._setup, self._game.setup
        travel: Literal["hard", "seamless"] | None = None
        if game.world is not self._broadcast.world:
            travel = "seamless" if game.came_seamlessly else "hard"
            self._broadcast = self._attend_world(self._broadcast.board.number)
        elif before.for_clients() == self._setup.for_clients():
            return
        self._epoch += 1
        for guest in [each for each in self._guests if each.name]:
            if travel and (player := guest.player) is not None:
                guest.player, guest.seen_time = None, None
                if player.alive and player.world is game.world:
                    guest.take_seat(self._broadcast.scope, player)
                else:
                    guest.former_ids.append(player.id)
            self._arrange(guest, travel, now)

    def _arrange(
        self, guest: Guest, travel: Literal["hard", "seamless"] | None, now: float
    ) -> None:
        guest.feed, guest.waiting_since = None, now
        guest.send(
            m.Arrange(self._epoch, self._setup.for_clients(), travel, self._game.engine.tick_rate)
        )

    def _hear(self, guest: Guest, messages: list[bytes], now: float) -> None:
        try:
            if not guest.may_send(len(messages), now):
                raise NetError("It sent too many messages.")
            for data in filter(None, messages):
                if len(data) > m.LARGEST_TO_SERVER:
                    raise NetError("It sent a message that is too large.")
                self._obey(guest, m.read_from_client(data), now)
        except m.MALFORMED as error:
            self._drop(guest, f"It sent a malformed message: {error!s:.200}")
        except GameFeaturesError as error:
            self._drop(guest, str(error))

    def _obey(self, guest: Guest, message: m.FromClient, now: float) -> None:
        if isinstance(message, m.Inputs) and guest.name:
            self._take_inputs(guest, message)
        elif isinstance(message, m.Hello) and not guest.name:
            self._admit(guest, message, now)
        elif isinstance(message, m.Ready) and guest.name:
            if message.epoch == self._epoch and guest.feed is None:
                if guest.player is None:
                    player = self._game.add_player(guest.name, local=False)
                    guest.take_seat(self._broadcast.scope, player)
                guest.feed, guest.waiting_since = Feed(self._broadcast.board), now
        elif isinstance(message, m.Bye):
            raise NetError(" ".join(message.reason.split()) or "It left.")
        else:
            raise NetError(f"It sent {type(message).__name__} out of turn.")

    def _admit(self, guest: Guest, hello: m.Hello, now: float) -> None:
        most = self._game.world.settings["net"]["max_clients"]
        if hello.protocol != m.PROTOCOL:
            raise NetError(
                f"The server speaks protocol {m.PROTOCOL}, and the client {hello.protocol}."
            )
        if self._password and not hmac.compare_digest(
            hello.password.encode(), self._password.encode()
        ):
            raise NetError(
                "The password is wrong."
                if hello.password
                else "It needs a password: add ?password=."
            )
        if sum(bool(each.name) for each in self._guests) >= most:
            raise NetError(f"The server is full, at {most} of {most}.")
        guest.name = plain_name(hello.name)
        self._news(f"{guest.name} joined.")
        self._arrange(guest, None, now)

    def _take_inputs(self, guest: Guest, inputs: m.Inputs) -> None:
        own = guest.player is not None and inputs.player == guest.player.id
        if not (own or inputs.player in guest.former_ids):
            raise NetError("It sent input for someone else's pawn.")
        if inputs.acknowledged > self._broadcast.board.number:
            raise NetError("It acknowledged a snapshot that was never sent.")
        if guest.feed is not None and inputs.acknowledged > guest.feed.acknowledged:
            guest.feed.acknowledge(inputs.acknowledged)
            guest.waiting_since = guest.heard_at
        if own:
            guest.queue(inputs, self._game.engine.tick_rate)

    def _drop_the_stalled(self, now: float) -> None:
        settings = self._game.world.settings["net"]
        for guest in list(self._guests):
            loading, waited = guest.name and guest.feed is None, now - guest.waiting_since
            if 0 < settings["load_timeout" if loading else "timeout"] < waited:
                what = "load" if loading else "answer" if guest.name else "finish its handshake"
                self._drop(guest, f"It did not {what} in time.")
            elif guest.feed is not None and guest.feed.backlog > _MOST_BACKLOG:
                self._drop(guest, "It stopped reading.")
            elif guest.player is not None and not guest.player.alive:
                self._drop(guest, "It was taken out of the game.")

    def _drop(self, guest: Guest, reason: str) -> None:
        if guest in self._guests:
            self._guests.remove(guest)
            guest.send(m.Bye(reason[:1000]))
            guest.connection.close()
            if guest.name or guest.heard_at > guest.waiting_since:
                self._news(f"{guest.name or 'A client'} is out: {reason}")
            if guest.player is not None:
                guest.player.destroy()

    def _shut_down(self) -> None:
        game = self._game
        farewell = (
            m.Bye((game.reason or "The game is over.")[:1000], True)
            if game.ended
            else self._farewell
        )
        for guest in self._guests:
            guest.send(farewell)
            guest.connection.close()
            if guest.player is not None:
                guest.player.destroy()
        self._guests.clear()
        self._listener.close()
        self._broadcast.scope.close()
        game.online = False
