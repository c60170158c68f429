"""A game: its players, its world, and the experience that they play."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.listeners import Listeners
from gamefeatures.basics.scope import Scope
from gamefeatures.basics.urls import GameUrl, TravelKind
from gamefeatures.features.locating import FeatureUrl
from gamefeatures.features.requests import Job, LoadState, Request
from gamefeatures.game.director import Director
from gamefeatures.game.joining import Remote
from gamefeatures.game.opening import use_remote
from gamefeatures.game.plan import Choices, plan_change
from gamefeatures.game.reloading import reload_map
from gamefeatures.game.reports import Reports
from gamefeatures.game.setup import Setup
from gamefeatures.game.state_hash import state_hash
from gamefeatures.game.travel import Route, Traveller
from gamefeatures.players.actors import Controller, GameMode, GameState
from gamefeatures.world.component import EndReason
from gamefeatures.world.faults import FaultLog
from gamefeatures.world.world import World

if TYPE_CHECKING:
    from gamefeatures.game.engine import Engine

T = TypeVar("T")


class Game:
    """One running game, made by `engine.open`. The host owns the loop, and calls `advance`."""

    def __init__(self, engine: Engine, seed: int, authority: bool) -> None:
        self.engine: Engine = engine
        self.ended: bool = False
        """Whether `end` was called. No tick runs after that."""
        self.success: bool = True
        """What `end` was told."""
        self.reason: str = ""
        """Why it ended, in words for a player."""
        self.online: bool = False
        """Whether other machines take part, so that it must run in real time and never pause."""
        self.came_seamlessly: bool = False
        """Whether the current world was reached by seamless travel."""
        self.scope: Scope = Scope()
        """For hosts. Unlike `world.scope`, it lasts through travel."""
        self.ticks: int = 0
        """How many ticks have run, in all the game's worlds."""
        self.seed: int = seed
        self._travels = 0
        self._faults = FaultLog(engine.strict)
        # A client's own actors must not meet the ids of those that its server sends.
        self._actor_ids = {True: itertools.count(1), False: itertools.count(2**40)}
        self._remote: Remote | None = None
        self._watchers = Listeners(self._faults.report)
        self._dispatcher = engine.features._dispatcher
        self._director = self._new_world(authority)
        self._traveller = Traveller(self)
        self._opening = self._request = Request(self._dispatcher)
        self._reports = Reports(self._faults.report)
        self._part_of_tick = 0.0
        self._closed = False

    @property
    def world(self) -> World:
        """The current world. Travel replaces it."""
        return self._director.world

    @property
    def map(self) -> str:
        """The map's id, such as "/stamina/track". Empty for the empty map."""
        return self._director.plan.map.id if self._director.plan else ""

    @property
    def url(self) -> GameUrl:
        """The map, with the options that are in force."""
        return self._director.plan.url if self._director.plan else GameUrl()

    @property
    def setup(self) -> Setup:
        """What the game is made of. It is the same object until that changes."""
        return self._director.setup()

    @property
    def following(self) -> bool:
        """Whether it is made like another game, as a client or a replay is."""
        return self._director.plan is not None and self._director.plan.choices.setup is not None

    @property
    def switches(self) -> dict[str, bool]:
        """The features that the latest `enable` and `disable` switched on or off."""
        choices = self._director.plan.choices if self._director.plan else Choices()
        return dict.fromkeys(map(str, choices.enable), True) | dict.fromkeys(choices.disable, False)

    @property
    def experience(self) -> str:
        """The experience's id. Empty until one has been activated."""
        return self._director.plan.experience if self._director.plan else ""

    @property
    def experience_source(self) -> str:
        """Who chose it: "hook", "url", "command_line", "map", "project", "default" or "setup"."""
        return self._director.plan.source if self._director.plan else ""

    @property
    def features(self) -> list[str]:
        """The features that are active in this game, in activation order."""
        return [feature.name for feature in self._director.stage.features]

    @property
    def state(self) -> LoadState:
        """Where the experience stands. A change that failed leaves the old one LOADED."""
        if self._opening.state is LoadState.FAILED:
            return LoadState.FAILED
        if self._closed:
            return LoadState.DEACTIVATING if self in self.engine._games else LoadState.UNLOADED
        if not self._request.done:
            return self._request.state
        if self._traveller.destination is not None:
            return LoadState.LOADING
        return LoadState.DEACTIVATING if self._director.stage.leaving else LoadState.LOADED

    @property
    def progress(self) -> float:
        """How far the latest load has come, from 0 to 1."""
        return self._request.progress

    @property
    def waiting_for(self) -> str:
        """What the latest load is doing, in words for a loading screen. Empty once done."""
        return self._request.waiting_for

    @property
    def error(self) -> GameFeaturesError | None:
        """Why the game failed to open, or why its latest change of experience or travel did."""
        return self._opening.error or self._request.error

    @property
    def players(self) -> list[Controller]:
        """The players in order of joining, bots included."""
        return self._director.roster.players

    @property
    def local_player(self) -> Controller | None:
        """The first person who plays on this machine: on a client, its own player."""
        return next((each for each in self.players if each.local and not each.bot), None)

    @property
    def game_mode(self) -> GameMode | None:
        """The actor that holds the rules. None where the world has no authority."""
        return self._director.game_mode

    @property
    def game_state(self) -> GameState:
        """The actor that holds what every player may know."""
        return self._director.game_state

    def advance(self, *, seconds: float | None = None, ticks: int | None = None) -> None:
        """Run ticks, and apply requests between them. What is left of `seconds` is carried over.

        A game that is still opening runs no tick: each call takes its loading further.
        """
        self._check_open()
        if self._dispatcher.busy:
            raise GameFeaturesError("`advance` cannot be called inside a tick or an activation.")
        count = self._ticks_in(seconds, ticks)
        self.engine.features._catalog.bring_forward()
        self._settle()
        for _ in range(count):
            if self.ended or self._closed or not self._opening.done:
                return
            with self._dispatcher.occupied():
                self.ticks += 1
                self.world._tick()
            self._settle()

    def wait(self) -> None:
        """Finish loading now, and raise if that fails."""
        self._opening.wait()
        self._request.wait()

    def between_ticks(self, scope: Scope, call: Callable[[], object]) -> None:
        """Call after each tick, and at the start of each `advance`, even one of no ticks."""
        self._watchers.add(scope, call, "between ticks", self.scope)

    def add_player(
        self, name: str, *, bot: bool = False, local: bool = True, scope: Scope | None = None
    ) -> Controller:
        """Add a player, who stays until destroyed or until `scope` closes.

        In a loaded game, pawn and HUD are complete on return. Otherwise they come with it.
        """
        self._check_open()
        if self._remote is not None:
            raise GameFeaturesError(
                "A client's players come from its server. Name yours with ?name=."
            )
        with self.world._occupied(), self.world._chance.of_game():
            player = self._director.roster.join(scope or self._director.scope, name, bot, local)
        self.world._raise_if_strict()
        return player

    def respawn(self, player: Controller) -> None:
        """Give a player a new pawn at a player start, in place of any earlier one."""
        with self.world._occupied():
            self._director.roster.respawn(player)
        self.world._raise_if_strict()

    def set_experience(
        self,
        experience: str | None = None,
        *,
        enable: Iterable[FeatureUrl] = (),
        disable: Iterable[str] = (),
        options: Mapping[str, str] | None = None,
        wait: bool = True,
    ) -> Request:
        """Change to another experience, or with None keep this one, touching only the difference.

        `enable` and `disable` replace the earlier ones, and `options` are added to the URL's. If
        the change fails, the old experience runs on. Between ticks this blocks and raises;
        otherwise see the request that it returns.
        """
        choices = Choices(experience, as_list(enable), as_list(disable))
        if self.following and self._remote is None:
            return self._ignored()
        if self._remote is not None:
            if experience is not None:
                raise GameFeaturesError("Only the server can change the experience.")
            choices = replace(choices, setup=self._remote.setup)
        return self._submit(lambda request: self._change(choices, options or {}, request), wait)

    def travel(
        self,
        url: str,
        *,
        seamless: bool = False,
        kind: TravelKind = "absolute",
        transition: str | None = None,
        transition_seconds: float | None = None,
        wait: bool = True,
    ) -> Request:
        """Move to another map, in a new world. If that fails, the game runs on where it is.

        After hard travel the players join again, as new objects. Seamless travel keeps them, and
        the actors marked with `keep`; it spends `transition_seconds` on the `transition` map.
        `kind` says how much of the current URL is inherited: see `GameUrl.seen_from`.
        """
        if seamless and not self.world.authority:
            raise GameFeaturesError("Only the server can start seamless travel.")
        if self.following and self._remote is None:
            return self._ignored()
        self.world._clock.span(transition_seconds or 0)
        route = Route(url, kind, seamless, transition, transition_seconds)
        return self._submit(lambda request: self._travel(route, request), wait)

    def reload_map(self) -> Request:
        """Make the map's actors again from its file. If that cannot be read, nothing changes."""
        return self._submit(lambda request: reload_map(self), wait=True)

    def follow(
        self, setup: Setup, *, travel: Literal["hard", "seamless"] | None = None, wait: bool = True
    ) -> Request:
        """Become like another game: in this world as `set_experience` would, or by `travel`."""
        if travel is not None:
            route = Route("", "absolute", travel == "seamless", "", 0, setup)
            return self._submit(lambda request: self._travel(route, request), wait)
        now = self._director.plan.choices if self._director.plan else Choices()
        return self._submit(
            lambda request: self._change(replace(now, setup=setup), {}, request), wait
        )

    def when_loaded(self, scope: Scope, call: Callable[[], object], priority: int = 0) -> None:
        """Call once when the experience has loaded, or at once if it has. Higher priority first.

        Pawns spawn between 1 and 0: set teams up with a positive one, and bots with a negative.
        """
        self._director.when_loaded(scope, call, priority)

    def add_report(self, scope: Scope, report: Callable[[], Mapping[str, Any]]) -> None:
        """Contribute to `reports()`, under the name of the scope's feature."""
        self._reports.add(scope, report)

    def reports(self) -> dict[str, dict[str, Any]]:
        """Return what each feature has to say of the game, as `gamefeatures run` prints it."""
        reports = self._reports.by_feature()
        self.world._raise_if_strict()
        return reports

    def state_hash(self) -> str:
        """Return a fingerprint of the actors, components, attributes, tags and random state."""
        return state_hash(self.world)

    def end(self, *, success: bool = True, reason: str = "") -> None:
        """Stop after this tick. The world stays, to be read. Without success, `run` exits 1."""
        self.ended = True
        self.success &= success
        self.reason = self.reason or reason

    def close(self) -> None:
        """Take everything out of the world. Inside a tick, that happens after it."""
        self._dispatcher.between_ticks(self._shut_down)
        self.world._raise_if_strict()

    def _ignored(self) -> Request:
        """The game that this one follows made the same request, and `follow` brings its result."""
        request = Request(self._dispatcher)
        request._end(LoadState.UNLOADED)
        return request

    def _submit(self, job: Callable[[Request], Job[None]], wait: bool) -> Request:
        """Start a change of experience or map, in place of one that is still loading."""
        self._check_open()
        if self._opening.state is LoadState.LOADING:
            raise GameFeaturesError("The game cannot change or travel while it is opening.")
        self._request._cancel()
        request = self._request = Request(self._dispatcher)
        self._dispatcher.submit(request, job(request), wait)
        self.engine.features._raise_if_strict()
        return request

    def _new_world(self, authority: bool, ahead: int = 0) -> Director:
        """Its chance depends only on how many travels lead to it: those so far, and `ahead`."""
        features = self.engine.features
        world = World(
            self,
            features._library,
            features._services,
            seed=f"{self.seed} {self._travels + ahead}" if ahead else self.seed,
            tick_rate=self.engine.tick_rate,
            authority=authority,
            faults=self._faults,
            ids=self._actor_ids[authority],
        )
        return Director(features, world, self._focus)

    @contextmanager
    def _focus(self, director: Director) -> Iterator[None]:
        current, self._director = self._director, director
        try:
            yield
        finally:
            self._director = current

    def _travel(self, route: Route, request: Request) -> Job[None]:
        here = self._traveller.destination or self._director
        if here.plan is not None:
            yield from self._traveller.go(route, here.plan, request)

    def _change(self, choices: Choices, options: Mapping[str, str], request: Request) -> Job[None]:
        project = yield from self.engine._project.read()
        if (now := self._director.plan) is not None:
            plan = yield from plan_change(self.engine.features, project, now, choices, options)
            yield from self._director.carry_out(plan, request)

    def _shut_down(self) -> None:
        if not self._closed:
            self._closed = True
            self._request._cancel()
            try:
                self._faults.close(self.scope)
                use_remote(self, None)
                self._traveller.call_off()
                self._director.close(EndReason.QUIT)
            finally:
                self.engine._games.remove(self)

    def _settle(self) -> None:
        if self._traveller.destination is not None:
            self._dispatcher.between_ticks(self._traveller.arrive_if_due)
        if self._director.stage.leaving:
            self._dispatcher.between_ticks(self._director.stage.sweep)
        elif self._dispatcher.pending:
            self._dispatcher.poll()
        if self._watchers and not self._closed:
            self._watchers.tell()
        if self.engine.strict:
            self.engine.features._raise_if_strict()

    def _ticks_in(self, seconds: float | None, ticks: int | None) -> int:
        if seconds is None and isinstance(ticks, int) and ticks >= 0:
            return ticks
        if seconds is None or ticks is not None or not 0 <= seconds < 1e15:
            raise GameFeaturesError(
                "`advance` takes `seconds` or `ticks`: one, finite and not negative."
            )
        owed = self._part_of_tick + seconds * self.engine.tick_rate
        count = int(owed + 1e-6)
        self._part_of_tick = owed - count
        return count

    def _check_open(self) -> None:
        if self._closed:
            cause = f" It failed to open: {self.error}" if self._opening.error else ""
            raise GameFeaturesError(f"The game has been closed.{cause}")


def as_list(items: Iterable[T]) -> list[T]:
    if isinstance(items, str | os.PathLike):
        raise GameFeaturesError(f"Expected a list of features. Write [{items!r}].")
    return list(items)
