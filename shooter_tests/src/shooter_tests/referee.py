"""Plays a map's trial, ends the game, and reports how it went."""

from dataclasses import dataclass
from typing import Any

from gamefeatures import Component, Pawn, Restored, Scope, World, WorldAction
from shooter_tests.trials import Trial

_JUDGE_SECONDS = 1 / 60


class PlayTrial(WorldAction):
    """Play the map's trial with the first player's hero."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.game.game_state.add(scope, TrialReferee())


@dataclass
class TrialReferee(Component):
    """The component, on the GameState, that starts the trial and judges it."""

    trial: Trial | None = None
    hero: Pawn | None = None
    """Like `trial`, it is set only while the attempt lasts."""
    started_at: float = 0.0
    passed: bool = False
    outcome: str = "the game stopped before the trial was over"

    def begin_play(self, scope: Scope) -> None:
        self._scope = scope
        self._attempt: Scope | None = None
        self.world.game.add_report(scope, self._report)
        self.world.on(scope, Restored, lambda _: self._play())
        # Players join once the game has opened, so the first tick is the earliest start.
        self.world.after(scope, 0, self._start)

    def _report(self) -> dict[str, Any]:
        return {"passed": self.passed, "outcome": self.outcome}

    def _start(self) -> None:
        world = self.world
        trials = world.actors(Trial)  # type: ignore[type-abstract]
        hero = next((each.pawn for each in world.game.players if each.pawn), None)
        if len(trials) != 1:
            self._finish(False, f"the map needs one trial, and has {len(trials)}")
        elif hero is None:
            self._finish(False, "no player has a hero")
        else:
            self.trial, self.hero, self.started_at = trials[0], hero, world.time
            # The deadline is set first, so that a trial which raises still ends the game.
            world.after(self._scope, trials[0].time_limit, self._time_out)
            self._play()
            world.every(self._scope, _JUDGE_SECONDS, self._judge)

    def _play(self) -> None:
        """Let the trial play, unless it still does. It stops when it or the hero is made anew."""
        trial, hero = self.trial, self.hero
        is_playing = self._attempt and not self._attempt.closed
        if trial and trial.alive and hero and hero.controller and not is_playing:
            self._attempt = self._scope.child(until=trial.scope).child(until=hero.scope)
            trial.start(hero.controller, hero, self._attempt)

    def _judge(self) -> None:
        if self.trial is None:
            return
        if not (self.hero and self.hero.alive):
            self._finish(False, "the hero was eliminated")
        elif shortfall := self.trial.shortfall(self.hero):
            self.outcome = shortfall
        else:
            self._finish(True, f"passed after {self.world.time - self.started_at:.2f} s")

    def _time_out(self) -> None:
        if self.trial is not None:
            self._finish(False, f"after {self.trial.time_limit:g} s, {self.outcome}")

    def _finish(self, passed: bool, outcome: str) -> None:
        self.passed, self.outcome, self.trial, self.hero = passed, outcome, None, None
        self.world.game.end(success=passed)
        if self._attempt is not None:
            self._attempt.close()
