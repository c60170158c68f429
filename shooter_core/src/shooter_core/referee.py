"""The rules that every mode shares: how a match begins and ends."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Actor, Component, Restored, Scope, World, WorldAction
from shooter_core.field_types import Side
from shooter_core.match import OVERTIME, PLAYING, POST_GAME, WARM_UP, Match, Scored
from shooter_core.rotation import next_url
from shooter_core.teams import Member


class PlayMatch(WorldAction, kw_only=True):
    """Play a new match: warm-up, play until a limit is reached, post-game, and the end."""

    side: Side = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        # Only once loaded: by then the last mode's referee has left.
        game = world.game
        game.when_loaded(scope, lambda: game.game_state.add(scope, Referee()), priority=10)


@dataclass
class Referee(Component):
    """The component that takes the GameState's Match through its phases."""

    started: bool = False
    began: int = 0
    """The game's tick at which it started."""
    phases: tuple[str, ...] = ()
    """Those that it has started and nobody has ended, the outermost first."""
    phase_ends_at: float | None = None
    """The world's time at which the warm-up or the post-game ends."""

    def begin_play(self, scope: Scope) -> None:
        self._scope, self._match = scope, self.actor[Match]
        self._settings = self.world.settings["shooter_core"]
        scope.defer(self._clear)
        self.world.on(scope, Scored, lambda _: self._judge() if PLAYING in self.phases else None)
        for tag in self.phases:
            self._run_phase(tag, self._match._open_phase(scope, tag))
        if not self.started:
            self._warm_up()
        self.world.each(scope, Member, self._admit)
        self.world.on(scope, Restored, lambda _: [*map(self._admit, self.world.actors(Member))])

    def _admit(self, state: Actor, scope: Scope | None = None) -> None:
        """A player who was away may return with the record of an earlier match."""
        if (member := state[Member]).match != self.began:
            member.match, member.eliminations, member.deaths = self.began, 0, 0

    def _start_phase(self, tag: str, ends_at: float | None = None) -> None:
        phase = self._match.start_phase(self._scope, tag)
        self.phases, self.phase_ends_at = (*self.phases, tag), ends_at
        self._run_phase(tag, phase)

    def _run_phase(self, tag: str, phase: Scope) -> None:
        """Give a phase its timers, whether it is new or under way."""

        def forget() -> None:
            self.phases = tuple(each for each in self.phases if each != tag)

        phase.defer(forget)
        if tag == PLAYING:
            self.world.every(phase, 0.25, self._judge)
        elif self.phase_ends_at is not None:
            self.world.at(
                phase, self.phase_ends_at, self._play if tag == WARM_UP else self._move_on
            )

    def _warm_up(self) -> None:
        self._clear()
        self.started, self.began = True, self.world.game.ticks
        for state in self.world.actors(Member):
            self._admit(state)
        if seconds := self._settings["warm_up_seconds"]:
            self._match.started_at += seconds
            self._start_phase(WARM_UP, self._match.started_at)
        else:
            self._play()

    def _clear(self) -> None:
        self._match._reset()
        for state in self.world.actors(Member):
            state[Member].eliminations = state[Member].deaths = 0

    def _play(self) -> None:
        self._start_phase(PLAYING)
        self.world.cue("Cue.Match", self.actor)

    def _judge(self) -> None:
        match = self._match
        scores = match.scores
        best = max(scores.values(), default=0)
        if match.seconds_left and not 0 < match.score_limit <= best:
            if OVERTIME in self.phases:  # A limit has been raised.
                match._phases[OVERTIME.casefold()].close()
            return
        leaders = [team for team, score in scores.items() if score == best]
        if len(leaders) < 2:
            self._finish(leaders[0] if leaders else "")
        elif not self.actor.tags.has(OVERTIME):
            self._start_phase(OVERTIME)

    def _finish(self, winner: str) -> None:
        self._match._decide(winner)
        self._start_phase(POST_GAME, self.world.time + self._settings["post_game_seconds"])
        self.world.cue("Cue.Match", self.actor)

    def _move_on(self) -> None:
        game, rotation = self.world.game, list(self._settings["rotation"])
        if not rotation and self._settings["rematch"]:
            rotation = [game.map]
        if not rotation:
            game.end()  # The deadline stays, so that a save made now ends too once it is loaded.
            return
        self.phase_ends_at = None
        game.travel(next_url(rotation, game.map, game.experience), seamless=True, kind="partial")
        # This world ends with the travel, so it is only still here if the map failed to load.
        self.world.after(self._scope, 1, self._warm_up)
