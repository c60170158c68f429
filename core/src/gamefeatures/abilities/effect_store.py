"""The effects on one actor: admitting them, stacking them, and suspending them by its tags."""

from __future__ import annotations

import heapq
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from gamefeatures.abilities.amounts import Cause, check_extent, evaluate
from gamefeatures.abilities.applications import Application
from gamefeatures.abilities.effect_stack import EffectStack
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.waits import AbilityClock
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import TagQuery, as_tags, lineage

if TYPE_CHECKING:
    from gamefeatures.abilities.system import AbilitySystem

_MOST_ROUNDS = 100


class EffectStore:
    """The lasting effects on one actor, indexed so that no question looks at them all."""

    def __init__(self, system: AbilitySystem) -> None:
        self.active: dict[EffectStack, int] = {}
        """Oldest first, each with its number in that order."""
        self._system = system
        self._count = 0
        self._index: dict[Hashable, dict[EffectStack, None]] = {}
        self._most_own_tags = 0
        self._in_doubt: set[EffectStack] = set()
        self._turns: list[tuple[int, int, EffectStack]] = []
        """A heap of those in doubt, by the round and the place in which each is looked at."""
        self._turn: tuple[int, int] | None = None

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

    def enter(self, stack: EffectStack) -> None:
        self.active[stack] = self._count = self._count + 1
        stack.keys = _keys_of(stack)
        for key in stack.keys:
            self._index.setdefault(key, {})[stack] = None
        if stack.effect.active_if is not None:
            # While they move to another pawn, it holds each twice.
            self._most_own_tags = max(self._most_own_tags, 2 * len(stack.identity))

    def leave(self, stack: EffectStack) -> None:
        del self.active[stack]
        for key in stack.keys:
            del self._index[key][stack]
            if not self._index[key]:
                del self._index[key]

    def having(self, tags: Iterable[str]) -> list[EffectStack]:
        """Return the effects that have or grant one of the tags, or a descendant, oldest first."""
        keys = [("has", tag.casefold()) for tag in as_tags(tags)]
        return [
            stack
            for store in self._stores()
            for stack in sorted({*store._under(keys)}, key=store.active.__getitem__)
        ]

    def remove(self, tags: Iterable[str], but: EffectStack | None = None) -> None:
        for active in self.having(tags) if tags else ():
            if active is not but:
                active.remove()

    def doubt(self, tag: str | None) -> None:
        """Note that the count of a tag has changed by one; or with None, that any may have."""
        stacks: Iterable[EffectStack] = self.active
        if tag is not None:
            # An effect asks only whether anyone else holds a tag, so a high count changes nothing.
            few, held = self._most_own_tags + 1, self._system.count_tag
            keys = [("asks", level) for level in lineage(tag)]
            stacks = self._under(key for key in keys if key in self._index and held(key[1]) <= few)
        self._give_turns(stacks)

    def _give_turns(self, stacks: Iterable[EffectStack]) -> None:
        round_, place = self._turn or (0, 0)
        for stack in stacks:
            if stack not in self._in_doubt:
                self._in_doubt.add(stack)
                number = self.active[stack]
                heapq.heappush(self._turns, (round_ + (number <= place), number, stack))

    def update_suspension(self) -> None:
        """Suspend and resume effects until none changes: one's tags may decide another."""
        if self._turn is not None:
            return
        changed = None
        try:
            while self._turns:
                round_, number, stack = heapq.heappop(self._turns)
                self._turn = round_, number
                self._in_doubt.remove(stack)
                if stack.follow_tags():
                    changed = stack
                    self._give_turns([stack] if stack in self.active else [])
                is_last = not self._turns or self._turns[0][0] > round_
                if is_last and changed and (round_ + 1) % _MOST_ROUNDS == 0:
                    cause = "it and another effect keep switching each other by `active_if`"
                    changed.fail(GameFeaturesError(cause))
                changed = None if is_last else changed
        finally:
            self._turn = None

    def stack_for(self, new: EffectStack) -> EffectStack:
        """Return the stack that an application of `new` joins: one that is active, or itself."""
        for store in self._stores() if new.effect.stacking != "separate" else ():
            for active in store._under([_stacking_key(new)]):
                if active.effect == new.effect and not active.ended:
                    return active
        return new

    def _admits(self, new: EffectStack) -> bool:
        query, keys = new.effect.apply_if, [("resists", each) for each in _levels(new.identity)]
        return (query is None or query.holds(self._system.has_tag)) and all(
            active.handle.suspended for store in self._stores() for active in store._under(keys)
        )

    def _stores(self) -> list[EffectStore]:
        return [system.effects for system in self._system.linked()]

    def _under(self, keys: Iterable[Hashable]) -> Iterator[EffectStack]:
        return (stack for key in keys for stack in self._index.get(key, ()))


def _keys_of(stack: EffectStack) -> set[Hashable]:
    """Return each key under which the index lists an effect."""
    effect = stack.effect
    keys: set[Hashable] = {("has", each) for each in _levels(stack.identity)}
    keys.update(("resists", each.casefold()) for each in as_tags(effect.immune_to))
    keys.update(("asks", each.casefold()) for each in _tags_in(effect.active_if))
    return keys if effect.stacking == "separate" else keys | {_stacking_key(stack)}


def _stacking_key(stack: EffectStack) -> Hashable:
    return stack.id, stack.source_id, stack.identity


def _levels(tags: Iterable[str]) -> Iterator[str]:
    return (level for tag in tags for level in lineage(tag.casefold()))


def _tags_in(query: TagQuery | None) -> Iterator[str]:
    for term in (*query.all, *(query.any or ()), *query.none) if query is not None else ():
        yield from [term] if isinstance(term, str) else _tags_in(term)
