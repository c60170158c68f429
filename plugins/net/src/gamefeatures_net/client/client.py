"""Joins a server, and keeps a game like that server's."""

from __future__ import annotations

import sys

import click

from gamefeatures import (
    Change,
    Engine,
    Game,
    GameFeaturesError,
    GameUrl,
    LoadState,
    Request,
    Scope,
    Setup,
)
from gamefeatures.mirror import Commands, repeat_reloads
from gamefeatures_net import limits, passwords
from gamefeatures_net import messages as m
from gamefeatures_net.client.connection import ServerConnection
from gamefeatures_net.client.loose_maps import own_copy
from gamefeatures_net.client.redirects import harmless
from gamefeatures_net.client.tokens import token_for
from gamefeatures_net.client.world_sync import WorldSync
from gamefeatures_net.text import one_line
from gamefeatures_net.transports.base import PORT, NetError, transport_for


class Client:
    """A game's tie to the server that it has joined: the core's `Remote`."""

    _latest: m.NewEpoch
    _building: m.NewEpoch
    """The epoch that the game was last asked to be like."""
    _built: m.NewEpoch
    _game: Game
    _sync: WorldSync
    _first_news: m.FromServer

    def __init__(self, engine: Engine, url: GameUrl) -> None:
        own = GameUrl(options={k: v for k, v in url.options.items() if k.startswith("net.")})
        explanation = engine.explain(str(own), experience="gamefeatures/empty", enable=["net"])
        address = str(GameUrl(url.scheme, url.host, url.port or PORT))
        self._server = ServerConnection(address, explanation.settings["net"])
        self._engine, self._url, self._tick_rate = engine, url, engine.tick_rate
        self._maps = explanation.settings["net"]["maps"]
        self._name = one_line(url.options.get("name", ""), limits.LONGEST_NAME)
        self._transport = transport_for(engine, url.scheme)
        self._scope: Scope | None = None
        self._acknowledged = self._sent_at = 0
        self._change_due = False
        """Whether the game has yet to be asked to become like `setup`."""
        self._change: Request | None = None
        self._travel: m.Travel | None = None
        """The travel that the server has made, and the game has not begun."""
        self._redirect: str | None = None

    @property
    def setup(self) -> Setup:
        return self._latest.setup

    @property
    def loose_map(self) -> str:
        return own_copy(self._engine, self._maps, self._latest)

    def connect(self) -> Client:
        server, options = self._server, self._url.options
        password = options.get("password") or options.get("net.password")
        first = self._greet(password or passwords.from_environment())
        if first.tick_rate != self._tick_rate:
            self.close()
            raise NetError(
                f"{server.address} runs {first.tick_rate} ticks a second, "
                f"and this engine {self._tick_rate}."
            )
        self._latest = self._built = first
        server.send(m.Loading(self._latest.epoch))
        return self

    def arrive(self) -> None:
        self._server.send(m.Ready(self._latest.epoch, token_for(self._url.host, self._name)))
        self._first_news = self._server.wait_for(m.Snapshot, m.NewEpoch, m.Redirect)

    def start(self, game: Game) -> None:
        self._game, self._sync, self._scope = game, WorldSync(game), game.scope.child()
        game.between_ticks(self._scope, self._work)
        self._take(self._first_news)

    def close(self) -> None:
        self._server.close()
        if self._scope is not None:
            self._scope.close()

    def _greet(self, password: str) -> m.NewEpoch:
        url, server = self._url, self._server
        server.open(self._transport, url.host, url.port or PORT)
        server.send(m.Hello(m.PROTOCOL, self._name))
        answer = server.wait_for(m.NewEpoch, m.Challenge)
        if isinstance(answer, m.Challenge):
            if not password:
                server.close(
                    "It has no password."
                )  # The server would not wait for someone to type.
                return self._greet(_typed_password(server.address))
            key = passwords.key_of(password, answer.salt)
            server.send(m.Proof(passwords.proof_of(key, answer.nonce)))
            answer = server.wait_for(m.NewEpoch)
        assert isinstance(answer, m.NewEpoch)
        return answer

    def _work(self) -> None:
        game, server = self._game, self._server
        try:
            if self._sync.world is game.world:
                self._sync.after_tick()
            self._finish_change()
            server.fetch()
            while (message := server.next()) is not None:
                self._take(message)
            if not server.closed:
                self._send_commands()
                self._begin_change()
                self._send_input()
                server.check(patient=self._change is not None)
        except GameFeaturesError as error:
            self._fail(str(error))
        except Exception as error:  # It is a fault, after which nothing would call us again.
            self._fail(f"The client failed: {error!r:.200}")
            raise

    def _fail(self, reason: str) -> None:
        self._server.close(reason)
        self._game.end(success=False, reason=reason)
        self.close()

    def _take(self, message: m.FromServer) -> None:
        """Changes and travel are only noted, since a game that is opening can begin neither."""
        if isinstance(message, m.NewEpoch):
            self._latest, self._change_due = message, True
            self._server.send(m.Loading(self._latest.epoch))
            # One change will cover this and all that the game has not begun.
            self._travel = "hard" if self._travel == "hard" else message.travel or self._travel
        elif isinstance(message, m.Redirect):
            self._redirect = harmless(message.url)
        elif isinstance(message, m.Bye):
            preface = "" if message.in_good_order else "The server dropped us: "
            self._game.end(success=message.in_good_order, reason=preface + one_line(message.reason))
            self.close()
        elif self._change_due or self._change or self._sync.world is not self._game.world:
            return
        elif isinstance(message, m.Events):
            self._sync.emit(message)
        elif isinstance(message, m.Snapshot) and self._is_news(message):
            self._acknowledged = message.number
            self._sync.apply(message)

    def _is_news(self, snapshot: m.Snapshot) -> bool:
        return snapshot.epoch == self._latest.epoch and snapshot.number > self._acknowledged

    def _begin_change(self) -> None:
        game = self._game
        # What is loading may be a move away, after which this server has nothing to say.
        if game.state is LoadState.LOADING:
            return
        if self._redirect is not None:
            game.travel(self._redirect, wait=False)
            self._redirect = None
        elif self._change_due:
            repeat_reloads(game, self.setup)
            is_edited = self._latest.map_files != self._built.map_files
            path = self.loose_map if self._travel or is_edited else ""
            if is_edited and not self._travel:
                game.repeat(Change(self.setup, new_map=True))
            self._change = game.follow(self.setup, travel=self._travel, loose_map=path, wait=False)
            self._change_due, self._travel, self._building = False, None, self._latest

    def _finish_change(self) -> None:
        if (change := self._change) is None or not change.done:
            return
        self._change, self._built = None, self._building
        self._server.restart_timeout()
        if change.error is not None:
            raise change.error
        if self._sync.world is not self._game.world:
            self._sync = WorldSync(self._game)
        if not self._change_due:
            self._server.send(m.Ready(self._latest.epoch))

    def _send_commands(self) -> None:
        game = self._game
        if (player := game.local_player) is not None:
            for command in Commands.of(game.world).take(player):
                self._server.send(m.Command(self._built.epoch, game.ticks, *command))

    def _send_input(self) -> None:
        ticks = self._game.ticks
        if ticks >= self._sent_at + max(2, self._tick_rate // 60):
            since, self._sent_at = self._sent_at if self._server.lossless else 0, ticks
            self._server.send(self._sync.inputs(self._acknowledged, since), reliable=False)


def _typed_password(address: str) -> str:
    """Ask at the terminal, if a command is waiting for the join. A window's loop never is."""
    if not (click.get_current_context(silent=True) and sys.stdin and sys.stdin.isatty()):
        raise NetError(
            f"{address} needs a password. Type it under Multiplayer in the menu, "
            f"add ?password=, or set {passwords.VARIABLE}."
        )
    typed: str = click.prompt(f"Password for {address}", hide_input=True, err=True)
    return typed
