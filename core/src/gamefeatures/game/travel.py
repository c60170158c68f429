"""Moving a game from one world to another."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.urls import GameUrl, TravelKind
from gamefeatures.features.requests import Job, LoadState, Request
from gamefeatures.game.director import Director
from gamefeatures.game.joining import Remote, dial
from gamefeatures.game.leftovers import without_leftovers
from gamefeatures.game.luggage import Luggage
from gamefeatures.game.maps import parse_url
from gamefeatures.game.opening import arrive, use_remote, use_url
from gamefeatures.game.options import PLAYER_NAME
from gamefeatures.game.plan import Choices, Plan, plan_game
from gamefeatures.game.setup import Setup
from gamefeatures.world.component import EndReason

if TYPE_CHECKING:
    from gamefeatures.game.game import Game


@dataclass(frozen=True)
class Route:
    url: str
    kind: TravelKind
    seamless: bool
    transition: str | None
    transition_seconds: float | None
    setup: Setup | None = None


class Traveller:
    """Builds each new world whole before the old one closes, so a failure costs nothing."""

    def __init__(self, game: Game) -> None:
        self.destination: Director | None = None
        """A world that is built, and waits while the game is on the transition map."""
        self._game = game
        self._stay = 0.0

    def go(self, route: Route, now: Plan, request: Request) -> Job[None]:
        game, features = self._game, self._game.engine.features
        target = parse_url(features, route.url)
        url = target.seen_from(now.url, route.kind)
        same_map = route.kind != "absolute" and not (target.map or target.file)
        experience = now.choices.experience if same_map else None
        choices = replace(now.choices, experience=experience, inherited=True, setup=route.setup)
        if route.setup is not None:
            url = target if target.file else replace(now.url, file="")
            yield from self._move(route, url, choices, (), game.world.authority, request)
        elif url.host:
            yield from self._join(route, url, choices, target.options, request)
        else:
            authority = game.world.authority or game._remote is not None
            yield from self._move(route, url, choices, target.options, authority, request)
            use_remote(game, None)
            yield from use_url(game)

    def _join(
        self, route: Route, url: GameUrl, choices: Choices, typed: Collection[str], request: Request
    ) -> Job[None]:
        game = self._game
        if route.seamless or (game.online and game.world.authority):
            raise GameFeaturesError(
                "A server's travel may not name a host, and seamless travel is the server's."
            )
        people = [each.name for each in game.players if each.local and not each.bot]
        named = {PLAYER_NAME: people[0], **url.options} if people else url.options
        remote: Remote = yield from dial(game.engine, replace(url, options=named))
        try:
            yield from self._move(
                route, url, replace(choices, setup=remote.setup), typed, False, request
            )
        except BaseException:
            remote.close()
            raise
        yield from arrive(game, remote, request)

    def _move(
        self,
        route: Route,
        url: GameUrl,
        choices: Choices,
        typed: Collection[str],
        authority: bool,
        request: Request,
    ) -> Job[None]:
        game, features = self._game, self._game.engine.features
        project = yield from game.engine._project.read()
        plans = [(yield from plan_game(features, project, url, choices, typed))]
        if game.online and game.world.authority and plans[0].url.file:
            raise GameFeaturesError(f"Clients cannot follow to {url.file}. Put it in a feature.")
        usual = without_leftovers(project, features).transition_map
        transition = usual if route.transition is None else route.transition
        if route.seamless and transition:
            plans.append((yield from plan_game(features, project, transition, Choices())))
        worlds: list[Director] = []
        try:
            builds = []
            for plan in plans:
                worlds.append(game._new_world(authority, len(plans) - len(worlds)))
                builds.append((yield from worlds[-1].prepare(plan)))
            request.state = LoadState.ACTIVATING
            for build in builds:
                build()
        except BaseException:
            for director in reversed(worlds):
                director.close(EndReason.QUIT)
            raise
        self.call_off()
        request.state = LoadState.LOADED
        self._move_to(worlds.pop(), route.seamless)
        if worlds:
            seconds = route.transition_seconds
            self._stay = project.transition_seconds if seconds is None else seconds
            self.destination = worlds.pop()
            self.arrive_if_due()

    def arrive_if_due(self) -> None:
        clock = self._game.world._clock
        if self.destination is not None and clock.now >= clock.span(self._stay):
            destination, self.destination = self.destination, None
            self._move_to(destination, seamless=True)

    def call_off(self) -> None:
        destination, self.destination = self.destination, None
        if destination is not None:
            destination.close(EndReason.QUIT)

    def _move_to(self, new: Director, seamless: bool) -> None:
        game, old = self._game, self._game._director
        luggage = Luggage(old.world, old.roster, seamless, new.world.authority)
        old.close(EndReason.TRAVEL)
        game._travels += 1
        game._director, game.came_seamlessly = new, seamless
        with new.world._occupied(), new.world._assembly.inheriting(luggage.inheritance()):
            luggage.unpack(new.world, new.roster, new.scope)
            new.begin()
