"""Joins a server, and keeps a game like that server's."""

from __future__ import annotations

import sys

import click

from gamefeatures import Engine, Game, GameFeaturesError, GameUrl, LoadState, Request, Scope, Setup
from gamefeatures_net import limits, passwords
from gamefeatures_net import messages as m
from gamefeatures_net.joining.follower import Follower
from gamefeatures_net.joining.link import Link
from gamefeatures_net.joining.redirects import harmless
from gamefeatures_net.text import one_line
from gamefeatures_net.transports.base import PORT, NetError, transport_for


class Client:
    """The core's `Remote`."""

    setup: Setup
    _game: Game
    _follower: Follower
    _first_news: m.FromServer

    def __init__(self, engine: Engine, url: GameUrl) -> None:
        own = GameUrl(options={k: v for k, v in url.options.items() if k.startswith("net.")})
        explanation = engine.explain(str(own), experience="gamefeatures/empty", enable=["net"])
        address = str(GameUrl(url.scheme, url.host, url.port or PORT))
        self._link = Link(address, explanation.settings["net"])
        self._url, self._tick_rate = url, engine.tick_rate
        self._transport = transport_for(engine, url.scheme)
        self._scope: Scope | None = None
        self._epoch = self._acknowledged = self._sent_at = 0
        self._change_due = False
        """Whether the game has yet to be asked to become like `setup`."""
        self._change: Request | None = None
        self._travel: m.Travel | None = None
        """The travel that the server has made, and the game has not."""
        self._redirect: str | None = None

    def connect(self) -> Client:
        link, options = self._link, self._url.options
        password = options.get("password") or options.get("net.password")
        first = self._greet(password or passwords.from_environment())
        if first.tick_rate != self._tick_rate:
            self.close()
            raise NetError(
                f"{link.address} runs {first.tick_rate} ticks a second, "
                f"and this engine {self._tick_rate}."
            )
        self._epoch, self.setup = first.epoch, first.setup
        link.send(m.Loading(self._epoch))
        return self

    def arrive(self) -> None:
        self._link.send(m.Ready(self._epoch))
        self._first_news = self._link.wait_for(m.Snapshot, m.Arrange, m.Redirect)

    def start(self, game: Game) -> None:
        self._game, self._follower, self._scope = game, Follower(game), game.scope.child()
        game.between_ticks(self._scope, self._work)
        self._take(self._first_news)

    def close(self) -> None:
        self._link.close()
        if self._scope is not None:
            self._scope.close()

    def _greet(self, password: str) -> m.Arrange:
        url, link = self._url, self._link
        link.open(self._transport, url.host, url.port or PORT)
        link.send(m.Hello(m.PROTOCOL, one_line(url.options.get("name", ""), limits.LONGEST_NAME)))
        answer = link.wait_for(m.Arrange, m.Challenge)
        if isinstance(answer, m.Challenge):
            if not password:
                link.close("It has no password.")  # The server would not wait for someone to type.
                return self._greet(_typed_password(link.address))
            key = passwords.key_of(password, answer.salt)
            link.send(m.Proof(passwords.proof_of(key, answer.nonce)))
            answer = link.wait_for(m.Arrange)
        assert isinstance(answer, m.Arrange)
        return answer

    def _work(self) -> None:
        game, link = self._game, self._link
        try:
            if self._follower.world is game.world:
                self._follower.after_tick()
            self._finish_change()
            link.fetch()
            while (message := link.next()) is not None:
                self._take(message)
            if not link.closed:
                self._begin_change()
                self._send_input()
                link.check(patient=self._change is not None)
        except GameFeaturesError as error:
            self._fail(str(error))
        except Exception as error:  # It is a fault, after which nothing would call us again.
            self._fail(f"The client failed: {error!r:.200}")
            raise

    def _fail(self, reason: str) -> None:
        self._link.close(reason)
        self._game.end(success=False, reason=reason)
        self.close()

    def _take(self, message: m.FromServer) -> None:
        """Changes and travel are only noted, since a game that is opening can begin neither."""
        if isinstance(message, m.Arrange):
            self._epoch, self.setup, self._change_due = message.epoch, message.setup, True
            self._link.send(m.Loading(self._epoch))
            # One change will cover this and all that the game has not finished.
            self._travel = "hard" if self._travel == "hard" else message.travel or self._travel
        elif isinstance(message, m.Redirect):
            self._redirect = harmless(message.url)
        elif isinstance(message, m.Bye):
            preface = "" if message.in_good_order else "The server dropped us: "
            self._game.end(success=message.in_good_order, reason=preface + one_line(message.reason))
            self.close()
        elif self._change_due or self._change or self._follower.world is not self._game.world:
            return
        elif isinstance(message, m.Events):
            self._follower.emit(message)
        elif isinstance(message, m.Snapshot) and self._is_news(message):
            self._acknowledged = message.number
            self._follower.apply(message)

    def _is_news(self, snapshot: m.Snapshot) -> bool:
        return snapshot.epoch == self._epoch and snapshot.number > self._acknowledged

    def _begin_change(self) -> None:
        game, redirect, self._redirect = self._game, self._redirect, None
        if redirect is not None:
            game.travel(redirect, wait=False)
        # A game loads one thing at a time, and a move away from this server comes first.
        elif self._change_due and (self._change or game.state is not LoadState.LOADING):
            self._change_due = False
            self._change = game.follow(self.setup, travel=self._travel, wait=False)

    def _finish_change(self) -> None:
        if (change := self._change) is None or not change.done:
            return
        self._change = None
        self._link.restart_timeout()
        if change.error is not None:
            raise change.error
        if change.state is not LoadState.LOADED:  # Another request took its place.
            self._change_due = True
            return
        if self._follower.world is not self._game.world:
            self._follower = Follower(self._game)
        self._travel = None
        self._link.send(m.Ready(self._epoch))

    def _send_input(self) -> None:
        ticks = self._game.ticks
        if ticks >= self._sent_at + max(2, self._tick_rate // 60):
            since, self._sent_at = self._sent_at if self._link.lossless else 0, ticks
            self._link.send(self._follower.inputs(self._acknowledged, since), reliable=False)


def _typed_password(address: str) -> str:
    """Ask at the terminal, if a command is waiting for the join. A window's loop never is."""
    if not (click.get_current_context(silent=True) and sys.stdin and sys.stdin.isatty()):
        raise NetError(
            f"{address} needs a password. Type it under Join in the menu, "
            f"add ?password=, or set {passwords.VARIABLE}."
        )
    typed: str = click.prompt(f"Password for {address}", hide_input=True, err=True)
    return typed
