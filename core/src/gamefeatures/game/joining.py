"""Joining a game that runs elsewhere. A plugin does the talking."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from gamefeatures.experiences.needs import MissingFeaturesError, Needed
from gamefeatures.experiences.setup import Setup
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.paths import is_file, local_file
from gamefeatures.kernel.base.requests import Job, SlowStep
from gamefeatures.maps.urls import GameUrl

if TYPE_CHECKING:
    from gamefeatures.game.engine import Engine
    from gamefeatures.game.game import Game


class Remote(Protocol):
    """A connection to a server that has let this client in.

    The hook `gamefeatures_join` returns a function that makes one.
    """

    @property
    def setup(self) -> Setup:
        """What the server's game is made of now."""

    @property
    def loose_map(self) -> str:
        """The path of this machine's copy of the server's map, if that is a loose file.

        It is empty for an installed map. It may raise if the copy is missing or differs.
        """

    def arrive(self) -> None:
        """Say that the world is built, and wait for news of it. May run off the game thread."""

    def start(self, game: Game) -> None:
        """Keep the game's world like the server's, from now on."""

    def close(self) -> None:
        """Leave the server."""


@contextlib.contextmanager
def naming_server(url: GameUrl) -> Iterator[None]:
    """Have a refusal for missing features say which server has them."""
    try:
        yield
    except MissingFeaturesError as error:
        error.source = url.host and url.address
        raise


def with_loose_map(url: GameUrl, remote: Remote) -> GameUrl:
    # A plugin that was written before loose maps could be served has no such property.
    return replace(url, file=getattr(remote, "loose_map", ""))


def needs_of(engine: Engine, features: FeatureRegistry, source: str) -> Job[list[Needed]]:
    if is_file(file := local_file(Path(source))):
        yield from features.load_providers("command_hooks", "sync")
        needs: list[Needed] | None = features.hooks.call("read_needs", file=file)
        if needs is None:
            raise DataError(f"{source} is neither a saved game nor a replay.")
        return needs
    url = GameUrl.parse(source)
    # "one.save" has the form of a host's name, and a slip of the hand should look none up.
    if not (url.scheme or url.port or re.fullmatch(r"localhost|[\d.]+|.*:.*", url.host)):
        raise DataError(f"There is no file {source.partition('?')[0]}. A server is HOST:PORT.")
    remote = yield from connect(engine, features, url)
    with contextlib.closing(remote):
        return [each.needed() for each in remote.setup.features]


def connect(engine: Engine, features: FeatureRegistry, url: GameUrl) -> Job[Remote]:
    yield from features.load_providers("transports", url.scheme)
    dial = features.hooks.call("join", engine=engine, url=url)
    if dial is None:
        hint = "" if features.providers("transports") else " Install gamefeatures-net."
        raise DataError(f'"{url.address}" is a server that no installed feature can join.{hint}')
    remote: Remote = yield SlowStep(dial, f"joining {url.address}")
    return remote
