"""The attributes of one actor, and the listeners to their changes."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gamefeatures.abilities.amounts import LARGEST, Cause
from gamefeatures.abilities.attributes import (
    Attribute,
    AttributeCalculator,
    AttributeChanged,
    AttributeEntry,
    DependencyError,
)
from gamefeatures.abilities.terms import Contribution, Terms, combined
from gamefeatures.kernel.base.errors import DataError, GameFeaturesError
from gamefeatures.kernel.base.listeners import Listeners
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import reporter

if TYPE_CHECKING:
    from gamefeatures.abilities.system import AbilitySystem

_MOST_CHANGES = 10_000


def saved_bases(records: list[dict[str, Any]]) -> dict[str, float]:
    return {each["attribute"]: each["base"] for each in records if "attribute" in each}


class AttributeStore:
    """One actor's attributes. A pawn and its player's state each see the other's too."""

    def __init__(self, system: AbilitySystem, saved_as: type) -> None:
        self.entries: dict[str, AttributeEntry] = {}
        self.values: dict[str, float] = {}
        self._mirrored: dict[str, AttributeEntry] = {}
        """On a client: the server's values, which hide the entries."""
        self._terms: dict[str, Terms] = {}
        self._dependent: set[str] = set()
        """The attributes that may change when another does."""
        self._valued_with: list[AttributeStore] = []
        """The stores that were linked when `values` was derived."""
        self._system = system
        self._saved_as = saved_as
        """The class of the extension whose captured state holds the bases."""
        self._listeners: dict[str, Listeners] = {}
        self._unannounced: deque[AttributeChanged] = deque()

    def calculator(self) -> AttributeCalculator:
        return AttributeCalculator(self._visible(), self._terms_for)

    def add(self, scope: Scope, attributes: Mapping[str, float | Attribute]) -> None:
        actor = self._system.actor
        specs = {
            name: spec if isinstance(spec, Attribute) else Attribute(spec)
            for name, spec in attributes.items()
        }
        visible = self._visible()
        for name, spec in specs.items():
            if (entry := visible.get(name.casefold())) and entry.holders:
                entry.check_agreement(spec, scope)

        def remove() -> None:
            for key in map(str.casefold, specs):
                self.entries[key].holders.remove(scope)
                if not self.entries[key].holders:
                    del self.entries[key]
            self.refresh(map(str.casefold, specs))

        what = f"{', '.join(specs)} on {type(actor).__name__}"
        step = scope.record("attributes", what, remove, actor.scope)
        restorer = actor.world.kernel.origins.restorer
        saved = saved_bases(restorer.saved_part(actor, self._saved_as)) if restorer else {}
        for name, spec in specs.items():
            base = saved.get(name.casefold(), spec.base)
            entry = self.entries.setdefault(
                name.casefold(), AttributeEntry(name, spec, float(base))
            )
            entry.holders.append(scope)
            if isinstance(spec.min, str) or isinstance(spec.max, str):
                self._dependent.add(name.casefold())
        try:
            self.refresh(map(str.casefold, specs))
        except DependencyError:
            step.end()
            raise

    def mirror(self, values: Mapping[str, float]) -> None:
        if values != {key: entry.base for key, entry in self._mirrored.items()}:
            self._mirrored = {
                key: AttributeEntry(key, Attribute(v), v) for key, v in values.items()
            }
            self.refresh()

    def change_terms(self, terms: Mapping[str, Sequence[Contribution]], count: int) -> None:
        """Add lasting modifiers, or with -1 take them away. Call `refresh` afterwards.

        Those whose attribute is missing wait for it.
        """
        for key, contributions in terms.items():
            own = self._terms.pop(key, None) or Terms()
            for each in contributions:
                own.change(*each, count)
            if own.count:
                self._terms[key] = own
            if own.followed:
                self._dependent.add(key)

    def change_bases(
        self, terms: Mapping[str, Sequence[Contribution]], cause: Cause | None
    ) -> None:
        """Apply instant modifiers, all from the same starting values, to attributes present."""
        entries, calculator = self._visible(), self.calculator()
        bases = {}
        for key in filter(entries.__contains__, terms):
            read = Terms()
            for op, amount, rank in terms[key]:
                read.change(op, calculator.amount(amount), rank, 1)
            bases[key] = combined(calculator.base(key), [read])
        for key in (key for key, base in bases.items() if abs(base) >= LARGEST):
            raise DataError(f'The attribute "{key}" must stay finite, and below {LARGEST}.')
        before = {key: (entries[key].base, calculator.base(key)) for key in bases}
        for key, base in bases.items():
            entries[key].base = base
        for key, (stored, seen) in before.items():  # Clamp last: one may limit another.
            # With a base of 150 under a maximum that fell to 100, healing must not cut it to 100.
            swallowed = calculator.base(key) == seen != bases[key]
            entries[key].base = stored if swallowed else calculator.base(key)
        self.refresh(bases, cause)

    def listen(
        self, scope: Scope, name: str, listener: Callable[[AttributeChanged], object]
    ) -> None:
        actor = self._system.actor
        listeners = self._listeners.setdefault(name.casefold(), Listeners(reporter(actor)))
        listeners.add(scope, listener, name, actor.scope)

    def refresh(
        self, keys: Iterable[str] | None = None, cause: Cause | None = None, quietly: bool = False
    ) -> None:
        """Derive all values again, or those that some can reach, and tell of those that changed."""
        front, stores = self._system.front, self._stores()
        entries, before = self._visible(), self.values
        calculator = AttributeCalculator(entries, self._terms_for)
        due = {*keys} if keys is not None and stores == self._valued_with else {*before, *entries}
        for store in stores:
            due |= store._dependent
            store._valued_with = []  # If this raises, the next derives them all.
        derived = {key: calculator.current(key) for key in filter(due.__contains__, entries)}
        values = before | derived
        for key in due - derived.keys():
            values.pop(key, None)
        for store in stores:
            store.values, store._valued_with, store._system.portrait = values, stores, None
        front.attributes._announce(
            [
                AttributeChanged(front.actor, entries[key].name, before[key], value, cause)
                for key, value in derived.items()
                if before.get(key, value) != value and front.actor.alive and not quietly
            ]
        )

    def _announce(self, changes: list[AttributeChanged]) -> None:
        # What a listener changes is told afterwards, so that everyone hears changes in order.
        announcing = bool(self._unannounced)
        self._unannounced.extend(changes)
        if announcing:
            return
        try:
            for _ in range(_MOST_CHANGES):
                if not self._unannounced:
                    return
                change = self._unannounced[0]
                for store in self._stores():
                    if listeners := store._listeners.get(change.name.casefold()):
                        listeners.notify(change)
                change.actor.world.emit(change)
                self._unannounced.popleft()
            raise GameFeaturesError(f'Listeners keep changing "{change.name}" in a loop.')
        finally:
            self._unannounced.clear()

    def _stores(self) -> list[AttributeStore]:
        return [system.attributes for system in self._system.linked()]

    def _visible(self) -> dict[str, AttributeEntry]:
        visible: dict[str, AttributeEntry] = {}
        for store in reversed(self._stores()):
            visible |= store.entries
            visible |= store._mirrored
        return visible

    def _terms_for(self, key: str) -> list[Terms]:
        return [store._terms[key] for store in self._stores() if key in store._terms]
