"""An effect on an actor, from its application to its end."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Mapping
from typing import TYPE_CHECKING

from gamefeatures.abilities.active_effects import ActiveEffect
from gamefeatures.abilities.amounts import Cause
from gamefeatures.abilities.applications import Application, Applications, fixed_amount
from gamefeatures.abilities.attributes import DependencyError
from gamefeatures.abilities.carried_tags import CarriedTags
from gamefeatures.abilities.cues import CuePhase, Cues
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.terms import Contribution
from gamefeatures.abilities.waits import AbilityClock
from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.prototypes import copier
from gamefeatures.kernel.data.tags import as_tags
from gamefeatures.kernel.time.clock import Alarm
from gamefeatures.kernel.world.actor import Actor, report_on

if TYPE_CHECKING:
    from gamefeatures.abilities.system import AbilitySystem


class EffectStack:
    """The applications of one effect that count together: the workings behind an `ActiveEffect`."""

    def __init__(self, system: AbilitySystem, effect: Effect | str, source: Actor | None) -> None:
        self._system, self._kernel = system, system.actor.world.kernel
        self.id = normal_name(effect) if isinstance(effect, str) else None
        self.effect = system.actor.world.data(effect, Effect) if isinstance(effect, str) else effect
        self.source_id = source.id if source and self.effect.stacking == "source" else None
        self.applications = Applications(self.effect.stack_limit)
        self.started = 0.0
        self.periods = 0
        self.handle = ActiveEffect(self)
        self.identity = (*as_tags(self.effect.tags), *as_tags(self.effect.grants))
        self.name = self.id or next(iter(self.identity), "")
        self.keys: Collection[Hashable] = ()
        """Those under which its store's index lists it."""
        self._laid: set[Application] = set()
        """Those whose modifiers are on the attributes."""
        self._moved: list[Application] = []
        """Those that may have begun or ceased to count since they were laid."""
        self._life: Scope | None = None
        self._force: Scope | None = None
        """Open while the effect is not suspended."""
        self._tags: CarriedTags | None = None
        self._alarm: Alarm | None = None

    @property
    def ended(self) -> bool:
        return not self.applications

    @property
    def in_force(self) -> bool:
        return not self.ended and self._force is not None

    @property
    def remaining(self) -> float:
        clock = self._kernel.clock
        return 0.0 if self.ended else max(0.0, clock.seconds(self.expires - clock.now))

    def remove(self) -> None:
        applications, self.applications = [*self.applications], Applications(None)
        for application in reversed(applications):
            if application.step is not None:
                application.step.end()
        self._end()

    @property
    def expires(self) -> float:
        return self.applications.newest.expires

    def add(
        self, application: Application, seconds: float, start: float, restoring: bool = False
    ) -> None:
        """Begin, or add to the stack. The duration counts from `start`."""
        scope, effect, actor, first = application.scope, self.effect, self._system.actor, self.ended
        what = f"{self.name} on {type(actor).__name__}".strip()
        application.origin = self._kernel.origins.claim(f"effect {self.name}")
        application.step = scope.record(
            "effect", what, lambda: self._drop(application), actor.scope
        )
        application.expires = start + self._kernel.clock.span(seconds)
        if not (first or effect.refresh):
            application.expires = min(application.expires, self.expires)
        self._moved += self.applications.add(application)
        if first:
            self.started = start
            self._life = actor.scope.child()
            self._life.hand_to(scope.feature)
            self._system.effects.enter(self)
        self.set_alarm()
        if (needless := self.applications.needless_of(scope)) and needless.step:
            needless.step.end()
        if first:
            self.follow_tags()
        else:
            self.put_terms()
        if effect.tick_on_application and self._force is not None and not restoring:
            self.execute(application)

    def _drop(self, application: Application) -> None:
        self._kernel.origins.ended(application.origin, application.scope)
        if application not in self.applications:
            return
        self._moved += self.applications.remove(application)
        if self._life is None or self.ended or self.expires < self._kernel.clock.now:
            self.remove()  # The others' own time is over: this one had been refreshing them.
        else:
            self._life.hand_to(self.applications.oldest.scope.feature)
            self.set_alarm()
            self.put_terms()

    def _end(self) -> None:
        life, self._life = self._life, None
        if life is not None:
            self._system.effects.leave(self)
            self.set_alarm()
            self._kernel.faults.close(life, self._system.actor)

    def follow_tags(self) -> bool:
        """Come into force or be suspended, as the tags now say. Return whether that changed."""
        query = self.effect.active_if
        wanted = query is None or query.holds(self._has_from_others)
        if self._life is None or self._life.closed or wanted == (self._force is not None):
            return False
        if self._force is not None:
            self._kernel.faults.close(self._force, self._system.actor)
            return True
        force = self._force = self._life.child()
        cause = self.applications.newest.cause
        force.record("in force", self.name, lambda: self._leave_force(cause))
        self._tags = CarriedTags(force, self.effect.grants)
        self._cue("started", cause)
        self._moved += self.applications.counted
        self.put_terms()
        self.move_tags()
        for ability in self.effect.abilities:
            if not force.closed and self._system.actor.alive:
                self._system.grant(force, copier(ability)())
        return True

    def _has_from_others(self, tag: str) -> bool:
        """Ask for a tag without counting the effect's own, or it could keep itself in force."""
        return self._system.count_tag(tag) > (self._tags.count(tag) if self._tags else 0)

    def _leave_force(self, cause: Cause) -> None:
        self._force = self._tags = None
        self._moved += self._laid
        self.put_terms()
        self._cue("ended", cause)

    def move_tags(self) -> None:
        if self._tags is not None:
            self._tags.move_to(self._system.front.actor)

    def put_terms(self) -> None:
        try:
            if self._lay_terms():
                keys = (each.attribute.casefold() for each in self.effect.modifiers)
                self._system.attributes.refresh(keys)
        except DependencyError as error:
            self.fail(error)

    def renumber(self, serials: Mapping[Application, int]) -> None:
        """Give its applications new places among all others. Refresh the attributes afterwards."""
        applications, self.applications = self.applications, Applications(self.effect.stack_limit)
        self._moved += self._laid
        self._lay_terms()
        for each in applications:
            each.serial = serials.get(each, each.serial)
        for each in sorted(applications, key=lambda each: each.serial):
            self._moved += self.applications.add(each)
        self._lay_terms()

    def _lay_terms(self) -> bool:
        """Have the lasting modifiers of those that count, and return whether the effect has any."""
        moved, self._moved = self._moved, []
        is_lasting = bool(self.effect.modifiers) and self.effect.period is None
        for each in moved if is_lasting else ():
            counts = self._force is not None and each in self.applications.counted
            if counts != (each in self._laid):
                self._laid ^= {each}
                self._system.attributes.change_terms(self._terms(each), +1 if counts else -1)
        return is_lasting

    def fail(self, error: BaseException) -> None:
        if not self.ended:
            scope = self.applications.oldest.scope
            report_on(self._system.actor, error, scope, f"effect {self.name}")
            self.remove()

    def execute(self, application: Application) -> None:
        """Change the bases by the modifiers of one application."""
        if self._system.actor.alive:
            self._cue("played", application.cause)
            self._system.attributes.change_bases(self._terms(application), application.cause)

    def _terms(self, application: Application) -> dict[str, list[Contribution]]:
        terms: dict[str, list[Contribution]] = {}
        for modifier, amount in zip(self.effect.modifiers, application.amounts, strict=True):
            term = Contribution(modifier.op, amount, (modifier.priority, application.serial))
            terms.setdefault(modifier.attribute.casefold(), []).append(term)
        return terms

    def _next_period(self) -> float:
        if self.effect.period is None:
            return math.inf
        return self.started + self._kernel.clock.span(self.effect.period * (self.periods + 1))

    def set_alarm(self) -> None:
        # With waiting abilities, not timers: a cooldown is over before that tick's input is read.
        schedule = self._kernel.extension(AbilityClock)
        if self._alarm is not None:
            schedule.cancel(self._alarm)
        due = math.inf if self.ended else min(self.expires, self._next_period())
        on_time = due > self.started
        self._alarm = None if due == math.inf else schedule.set(due, self._ring, catch_up=on_time)

    def _ring(self) -> None:
        if self._next_period() > self.expires:
            self.remove()
            return
        self.periods += 1
        self.set_alarm()
        for application in [*self.applications.counted]:
            if self._force is not None and application in self.applications:
                try:
                    application.scope.timed(self._ask_functions_again)(application)
                    application.scope.timed(self.execute)(application)
                except PLUGIN_ERRORS as error:
                    report_on(self._system.actor, error, application.scope, f"effect {self.name}")
                    self.remove()

    def _ask_functions_again(self, application: Application) -> None:
        for index, modifier in enumerate(self.effect.modifiers):
            if self.periods and callable(modifier.amount):
                application.amounts[index] = fixed_amount(modifier, application.cause)

    def _cue(self, phase: CuePhase, cause: Cause) -> None:
        for tag in as_tags(self.effect.cues):
            actor = self._system.front.actor
            self._kernel.extension(Cues).play(tag, actor, phase, cause.source, cause.amounts)
