"""Joining a game that runs elsewhere. A plugin does the talking."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from gamefeatures.basics.errors import DataError
from gamefeatures.basics.urls import GameUrl
from gamefeatures.features.requests import Job, Work
from gamefeatures.game.setup import Setup

if TYPE_CHECKING:
    from gamefeatures.game.engine import Engine
    from gamefeatures.game.game import Game


class Remote(Protocol):
    """A server that has let us in: what the hook `gamefeatures_join` leads to."""

    @property
    def setup(self) -> Setup:
        """What the server's game is made of now."""

    def arrive(self) -> None:
        """Say that the world is built, and wait for news of it. May run off the game thread."""

    def start(self, game: Game) -> None:
        """Keep the game's world like the server's, from now on."""

    def close(self) -> None:
        """Leave the server."""


def dial(engine: Engine, url: GameUrl) -> Job[Remote]:
    features = engine.features
    yield from features._load_providers("transports", url.scheme)
    connect = features._hooks.ask("join", engine=engine, url=url)
    if connect is None:
        hint = "" if features._providers("transports") else " Install gamefeatures-net."
        raise DataError(f'"{address(url)}" is a server that no installed feature can join.{hint}')
    remote: Remote = yield Work(connect, f"joining {address(url)}")
    return remote


def address(url: GameUrl) -> str:
    """Return a URL without its options, which may hold a password."""
    return str(GameUrl(url.scheme, url.host, url.port))
