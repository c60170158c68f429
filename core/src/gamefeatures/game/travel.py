"""Moves a game to another world. That is built whole before the old one closes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from gamefeatures.experiences.leftovers import without_leftovers
from gamefeatures.experiences.plan import Plan, UserChoices, plan_game
from gamefeatures.experiences.runner import ExperienceRunner
from gamefeatures.experiences.setup import Setup
from gamefeatures.experiences.url_options import PLAYER_NAME
from gamefeatures.game.departure import Departure, memory_key
from gamefeatures.game.joining import connect, naming_server, with_loose_map
from gamefeatures.game.opening import finish_join, use_url
from gamefeatures.game.session import Session
from gamefeatures.game.skipping import skipping_broken_mods
from gamefeatures.game.travel_state import TravelState
from gamefeatures.kernel.activation.transaction import transact
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.requests import Job, LoadState, Request
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.maps.finding import parse_url
from gamefeatures.maps.urls import GameUrl, TravelKind
from gamefeatures.memory.parking import SavedWorld


@dataclass(frozen=True)
class Route:
    """The arguments of one travel."""

    url: str
    kind: TravelKind
    seamless: bool
    transition: str | None
    transition_seconds: float | None
    setup: Setup | None = None
    loose_map: str = ""


def travel(session: Session, route: Route, request: Request) -> Job[None]:
    if (now := (session.destination or session.runner).plan) is None:
        return
    target, authority = parse_url(session.features, route.url), session.game.world.authority
    url = target.seen_from(now.url, route.kind)
    same_map = route.kind != "absolute" and not (target.map or target.file)
    experience = now.choices.experience if same_map else None
    choices = replace(now.choices, experience=experience, inherited=True, setup=route.setup)
    move = partial(_move, session, route, request)
    if route.setup is not None:
        yield from move(replace(now.url, file=route.loose_map), choices, (), authority)
    elif url.host:
        if route.seamless or (session.game.online and authority):
            raise GameFeaturesError(
                "A server's travel may not name a host, and seamless travel is the server's."
            )
        people = [each.name for each in session.game.players if each.local and not each.bot]
        named = {PLAYER_NAME: people[0], **url.options} if people else url.options
        remote = yield from connect(session.engine, session.features, replace(url, options=named))
        try:
            url = with_loose_map(url, remote)
            with naming_server(url):
                yield from move(url, replace(choices, setup=remote.setup), target.options, False)
        except BaseException:
            remote.close()
            raise
        yield from finish_join(session, remote, request)
    else:
        yield from move(url, choices, target.options, authority or session.remote is not None)
        session.use_remote(None)
        yield from use_url(session)


def _move(
    session: Session,
    route: Route,
    request: Request,
    url: GameUrl,
    choices: UserChoices,
    typed: Collection[str],
    authority: bool,
) -> Job[None]:
    features = session.features
    project = yield from session.core.project.read()
    plans = [(yield from plan_game(features, project, url, choices, typed))]
    usual = without_leftovers(project, features).transition_map
    transition = usual if route.transition is None else route.transition
    if route.seamless and transition:
        plans.append((yield from plan_game(features, project, transition, UserChoices(mods=False))))

    def attempt(plan: Plan) -> Job[list[ExperienceRunner]]:
        return _build(session, [plan, *plans[1:]], authority, route.seamless, request)

    worlds = yield from skipping_broken_mods(features, plans[0], attempt)
    session.drop_destination()
    request.state = LoadState.LOADED
    _enter(session, worlds.pop(), route.seamless)
    if worlds:
        stay = (
            project.transition_seconds
            if route.transition_seconds is None
            else route.transition_seconds
        )
        session.destination = worlds.pop()
        session.arrive_if_due = partial(_arrive_if_due, session, stay)
        session.arrive_if_due()


def _build(
    session: Session, plans: list[Plan], authority: bool, seamless: bool, request: Request
) -> Job[list[ExperienceRunner]]:
    worlds: list[ExperienceRunner] = []
    ids, next_id = session.ids[authority], None
    try:
        prepared = []
        for plan in plans:
            worlds.append(session.new_world(authority, ahead=len(plans) - len(worlds)))
            prepared.append((yield from worlds[-1].prepare(plan)))
        request.state, next_id = LoadState.ACTIVATING, ids.next
        stays_ours = authority and session.game.world.authority
        departure = Departure(session.runner, seamless) if stays_ours else None
        remembered = session.remembered | departure.remembered if departure else {}
        with session.attempt():
            for runner, each in zip(worlds, prepared, strict=True):
                if departure is not None:
                    known = remembered.get(memory_key(each.plan)) if each.plan.remember else None
                    runner.resume(each.plan, [*filter(None, [known]), departure.lasting])
                runner.spawn_own_actors()
                transact({runner.active: runner.wanted_for(each)})
    except BaseException:
        for runner in reversed(worlds):
            runner.close(EndReason.QUIT)
        ids.next = next_id or ids.next
        raise
    session.remembered = remembered
    return worlds


def _arrive_if_due(session: Session, stay: float) -> None:
    clock, destination = session.runner.kernel.clock, session.destination
    if destination is not None and clock.now >= clock.span(stay):
        arrive(session)


def arrive(session: Session) -> None:
    """Go on from the transition map."""
    destination, session.destination, session.arrive_if_due = session.destination, None, None
    if destination is not None:
        is_ours = destination.world.authority
        lasting = Departure(session.runner, seamless=True).lasting if is_ours else None
        _enter(session, destination, True, lasting)


def _enter(
    session: Session, new: ExperienceRunner, seamless: bool, lasting: SavedWorld | None = None
) -> None:
    carried = TravelState(session.runner, seamless, new.world.authority)
    session.runner.close(EndReason.TRAVEL)
    session.travels += 1
    session.runner, session.game.came_seamlessly = new, seamless
    carried.arrive(new)
    if lasting is not None:
        new.catch_up(lasting)
    if new.plan is not None:
        session.remembered.pop(memory_key(new.plan), None)
    session.announce("seamless" if seamless else "hard")
