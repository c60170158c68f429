"""The effects on one actor: letting them in, stacking them, and keeping them true to its tags."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gamefeatures.abilities.active_effects import ActiveEffect, Application
from gamefeatures.abilities.amounts import Cause, check_extent, evaluate
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.waits import AbilityClock
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.scope import Scope

if TYPE_CHECKING:
    from gamefeatures.abilities.system import Abilities

_MOST_ROUNDS = 100


class EffectStore:
    """The lasting effects on one actor."""

    def __init__(self, system: Abilities) -> None:
        self.active: list[ActiveEffect] = []
        self._system = system
        self._settling = False

    def apply(
        self, scope: Scope, effect: Effect | str, cause: Cause, start: float | None = None
    ) -> ActiveEffect | None:
        system, world = self._system, self._system.actor.world
        effect_id = normal_name(effect) if isinstance(effect, str) else None
        if isinstance(effect, str):
            effect = world.data(effect, Effect)
        scope.check_open()
        new = ActiveEffect(system, effect, effect_id)
        if not (system.actor.alive and self._admits(new)):
            return None
        # All that can raise comes before anything changes.
        application = Application.of(
            effect, scope, cause, next(world.kernel.extension(AbilityClock).serials)
        )
        seconds = None if effect.duration is None else evaluate(effect.duration, cause)
        check_extent(seconds, "duration")
        new._source_id = cause.source.id if cause.source and effect.stacking == "source" else None
        stack = self._stack_for(new)
        self.remove(effect.removes, but=stack)
        if seconds is None:
            new._execute([application])
        elif system.actor.alive and not scope.closed:
            new = self._stack_for(new)
            new._add(application, seconds, world.kernel.clock.now if start is None else start)
        return new

    def remove(self, tags: Iterable[str], but: ActiveEffect | None = None) -> None:
        for active in self._system.effects if tags else ():
            if active is not but and active._matches(tags):
                active.remove()

    def settle(self) -> None:
        """Suspend and resume effects until none changes: one's tags may decide another."""
        if self._settling:
            return
        self._settling, rounds = True, 0
        try:
            while changed := [each for each in list(self.active) if each._follow_tags()]:
                if (rounds := rounds + 1) % _MOST_ROUNDS == 0:
                    cause = "it and another effect keep switching each other by `active_if`"
                    changed[-1]._fail(GameFeaturesError(cause))
        finally:
            self._settling = False

    def _admits(self, new: ActiveEffect) -> bool:
        query = new.effect.apply_if
        return (query is None or query.holds(self._system._has_tag)) and not any(
            active.effect.immune_to
            and not active.suspended
            and new._matches(active.effect.immune_to)
            for active in self._system.effects
        )

    def _stack_for(self, new: ActiveEffect) -> ActiveEffect:
        for active in self._system.effects if new.effect.stacking != "separate" else ():
            same = active.id == new.id and active.effect == new.effect
            if same and not active.ended and active._source_id == new._source_id:
                return active
        return new
