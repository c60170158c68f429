"""A game: its players, its world, and the experience that they play."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from gamefeatures.basics.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.basics.scope import Scope, Step, callable_name
from gamefeatures.features.locating import FeatureUrl
from gamefeatures.features.requests import Job, LoadState, Request
from gamefeatures.game.director import Director
from gamefeatures.game.plan import Choices, Plan, plan_change
from gamefeatures.game.state_hash import state_hash
from gamefeatures.players.actors import Controller, GameMode, GameState
from gamefeatures.world.component import EndReason
from gamefeatures.world.world import World

if TYPE_CHECKING:
    from gamefeatures.game.engine import Engine

T = TypeVar("T")


class Game:
    """One running game, made by `engine.open`. The host owns the loop, and calls `advance`."""

    def __init__(self, engine: Engine, seed: int, authority: bool) -> None:
        self.engine = engine
        self.ended = False
        """Whether `end` was called. No tick runs after that."""
        self.success = True
        """What `end` was told."""
        features = engine.features
        self.world = World(
            self,
            features._library,
            features._services,
            seed=seed,
            tick_rate=engine.tick_rate,
            authority=authority,
            strict=engine.strict,
        )
        self._dispatcher = features._dispatcher
        self._director = Director(features, self.world)
        self._opening = self._request = Request(self._dispatcher)
        self._reports: dict[Step, Callable[[], Mapping[str, Any]]] = {}
        self._part_of_tick = 0.0
        self._closed = False

    @property
    def map(self) -> str:
        """The map's id, such as "/stamina/track". Empty for the empty map."""
        return self._director.plan.map.id if self._director.plan else ""

    @property
    def experience(self) -> str:
        """The experience's id. Empty until one has been activated."""
        return self._director.plan.experience if self._director.plan else ""

    @property
    def experience_source(self) -> str:
        """Who chose it: "hook", "url", "command_line", "map", "project" or "default"."""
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
        """Why the game failed to open, or why its latest change of experience did."""
        return self._opening.error or self._request.error

    @property
    def players(self) -> list[Controller]:
        """The players in order of joining, bots included."""
        return self._director.roster.players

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
                self.world._tick()
            self._settle()

    def wait(self) -> None:
        """Finish loading now, and raise if that fails."""
        self._opening.wait()
        self._request.wait()

    def add_player(self, name: str, *, bot: bool = False, scope: Scope | None = None) -> Controller:
        """Add a player, who stays until destroyed or until `scope` closes.

        In a loaded game, pawn and HUD are complete on return. Otherwise they come with it.
        """
        self._check_open()
        with self.world._occupied():
            player = self._director.roster.join(scope or self._director._scope, name, bot)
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
        wait: bool = True,
    ) -> Request:
        """Change to another experience, or with None keep this one, touching only the difference.

        `enable` and `disable` replace the earlier ones. If the change fails, the old experience
        runs on. Between ticks this blocks and raises; otherwise see the request that it returns.
        """
        self._check_open()
        if self._opening.state is LoadState.LOADING:
            raise GameFeaturesError("The experience cannot change while the game is opening.")
        choices = Choices(experience, as_list(enable), as_list(disable))
        self._request._cancel()
        request = self._request = Request(self._dispatcher)
        self._dispatcher.submit(request, self._change(choices, request), wait)
        self.engine.features._raise_if_strict()
        return request

    def when_loaded(self, scope: Scope, call: Callable[[], object], priority: int = 0) -> None:
        """Call once when the experience has loaded, or at once if it has. Higher priority first.

        Pawns spawn between 1 and 0: set teams up with a positive one, and bots with a negative.
        """
        self._director.when_loaded(scope, call, priority)

    def add_report(self, scope: Scope, report: Callable[[], Mapping[str, Any]]) -> None:
        """Contribute to `reports()`, under the name of the scope's feature."""
        step = scope._record("report", callable_name(report), lambda: self._reports.pop(step))
        self._reports[step] = report

    def reports(self) -> dict[str, dict[str, Any]]:
        """Return what each feature has to say of the game, as `gamefeatures run` prints it."""
        reports: dict[str, dict[str, Any]] = {}
        for step, report in list(self._reports.items()):
            try:
                reports.setdefault(step.scope.feature.name, {}).update(report())
            except PLUGIN_ERRORS as error:
                step.end()
                self.world._faults.report(error, step.scope, f"report {step.what}")
        self.world._raise_if_strict()
        return reports

    def state_hash(self) -> str:
        """Return a fingerprint of the actors, components, attributes, tags and random state."""
        return state_hash(self.world)

    def end(self, *, success: bool = True) -> None:
        """Stop after this tick. The world stays, to be read. Without success, `run` exits 1."""
        self.ended = True
        self.success &= success

    def close(self) -> None:
        """Take everything out of the world. Inside a tick, that happens after it."""
        self._dispatcher.between_ticks(self._shut_down)
        self.world._raise_if_strict()

    def _open(self, planning: Job[Plan]) -> Job[None]:
        try:
            yield from self._director.carry_out((yield from planning), self._opening)
        except BaseException:
            self._shut_down()
            raise

    def _change(self, choices: Choices, request: Request) -> Job[None]:
        project = yield from self.engine._read_project()
        if (now := self._director.plan) is not None:
            plan = yield from plan_change(self.engine.features, project, now, choices)
            yield from self._director.carry_out(plan, request)

    def _shut_down(self) -> None:
        if not self._closed:
            self._closed = True
            self._request._cancel()
            try:
                self._director.close(EndReason.QUIT)
            finally:
                self.engine._games.remove(self)

    def _settle(self) -> None:
        if self._director.stage.leaving:
            self._dispatcher.between_ticks(self._director.stage.sweep)
        elif self._dispatcher.pending:
            self._dispatcher.poll()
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
