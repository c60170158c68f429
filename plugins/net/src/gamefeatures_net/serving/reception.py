"""Lets clients in, hears what they say, and puts out those that break the rules."""

from __future__ import annotations

import hmac
import time
from collections.abc import Callable

from gamefeatures import Game, GameFeaturesError
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.serving.epochs import Epochs
from gamefeatures_net.serving.guest import Guest
from gamefeatures_net.text import one_line
from gamefeatures_net.transports.base import Listener, NetError

_CHECK_SECONDS = 0.1
_STALL_SECONDS = 1.0


class Reception:
    def __init__(
        self,
        game: Game,
        epochs: Epochs,
        listener: Listener,
        password: str,
        news: Callable[[str], object],
    ) -> None:
        self._game, self._epochs, self._listener = game, epochs, listener
        self._guests, self._password, self._news = epochs.guests, password, news
        self._worked_at = self._checked_at = time.monotonic()

    def work(self) -> None:
        now = time.monotonic()
        if (away := now - self._worked_at) > _STALL_SECONDS:
            for guest in self._guests:
                guest.excuse(away, now)
        self._worked_at = now
        arrivals = [Guest(each, now) for each in self._listener.poll()]
        self._guests += arrivals
        for guest in list(self._guests):
            if messages := guest.connection.receive():
                self._hear(guest, messages, now)
            if (reason := guest.connection.closed) is not None:
                self.drop(guest, reason)
        if arrivals:
            # The oldest go, or idle connections could keep every newcomer out.
            for guest in [each for each in self._guests if not each.name][: -limits.MOST_WAITING]:
                self.drop(guest, f"Over {limits.MOST_WAITING} connections are waiting to join.")
        if now >= self._checked_at + _CHECK_SECONDS:
            self._checked_at = now
            self._drop_the_stalled(now)

    def drop(self, guest: Guest, reason: str) -> None:
        if guest in self._guests:
            self._guests.remove(guest)
            reason = one_line(reason)
            if guest.name or guest.has_spoken:
                self._news(f"{guest.name or 'A client'} is out: {reason}")
            guest.dismiss(m.Bye(reason))

    def close(self, reason: str) -> None:
        while self._guests:
            self._guests.pop(0).dismiss(m.Bye(one_line(reason), in_good_order=True))
        self._listener.close()

    def _hear(self, guest: Guest, messages: list[bytes], now: float) -> None:
        try:
            guest.count(len(messages), now)
            for data in filter(None, messages):
                self._obey(guest, m.read_from_client(data), now)
        except m.MalformedError as error:
            self.drop(guest, f"It sent {error}")
        except GameFeaturesError as error:
            self.drop(guest, str(error))

    def _obey(self, guest: Guest, message: m.FromClient, now: float) -> None:
        if isinstance(message, m.Inputs) and guest.name:
            if message.acknowledged > self._epochs.broadcast.board.number:
                raise NetError("It acknowledged a snapshot that was never sent.")
            guest.take_inputs(message, self._game.engine.tick_rate)
        elif isinstance(message, m.Hello) and not guest.name:
            self._check(message)
            guest.name = one_line(message.name, limits.LONGEST_NAME) or "Player"
            self._news(f"{guest.name} joined.")
            self._epochs.arrange(guest, None, now)
        elif isinstance(message, m.Ready) and guest.name:
            self._epochs.seat(guest, message.epoch, now)
        elif isinstance(message, m.Bye):
            raise NetError(one_line(message.reason) or "It left.")
        else:
            raise NetError(f"It sent {type(message).__name__} out of turn.")

    def _check(self, hello: m.Hello) -> None:
        if hello.protocol != m.PROTOCOL:
            raise NetError(
                f"The server speaks protocol {m.PROTOCOL}, and the client {hello.protocol}."
            )
        if self._password and not hello.password:
            raise NetError("It needs a password: add ?password=.")
        if self._password and not hmac.compare_digest(
            hello.password.encode(), self._password.encode()
        ):
            raise NetError("The password is wrong.")
        most = self._game.world.settings["net"]["max_clients"]
        if sum(bool(each.name) for each in self._guests) >= most:
            raise NetError(f"The server is full, at {most} of {most}.")

    def _drop_the_stalled(self, now: float) -> None:
        settings = self._game.world.settings["net"]
        for guest in list(self._guests):
            loading, waited = guest.name and guest.feed is None, now - guest.waiting_since
            if 0 < settings["load_timeout" if loading else "timeout"] < waited:
                what = "load" if loading else "answer" if guest.name else "finish its handshake"
                self.drop(guest, f"It did not {what} in time.")
            elif guest.feed is not None and guest.feed.backlog > limits.MOST_ACTORS:
                self.drop(guest, "It stopped reading.")
            elif guest.player is not None and not guest.player.alive:
                self.drop(guest, "It was taken out of the game.")
