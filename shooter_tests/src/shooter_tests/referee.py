"""Plays a map's trial, ends the game, and reports how it went."""

from typing import Any

from gamefeatures import Pawn, Scope, World, WorldAction
from shooter_tests.trials import Trial

_JUDGE_SECONDS = 1 / 60


class PlayTrial(WorldAction):
    """Play the map's trial with the first player's hero."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        referee = _Referee(world, scope.child())
        world.game.add_report(scope, referee.report)
        # Players join once the game has opened, so the first tick is the earliest start.
        world.after(scope, 0, referee.start)


class _Referee:
    def __init__(self, world: World, attempt: Scope) -> None:
        self._world = world
        self._attempt = attempt
        self._passed = False
        self._outcome = "the game stopped before the trial was over"

    def report(self) -> dict[str, Any]:
        return {"passed": self._passed, "outcome": self._outcome}

    def start(self) -> None:
        world, attempt = self._world, self._attempt
        trials = world.actors(Trial)  # type: ignore[type-abstract]
        player = next((each for each in world.game.players if each.pawn), None)
        if len(trials) != 1:
            return self._finish(False, f"the map needs one trial, and has {len(trials)}")
        if player is None or player.pawn is None:
            return self._finish(False, "no player has a hero")
        trial, hero, started = trials[0], player.pawn, world.time
        # The deadline is set first, so that a trial which raises still ends the game.
        world.after(attempt, trial.time_limit, lambda: self._time_out(trial))
        trial.start(player, hero, attempt)
        world.every(attempt, _JUDGE_SECONDS, lambda: self._judge(trial, hero, started))
        return None

    def _judge(self, trial: Trial, hero: Pawn, started: float) -> None:
        if not hero.alive:
            self._finish(False, "the hero was eliminated")
        elif shortfall := trial.shortfall(hero):
            self._outcome = shortfall
        else:
            self._finish(True, f"passed after {self._world.time - started:.2f} s")

    def _time_out(self, trial: Trial) -> None:
        self._finish(False, f"after {trial.time_limit:g} s, {self._outcome}")

    def _finish(self, passed: bool, outcome: str) -> None:
        self._passed, self._outcome = passed, outcome
        self._world.game.end(success=passed)
        self._attempt.close()
