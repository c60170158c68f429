"""Lets a component that is put back go on from where the old one was."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Iterable
from typing import Any

from gamefeatures.basics.prototypes import declared_values, field_names
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component

_Key = tuple[str, str, object]


class Inheritance:
    """Field values, matched by feature, class name and field, since the class itself may be new.

    With `only_changes`, what is still as it was declared is left out, so a new declaration shows.
    """

    def __init__(self, only_changes: bool = False) -> None:
        self._only_changes = only_changes
        self._noted: list[tuple[Component, str, dict[str, Any]]] = []
        self._estates: dict[_Key, deque[dict[str, Any]]] = {}
        self._last_actor = 0
        self._bases: dict[object, dict[str, float]] = {}

    def note(self, actors: Iterable[Actor]) -> None:
        """Remember the values of every component, just before some of them are taken out."""
        for actor in actors:
            self._last_actor = max(self._last_actor, actor.id)
            if actor._abilities_ is not None:
                entries = actor._abilities_._attributes.entries.values()
                bases = {
                    e.name: e.base
                    for e in entries
                    if not self._only_changes or e.base != e.spec.base
                }
                for survived in (True, False):
                    self._bases.setdefault(_identity(actor, survived), bases)
            for component in actor.components:
                self._noted.append((component, _feature_of(component), self._values(component)))

    def settle(self, same_actors: bool = False) -> None:
        """Keep the values of those that were taken out. After travel, the `same_actors` return."""
        for component, feature, values in self._noted:
            actor = component.actor
            if actor._components_.get(type(component)) is not component:
                identity = _identity(actor, same_actors or actor.alive)
                key = (feature, type(component).__qualname__, identity)
                self._estates.setdefault(key, deque()).append(values)
        self._noted.clear()

    def copy(self) -> Inheritance:
        """Return one that can be handed out while this one stays whole."""
        twin = copy.copy(self)
        twin._estates = {key: deque(estates) for key, estates in self._estates.items()}
        return twin

    def base(self, heir: Actor, attribute: str, default: float) -> float:
        """Return the base that an attribute had before it was taken out."""
        identity = _identity(heir, heir.id <= self._last_actor)
        return self._bases.get(identity, {}).get(attribute, default)

    def pass_to(self, heir: Component) -> None:
        identity = _identity(heir.actor, heir.actor.id <= self._last_actor)
        if estates := self._estates.get((_feature_of(heir), type(heir).__qualname__, identity)):
            values = estates.popleft()
            for name in values.keys() & field_names(heir):
                setattr(heir, name, values[name])

    def _values(self, component: Component) -> dict[str, Any]:
        values = {n: getattr(component, n) for n in field_names(component) if hasattr(component, n)}
        if not self._only_changes:
            return values
        holders, prototype = component._holders_, component._prototype_
        declared = holders[0].declared(type(component)) if holders else declared_values(prototype)
        return {
            name: v for name, v in values.items() if name not in declared or declared[name] != v
        }


def _feature_of(component: Component) -> str:
    """Return who added a component, or nothing for the actor's own, since its owner may change."""
    holders = component._holders_
    own = not holders or holders[0].scope is component.actor._scope_
    return "" if own else holders[0].scope.feature.name


def _identity(actor: Actor, survived: bool) -> object:
    # An actor that is spawned again has a new id, so it is known by class, name and order.
    return actor.id if survived else (type(actor).__qualname__, actor.name)
