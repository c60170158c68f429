"""Joins a server, and keeps a game like that server's."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from gamefeatures import Engine, Game, GameFeaturesError, GameUrl, Request, Setup
from gamefeatures_net import messages as m
from gamefeatures_net.joining.follower import Follower
from gamefeatures_net.transports.base import PORT, Connection, NetError, Options, transport_for

_TICKS_A_MESSAGE = 2


class Client:
    """The core's `Remote`."""

    setup: Setup
    _connection: Connection
    _game: Game

    def __init__(self, engine: Engine, url: GameUrl) -> None:
        own = GameUrl(options={k: v for k, v in url.options.items() if k.startswith("net.")})
        explanation = engine.explain(str(own), experience="gamefeatures/empty", enable=["net"])
        self._settings = explanation.settings["net"]
        self._url, self._tick_rate = url, engine.tick_rate
        self._address = str(GameUrl(url.scheme, url.host, url.port or PORT))
        self._transport = transport_for(engine, url.scheme)
        self._unread: deque[m.FromServer] = deque()
        self._epoch = self._acknowledged = self._sent_at = 0
        self._heard_at = 0.0
        self._follower: Follower | None = None
        self._change: Request | None = None
        self._travel: Literal["hard", "seamless"] | None = None
        self._closed = False

    def connect(self) -> Client:
        url, settings = self._url, self._settings
        timeout = settings["timeout"] or None
        options = Options(largest=m.LARGEST_TO_CLIENT, timeout=timeout, trust=settings["trust"])
        try:
            self._connection = self._transport.connect(url.host, url.port or PORT, options)
        except (OSError, UnicodeError) as error:
            raise NetError(f"Cannot reach {self._address}: {error}") from None
        self._send(
            m.Hello(
                m.PROTOCOL, url.options.get("name", "")[:200], url.options.get("password", "")[:200]
            )
        )
        self._wait_for(m.Arrange)
        first = self._unread.popleft()
        if not isinstance(first, m.Arrange) or first.tick_rate != self._tick_rate:
            self.close()
            rate = getattr(first, "tick_rate", "an unknown number of")
            raise NetError(
                f"{self._address} runs {rate} ticks a second, and this engine {self._tick_rate}."
            )
        self._epoch, self.setup = first.epoch, first.setup
        return self

    def arrive(self) -> None:
        self._send(m.Ready(self._epoch))
        self._wait_for(m.Snapshot, m.Arrange)

    def start(self, game: Game) -> None:
        self._game, self._follower, self._scope = game, Follower(game), game.scope.child()
        game.between_ticks(self._scope, self._work)
        self._obey_all()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._send(m.Bye("It left.", in_good_order=True))
            self._connection.close()
            if self._follower is not None:
                self._scope.close()

    def _send(self, message: m.Message, reliable: bool = True) -> None:
        self._connection.send(m.encode(message), reliable)

    def _received(self) -> Iterator[m.FromServer]:
        for data in self._connection.receive():
            self._heard_at = time.monotonic()
            try:
                yield m.read_from_server(data)
            except m.MALFORMED as error:
                raise NetError(
                    f"{self._address} sent a malformed message: {error!s:.200}"
                ) from None

    def _check_alive(self) -> None:
        if self._connection.closed is not None:
            raise NetError(f"{self._address} is gone. {self._connection.closed}")
        if (
            self._change is None
            and 0 < self._settings["timeout"] < time.monotonic() - self._heard_at
        ):
            raise NetError(f"{self._address} has not answered for {self._settings['timeout']:g} s.")

    def _wait_for(self, *kinds: type[m.Message]) -> None:
        self._heard_at = time.monotonic()
        try:
            while not self._closed:
                self._unread += self._received()
                for message in self._unread:
                    if isinstance(message, m.Bye):
                        raise NetError(f"{self._address} refused: {message.reason}")
                if any(isinstance(message, kinds) for message in self._unread):
                    return
                self._check_alive()
                time.sleep(0.002)
            raise NetError("Joining was called off.")
        except BaseException:
            self.close()
            raise

    def _work(self) -> None:
        game = self._game
        try:
            if self._follower is not None and self._follower.world is game.world:
                self._follower.after_tick()
            self._unread += self._received()
            self._obey_all()
            if not self._closed:
                self._finish_change()
                self._send_input()
                self._check_alive()
        except GameFeaturesError as error:
            self._send(m.Bye(str(error)[:1000]))
            game.end(success=False, reason=str(error))
            self.close()

    def _obey_all(self) -> None:
        while self._unread and not self._closed:
            message, follower = self._unread.popleft(), self._follower
            in_step = self._change is None and follower and follower.world is self._game.world
            if isinstance(message, m.Arrange):
                self._rearrange(message)
            elif isinstance(message, m.Redirect):
                self._game.travel(_harmless(message.url), wait=False)
            elif isinstance(message, m.Bye):
                reason = (
                    message.reason
                    if message.in_good_order
                    else f"The server dropped us: {message.reason}"
                )
                self._game.end(success=message.in_good_order, reason=reason)
                self.close()
            elif follower and in_step and isinstance(message, m.Events):
                follower.emit(message)
            elif (
                follower and in_step and isinstance(message, m.Snapshot) and self._is_news(message)
            ):
                self._acknowledged = message.number
                follower.apply(message)

    def _is_news(self, snapshot: m.Snapshot) -> bool:
        return snapshot.epoch == self._epoch and snapshot.number > self._acknowledged

    def _rearrange(self, message: m.Arrange) -> None:
        self._epoch, self.setup = message.epoch, message.setup
        # This change takes the place of one that may still be loading, and must cover both.
        moved = self._follower is None or self._follower.world is not self._game.world
        owed = None if moved or self._change is None else self._travel
        self._travel = "hard" if "hard" in (owed, message.travel) else owed or message.travel
        self._change = self._game.follow(message.setup, travel=self._travel, wait=False)

    def _finish_change(self) -> None:
        change = self._change
        if change is not None and change.done:
            if change.error is not None:
                raise change.error
            if self._follower is None or self._follower.world is not self._game.world:
                self._follower = Follower(self._game)
            self._change, self._heard_at = None, time.monotonic()
            self._send(m.Ready(self._epoch))

    def _send_input(self) -> None:
        ticks, follower = self._game.ticks, self._follower
        if follower is not None and ticks >= self._sent_at + _TICKS_A_MESSAGE:
            since, self._sent_at = self._sent_at if self._connection.lossless else 0, ticks
            self._send(follower.inputs(self._acknowledged, since), reliable=False)


def _harmless(text: str) -> str:
    """Return where a server sends us, without what only the local user may ask for."""
    url = GameUrl.parse(text)
    if url.file or "." in url.map.rpartition("/")[2]:
        raise NetError(f"The server named the file {url.file or url.map}, which only you may.")
    options = {
        key: value
        for key, value in url.options.items()
        if key != "listen" and not key.startswith("net.")
    }
    return str(replace(url, options=options))
