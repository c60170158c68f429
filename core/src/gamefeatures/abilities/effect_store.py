"""The effects on one actor: admitting them, stacking them, and suspending them by its tags."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gamefeatures.abilities.amounts import Cause, check_extent, evaluate
from gamefeatures.abilities.effect_stack import Application, EffectStack
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.waits import AbilityClock
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.scope import Scope

if TYPE_CHECKING:
    from gamefeatures.abilities.system import AbilitySystem

_MOST_ROUNDS = 100


class EffectStore:
    """The lasting effects on one actor."""

    def __init__(self, system: AbilitySystem) -> None:
        self.active: list[EffectStack] = []
        self._system = system
        self._updating = False

    def apply(
        self, scope: Scope, effect: Effect | str, cause: Cause, start: float | None = None
    ) -> EffectStack | None:
        system, world = self._system, self._system.actor.world
        new = EffectStack(system, effect, cause.source)
        effect = new.effect
        scope.check_open()
        if not (system.actor.alive and self._admits(new)):
            return None
        # All that can raise comes before anything changes.
        serial = next(world.kernel.extension(AbilityClock).serials)
        application = Application.of(effect, scope, cause, serial)
        seconds = None if effect.duration is None else evaluate(effect.duration, cause)
        check_extent(seconds, "duration")
        stack = self.stack_for(new)
        self.remove(effect.removes, but=stack)
        if seconds is None:
            new.execute(application)
        elif system.actor.alive and not scope.closed:
            new = self.stack_for(new)
            new.add(application, seconds, world.kernel.clock.now if start is None else start)
        return new

    def remove(self, tags: Iterable[str], but: EffectStack | None = None) -> None:
        for active in self._system.all_effects() if tags else ():
            if active is not but and active.matches(tags):
                active.remove()

    def update_suspension(self) -> None:
        """Suspend and resume effects until none changes: one's tags may decide another."""
        if self._updating:
            return
        self._updating, rounds = True, 0
        try:
            while changed := [each for each in list(self.active) if each.follow_tags()]:
                if (rounds := rounds + 1) % _MOST_ROUNDS == 0:
                    cause = "it and another effect keep switching each other by `active_if`"
                    changed[-1].fail(GameFeaturesError(cause))
        finally:
            self._updating = False

    def stack_for(self, new: EffectStack) -> EffectStack:
        """Return the stack that an application of `new` joins: one that is active, or itself."""
        for active in self._system.all_effects() if new.effect.stacking != "separate" else ():
            same = active.id == new.id and active.effect == new.effect
            if same and not active.ended and active.source_id == new.source_id:
                return active
        return new

    def _admits(self, new: EffectStack) -> bool:
        query = new.effect.apply_if
        return (query is None or query.holds(self._system.has_tag)) and not any(
            active.effect.immune_to
            and not active.handle.suspended
            and new.matches(active.effect.immune_to)
            for active in self._system.all_effects()
        )
