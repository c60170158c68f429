"""`Abilities`: the public handle on an actor's ability system."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from gamefeatures.abilities.ability import Ability, is_granted
from gamefeatures.abilities.active_effects import ActiveEffect
from gamefeatures.abilities.amounts import Cause
from gamefeatures.abilities.attributes import Attribute, AttributeChanged
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.outcomes import Outcome
from gamefeatures.abilities.saved_state import capture_abilities, restore_abilities
from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.abilities.system import AbilitySystem
from gamefeatures.abilities.terms import Contribution
from gamefeatures.kernel.base.errors import NotFoundError, did_you_mean
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.prototypes import copier
from gamefeatures.kernel.data.tags import as_tags
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.kernel.state.records import Record
from gamefeatures.kernel.state.restore import Restoration
from gamefeatures.kernel.world.actor import Actor, extension, is_replica

A = TypeVar("A", bound=Ability)


class Abilities:
    """An actor's abilities, attributes and effects. A pawn's include its player's state's."""

    def __init__(self, system: AbilitySystem) -> None:
        """:meta private:"""
        self.actor: Actor = system.actor
        """The actor that these belong to."""
        self._system = system

    @classmethod
    def of(cls, actor: Actor) -> Abilities:
        """Return the abilities of any actor. For a pawn this is `pawn.abilities`."""
        return system_of(actor).handle

    def grant(
        self, scope: Scope, ability: A, *, input: str | None = None, level: int | None = None
    ) -> A:
        """Grant an ability until `scope` or the actor ends, and return it.

        If it is running then, it is cancelled. `input` and `level` replace the ability's own.
        """
        if isinstance(ability, Ability) and not is_granted(ability):
            ability.input = ability.input if input is None else input
            ability.level = ability.level if level is None else level
        with self.actor.world.kernel.activity:
            self._system.grant(scope, ability)
        return ability

    def grant_set(self, scope: Scope, ability_set: AbilitySet | str) -> None:
        """Grant an ability set, or the file with this id. If a part fails, nothing is granted."""
        if isinstance(ability_set, str):
            ability_set = self.actor.world.data(ability_set, AbilitySet)
        whole = scope.child(until=self.actor.scope)
        try:
            if ability_set.attributes:
                self._system.attributes.add(whole, ability_set.attributes)
            for ability in ability_set.abilities:
                if not whole.closed:  # What came before may have ended the actor.
                    self.grant(whole, copier(ability)())
            for effect in ability_set.effects:
                if not whole.closed:
                    self.apply(whole, effect, source=self._system.front.actor)
        except BaseException:
            whole.close()
            raise

    def start(self, name: str | type[Ability]) -> Outcome:
        """Start an ability by name, input tag or class. A refusal is returned with its reason."""
        with self.actor.world.kernel.activity:
            outcomes = [grant.start() for grant in self._system.named(name)]
        return next(filter(None, outcomes), outcomes[0])

    def can_start(self, name: str | type[Ability]) -> Outcome:
        """Return what `start` would return, without starting anything."""
        outcomes = [grant.check() for grant in self._system.named(name)]
        return next(filter(None, outcomes), outcomes[0])

    def stop(self, name: str | type[Ability]) -> None:
        """Cancel an ability if it is running."""
        with self.actor.world.kernel.activity:
            for grant in self._system.named(name):
                grant.stop()

    def add_attributes(self, scope: Scope, /, **attributes: float | Attribute) -> None:
        """Add attributes until `scope` or the actor ends.

        Two owners may add equal attributes, and then share them. An unequal one is refused.
        """
        self._system.attributes.add(scope, attributes)

    def value(self, name: str, default: float | None = None) -> float:
        """Return an attribute's current value.

        If the actor lacks it, return `default`. Without a default, raise a KeyError.
        """
        values = self._system.attributes.values
        if (value := values.get(name.casefold(), default)) is None:
            hint = did_you_mean(name, values)
            raise NotFoundError(f'{self.actor!r} has no attribute "{name}".{hint}')
        return value

    def base(self, name: str, default: float | None = None) -> float:
        """Return an attribute's value without its lasting modifiers."""
        store, key = self._system.attributes, name.casefold()
        return store.calculator().base(key) if key in store.values else self.value(name, default)

    def set_base(self, name: str, value: float) -> None:
        """Set an attribute's base, within its limits."""
        if not is_replica(self.actor):
            self.value(name)
            terms = {name.casefold(): [Contribution("override", value)]}
            self._system.attributes.change_bases(terms, None)

    def on_change(
        self, scope: Scope, name: str, listener: Callable[[AttributeChanged], object]
    ) -> None:
        """Call `listener` after each change of an attribute's value, until `scope` closes."""
        self._system.attributes.listen(scope, name, listener)

    def apply(
        self,
        scope: Scope,
        effect: Effect | str,
        *,
        source: Actor | None = None,
        level: int = 1,
        amounts: Mapping[str, float] | None = None,
    ) -> ActiveEffect | None:
        """Apply an effect, or the file with this id. Return None if tags or immunity keep it out.

        A lasting effect ends early with `scope` or the actor, but what it has done to a base stays.
        `source`, `level` and `amounts` are what its amounts are worked out from. On a client, a
        replicated actor gets no effect, since the results come from the server.
        """
        if is_replica(self.actor):
            return None
        cause = Cause(self._system, source, level, dict(amounts or {}))
        with self.actor.world.kernel.activity:
            stack = self._system.effects.apply(scope, effect, cause)
        return stack.handle if stack else None

    def remove_effects(self, tag: str) -> None:
        """End every effect that has or grants a tag, or one of its descendants."""
        self._system.effects.remove(as_tags(tag))

    @property
    def attributes(self) -> dict[str, float]:
        """The current value of each attribute, by its name in lower case."""
        return dict(sorted(self._system.attributes.values.items()))

    @property
    def effects(self) -> list[ActiveEffect]:
        """The lasting effects, suspended ones included."""
        return [each.handle for each in self._system.all_effects()]

    @property
    def stored_bases(self) -> dict[str, float]:
        """The bases of this actor's own attributes, by declared name, before limits apply."""
        return {entry.name: entry.base for entry in self._system.attributes.entries.values()}

    def __iter__(self) -> Iterator[Ability]:
        """Iterate over the abilities that have been granted."""
        return iter([grant.ability for grant in self._system.all_grants()])

    def __contains__(self, name: str | type[Ability]) -> bool:
        """Return whether an ability with this name, input tag or class has been granted."""
        return any(grant.answers_to(name) for grant in self._system.all_grants())


class AbilitiesExtension:
    """What the kernel holds of this layer for one actor, and captures and restores."""

    state_name = "abilities"

    def __init__(self, actor: Actor) -> None:
        self.system = AbilitySystem(actor, Abilities, saved_as=AbilitiesExtension)

    def capture(self, capture: Capture) -> list[Record]:
        return capture_abilities(self.system, capture)

    def restore(self, data: list[Record], restoration: Restoration) -> None:
        restore_abilities(self.system, data, restoration)


def system_of(actor: Actor) -> AbilitySystem:
    return existing_system(actor) or extension(actor, AbilitiesExtension).system


def existing_system(actor: Actor) -> AbilitySystem | None:
    found: AbilitiesExtension | None = (actor._extensions_ or {}).get(AbilitiesExtension)
    return found.system if found else None


def has_system(actor: Actor) -> bool:
    return existing_system(actor) is not None
