"""An ability that one actor was given: whether it may start, and starting it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from gamefeatures.abilities.ability import Ability, AbilityRefused, check_grantable, set_grant
from gamefeatures.abilities.costs import CostAndCooldown
from gamefeatures.abilities.outcomes import ALLOWED, Outcome, Refusal
from gamefeatures.abilities.runs import Run
from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import any_under, as_tags, check_tag, tag_key
from gamefeatures.kernel.world.actor import is_replica, report_on

if TYPE_CHECKING:
    from gamefeatures.abilities.system import AbilitySystem

Relation = Literal["blocks", "cancels", "blocked_by", "requires"]


class Grant:
    """One ability that was given to one actor, with its costs and its current run."""

    def __init__(self, system: AbilitySystem, ability: Ability, scope: Scope) -> None:
        check_grantable(ability)
        self.system = system
        self.ability = ability
        self.name = ability.name or type(ability).__name__
        self.input = None if ability.input is None else tag_key(ability.input)
        self.run: Run | None = None
        self.latest_run: Run | None = None
        self.faulted = False
        self._costs = CostAndCooldown(self)
        self._identity = (*as_tags(ability.tags), *as_tags(ability.grants))
        self.scope = scope.child(until=system.actor.scope)

    def answers_to(self, name: str | type[Ability]) -> bool:
        if isinstance(name, type):
            return isinstance(self.ability, name)
        names = (self.name.casefold(), type(self.ability).__name__.casefold(), self.input)
        return name.casefold() in names

    def begin(self) -> None:
        """Tell the ability of its grant, and listen for the events that start and stop it."""
        ability, world = self.ability, self.system.actor.world
        set_grant(ability, self)

        def start(event: object) -> None:
            if ability.accepts(event) and not is_replica(ability.actor):
                self.start(trigger=event)

        def stop(event: object) -> None:
            if self.run is not None and self.run.trigger is not event and ability.accepts(event):
                self.stop()

        for event_type, listener in ((ability.started_by, start), (ability.stopped_by, stop)):
            if event_type is not None:
                world.kernel.events.listen(self.scope, event_type, listener)

    def check(self) -> Outcome:
        if self.faulted or self.scope.closed:
            return Outcome(Refusal.FAULTED)
        if not (self.system.has_live_pawn or self.ability.survives_death):
            return Outcome(Refusal.NO_PAWN)
        if self.run is not None:
            return Outcome(Refusal.RUNNING)
        return self._check_costs() and self._check_tags_and_group()

    def start(self, *, repeating: bool = False, trigger: object = None) -> Outcome:
        """Start if allowed. A `repeating` run keeps the beat of the one before it."""
        outcome = self.check()
        if outcome:
            woke_at = self.latest_run.woke_at if repeating and self.latest_run else None
            run = self.run = self.latest_run = Run(self, woke_at, trigger, repeating)
            self.system.portrait = None
            if self._identity or self.ability.blocks or self.ability.group == "blocking":
                self.system.obstructing.add(self)  # A relationship may give it `blocks`.
            if self.ability.commit_on_start:
                self._pay(run)
            if self.run is run:
                self._cancel_rivals()
            run.start()
        elif not (
            repeating or outcome.reason is Refusal.RUNNING or type(trigger) is AbilityRefused
        ):
            self.ability.world.emit(AbilityRefused(self.ability.actor, self.ability, outcome))
        return outcome

    def commit(self, run: Run) -> Outcome:
        if self.run is not run and not run.paid:
            return Outcome(Refusal.BLOCKED, "its cancellation")
        outcome = ALLOWED if run.paid else self._check_costs()
        if outcome and not run.paid:
            self._pay(run)
        return Outcome(Refusal.FAULTED) if self.faulted else outcome

    def stop(self) -> None:
        if self.run is not None:
            self.run.end()

    def run_ended(self) -> None:
        self.run = self.system.portrait = None
        self.system.obstructing.discard(self)

    def _related(self, relation: Relation) -> list[str]:
        """Return the ability's own tags of one relation, and those that relationships add."""
        rules = [rule for system in self.system.linked() for rule in system.relationships]
        holders = [self.ability, *(r for r in rules if any_under(self._identity, [r.tag]))]
        return [tag for holder in holders for tag in as_tags(getattr(holder, relation))]

    def _check_costs(self) -> Outcome:
        try:
            return self._costs.check()
        except PLUGIN_ERRORS as error:
            self.faulted = True
            report_on(self.ability.actor, error, self.scope, f"the cost of {self.name}")
            return Outcome(Refusal.FAULTED)

    def _check_tags_and_group(self) -> Outcome:
        running = self.system.in_order(
            [e for each in self.system.linked() for e in each.obstructing]
        )
        for tag in self._related("blocked_by"):
            if self.system.has_tag(tag):
                return Outcome(Refusal.BLOCKED, check_tag(tag))
        for other in running:
            if any_under(self._identity, other._related("blocks")):
                return Outcome(Refusal.BLOCKED, other.name)
        for tag in self._related("requires"):
            if not self.system.has_tag(tag):
                return Outcome(Refusal.MISSING_TAG, check_tag(tag))
        for other in running if self.ability.group != "independent" else ():
            if other.ability.group == "blocking":
                return Outcome(Refusal.GROUP, other.name)
        return ALLOWED

    def _cancel_rivals(self) -> None:
        cancels, exclusive = self._related("cancels"), self.ability.group != "independent"
        for other in self.system.all_grants() if cancels or exclusive else ():
            replaced = exclusive and other.ability.group == "replaceable"
            if other is not self and (replaced or any_under(other._identity, cancels)):
                other.stop()

    def _pay(self, run: Run) -> None:
        if self.run is run:
            run.paid = True
            try:
                self._costs.pay(run.repeating)
            except PLUGIN_ERRORS as error:
                run.fail(error, f"the cost of {self.name}")
