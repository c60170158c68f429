"""A game: its players, its world, and the experience that they play."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from gamefeatures.experiences.mods import Skipped
from gamefeatures.experiences.plan import UserChoices
from gamefeatures.experiences.setup import Change, Setup
from gamefeatures.game.world import World
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.requests import LoadState, Request
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.base.text import filled
from gamefeatures.kernel.discovery.feature_urls import FeatureUrl
from gamefeatures.kernel.state.capture import state_hash
from gamefeatures.maps.urls import GameUrl, TravelKind
from gamefeatures.players.actors import Controller, GameMode, GameState

if TYPE_CHECKING:
    from gamefeatures.experiences.plan import Plan
    from gamefeatures.experiences.runner import ExperienceRunner
    from gamefeatures.game.engine import Engine
    from gamefeatures.game.session import Session

T = TypeVar("T")


class Game:
    """One running game, made by `engine.open`. The host owns the loop, and calls `advance`."""

    def __init__(self, session: Session, seed: int) -> None:
        """:meta private:"""
        self.engine: Engine = session.engine
        """The engine that opened the game."""
        self.ended: bool = False
        """Whether `end` was called. No tick runs after that."""
        self.success: bool = True
        """False if the game was ended as a failure."""
        self.reason: str = ""
        """Why it ended, in words for a player."""
        self.online: bool = False
        """Whether other machines take part, so that it must run in real time and never pause."""
        self.came_seamlessly: bool = False
        """Whether the current world was reached by seamless travel."""
        self.resumed: bool = False
        """Whether it was loaded from a saved game."""
        self.scope: Scope = Scope()
        """A scope for the main program. Unlike `world.scope`, it lasts through travel."""
        self.ticks: int = 0
        """How many ticks have run, in all the game's worlds."""
        self.seed: int = seed
        """The seed of its random numbers. The same seed and input give the same game."""
        self._session = session
        self._part_of_tick = 0.0

    @property
    def world(self) -> World:
        """The current world. Travel replaces it."""
        return self._session.runner.world

    @property
    def map(self) -> str:
        """The map's id, such as "/stamina/track". Empty for the empty map."""
        return self._plan.map.id if self._plan else ""

    @property
    def url(self) -> GameUrl:
        """The map, with the options that are in force."""
        return self._plan.url if self._plan else GameUrl()

    @property
    def setup(self) -> Setup:
        """What the game is made of. It is the same object until that changes."""
        return self._session.runner.setup()

    @property
    def following(self) -> bool:
        """Whether it is made like another game, as a client or a replay is."""
        return self._plan is not None and self._plan.choices.setup is not None

    @property
    def changing(self) -> bool:
        """Whether a change of features, experience, code or map is running at this moment.

        Listeners of `on_change` hear of that change only when it is complete.
        """
        return self._session.queue.is_running_a_request

    @property
    def switches(self) -> dict[str, bool]:
        """The features that `enable` and `disable` last named, each with True if it is enabled."""
        choices = self._plan.choices if self._plan else UserChoices()
        return dict.fromkeys(map(str, choices.enable), True) | dict.fromkeys(choices.disable, False)

    @property
    def experience(self) -> str:
        """The experience's id. Empty until one has been activated."""
        return self._plan.experience if self._plan else ""

    @property
    def experience_source(self) -> str:
        """Who chose the experience.

        It is "hook", "url", "command_line", "map", "project", "default" or "setup".
        """
        return self._plan.source if self._plan else ""

    @property
    def features(self) -> list[str]:
        """The features that are active in this game, in activation order."""
        return [feature.name for feature in self._session.runner.active.features]

    @property
    def skipped(self) -> list[Skipped]:
        """The player's mods that are switched on, but that this game goes without."""
        return [Skipped(*each) for each in self._plan.skipped.items()] if self._plan else []

    @property
    def state(self) -> LoadState:
        """Whether it is loading, running or closed. After a failed change it is LOADED again."""
        return self._session.state

    @property
    def progress(self) -> float:
        """How far the latest load has come, from 0 to 1."""
        return self._session.latest.progress

    @property
    def waiting_for(self) -> str:
        """What the latest load is doing, in words for a loading screen. Empty once done."""
        return self._session.latest.waiting_for

    @property
    def error(self) -> GameFeaturesError | None:
        """Why the game failed to open, or why its latest change of experience or map failed."""
        return self._session.opening.error or self._session.latest.error

    @property
    def players(self) -> list[Controller]:
        """The players in order of joining, bots included."""
        return self._session.runner.roster.players

    @property
    def local_player(self) -> Controller | None:
        """The first person who plays on this machine: on a client, its own player."""
        return next((each for each in self.players if each.local and not each.bot), None)

    @property
    def game_mode(self) -> GameMode | None:
        """The actor that holds the rules. None where the world has no authority."""
        return self._session.runner.game_mode

    @property
    def speed(self) -> float:
        """Seconds of game time that the main loop should run in a real second. See `GameSpeed`."""
        from gamefeatures.game.speed import speed_of  # It loads replication.

        return speed_of(self.game_state) if self.experience else 1.0

    @property
    def game_state(self) -> GameState:
        """The actor that holds what every player may know."""
        return self._session.runner.game_state

    def advance(self, *, seconds: float | None = None, ticks: int | None = None) -> None:
        """Run ticks, and apply requests between them. What is left of `seconds` is carried over.

        A game that is still opening runs no tick: each call takes its loading further.
        """
        self._session.check_open()
        if self._session.queue.busy:
            raise GameFeaturesError("`advance` cannot be called inside a tick or an activation.")
        self._session.advance(self._ticks_in(seconds, ticks))

    def wait(self) -> None:
        """Finish loading now, and raise if that fails."""
        self._session.opening.wait()
        self._session.latest.wait()

    def between_ticks(self, scope: Scope, call: Callable[[], object]) -> None:
        """Call `call` after each tick, and at the start of each `advance`, until `scope` closes."""
        self._session.watchers.add(scope, call, "between ticks", self.scope)

    def after_tick(self, call: Callable[[], object]) -> None:
        """Call `call` once: now, or as soon as the tick or change that is running is over."""
        self._session.queue.between_ticks(call)

    def add_player(
        self,
        name: str,
        *,
        bot: bool = False,
        local: bool = True,
        scope: Scope | None = None,
        identity: str = "",
    ) -> Controller:
        """Add a player, who stays until destroyed or until `scope` closes.

        In a loaded game, pawn and HUD are complete on return. Otherwise they come with it.
        A player who had this `identity` and was destroyed comes back as they were, with their pawn.
        It is written into saves and replays, so it must be no secret.
        """
        self._session.check_open()
        if self._session.remote is not None:
            raise GameFeaturesError(
                "A client's players come from its server. Name yours with ?name=."
            )
        runner = self._session.runner
        with runner.working():
            return runner.roster.join(scope or runner.scope, name, bot, local, identity=identity)

    def respawn(self, player: Controller) -> None:
        """Give a player a new pawn at a player start, in place of any earlier one."""
        with self.world.kernel.activity:
            self._session.runner.roster.respawn(player)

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
        choices = UserChoices(experience, as_list(enable), as_list(disable))
        if self.following and self._session.remote is None:
            return self._session.ignored()
        if self._session.remote is not None:
            if experience is not None:
                raise GameFeaturesError("Only the server can change the experience.")
            choices = replace(choices, setup=self._session.remote.setup)
        return self._session.submit(partial(self._session.change, choices, options or {}), wait)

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
        if self.following and self._session.remote is None:
            return self._session.ignored()
        from gamefeatures.game.travel import Route, travel

        self.world.kernel.clock.span(transition_seconds or 0)
        route = Route(url, kind, seamless, transition, transition_seconds)
        return self._session.submit(partial(travel, self._session, route), wait)

    def reload_map(self) -> Request:
        """Make the map's actors again from its file, keeping what play has done to them.

        If the file cannot be read, nothing changes.
        """
        from gamefeatures.game.reloading import rebuild

        return self._session.submit(partial(rebuild, self._session, None), wait=True)

    def follow(
        self,
        setup: Setup,
        *,
        travel: Literal["hard", "seamless"] | None = None,
        loose_map: str = "",
        wait: bool = True,
    ) -> Request:
        """Change the game to match another game's `setup`, as a client or a replay does.

        It changes in this world, as by `set_experience`, unless `travel` says how to move to a new
        one. To travel to a loose map, give its path on this machine as `loose_map`.
        """
        session = self._session
        if travel is not None:
            from gamefeatures.game import travel as travelling

            route = travelling.Route("", "absolute", travel == "seamless", "", 0, setup, loose_map)
            return session.submit(partial(travelling.travel, session, route), wait)
        choices = replace(self._plan.choices if self._plan else UserChoices(), setup=setup)
        return session.submit(partial(session.change, choices, {}), wait)

    def on_change(self, scope: Scope, listener: Callable[[Change], object]) -> None:
        """Call `listener` after each change of features, experience, code or map."""
        self._session.on_change(scope, listener)

    def repeat(self, change: Change) -> Request:
        """Make a change that `on_change` reported in another game, as a replay does."""
        if change.travel or not (change.rebuilt or change.new_map):
            return self.follow(change.setup, travel=change.travel)
        from gamefeatures.game.reloading import rebuild

        return self._session.submit(partial(rebuild, self._session, change), wait=True)

    def when_loaded(self, scope: Scope, call: Callable[[], object], priority: int = 0) -> None:
        """Call `call` once the experience has loaded, or at once if it already has.

        A higher `priority` is called first. Pawns spawn between 1 and 0, so set teams up with a
        positive priority, and add bots with a negative one.
        """
        self._session.runner.when_loaded(scope, call, priority)

    def add_report(self, scope: Scope, report: Callable[[], Mapping[str, Any]]) -> None:
        """Add what `report` returns to `reports()`, under the name of the scope's feature."""
        self._session.reports.add(scope, report)

    def reports(self) -> dict[str, dict[str, Any]]:
        """Return what each feature has to say of the game, as `gamefeatures run` prints it."""
        with self.world.kernel.activity:
            return self._session.reports.by_feature()

    def tr(self, text: str, plural: str = "", /, *, context: str = "", **values: object) -> str:
        """Return text in the language of this machine's player, with each `{name}` filled in.

        With a `plural`, the value `n` chooses the form. Inside a tick or a change nothing is
        translated, so that no language gets into the game's state: see `Widget.tr`.
        """
        return self._text(text, plural, context, values, translate=not self._session.queue.busy)

    def state_hash(self) -> str:
        """Return a hash of the world's whole state. Games that went alike have equal hashes."""
        return state_hash(self.world)

    def end(self, *, success: bool = True, reason: str = "") -> None:
        """End the game after this tick. The world can still be read.

        `reason` is shown to the player. With `success=False`, `gamefeatures run` exits with 1.
        """
        self.ended = True
        self.success &= success
        self.reason = self.reason or reason

    def close(self) -> None:
        """Take everything out of the world. Inside a tick, that happens after it."""
        self._session.queue.between_ticks(self._session.close)

    @property
    def _plan(self) -> Plan | None:
        return self._session.runner.plan

    def _text(
        self, text: str, plural: str, context: str, values: Mapping[str, object], translate: bool
    ) -> str:
        n = values.get("n") if plural else None
        if plural and not isinstance(n, int | float):
            raise GameFeaturesError(f'"{text}" has a plural, so `tr` needs a number as `n`.')
        hooks = self._session.features.hooks
        found = translate and hooks.call("translate", game=self, text=text, context=context, n=n)
        return filled(found or (plural if plural and n != 1 else text), values)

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


def runner_of(game: Game) -> ExperienceRunner:
    return game._session.runner


def session_of(game: Game) -> Session:
    return game._session


def as_list(items: Iterable[T]) -> list[T]:
    if isinstance(items, str | os.PathLike):
        raise GameFeaturesError(f"Expected a list of features. Write [{items!r}].")
    return list(items)
