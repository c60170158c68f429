"""The workings behind a `Game`: its current world, and its line of requests."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from gamefeatures.experiences.plan import Plan, UserChoices, plan_change
from gamefeatures.experiences.runner import ExperienceRunner, PreparedPlan
from gamefeatures.experiences.setup import Change, Setup, Travel
from gamefeatures.game.reports import Reports
from gamefeatures.game.skipping import skipping_broken_mods
from gamefeatures.game.world import World
from gamefeatures.kernel.activation.transaction import Renewal, transact
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.faults import FaultLog
from gamefeatures.kernel.base.listeners import Listeners
from gamefeatures.kernel.base.requests import LONGEST_CHAIN, Job, LoadState, Request
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor_lifecycle import ActorIds
from gamefeatures.kernel.world.authority import Authority
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.kernel import Surroundings
from gamefeatures.memory.parking import SavedWorld

if TYPE_CHECKING:
    from gamefeatures.game.engine import Engine
    from gamefeatures.game.engine_core import EngineCore
    from gamefeatures.game.game import Game
    from gamefeatures.game.joining import Remote


class Session:
    """One game from its opening to its close, through all its worlds."""

    def __init__(
        self,
        engine: Engine,
        core: EngineCore,
        make_game: Callable[[Session, int], Game],
        seed: int,
        authority: bool,
    ) -> None:
        self.engine, self.core = engine, core
        self.features, self.queue = core.features, core.features.queue
        self.game = make_game(self, seed)
        self.faults = FaultLog(self.queue.activity, engine.strict)
        # A client's own actors must not meet the ids of those that its server sends.
        self.ids = {True: ActorIds(1), False: ActorIds(2**40)}
        self.travels = 0
        self.remembered: dict[str, SavedWorld] = {}
        self.host_classes: dict[str, type] = {}
        self.remote: Remote | None = None
        self.reports = Reports(self.faults.report)
        self.watchers = Listeners(self.faults.report)
        self.opening = self.latest = Request(self.queue)
        self.closed = False
        self.destination: ExperienceRunner | None = None
        """A world that is built, and waits while the game is on the transition map."""
        self.arrive_if_due: Callable[[], None] | None = None
        self._change_listeners = Listeners(self.faults.report)
        self._announced: Setup | None = None
        self.runner = self.new_world(authority)
        self.runner.spawn_own_actors()
        core.sessions.append(self)

    @property
    def ended(self) -> bool:
        return self.game.ended

    @property
    def state(self) -> LoadState:
        if self.opening.state is LoadState.FAILED:
            return LoadState.FAILED
        if self.closed:
            return LoadState.DEACTIVATING if self in self.core.sessions else LoadState.UNLOADED
        if not self.latest.done:
            return self.latest.state
        if self.destination is not None:
            return LoadState.LOADING
        return LoadState.DEACTIVATING if self.runner.active.leaving else LoadState.LOADED

    def new_world(self, authority: bool, ahead: int = 0) -> ExperienceRunner:
        """Make a world that is `ahead` travels away. Its seed depends on how many lead to it."""
        say = Authority()
        if not authority:
            from gamefeatures.replication.authority import ClientAuthority

            say = ClientAuthority()
        given = Surroundings(
            library=self.features.library,
            services=self.features.services,
            activity=self.queue.activity,
            faults=self.faults,
            ids=self.ids[authority],
            authority=say,
            seed=f"{self.game.seed} {self.travels + ahead}" if ahead else self.game.seed,
            tick_rate=self.engine.tick_rate,
            observer=self.core.observer,
        )
        return ExperienceRunner(self.features, World(self.game, given).kernel, self)

    def open(self, job: Job[None], wait: bool) -> Game:
        """Queue the job that opens the game. If that raises, nothing of the game is left."""
        try:
            self.queue.submit(self.opening, job, wait, self)
        except BaseException:
            self.close()
            raise
        return self.game

    def submit(self, job: Callable[[Request], Job[None]], wait: bool) -> Request:
        """Queue a change of experience or map, behind this game's earlier ones."""
        self.check_open()
        if self.opening.state is LoadState.LOADING:
            raise GameFeaturesError("The game cannot change or travel while it is opening.")
        request = self.latest = Request(self.queue)
        self.queue.submit(request, self._unless_endless(job(request)), wait, self)
        return request

    def ignored(self) -> Request:
        """The game that this one follows made the same request, and `follow` brings its result."""
        self.queue.cancel(request := Request(self.queue))
        return request

    def change(
        self, choices: UserChoices, options: Mapping[str, str], request: Request
    ) -> Job[None]:
        project = yield from self.core.project.read()
        runner = self.destination or self.runner
        if runner.plan is not None:
            plan = yield from plan_change(self.features, project, runner.plan, choices, options)
            yield from self.carry_out(runner, plan, request)

    def carry_out(
        self, runner: ExperienceRunner, plan: Plan, request: Request, renewal: Renewal | None = None
    ) -> Job[None]:
        def attempt(plan: Plan) -> Job[None]:
            prepared, ids = (yield from runner.prepare(plan)), runner.kernel.actors.ids
            next_id = ids.next
            try:
                self.activate(runner, prepared, request, renewal)
            except GameFeaturesError:
                if runner.active.wanted.plan is None:  # Nobody has seen the ids that it used.
                    ids.next = next_id
                raise

        yield from skipping_broken_mods(self.features, plan, attempt)

    def activate(
        self,
        runner: ExperienceRunner,
        prepared: PreparedPlan,
        request: Request,
        renewal: Renewal | None = None,
    ) -> None:
        request.state = LoadState.ACTIVATING
        request.waiting_for = f"activating {prepared.plan.experience}"
        loaded = partial(setattr, request, "state", LoadState.LOADED)
        transact({runner.active: runner.wanted_for(prepared)}, renewal, loaded)

    def advance(self, ticks: int) -> None:
        self.features.catalog.activate_imports()
        self._after_tick()
        for _ in range(ticks):
            if self.game.ended or self.closed or not self.opening.done:
                return
            self.game.ticks += 1
            self.runner.kernel.tick()
            self._after_tick()

    def on_change(self, scope: Scope, listener: Callable[[Change], object]) -> None:
        self._change_listeners.add(scope, listener, "changes", self.game.scope)
        self._announced = self.runner.setup() if self.runner.plan else None

    def announce(
        self, travel: Travel | None, rebuilt: Collection[str] | None = None, new_map: bool = False
    ) -> None:
        if self._change_listeners:
            before, self._announced = self._announced, self.runner.setup()
            if travel or rebuilt or new_map or self._announced != before:
                change = Change(self._announced, travel, tuple(rebuilt or ()), new_map)
                self._change_listeners.notify(change)

    def settled(
        self, runner: ExperienceRunner, rebuilt: Collection[str] | None, new_map: bool
    ) -> None:
        self.announce(None, rebuilt, new_map)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block raises, it has neither ended the game nor asked for a change."""
        game = self.game
        before = self.latest, game.ended, game.success, game.reason
        try:
            with self.queue.attempt():
                yield
        except BaseException:
            self.latest, game.ended, game.success, game.reason = before
            raise

    @contextmanager
    def switched_to(self, runner: ExperienceRunner) -> Iterator[None]:
        current, self.runner = self.runner, runner
        try:
            yield
        finally:
            self.runner = current

    def use_remote(self, remote: Remote | None) -> None:
        former, self.remote = self.remote, remote
        if former is not None and former is not remote:
            former.close()
        if former is not None or remote is not None:
            self.game.online = remote is not None

    def drop_destination(self) -> None:
        destination, self.destination, self.arrive_if_due = self.destination, None, None
        if destination is not None:
            destination.close(EndReason.QUIT)

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self.queue.cancel_all(self)
        with self.queue.activity:
            try:
                self.faults.close(self.game.scope)
                self.use_remote(None)
                self.drop_destination()
                self.runner.close(EndReason.QUIT)
            finally:
                self.core.sessions.remove(self)

    def check_open(self) -> None:
        if self.closed:
            cause = f" It failed to open: {self.opening.error}" if self.opening.error else ""
            raise GameFeaturesError(f"The game has been closed.{cause}")

    def _after_tick(self) -> None:
        if self.arrive_if_due is not None:
            self.queue.between_ticks(self.arrive_if_due)
        if self.runner.active.leaving:
            self.queue.between_ticks(self.runner.active.remove_unwanted)
        self.queue.poll()
        if self.watchers and not self.closed:
            self.watchers.notify()
        self.queue.activity.finish_up()

    def _unless_endless(self, job: Job[None]) -> Job[None]:
        maker = self.runner.kernel.origins.current
        asker = maker.scope.feature if maker else self.runner.scope.feature

        def checked() -> Job[None]:
            if self.queue.chain_is_endless:
                error = GameFeaturesError(
                    f"{LONGEST_CHAIN} changes in a row each asked for the next."
                )
                self.faults.blame(asker, error, "travelling or changing the experience")
                return
            yield from job

        return checked()
