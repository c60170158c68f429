"""What starting an ability costs: attributes, custom costs and the cooldown."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gamefeatures.abilities.amounts import Cause, Extent, check_extent, evaluate
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.outcomes import ALLOWED, Outcome, Refusal
from gamefeatures.abilities.terms import Contribution
from gamefeatures.kernel.data.tags import any_under, as_tags, check_tag
from gamefeatures.kernel.time.clock import MICROSECONDS
from gamefeatures.kernel.world.actor import is_replica

if TYPE_CHECKING:
    from gamefeatures.abilities.grants import Grant

# Three payments of 0.1 must empty 0.3, which floating point alone would refuse.
_SLACK = 1e-9


class CostAndCooldown:
    """The costs and the cooldown of one granted ability."""

    def __init__(self, grant: Grant) -> None:
        ability = grant.ability
        self._grant = grant
        self._tag = check_tag(ability.cooldown_tag or "Cooldown." + re.sub(r"\W", "_", grant.name))
        self._cooled_at = 0.0

    def check(self) -> Outcome:
        ability, system = self._grant.ability, self._grant.system
        if (ability.cooldown or ability.cooldown_tag) and system.has_tag(self._tag):
            timed = (
                e
                for e in system.effects.having(self._tag)
                if any_under(as_tags(e.effect.grants), [self._tag])
            )
            seconds = max((each.remaining for each in timed), default=0.0)
            return Outcome(Refusal.COOLDOWN, self._tag, seconds)
        for name, amount in ability.cost.items():
            if self._spendable(name) < self._evaluate(amount, "cost") - _SLACK:
                return Outcome(Refusal.COST, name)
        for cost in ability.custom_costs:
            if not cost.can_pay(ability):
                return Outcome(Refusal.COST, cost.name or type(cost).__name__)
        return ALLOWED

    def pay(self, repeating: bool) -> None:
        grant, cause = self._grant, self._cause()
        ability, system = grant.ability, grant.system
        seconds, terms = self._evaluate(ability.cooldown, "cooldown"), {}
        for name, amount in ability.cost.items():
            left = system.handle.base(name, 0.0) - self._evaluate(amount, "cost")
            terms[name.casefold()] = [Contribution("override", left if abs(left) > _SLACK else 0.0)]
        if terms:
            system.attributes.change_bases(terms, cause)
        # Not the grant's scope, or putting a weapon away would end its cooldown.
        home = grant.scope.feature.scope
        if seconds and not home.closed:
            clock = system.actor.world.kernel.clock
            # A held ability starts its next cooldown from when the last was due, to keep its beat.
            on_the_beat = repeating and clock.now - MICROSECONDS < self._cooled_at <= clock.now
            start = self._cooled_at if on_the_beat else clock.now
            self._cooled_at = start + clock.span(seconds)
            cooldown = Effect(duration=seconds, grants=(self._tag,))
            system.effects.apply(home, cooldown, cause, start)
        for cost in ability.custom_costs:
            cost.pay(ability)
        for effect in ability.applies:
            if not (grant.scope.closed or is_replica(system.actor)):
                system.front.effects.apply(grant.scope, effect, cause)

    def _spendable(self, name: str) -> float:
        store, key = self._grant.system.attributes, name.casefold()
        if key not in store.values:
            return 0.0
        calculator = store.calculator()
        floor = max(0.0, calculator.limits(key)[0])
        # Paying changes the base, so what only a lasting modifier lends cannot be spent.
        return min(calculator.base(key), store.values[key]) - floor

    def _evaluate(self, amount: Extent, what: str) -> float:
        value = amount if isinstance(amount, int | float) else evaluate(amount, self._cause())
        check_extent(value, what)
        return value

    def _cause(self) -> Cause:
        system = self._grant.system
        return Cause(system, system.front.actor, self._grant.ability.level, {})
