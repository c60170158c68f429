"""An ability in the hands of one actor: whether it may start, and starting it."""

from __future__ import annotations

from typing import TYPE_CHECKING, get_args

from gamefeatures.abilities.ability import Ability, Outcome, Policy, Refusal
from gamefeatures.abilities.runs import Run
from gamefeatures.basics.errors import GameFeaturesError, did_you_mean
from gamefeatures.basics.scope import Scope
from gamefeatures.basics.tags import as_tags, spell, tag_key

if TYPE_CHECKING:
    from gamefeatures.abilities.system import Abilities


class Grant:
    scope: Scope

    def __init__(self, system: Abilities, ability: Ability, input_tag: str | None) -> None:
        _check(ability)
        self.system = system
        self.ability = ability
        self.name = ability.name or type(ability).__name__
        self.input = None if input_tag is None else tag_key(input_tag)
        self.run: Run | None = None
        self.latest_run: Run | None = None
        self.faulted = False

    def answers_to(self, name: str | type[Ability]) -> bool:
        if isinstance(name, type):
            return isinstance(self.ability, name)
        names = (self.name.casefold(), type(self.ability).__name__.casefold(), self.input)
        return name.casefold() in names

    def check(self) -> Outcome:
        ability, tags = self.ability, self.system._front
        if self.faulted or self.scope.closed:
            return Outcome(Refusal.FAULTED)
        if not (self.system._embodied or ability.survives_death):
            return Outcome(Refusal.NO_PAWN)
        if self.run is not None:
            return Outcome(Refusal.RUNNING)
        for tag in as_tags(ability.blocked_by):
            if tags._has_tag(tag):
                return Outcome(Refusal.BLOCKED, spell(tag))
        for tag in as_tags(ability.requires):
            if not tags._has_tag(tag):
                return Outcome(Refusal.MISSING_TAG, spell(tag))
        return Outcome()

    def start(self, *, repeating: bool = False) -> Outcome:
        """Start if allowed. A `repeating` run keeps the beat of the one before it."""
        outcome = self.check()
        if outcome:
            woke_at = self.latest_run.woke_at if repeating and self.latest_run else None
            self.run = self.latest_run = Run(self, woke_at)
            self.run.start()
        return outcome

    def stop(self) -> None:
        if self.run is not None:
            self.run.end()

    def run_ended(self) -> None:
        self.run = None


def _check(ability: Ability) -> None:
    if not isinstance(ability, Ability):
        raise GameFeaturesError(f"Expected an instance of an Ability subclass, got {ability!r}.")
    name, policies = type(ability).__name__, get_args(Policy)
    if ability._grant is not None and not ability._grant.scope.closed:
        raise GameFeaturesError(f"This {name} is already granted. Each grant needs its own.")
    if ability.policy not in policies:
        raise GameFeaturesError(
            f"The policy of {name} is {ability.policy!r}, not one of {', '.join(policies)}."
            + did_you_mean(str(ability.policy), policies)
        )
    for tags in (ability.grants, ability.blocked_by, ability.requires):
        for tag in as_tags(tags):
            spell(tag)
