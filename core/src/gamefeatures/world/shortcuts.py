"""The lives of actors and components for which no plugin code runs.

Such a life can be neither watched nor interrupted, so it needs none of the general path's checks.
Each function here must leave the world exactly as that path would.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gamefeatures.basics.scope import Scope
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import GONE, NEW, PLAYING, Component, Holder
from gamefeatures.world.population import Kind, Population
from gamefeatures.world.ticking import TickList

_new = object.__new__


class Shortcuts:
    def __init__(self, world: Any, kinds: Population, ticks: TickList) -> None:
        self._world, self._quiet, self._ticks = world, kinds.quiet, ticks
        self._actors = kinds.actors

    def spawn(
        self,
        scope: Scope,
        cls: type[Any],
        components: Sequence[Component],
        number: Callable[[], int],
    ) -> Any:
        """Return the actor, or None if it must go the general way."""
        quiet, parts = self._quiet, {}
        try:
            members = quiet[cls].members
            for component in components:
                if component._phase_ != NEW or type(component) not in quiet:
                    return None
                parts[type(component)] = component
        except (KeyError, AttributeError, TypeError):
            return None
        if scope.closed or len(parts) != len(components) or not issubclass(cls, Actor):
            return None
        actor = _new(cls)
        key = actor.id = number()
        world = actor.world = self._world
        actor._components_, actor._spawner_, actor._phase_, actor._began_ = (
            parts,
            scope,
            PLAYING,
            True,
        )
        scope._entries[id(actor)] = self._actors[key] = members[key] = actor
        for kind_of, component in parts.items():
            kind = quiet[kind_of]
            component.actor = kind.members[key] = actor
            component.world = world
            component._phase_ = PLAYING
            if kind.ticks:
                self._ticks.add(component, scope)
        return actor

    def destroy(self, actor: Actor) -> bool:
        """Return False, having done nothing, if it must go the general way."""
        quiet, parts, key = self._quiet, actor._components_, actor.id
        if (
            actor._scope_ is not None
            or actor._attached_
            or actor._phase_ != PLAYING
            or type(actor) not in quiet
        ):
            return False
        for cls, component in parts.items():
            if cls not in quiet or component._holders_:
                return False
        for cls, component in parts.items():
            del quiet[cls].members[key]
            component._phase_ = GONE
            if component._tick_slot_ >= 0:
                self._ticks.remove(component)
        del quiet[type(actor)].members[key], self._actors[key]
        actor._phase_ = GONE
        parts.clear()
        actor._spawner_._entries.pop(id(actor), None)
        return True

    def supply(
        self,
        actors: Iterable[Actor],
        kind: Kind,
        make: Callable[[], Component],
        holders: tuple[Holder, ...],
        served: dict[int, Actor],
    ) -> list[Actor]:
        """Give actors a quiet component. Return those that must go the general way."""
        cls: Any = kind.cls
        world, members, ticks, others = self._world, kind.members, kind.ticks, []
        for actor in actors:
            parts = actor._components_
            if actor._phase_ != PLAYING or cls in parts:
                others.append(actor)
                continue
            component = parts[cls] = make()
            component.actor = members[actor.id] = served[actor.id] = actor
            component.world = world
            component._phase_ = PLAYING
            component._holders_ = holders
            if ticks:
                self._ticks.add(component, holders[0].scope)
        return others

    def withdraw(
        self, kind: Kind, holders: tuple[Holder, ...], served: dict[int, Actor]
    ) -> dict[int, Actor]:
        """Take back the quiet components that only `holders` hold. Return the other actors."""
        cls: Any = kind.cls
        members, others = kind.members, {}
        for key, actor in served.items():
            parts = actor._components_
            component = parts.get(cls)
            if component is None or component._holders_ is not holders or actor._phase_ != PLAYING:
                others[key] = actor
                continue
            del parts[cls], members[key]
            component._phase_ = GONE
            component._holders_ = ()
            if component._tick_slot_ >= 0:
                self._ticks.remove(component)
        return others
