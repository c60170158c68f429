"""Standing orders that reach the actors of a world, present and future."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from gamefeatures.basics.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.basics.prototypes import copier, declared_values
from gamefeatures.basics.scope import ClashError, Scope, callable_name
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import ENDING, INITIALIZED, Component
from gamefeatures.world.holding import check_agreement, check_shareable, share
from gamefeatures.world.population import Population, Target, check_target

if TYPE_CHECKING:
    from gamefeatures.world.world import World


class Watch:
    """Calls a function for each matching actor, with a scope that lasts while it matches."""

    early = False

    def __init__(
        self, world: World, scope: Scope, target: Target, call: Callable[[Any, Scope], object]
    ) -> None:
        check_target(target)
        self.target = target
        self.scope = scope.child()
        self._faults = world._faults
        self._call = call
        self._served: dict[int, Scope] = {}
        what = f"{callable_name(call)} ({target.__name__})"
        self.scope._record("each", what, lambda: world._population.remove_rule(self, serial))
        serial = world._population.add_rule(self)
        for actor in world._population.matching(target):
            if actor._phase_ >= INITIALIZED and _still_matches(actor, target):
                self.reach(actor, [])

    def reach(self, actor: Actor, fresh: list[Component]) -> None:
        if actor.id in self._served or actor._phase_ >= ENDING or self.scope.closed:
            return
        scope = self._served[actor.id] = self.scope.child()
        try:
            scope._bind(self._call)(actor, scope)
        except PLUGIN_ERRORS as error:
            self._faults.report(error, scope, callable_name(self._call), actor)
            self._faults.close(scope, actor)

    def leave(self, actor: Actor) -> None:
        scope = self._served.pop(actor.id, None)
        if scope is not None:
            self._faults.close(scope, actor)


class Supply:
    """Gives each matching actor its own copy of some components. One record serves them all."""

    early = True

    def __init__(
        self, world: World, scope: Scope, target: Target, prototypes: Sequence[Component]
    ) -> None:
        check_target(target)
        self.target = target
        self.scope = scope
        self._world = world
        self._assembly = world._assembly
        self._values = {type(each): declared_values(each) for each in prototypes}
        self._makers = {type(each): copier(each) for each in prototypes}
        self._alone = (self,)
        self._served: dict[int, Actor] = {}
        self._check_against(world._population)
        names = ", ".join(cls.__name__ for cls in self._makers)
        scope._record("each", f"{names} ({target.__name__})", self._withdraw)
        self._serial = world._population.add_rule(self)
        for cls in self._makers:
            world._population.suppliers.setdefault(cls, {}).setdefault(target, {})[self] = None
        actors = world._population.matching(target)
        if (kind := self._quiet_kind()) is not None:
            actors = world._shortcuts.supply(
                actors, kind, self._makers[kind.cls], self._alone, self._served
            )
        for actor in actors:
            if _still_matches(actor, target):
                fresh: list[Component] = []
                self.reach(actor, fresh)
                self._assembly.catch_up(actor, fresh)

    def declared(self, cls: type[Component]) -> dict[str, Any]:
        return self._values[cls]

    def reach(self, actor: Actor, fresh: list[Component]) -> None:
        if actor.id in self._served or actor._phase_ >= ENDING or self.scope.closed:
            return
        self._served[actor.id] = actor
        for cls, make in self._makers.items():
            existing = actor._components_.get(cls)
            try:
                if existing is None:
                    self._assembly.attach(actor, make(), self._alone, fresh)
                else:
                    check_shareable(existing, self)
                    share(existing, self)
            except PLUGIN_ERRORS as error:
                self._world._faults.report(error, self.scope, f"adding {cls.__name__}", actor)

    def leave(self, actor: Actor) -> None:
        if self._served.pop(actor.id, None) is not None and actor._phase_ < ENDING:
            for cls in reversed(self._makers):
                self._assembly.release(actor, cls, self)

    def forget(self, actor: Actor) -> None:
        self._served.pop(actor.id, None)

    def _withdraw(self) -> None:
        self._world._population.remove_rule(self, self._serial)
        suppliers = self._world._population.suppliers
        for cls in self._makers:
            del suppliers[cls][self.target][self]
            if not suppliers[cls][self.target]:
                del suppliers[cls][self.target]
            if not suppliers[cls]:
                del suppliers[cls]
        if (kind := self._quiet_kind()) is not None:
            self._served = self._world._shortcuts.withdraw(kind, self._alone, self._served)
        for actor in reversed(list(self._served.values())):
            self.leave(actor)

    def _quiet_kind(self) -> Any:
        """Return the kind of the one component that is supplied, if nothing can notice it."""
        world, (cls, *others) = self._world, [*self._makers] or [Component]
        noticed = self._assembly.inheritance or self._assembly.waiting.in_use or not world.authority
        if others or noticed or not self._makers or hasattr(cls, "__post_init__"):
            return None
        return world._population.quiet.get(world._population[cls].cls)

    def _check_against(self, population: Population) -> None:
        """Refuse now what would otherwise go wrong only when a matching actor appears."""
        for cls in self._values:
            # Those with one target already agree with each other, so one of them stands for all.
            for target, rules in population.suppliers.get(cls, {}).items():
                if issubclass(self.target, target) or issubclass(target, self.target):
                    check_agreement(cls, next(iter(rules)), self, self.target.__name__)
        # Components that brought each other would hold each other on an actor for ever.
        brought = dict.fromkeys(self._makers, self)
        unvisited = list(brought)
        while unvisited:
            cls = unvisited.pop()
            if issubclass(cls, self.target):
                raise _loop_error(self, brought[cls])
            for other in population.early_rules(cls):
                new = [each for each in other._makers if each not in brought]
                brought.update(dict.fromkeys(new, other))
                unvisited += new


def _still_matches(actor: Actor, target: Target) -> bool:
    # What a rule did for one actor may have taken a component from the next.
    return not issubclass(target, Component) or target in actor


def _loop_error(rule: Supply, closer: Supply) -> GameFeaturesError:
    target, holder = rule.target.__name__, closer.scope.feature.name
    return ClashError(
        f"{rule.scope.feature.name} adds components to {target}, and {holder} adds {target} "
        "because of them. They would keep each other on an actor for ever.",
        holder,
    )
