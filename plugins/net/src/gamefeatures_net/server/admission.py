"""Lets clients in, hears what they say, and puts out those that break the rules."""

from __future__ import annotations

import hashlib
import itertools
import time
from collections.abc import Callable

from gamefeatures import CommandError, Game, GameFeaturesError
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.server.connection import ClientConnection
from gamefeatures_net.server.game_changes import GameChanges
from gamefeatures_net.server.password_check import PasswordCheck
from gamefeatures_net.text import one_line
from gamefeatures_net.transports.base import Listener, NetError

_CHECK_SECONDS = 0.1
_STALL_SECONDS = 1.0


class Admission:
    """The part of a server that reads its clients' messages, and lets them in or drops them."""

    def __init__(
        self,
        game: Game,
        changes: GameChanges,
        listener: Listener,
        password: str,
        news: Callable[[str], object],
    ) -> None:
        self._game, self._changes, self._listener = game, changes, listener
        self._clients, self._news = changes.clients, news
        self._password = PasswordCheck(game, password)
        self._worked_at = self._checked_at = time.monotonic()
        self._speed = game.speed

    def work(self) -> None:
        now = time.monotonic()
        if (away := now - self._worked_at) > _STALL_SECONDS:
            for client in self._clients:
                client.excuse(away, now)
        self._worked_at, self._speed = now, self._game.speed
        self._password.keep_up()
        arrivals = [ClientConnection(each, now) for each in self._listener.poll()]
        self._clients += arrivals
        for client in list(self._clients):
            if (messages := client.connection.receive()) or client.proof:
                self._hear(client, messages, now)
            if (reason := client.connection.closed) is not None:
                self.drop(client, reason)
        for client in list(self._clients):
            if client.claim and client.identity is None:
                self._settle_claim(client, *client.claim, now)
            if client.commands:
                try:
                    client.pass_on_commands(self._changes.steady_since)
                except CommandError as error:
                    self.drop(client, str(error))
        if arrivals:
            self._make_way(arrivals)
        if now >= self._checked_at + _CHECK_SECONDS:
            self._checked_at = now
            self._drop_the_stalled(now)

    def drop(self, client: ClientConnection, reason: str) -> None:
        if client in self._clients:
            self._clients.remove(client)
            reason = one_line(reason)
            if client.name or client.has_spoken:
                self._news(f"{client.name or 'A client'} is out: {reason}")
            client.dismiss(m.Bye(reason))

    def close(self, reason: str) -> None:
        while self._clients:
            self._clients.pop(0).dismiss(m.Bye(one_line(reason), in_good_order=True))
        self._listener.close()

    def _hear(self, client: ClientConnection, messages: list[bytes], now: float) -> None:
        try:
            client.count(len(messages), now, self._speed)
            for data in filter(None, messages):
                self._handle(client, m.read_from_client(data), now)
            if client.proof:
                self._judge_proof(client, now)
        except m.MalformedError as error:
            self.drop(client, f"It sent {error}")
        except GameFeaturesError as error:
            self.drop(client, str(error))

    def _handle(self, client: ClientConnection, message: m.FromClient, now: float) -> None:
        if isinstance(message, m.Inputs) and client.name:
            if message.acknowledged > self._changes.broadcast.store.number:
                raise NetError("It acknowledged a snapshot that was never sent.")
            client.take_inputs(message, self._game.engine.tick_rate)
        elif isinstance(message, m.Command) and client.name:
            client.take_command(message, now)
        elif isinstance(message, m.Hello) and client.hello is None:
            self._greet(client, message, now)
        elif isinstance(message, m.Proof) and client.challenge and not client.proof:
            client.proof = message
        elif isinstance(message, m.Loading | m.Ready) and client.name:
            self._changes.hear(client, message, now)
        elif isinstance(message, m.Bye):
            raise NetError(one_line(message.reason) or "It left.")
        else:
            raise NetError(f"It sent {type(message).__name__} out of turn.")

    def _greet(self, client: ClientConnection, hello: m.Hello, now: float) -> None:
        if hello.protocol != m.PROTOCOL:
            raise NetError(
                f"The server speaks protocol {m.PROTOCOL}, and the client {hello.protocol}."
            )
        client.hello, client.challenge = hello, self._password.challenge()
        if client.challenge:
            client.send(client.challenge)
        else:
            self._admit(client, hello, now)

    def _judge_proof(self, client: ClientConnection, now: float) -> None:
        """After many wrong guesses, an address's proofs wait their turn, the right ones too."""
        address, hello, challenge, proof = (
            client.address,
            client.hello,
            client.challenge,
            client.proof,
        )
        if hello and challenge and proof and self._password.may_guess(address, now):
            if not self._password.accepts(address, challenge, proof, now):
                raise NetError("The password is wrong.")
            client.challenge = client.proof = None
            self._admit(client, hello, now)

    def _admit(self, client: ClientConnection, hello: m.Hello, now: float) -> None:
        settings = self._game.world.settings["net"]
        inside = [each.address for each in self._clients if each.name]
        if len(inside) >= (most := settings["max_clients"]):
            raise NetError(f"The server is full, at {most} of {most}.")
        if client.address and inside.count(client.address) >= (most := settings["max_per_address"]):
            raise NetError(
                f"The server takes {most} clients from one address. "
                "Its host can raise net.max_per_address."
            )
        client.name = one_line(hello.name, limits.LONGEST_NAME) or "Player"
        client.waiting_since = now
        self._news(f"{client.name} joined.")
        self._changes.send_epoch(client, None)

    def _settle_claim(
        self, client: ClientConnection, token: bytes, since: float, now: float
    ) -> None:
        """Give a newcomer the first of its token's identities that no live connection holds.

        A holder that has lost its line looks like a second window, until it speaks or stays silent.
        """
        for number in itertools.count():
            # A hash, since saves and replays show the identity to anyone.
            digest = hashlib.sha256(token + f"{number} {client.name}".encode()).hexdigest()
            identity = digest[:32] if token else ""
            holder = next((e for e in self._clients if token and e.identity == identity), None)
            if holder is None:
                break
            if holder.heard_at <= since and self._game.world.settings["net"]["timeout"]:
                if now < holder.heard_at + limits.SILENCE_TO_REPLACE:
                    return
                self.drop(holder, "Its player has joined again.")
                break
        client.identity = identity
        try:
            self._changes.seat(client)
        except GameFeaturesError as error:
            self.drop(client, str(error))

    def _make_way(self, arrivals: list[ClientConnection]) -> None:
        """Drop the oldest of those that wait, or idle connections could keep every newcomer out."""
        most = self._game.world.settings["net"]["max_per_address"]
        for address in {each.address for each in arrivals if each.address}:
            for client in [e for e in self._clients if e.address == address and not e.name][:-most]:
                self.drop(client, f"Over {most} connections from one address are waiting to join.")
        for client in [each for each in self._clients if not each.name][: -limits.MOST_WAITING]:
            self.drop(client, f"Over {limits.MOST_WAITING} connections are waiting to join.")

    def _drop_the_stalled(self, now: float) -> None:
        settings = self._game.world.settings["net"]
        timeout, load_timeout = settings["timeout"], settings["load_timeout"]
        for client in list(self._clients):
            waited = now - client.waiting_since
            if client.proof and waited > limits.LONGEST_WAIT_TO_GUESS:
                self.drop(
                    client, "Too many wrong passwords came from this address. Try again soon."
                )
            elif 0 < (load_timeout if client.loading else timeout) < waited:
                what = "answer" if client.name else "finish its handshake"
                self.drop(client, f"It did not {'load' if client.loading else what} in time.")
            elif client.baseline is not None and client.baseline.backlog > limits.MOST_ACTORS:
                self.drop(client, "It stopped reading.")
            elif client.player is not None and not client.player.alive:
                self.drop(client, "It was taken out of the game.")
