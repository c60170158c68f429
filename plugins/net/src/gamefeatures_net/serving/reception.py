"""Lets clients in, hears what they say, and puts out those that break the rules."""

from __future__ import annotations

import time
from collections.abc import Callable

from gamefeatures import Game, GameFeaturesError
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.serving.epochs import Epochs
from gamefeatures_net.serving.guest import Guest
from gamefeatures_net.serving.password_check import PasswordCheck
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
        self._guests, self._news = epochs.guests, news
        self._password = PasswordCheck(game, password)
        self._worked_at = self._checked_at = time.monotonic()

    def work(self) -> None:
        now = time.monotonic()
        if (away := now - self._worked_at) > _STALL_SECONDS:
            for guest in self._guests:
                guest.excuse(away, now)
        self._worked_at = now
        self._password.keep_up()
        arrivals = [Guest(each, now) for each in self._listener.poll()]
        self._guests += arrivals
        for guest in list(self._guests):
            if (messages := guest.connection.receive()) or guest.proof:
                self._hear(guest, messages, now)
            if (reason := guest.connection.closed) is not None:
                self.drop(guest, reason)
        if arrivals:
            self._make_way(arrivals)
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
            self._judge_proof(guest, now)
        except m.MalformedError as error:
            self.drop(guest, f"It sent {error}")
        except GameFeaturesError as error:
            self.drop(guest, str(error))

    def _obey(self, guest: Guest, message: m.FromClient, now: float) -> None:
        if isinstance(message, m.Inputs) and guest.name:
            if message.acknowledged > self._epochs.broadcast.board.number:
                raise NetError("It acknowledged a snapshot that was never sent.")
            guest.take_inputs(message, self._game.engine.tick_rate)
        elif isinstance(message, m.Hello) and guest.hello is None:
            self._greet(guest, message, now)
        elif isinstance(message, m.Proof) and guest.challenge and not guest.proof:
            guest.proof = message
        elif isinstance(message, m.Loading | m.Ready) and guest.name:
            self._epochs.hear(guest, message, now)
        elif isinstance(message, m.Bye):
            raise NetError(one_line(message.reason) or "It left.")
        else:
            raise NetError(f"It sent {type(message).__name__} out of turn.")

    def _greet(self, guest: Guest, hello: m.Hello, now: float) -> None:
        if hello.protocol != m.PROTOCOL:
            raise NetError(
                f"The server speaks protocol {m.PROTOCOL}, and the client {hello.protocol}."
            )
        guest.hello, guest.challenge = hello, self._password.challenge()
        if guest.challenge:
            guest.send(guest.challenge)
        else:
            self._admit(guest, hello, now)

    def _judge_proof(self, guest: Guest, now: float) -> None:
        """After many wrong guesses, an address's proofs wait their turn, the right ones too."""
        address, hello, challenge, proof = guest.address, guest.hello, guest.challenge, guest.proof
        if hello and challenge and proof and self._password.may_guess(address, now):
            if not self._password.accepts(address, challenge, proof, now):
                raise NetError("The password is wrong.")
            guest.challenge = guest.proof = None
            self._admit(guest, hello, now)

    def _admit(self, guest: Guest, hello: m.Hello, now: float) -> None:
        settings = self._game.world.settings["net"]
        inside = [each.address for each in self._guests if each.name]
        if len(inside) >= (most := settings["max_clients"]):
            raise NetError(f"The server is full, at {most} of {most}.")
        if guest.address and inside.count(guest.address) >= (most := settings["max_per_address"]):
            raise NetError(
                f"The server takes {most} clients from one address. "
                "Its host can raise net.max_per_address."
            )
        guest.name = one_line(hello.name, limits.LONGEST_NAME) or "Player"
        guest.waiting_since = now
        self._news(f"{guest.name} joined.")
        self._epochs.arrange(guest, None)

    def _make_way(self, arrivals: list[Guest]) -> None:
        """Drop the oldest of those that wait, or idle connections could keep every newcomer out."""
        most = self._game.world.settings["net"]["max_per_address"]
        for address in {each.address for each in arrivals if each.address}:
            for guest in [e for e in self._guests if e.address == address and not e.name][:-most]:
                self.drop(guest, f"Over {most} connections from one address are waiting to join.")
        for guest in [each for each in self._guests if not each.name][: -limits.MOST_WAITING]:
            self.drop(guest, f"Over {limits.MOST_WAITING} connections are waiting to join.")

    def _drop_the_stalled(self, now: float) -> None:
        settings = self._game.world.settings["net"]
        for guest in list(self._guests):
            waited = now - guest.waiting_since
            if guest.proof and waited > limits.LONGEST_WAIT_TO_GUESS:
                self.drop(guest, "Too many wrong passwords came from this address. Try again soon.")
            elif 0 < settings["load_timeout" if guest.loading else "timeout"] < waited:
                what = "answer" if guest.name else "finish its handshake"
                self.drop(guest, f"It did not {'load' if guest.loading else what} in time.")
            elif guest.feed is not None and guest.feed.backlog > limits.MOST_ACTORS:
                self.drop(guest, "It stopped reading.")
            elif guest.player is not None and not guest.player.alive:
                self.drop(guest, "It was taken out of the game.")
