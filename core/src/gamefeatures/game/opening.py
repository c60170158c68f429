"""The start of a game on its URL: alone, or as the client of a server."""

from dataclasses import replace

from gamefeatures.experiences.plan import UserChoices
from gamefeatures.game.joining import Remote, connect, naming_server, with_loose_map
from gamefeatures.game.session import Session
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.requests import Job, LoadState, Request, SlowStep
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.maps.finding import parse_url


def open_game(session: Session, text: str, choices: UserChoices) -> Job[None]:
    try:
        url = parse_url(session.features, text)
        if url.host:
            session.runner.close(EndReason.QUIT)
            session.runner = session.new_world(authority=False)
            session.runner.spawn_own_actors()
            session.remote = yield from connect(session.engine, session.features, url)
            choices = replace(choices, setup=session.remote.setup)
            url = with_loose_map(url, session.remote)
        with naming_server(url):
            plan = yield from session.core.plan(url if url.host else text, choices)
        yield from session.carry_out(session.runner, plan, session.opening)
        session.runner.begin()
        if session.remote is not None:
            yield from finish_join(session, session.remote, session.opening)
        else:
            yield from use_url(session)
    except BaseException:
        session.close()
        raise


def finish_join(session: Session, remote: Remote, request: Request) -> Job[None]:
    session.use_remote(remote)
    request.state = LoadState.LOADING
    try:
        yield SlowStep(remote.arrive, "waiting for the server", 0.98)
        remote.start(session.game)
    except GameFeaturesError as error:
        session.game.end(success=False, reason=str(error))
        raise


def use_url(session: Session) -> Job[None]:
    for option in session.game.url.options:
        yield from session.features.load_providers("url_options", option)
    session.features.hooks.call("use_url", game=session.game)
