"""Joining a game that runs elsewhere. A plugin does the talking."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from gamefeatures.experiences.setup import Setup
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.requests import Job, SlowStep
from gamefeatures.maps.urls import GameUrl

if TYPE_CHECKING:
    from gamefeatures.game.game import Game
    from gamefeatures.game.session import Session


class Remote(Protocol):
    """A server that has let us in: what the hook `gamefeatures_join` leads to."""

    @property
    def setup(self) -> Setup:
        """What the server's game is made of now."""

    @property
    def loose_map(self) -> str:
        """The path of the user's own copy of the server's map, if that is loose. It may raise."""

    def arrive(self) -> None:
        """Say that the world is built, and wait for news of it. May run off the game thread."""

    def start(self, game: Game) -> None:
        """Keep the game's world like the server's, from now on."""

    def close(self) -> None:
        """Leave the server."""


def with_loose_map(url: GameUrl, remote: Remote) -> GameUrl:
    # A plugin that was written before loose maps could be served has no such property.
    return replace(url, file=getattr(remote, "loose_map", ""))


def connect(session: Session, url: GameUrl) -> Job[Remote]:
    features = session.features
    yield from features.load_providers("transports", url.scheme)
    dial = features.hooks.call("join", engine=session.engine, url=url)
    if dial is None:
        hint = "" if features.providers("transports") else " Install gamefeatures-net."
        raise DataError(f'"{url.address}" is a server that no installed feature can join.{hint}')
    remote: Remote = yield SlowStep(dial, f"joining {url.address}")
    return remote
