"""The rules that every mode shares: how a match begins and ends."""

from __future__ import annotations

from gamefeatures import Scope, World, WorldAction
from shooter_core.fields import Side
from shooter_core.match import OVERTIME, PLAYING, POST_GAME, WARM_UP, Match, Scored
from shooter_core.rotation import next_url
from shooter_core.teams import Member


class PlayMatch(WorldAction, kw_only=True):
    """Play a new match: warm-up, play until a limit is reached, post-game, and the end."""

    side: Side = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        # Only once loaded: if the change of experience fails, the old match keeps its score.
        world.game.when_loaded(scope, _Referee(world, scope).warm_up, priority=10)


class _Referee:
    def __init__(self, world: World, scope: Scope) -> None:
        self._world = world
        self._scope = scope
        self._this_match = self._overtime = scope.child()
        self._settings = world.settings["shooter_core"]

    def warm_up(self) -> None:
        world, match = self._world, Match.of(self._world)
        seconds = self._settings["warm_up_seconds"]
        self._this_match.close()
        self._this_match = self._scope.child()
        self._this_match.defer(self._clear)
        self._clear()
        match.started_at += seconds
        if seconds:
            world.after(match.start_phase(self._scope, WARM_UP), seconds, self._play)
        else:
            self._play()

    def _clear(self) -> None:
        if match := self._world.game.game_state.get(Match):
            match._reset()
        for state in self._world.actors(Member):
            state[Member].eliminations = state[Member].deaths = 0

    def _play(self) -> None:
        world, match = self._world, Match.of(self._world)
        phase = match.start_phase(self._scope, PLAYING)
        world.on(phase, Scored, lambda _: self._judge())
        world.every(phase, 0.25, self._judge)
        world.cue("Cue.Match", match.actor)

    def _judge(self) -> None:
        match = Match.of(self._world)
        scores = match.scores
        best = max(scores.values(), default=0)
        if match.seconds_left and not 0 < match.score_limit <= best:
            if match.actor.tags.has(OVERTIME):  # A limit has been raised.
                self._overtime.close()
            return
        leaders = [team for team, score in scores.items() if score == best]
        if len(leaders) < 2:
            self._finish(leaders[0] if leaders else "")
        elif not match.actor.tags.has(OVERTIME):
            self._overtime = match.start_phase(self._scope, OVERTIME)

    def _finish(self, winner: str) -> None:
        world, match = self._world, Match.of(self._world)
        match._decide(winner)
        phase = match.start_phase(self._scope, POST_GAME)
        world.after(phase, self._settings["post_game_seconds"], self._move_on)
        world.cue("Cue.Match", match.actor)

    def _move_on(self) -> None:
        game, rotation = self._world.game, list(self._settings["rotation"])
        if not rotation:
            game.end()
            return
        game.travel(next_url(rotation, game.map, game.experience), seamless=True, kind="partial")
        # This world ends with the travel, so it is only still here if the map failed to load.
        self._world.after(self._scope, 1, self.warm_up)
