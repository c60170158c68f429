"""The start of a game on its URL: alone, or as the client of a server."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.features.requests import Job, LoadState, Request, Work
from gamefeatures.game.joining import Remote, dial
from gamefeatures.game.maps import parse_url
from gamefeatures.game.plan import Choices
from gamefeatures.world.component import EndReason

if TYPE_CHECKING:
    from gamefeatures.game.game import Game


def open_game(game: Game, text: str, choices: Choices) -> Job[None]:
    engine = game.engine
    try:
        url = parse_url(engine.features, text)
        if url.host:
            game._director.close(EndReason.QUIT)
            game._director = game._new_world(authority=False)
            game._remote = yield from dial(engine, url)
            choices = replace(choices, setup=game._remote.setup)
        yield from game._director.carry_out((yield from engine._plan(text, choices)), game._opening)
        yield from (arrive(game, game._remote, game._opening) if game._remote else use_url(game))
    except BaseException:
        game._shut_down()
        raise


def arrive(game: Game, remote: Remote, request: Request) -> Job[None]:
    use_remote(game, remote)
    request.state = LoadState.LOADING
    try:
        yield Work(remote.arrive, "waiting for the server", 0.98)
        remote.start(game)
    except GameFeaturesError as error:
        game.end(success=False, reason=str(error))
        raise


def use_remote(game: Game, remote: Remote | None) -> None:
    former, game._remote = game._remote, remote
    if former is not None and former is not remote:
        former.close()
    if former is not None or remote is not None:
        game.online = remote is not None


def use_url(game: Game) -> Job[None]:
    features = game.engine.features
    for option in game.url.options:
        yield from features._load_providers("url_options", option)
    features._hooks.ask("use_url", game=game)
