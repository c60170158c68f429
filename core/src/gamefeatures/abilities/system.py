"""The abilities, attributes and effects of one actor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from gamefeatures.abilities.ability import Ability, Relationship
from gamefeatures.abilities.active_effects import ActiveEffect
from gamefeatures.abilities.amounts import Cause
from gamefeatures.abilities.attribute_store import AttributeStore
from gamefeatures.abilities.attributes import Attribute, AttributeChanged, Contribution
from gamefeatures.abilities.effect_store import EffectStore
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.grants import Grant
from gamefeatures.abilities.outcomes import Outcome
from gamefeatures.abilities.saved_state import capture_abilities, restore_abilities
from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.kernel.base.errors import NotFoundError, did_you_mean
from gamefeatures.kernel.base.listeners import Listeners
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.prototypes import copier
from gamefeatures.kernel.data.tags import as_tags
from gamefeatures.kernel.state.capture import Capture, Record
from gamefeatures.kernel.state.restore import Restoration
from gamefeatures.kernel.world.actor import Actor, extension, is_replica, reporter
from gamefeatures.kernel.world.origins import Maker

A = TypeVar("A", bound=Ability)


class Abilities:
    """An actor's abilities, attributes and effects. A pawn's include its player's state's."""

    def __init__(self, actor: Actor) -> None:
        self.actor: Actor = actor
        self._grants: dict[int, Grant] = {}
        self._attributes = AttributeStore(self)
        self._effects = EffectStore(self)
        self._relationships: tuple[Relationship, ...] = ()
        self._tag_listeners = Listeners(reporter(actor))
        actor.tags.observer = self._tags_changed
        self._needs_pawn = False
        # While a player has a pawn, the state's system and the pawn's point at each other.
        self._pawn: Abilities | None = None
        self._state: Abilities | None = None
        self._due: dict[Grant, None] = {}
        """Those that start on spawn, once the actor is in play."""

    @classmethod
    def of(cls, actor: Actor) -> Abilities:
        """Return the abilities of any actor. For a pawn this is `pawn.abilities`."""
        return extension(actor, cls)

    def grant(
        self, scope: Scope, ability: A, *, input: str | None = None, level: int | None = None
    ) -> A:
        """Give an ability until `scope` or the actor ends, which also cancels it. Returns it."""
        if isinstance(ability, Ability) and not ability._is_granted_:
            ability.input = ability.input if input is None else input
            ability.level = ability.level if level is None else level
        with self.actor.world.kernel.activity:
            self._give(scope, ability)
        return ability

    def grant_set(self, scope: Scope, ability_set: AbilitySet | str) -> None:
        """Give all of a set, or of the file with this id. If part of it fails, none is given."""
        if isinstance(ability_set, str):
            ability_set = self.actor.world.data(ability_set, AbilitySet)
        whole = scope.child(until=self.actor.scope)
        try:
            if ability_set.attributes:
                self._attributes.add(whole, ability_set.attributes)
            for ability in ability_set.abilities:
                if not whole.closed:  # What came before may have ended the actor.
                    self.grant(whole, copier(ability)())
            for effect in ability_set.effects:
                if not whole.closed:
                    self.apply(whole, effect, source=self._front.actor)
        except BaseException:
            whole.close()
            raise

    def start(self, name: str | type[Ability]) -> Outcome:
        """Start an ability by name, input tag or class. A refusal is returned with its reason."""
        with self.actor.world.kernel.activity:
            outcomes = [grant.start() for grant in self._named(name)]
        return next(filter(None, outcomes), outcomes[0])

    def can_start(self, name: str | type[Ability]) -> Outcome:
        """Return what `start` would, and change nothing."""
        outcomes = [grant.check() for grant in self._named(name)]
        return next(filter(None, outcomes), outcomes[0])

    def stop(self, name: str | type[Ability]) -> None:
        """Cancel an ability if it is running."""
        with self.actor.world.kernel.activity:
            for grant in self._named(name):
                grant.stop()

    def add_attributes(self, scope: Scope, /, **attributes: float | Attribute) -> None:
        """Have attributes until `scope` or the actor ends. Owners of an equal one share it."""
        self._attributes.add(scope, attributes)

    def value(self, name: str, default: float | None = None) -> float:
        """Return an attribute's current value; or, if it is missing, `default` or a KeyError."""
        values = self._attributes.values
        if (value := values.get(name.casefold(), default)) is None:
            hint = did_you_mean(name, values)
            raise NotFoundError(f'{self.actor!r} has no attribute "{name}".{hint}')
        return value

    def base(self, name: str, default: float | None = None) -> float:
        """Return an attribute's value without its lasting modifiers."""
        if name.casefold() not in self._attributes.values:
            return self.value(name, default)
        return self._attributes.sheet().base(name.casefold())

    def set_base(self, name: str, value: float) -> None:
        """Set an attribute's base, within its limits."""
        if not is_replica(self.actor):
            self.value(name)
            self._attributes.change_bases(
                {name.casefold(): [Contribution("override", value)]}, None
            )

    def on_change(
        self, scope: Scope, name: str, listener: Callable[[AttributeChanged], object]
    ) -> None:
        """Hear each change of an attribute's current value."""
        self._attributes.listen(scope, name, listener)

    def apply(
        self,
        scope: Scope,
        effect: Effect | str,
        *,
        source: Actor | None = None,
        level: int = 1,
        amounts: Mapping[str, float] | None = None,
    ) -> ActiveEffect | None:
        """Apply an effect, or the file with this id. Returns None if tags or immunity keep it out.

        A lasting one ends early with `scope` or the actor. Changes to a base are history, and stay.
        On a client, a replicated actor gets none: their results come from the server.
        """
        if is_replica(self.actor):
            return None
        cause = Cause(lambda: self._front.actor, source, level, dict(amounts or {}))
        with self.actor.world.kernel.activity:
            return self._effects.apply(scope, effect, cause)

    def remove_effects(self, tag: str) -> None:
        """End every effect that has or grants a tag, or one of its descendants."""
        self._effects.remove(as_tags(tag))

    @property
    def attributes(self) -> dict[str, float]:
        """The current value of each attribute, by its name in lower case."""
        return dict(sorted(self._attributes.values.items()))

    @property
    def effects(self) -> list[ActiveEffect]:
        """The lasting effects, suspended ones included."""
        return [effect for system in self._pair() for effect in system._effects.active]

    @property
    def stored_bases(self) -> dict[str, float]:
        """The bases of this actor's own attributes, by declared name, before limits apply."""
        return {entry.name: entry.base for entry in self._attributes.entries.values()}

    def capture(self, capture: Capture) -> Record:
        return capture_abilities(self, capture)

    def restore(self, data: Record | None, restoration: Restoration) -> None:
        restore_abilities(self, data or {}, restoration)

    def __iter__(self) -> Iterator[Ability]:
        return iter([grant.ability for grant in self._all_grants()])

    def __contains__(self, name: str | type[Ability]) -> bool:
        return any(grant.answers_to(name) for grant in self._all_grants())

    @property
    def _front(self) -> Abilities:
        """The system of the actor that acts: the pawn's, if this is a player's state with one."""
        return self._pawn or self

    @property
    def _has_live_pawn(self) -> bool:
        return self._front.actor.alive and not (self._needs_pawn and self._pawn is None)

    def _give(self, scope: Scope, ability: Ability) -> None:
        grant = Grant(self, ability)
        grant.scope = scope.child(until=self.actor.scope)
        what = f"{grant.name} on {type(self.actor).__name__}"
        grant.scope.record("ability", what, lambda: self._grants.pop(id(grant)))
        self._grants[id(grant)] = ability._grant_ = grant
        grant.listen_for_events()
        if ability.policy == "on_spawn":
            self._front._start_when_in_play([grant])

    def _pair(self) -> tuple[Abilities, ...]:
        """Return the systems that act as one: the pawn's, then its player's state's."""
        front = self._front
        return (front, front._state) if front._state else (front,)

    def _all_grants(self) -> list[Grant]:
        return [grant for system in self._pair() for grant in system._grants.values()]

    def _tags_changed(self) -> None:
        for system in self._pair():
            system._effects.settle()
            system._tag_listeners.notify()

    def _named(self, name: str | type[Ability]) -> list[Grant]:
        grants = self._all_grants()
        if found := [grant for grant in grants if grant.answers_to(name)]:
            return found
        name = name if isinstance(name, str) else name.__name__
        hint = did_you_mean(name, (grant.name for grant in grants))
        raise NotFoundError(f'{self.actor!r} has no ability "{name}".{hint}')

    def _has_tag(self, tag: str) -> bool:
        return any(system.actor.tags.has(tag) for system in self._pair())

    def _link(self, pawn: Abilities | None) -> None:
        """Make this player's state act through a pawn, or through none."""
        former, self._pawn = self._pawn, pawn
        if former is not None:
            former._state = None
        if pawn is not None:
            pawn._state = self
        for grant in list(self._grants.values()):
            if grant.run is not None:
                grant.run.grant_tags()
        for effect in list(self._effects.active):
            effect._move_tags()
        for system in filter(None, (former, self)):
            system._attributes.refresh()
            system._tags_changed()
        if pawn is not None:
            pawn._start_when_in_play(self._all_grants())

    def _stop_for_death(self) -> None:
        running = [grant.run for grant in self._all_grants() if not grant.ability.survives_death]
        for run in filter(None, reversed(running)):
            run.end()

    def _start_when_in_play(self, grants: list[Grant]) -> None:
        if is_replica(self.actor):
            return
        kernel = self.actor.world.kernel

        def start(grant: Grant) -> None:
            if self._has_live_pawn and grant in self._all_grants() and grant.run is None:
                # It starts again whenever it is granted again, so what it makes is declared.
                maker = Maker(f"ability {grant.name}", grant.scope, self.actor)
                kernel.origins.run(maker, grant.start)

        waiting = [each for each in grants if each.ability.policy == "on_spawn"]
        for grant in (each for each in waiting if each not in self._due):
            self._due[grant] = None
        if waiting:
            kernel.actors.when_playing(self.actor, partial(self._start_due, start))

    def _start_due(self, start: Callable[[Grant], None]) -> None:
        due, self._due = self._due, {}
        for grant in [each for each in self._all_grants() if each in due]:
            start(grant)

    def _handle(self, held: Sequence[str], pressed: Sequence[str], released: Sequence[str]) -> None:
        """Apply one tick's input: held, pressed, start, released."""
        grants = self._all_grants()

        def tell(keys: Iterable[str], pressed: bool) -> None:
            for key in keys:
                for run in filter(None, [grant.run for grant in grants]):
                    run.hear(key, pressed)

        # A tag that is held again was released before it was pressed.
        tell((key for key in released if key in held), pressed=False)
        idle = [grant for grant in grants if grant.run is None]
        tell(pressed, pressed=True)
        for grant in idle:
            policy, is_new = grant.ability.policy, grant.input in pressed
            is_held = policy == "while_held" and grant.input in held
            if (is_held or (is_new and policy != "on_spawn")) and not grant.scope.closed:
                grant.start(repeating=not is_new)
        tell((key for key in released if key not in held), pressed=False)
