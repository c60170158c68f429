"""One actor's grants, attributes and effects, and their link to its player's state's."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from gamefeatures.abilities.ability import Ability, Relationship
from gamefeatures.abilities.attribute_store import AttributeStore
from gamefeatures.abilities.effect_stack import EffectStack
from gamefeatures.abilities.effect_store import EffectStore
from gamefeatures.abilities.grants import Grant
from gamefeatures.kernel.base.errors import NotFoundError, did_you_mean
from gamefeatures.kernel.base.listeners import Listeners
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Actor, is_replica, reporter
from gamefeatures.kernel.world.origins import Maker

if TYPE_CHECKING:
    from gamefeatures.abilities.handle import Abilities


class AbilitySystem:
    """The workings behind an actor's `Abilities`.

    While a player has a pawn, the pawn's system and the player state's are linked, and act as one.
    """

    def __init__(
        self, actor: Actor, make_handle: Callable[[AbilitySystem], Abilities], saved_as: type
    ) -> None:
        self.actor = actor
        self.handle = make_handle(self)
        self.grants: dict[Grant, int] = {}
        """Oldest first, each with its number in that order."""
        self.obstructing: set[Grant] = set()
        """The grants that are running, and may keep another from starting."""
        self.attributes = AttributeStore(self, saved_as)
        self.effects = EffectStore(self)
        self.relationships: tuple[Relationship, ...] = ()
        self.tag_listeners = Listeners(reporter(actor))
        self.needs_pawn = False
        """True of a player's state, whose abilities cannot start while it has no pawn."""
        self.portrait: Any = None
        """What replication made of the tags, attributes and runs, until one of them changes."""
        self._numbers = itertools.count()
        self._pawn: AbilitySystem | None = None
        self._state: AbilitySystem | None = None
        self._due: set[Grant] = set()
        """The grants that start on spawn, and wait for the actor to be in play."""
        self._tags = actor.tags.counts
        actor.tags.observer = self._tags_changed

    @property
    def front(self) -> AbilitySystem:
        """The system of the actor that acts: the pawn's, if this is a player's state with one."""
        return self._pawn or self

    @property
    def has_live_pawn(self) -> bool:
        return self.front.actor.alive and not (self.needs_pawn and self._pawn is None)

    def grant(self, scope: Scope, ability: Ability) -> None:
        grant = Grant(self, ability, scope)
        what = f"{grant.name} on {type(self.actor).__name__}"
        grant.scope.record("ability", what, lambda: self.grants.pop(grant))
        self.grants[grant] = next(self._numbers)
        grant.begin()
        self.front._start_when_in_play([grant])

    def linked(self) -> tuple[AbilitySystem, ...]:
        """Return the systems that act as one: the pawn's, then its player's state's."""
        front = self._pawn or self
        return (front, front._state) if front._state else (front,)

    def all_grants(self) -> list[Grant]:
        front = self._pawn or self
        return [*front.grants, *(front._state.grants if front._state else ())]

    def in_order(self, grants: Collection[Grant]) -> list[Grant]:
        """Return those of some grants that `all_grants` has, in its order."""
        return [
            grant
            for system in self.linked()
            for grant in sorted(system.grants.keys() & grants, key=system.grants.__getitem__)
        ]

    def all_effects(self) -> list[EffectStack]:
        return [stack for system in self.linked() for stack in system.effects.active]

    def named(self, name: str | type[Ability]) -> list[Grant]:
        grants = self.all_grants()
        if found := [grant for grant in grants if grant.answers_to(name)]:
            return found
        name = name if isinstance(name, str) else name.__name__
        hint = did_you_mean(name, (grant.name for grant in grants))
        raise NotFoundError(f'{self.actor!r} has no ability "{name}".{hint}')

    def has_tag(self, tag: str) -> bool:
        front, key = self._pawn or self, tag.casefold()
        return key in front._tags or (front._state is not None and key in front._state._tags)

    def count_tag(self, tag: str) -> int:
        return sum(system.actor.tags.count(tag) for system in self.linked())

    def link(self, pawn: AbilitySystem | None) -> None:
        """Make this player's state act through a pawn, or through none."""
        former, self._pawn = self._pawn, pawn
        if former is not None:
            former._state = None
        if pawn is not None:
            pawn._state = self
        for system in filter(None, (former, self, pawn)):
            system.effects.doubt(None)
        for grant in list(self.grants):
            if grant.run is not None:
                grant.run.grant_tags()
        for effect in list(self.effects.active):
            effect.move_tags()
        for system in filter(None, (former, self)):
            system.attributes.refresh()
            system._tags_changed()
        if pawn is not None:
            pawn._start_when_in_play(self.all_grants())

    def stop_for_death(self) -> None:
        running = [grant.run for grant in self.all_grants() if not grant.ability.survives_death]
        for run in filter(None, reversed(running)):
            run.end()

    def handle_input(
        self, held: Sequence[str], pressed: Sequence[str], released: Sequence[str]
    ) -> None:
        """Apply one tick's input: held, pressed, start, released."""
        grants = self.all_grants()
        # A tag that is held again was released before it was pressed.
        if released:
            _tell(grants, [key for key in released if key in held], pressed=False)
        down = {*held, *pressed}
        idle = [each for each in grants if each.input in down and each.run is None]
        if pressed:
            _tell(grants, pressed, pressed=True)
        for grant in idle:
            policy, is_new = grant.ability.policy, grant.input in pressed
            is_held = policy == "while_held" and grant.input in held
            if (is_held or (is_new and policy != "on_spawn")) and not grant.scope.closed:
                grant.start(repeating=not is_new)
        if released:
            _tell(grants, [key for key in released if key not in held], pressed=False)

    def _tags_changed(self, tag: str | None = None) -> None:
        self.portrait = None
        for system in self.linked():
            system.effects.doubt(tag)
        for system in self.linked():
            system.effects.update_suspension()
            system.tag_listeners.notify()

    def _start_when_in_play(self, grants: list[Grant]) -> None:
        waiting = [each for each in grants if each.ability.policy == "on_spawn"]
        if waiting and not is_replica(self.actor):
            self._due.update(waiting)
            self.actor.world.kernel.actors.when_playing(self.actor, self._start_due)

    def _start_due(self) -> None:
        due, self._due = self._due, set()
        for grant in self.in_order(due):
            if self.has_live_pawn and self.in_order([grant]) and grant.run is None:
                # It starts again whenever it is granted again, so what it makes is declared.
                maker = Maker(f"ability {grant.name}", grant.scope, self.actor)
                self.actor.world.kernel.origins.run(maker, grant.start)


def _tell(grants: list[Grant], keys: Iterable[str], pressed: bool) -> None:
    for key in keys:
        for run in [grant.run for grant in grants if grant.run is not None]:
            run.hear(key, pressed)
