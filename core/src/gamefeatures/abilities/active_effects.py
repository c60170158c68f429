"""An effect on an actor, from its application to its end."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gamefeatures.abilities.amounts import Cause, FromAttribute, evaluate
from gamefeatures.abilities.attributes import Contribution, DependencyError
from gamefeatures.abilities.carried_tags import CarriedTags
from gamefeatures.abilities.cues import CuePhase, Cues
from gamefeatures.abilities.effects import Effect, Modifier
from gamefeatures.abilities.waits import AbilityClock
from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, DataError
from gamefeatures.kernel.base.scope import Scope, UndoStep
from gamefeatures.kernel.data.prototypes import copier
from gamefeatures.kernel.data.tags import any_under, as_tags
from gamefeatures.kernel.time.clock import Alarm
from gamefeatures.kernel.world.actor import report_on
from gamefeatures.kernel.world.origins import Origin

if TYPE_CHECKING:
    from gamefeatures.abilities.system import Abilities


@dataclass(eq=False)
class Application:
    """One call of `apply`: one layer of a stack, with its own owner and amounts."""

    scope: Scope
    cause: Cause
    serial: int
    amounts: list[float | FromAttribute]
    step: UndoStep | None = None
    expires: float = math.inf
    origin: Origin | None = None

    @classmethod
    def of(cls, effect: Effect, scope: Scope, cause: Cause, serial: int) -> Application:
        return cls(scope, cause, serial, [_settled(each, cause) for each in effect.modifiers])


class ActiveEffect:
    """What `apply` returns, and `abilities.effects` lists. An instant one has already ended."""

    def __init__(self, system: Abilities, effect: Effect, effect_id: str | None) -> None:
        self.effect: Effect = effect
        self.id: str | None = effect_id
        """The id of its file, if it was applied by id."""
        self._system = system
        self._world = system.actor.world
        self._source_id: int | None = None
        self._applications: list[Application] = []
        self._life: Scope | None = None
        self._force: Scope | None = None
        """Open while the effect is not suspended."""
        self._tags: CarriedTags | None = None
        self._alarm: Alarm | None = None
        self._started = 0.0
        self._periods = 0

    @property
    def ended(self) -> bool:
        """Whether it has expired or been removed."""
        return not self._applications

    @property
    def suspended(self) -> bool:
        """Whether `active_if` holds it back."""
        return not self.ended and self._force is None

    @property
    def stacks(self) -> int:
        """How many applications count."""
        return len(self._counted())

    @property
    def remaining(self) -> float:
        """Seconds until it expires."""
        clock = self._world.kernel.clock
        return 0.0 if self.ended else max(0.0, clock.seconds(self._expires - clock.now))

    def remove(self) -> None:
        """End it now, with all its stacks."""
        applications, self._applications = self._applications, []
        for application in reversed(applications):
            if application.step is not None:
                application.step.end()
        self._end()

    def __repr__(self) -> str:
        return f"<effect {self._name}, {self.stacks} stacks, {self.remaining:g} s left>"

    @property
    def _name(self) -> str:
        return self.id or next(iter((*as_tags(self.effect.tags), *as_tags(self.effect.grants))), "")

    @property
    def _expires(self) -> float:
        return self._applications[-1].expires

    def _matches(self, tags: Iterable[str]) -> bool:
        return any_under((*as_tags(self.effect.tags), *as_tags(self.effect.grants)), tags)

    def _add(
        self, application: Application, seconds: float, start: float, again: bool = False
    ) -> None:
        """Begin, or add to the stack. `start` is the moment from which the duration counts."""
        scope, effect, actor, first = application.scope, self.effect, self._system.actor, self.ended
        what = f"{self._name} on {type(actor).__name__}".strip()
        application.origin = self._world.kernel.origins.claim(f"effect {self._name}")
        application.step = scope.record(
            "effect", what, lambda: self._drop(application), actor.scope
        )
        application.expires = start + self._world.kernel.clock.span(seconds)
        if not (first or effect.refresh):
            application.expires = min(application.expires, self._expires)
        self._applications.append(application)
        if first:
            self._started = start
            self._life = actor.scope.child()
            self._life.hand_to(scope.feature)
            self._system._effects.active.append(self)
        self._set_alarm()
        # Layers over the limit wait their turn, but one owner never needs more than fill it.
        own = [each for each in self._applications if each.scope is scope]
        if effect.stack_limit is not None and len(own) > effect.stack_limit and own[0].step:
            own[0].step.end()
        if first:
            self._follow_tags()
        else:
            self._put_terms()
        if (
            effect.tick_on_application
            and self._force is not None
            and application.step
            and not again
        ):
            self._execute([application])

    def _drop(self, application: Application) -> None:
        self._world.kernel.origins.ended(application.origin, application.scope)
        if application not in self._applications:
            return
        self._applications.remove(application)
        if self._life is None or self.ended or self._expires < self._world.kernel.clock.now:
            self.remove()  # What is left had lasted only through the refresh of what has gone.
        else:
            self._life.hand_to(self._applications[0].scope.feature)
            self._set_alarm()
            self._put_terms()

    def _end(self) -> None:
        life, self._life = self._life, None
        if life is not None:
            self._system._effects.active.remove(self)
            self._set_alarm()
            self._world.kernel.faults.close(life, self._system.actor)

    def _follow_tags(self) -> bool:
        """Come into force or be suspended, as the tags now say. Return whether that changed."""
        query = self.effect.active_if
        wanted = query is None or query.holds(self._has_from_others)
        if self._life is None or self._life.closed or wanted == (self._force is not None):
            return False
        if self._force is not None:
            self._world.kernel.faults.close(self._force, self._system.actor)
            return True
        force = self._force = self._life.child()
        cause = self._applications[-1].cause
        force.record("in force", self._name, lambda: self._leave_force(cause))
        self._tags = CarriedTags(force, self.effect.grants)
        self._cue("started", cause)
        self._put_terms()
        self._move_tags()
        for ability in self.effect.abilities:
            if not force.closed and self._system.actor.alive:
                self._system._give(force, copier(ability)())
        return True

    def _has_from_others(self, tag: str) -> bool:
        """Ask for a tag without counting the effect's own, or it could keep itself in force."""
        held = sum(system.actor.tags.count(tag) for system in self._system._pair())
        return held > (self._tags.count(tag) if self._tags else 0)

    def _leave_force(self, cause: Cause) -> None:
        self._force = self._tags = None
        self._put_terms()
        self._cue("ended", cause)

    def _move_tags(self) -> None:
        if self._tags is not None:
            self._tags.move_to(self._system._front.actor)

    def _put_terms(self) -> None:
        if self.effect.modifiers and self.effect.period is None:
            counted = self._counted() if self._force is not None else []
            try:
                self._system._attributes.put_terms(self, self._terms(counted))
            except DependencyError as error:
                self._fail(error)

    def _fail(self, error: BaseException) -> None:
        if not self.ended:
            scope = self._applications[0].scope
            report_on(self._system.actor, error, scope, f"effect {self._name}")
            self.remove()

    def _execute(self, applications: list[Application]) -> None:
        """Change the bases, once for each layer."""
        for application in applications:
            if self._system.actor.alive:
                self._cue("played", application.cause)
                self._system._attributes.change_bases(self._terms([application]), application.cause)

    def _terms(self, applications: list[Application]) -> dict[str, list[Contribution]]:
        terms: dict[str, list[Contribution]] = {}
        for application in applications:
            for modifier, amount in zip(self.effect.modifiers, application.amounts, strict=True):
                term = Contribution(modifier.op, amount, (modifier.priority, application.serial))
                terms.setdefault(modifier.attribute.casefold(), []).append(term)
        return terms

    def _counted(self) -> list[Application]:
        return self._applications[-(self.effect.stack_limit or 0) :]

    def _next_period(self) -> float:
        if self.effect.period is None:
            return math.inf
        return self._started + self._world.kernel.clock.span(
            self.effect.period * (self._periods + 1)
        )

    def _set_alarm(self) -> None:
        # With waiting abilities, not timers: a cooldown is over before that tick's input is read.
        schedule = self._world.kernel.extension(AbilityClock)
        if self._alarm is not None:
            schedule.cancel(self._alarm)
        due = math.inf if self.ended else min(self._expires, self._next_period())
        on_time = due > self._started
        self._alarm = None if due == math.inf else schedule.set(due, self._ring, catch_up=on_time)

    def _ring(self) -> None:
        if self._next_period() > self._expires:
            self.remove()
            return
        self._periods += 1
        self._set_alarm()
        for application in self._counted():
            if self._force is not None and application in self._applications:
                try:
                    self._ask_functions_again(application)
                    self._execute([application])
                except PLUGIN_ERRORS as error:
                    report_on(self._system.actor, error, application.scope, f"effect {self._name}")
                    self.remove()

    def _ask_functions_again(self, application: Application) -> None:
        for index, modifier in enumerate(self.effect.modifiers):
            if self._periods and callable(modifier.amount):
                application.amounts[index] = _settled(modifier, application.cause)

    def _cue(self, phase: CuePhase, cause: Cause) -> None:
        for tag in as_tags(self.effect.cues):
            actor = self._system._front.actor
            self._world.kernel.extension(Cues).play(tag, actor, phase, cause.source, cause.amounts)


def _settled(modifier: Modifier, cause: Cause) -> float | FromAttribute:
    """Work out a modifier's amount, unless it follows an attribute of the target itself."""
    amount = modifier.amount
    if isinstance(amount, FromAttribute) and (
        amount.of == "target" or cause.source is cause.target
    ):
        return amount
    if not math.isfinite(value := evaluate(amount, cause)):
        raise DataError(f'The amount for "{modifier.attribute}" must be finite, not {value}.')
    return value
