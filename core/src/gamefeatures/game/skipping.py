"""Carries out a plan without those of its mods that turn out to be broken."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from gamefeatures.experiences.plan import Plan
from gamefeatures.experiences.runner import TrialPassedError
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.requests import Job

T = TypeVar("T")


def skipping_broken_mods(
    features: FeatureRegistry, plan: Plan, attempt: Callable[[Plan], Job[T]]
) -> Job[T]:
    """Attempt a plan until it stands. One attempt finds all the mods that fail in one step."""

    def attempt_alone(plan: Plan) -> Job[T]:
        """The hooks of a mod that is left out must have no say."""
        for mod in filter(None, map(features.catalog.find, plan.skipped)):
            if mod.while_open:
                with contextlib.suppress(GameFeaturesError):  # Another game has it.
                    features.take_down(mod, unregister=False)
                    features.catalog.close_mod(mod)
        return attempt(plan)

    while True:
        try:
            result = yield from attempt_alone(plan)
        except GameFeaturesError as error:
            if not plan.mods:
                raise
            blamed = {e.name: error.blamed[e.name] for e in plan.mods if e.name in error.blamed}
            plan = plan.without(blamed or (yield from _search(plan, attempt_alone, error)))
        else:
            break
    for name, reason in plan.skipped.items():
        features.notice(f'The mod "{name}" is skipped. {reason}')
    return result


def _search(
    plan: Plan, attempt: Callable[[Plan], Job[T]], error: GameFeaturesError
) -> Job[dict[str, str]]:
    """Find the first mod with which the game fails, by halves; or raise if it fails with none."""
    passes, fails, count = -1, len(plan.mods), 0
    while fails - passes > 1:
        try:
            fewer = plan.without({each.name: "" for each in plan.mods[count:]})
            yield from attempt(replace(fewer, is_trial=True))
        except TrialPassedError:
            passes = count
        except GameFeaturesError as found:
            fails, error = count, found
        count = (passes + fails) // 2
    if not fails:
        raise error
    return {plan.mods[passes].name: f"The game does not start with it: {error}"}
