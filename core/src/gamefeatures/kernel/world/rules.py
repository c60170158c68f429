"""Standing orders that reach the actors of a world, present and future."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.kernel.base.scope import ClashError, Scope, callable_name
from gamefeatures.kernel.data.introspection import only_stores
from gamefeatures.kernel.data.prototypes import copier, declared_values
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import ENDING, INITIALIZED, Component
from gamefeatures.kernel.world.index import ActorIndex, Target, check_target
from gamefeatures.kernel.world.origins import code_label
from gamefeatures.kernel.world.ownership import check_agreement, check_shareable, share

if TYPE_CHECKING:
    from gamefeatures.kernel.world.kernel import Kernel


class EachRule:
    """The rule of `world.each`: calls a function for each matching actor."""

    adds_components = False

    def __init__(
        self, kernel: Kernel, scope: Scope, target: Target, call: Callable[[Any, Scope], object]
    ) -> None:
        check_target(target)
        self.target = target
        self.scope = scope.child()
        self._faults = kernel.faults
        self._origins = kernel.origins
        self._call = call
        self._label = kernel.origins.label_for(f"each {code_label(call)}")
        self._served: dict[int, Scope] = {}
        what = f"{callable_name(call)} ({target.__name__})"
        self.scope.record("each", what, lambda: kernel.index.remove_rule(self, serial))
        serial = kernel.index.add_rule(self)
        for actor in _still_matching(kernel.index, target):
            actor._has_set_up_ = True
            if actor._phase_ >= INITIALIZED:
                self.apply([actor], [])

    def apply(self, actors: Iterable[Actor], fresh: list[Component]) -> None:
        for actor in actors:
            if actor.id in self._served or actor._phase_ >= ENDING or self.scope.closed:
                continue
            scope = self._served[actor.id] = self.scope.child()
            actor._has_set_up_ = True
            try:
                maker = self._origins.maker(self._label, scope, actor)
                self._origins.run(maker, scope.bind_now(self._call), actor, scope)
            except PLUGIN_ERRORS as error:
                self._faults.report(error, scope, callable_name(self._call), actor)
                self._faults.close(scope, actor)

    def revert(self, actors: Iterable[Actor]) -> None:
        for actor in actors:
            if (scope := self._served.pop(actor.id, None)) is not None:
                self._faults.close(scope, actor)


class AddComponentsRule:
    """Gives each matching actor its own copy of some components. One record serves them all."""

    adds_components = True

    def __init__(
        self, kernel: Kernel, scope: Scope, target: Target, prototypes: Sequence[Component]
    ) -> None:
        check_target(target)
        self.target = target
        self.scope = scope
        self._kernel, self._index = kernel, kernel.index
        self._components = kernel.components
        self._values = {type(each): declared_values(each) for each in prototypes}
        self._makers = {type(each): copier(each) for each in prototypes}
        self._alone, self._pairs = (self,), tuple(self._makers.items())
        self._served: dict[int, Actor] = {}
        self._check_against(kernel.index)
        names = ", ".join(cls.__name__ for cls in self._makers)
        scope.record("each", f"{names} ({target.__name__})", self._withdraw)
        self._serial = kernel.index.add_rule(self)
        for cls in self._makers:
            kernel.index.suppliers.setdefault(cls, {}).setdefault(target, {})[self] = None
        # Where no code can tell, each step serves all the actors, and not each actor all the steps.
        together = [kernel.index.matching(target)] if are_inert(kernel, self._makers) else []
        for actors in together or ([each] for each in _still_matching(kernel.index, target)):
            fresh: list[Component] = []
            self.apply(actors, fresh)
            self._components.catch_up(fresh)

    def declared(self, cls: type[Component]) -> dict[str, Any]:
        return self._values[cls]

    def apply(self, actors: Iterable[Actor], fresh: list[Component]) -> None:
        served = self._served
        for actor in actors:
            if actor.id in served or actor._phase_ >= ENDING or self.scope.closed:
                continue
            served[actor.id] = actor
            for cls, make in self._pairs:
                try:
                    if cls in actor._components_:
                        check_shareable(actor._components_[cls], self)
                        share(actor._components_[cls], self)
                    else:
                        self._components.attach(actor, (make(),), self._alone, fresh)
                except PLUGIN_ERRORS as error:
                    self._kernel.faults.report(error, self.scope, f"adding {cls.__name__}", actor)

    def revert(self, actors: Iterable[Actor]) -> None:
        for actor in actors:
            if self._served.pop(actor.id, None) is not None and actor._phase_ < ENDING:
                self._release([actor])

    def _release(self, actors: Sequence[Actor]) -> None:
        for cls in reversed(self._makers):
            self._components.release(actors, cls, self)

    def _withdraw(self) -> None:
        self._index.remove_rule(self, self._serial)
        suppliers = self._index.suppliers
        for cls in self._makers:
            del suppliers[cls][self.target][self]
            if not suppliers[cls][self.target]:
                del suppliers[cls][self.target]
            if not suppliers[cls]:
                del suppliers[cls]
        served = [each for each in reversed(self._served.values()) if each._phase_ < ENDING]
        self._served.clear()
        for actors in [served] if are_inert(self._kernel, self._makers) else zip(served):
            self._release(actors)

    def _check_against(self, index: ActorIndex) -> None:
        """Refuse now what would otherwise go wrong only when a matching actor appears."""
        for cls in self._values:
            # Those with one target already agree with each other, so one of them stands for all.
            for target, rules in index.suppliers.get(cls, {}).items():
                if issubclass(self.target, target) or issubclass(target, self.target):
                    check_agreement(cls, next(iter(rules)), self, self.target.__name__)
        # Components that brought each other would hold each other on an actor for ever.
        brought = dict.fromkeys(self._makers, self)
        unvisited = list(brought)
        while unvisited:
            cls = unvisited.pop()
            if issubclass(cls, self.target):
                raise _loop_error(self, brought[cls])
            for other in index.rules_for(cls):
                new = [each for each in other._makers if each not in brought]
                brought.update(dict.fromkeys(new, other))
                unvisited += new


def are_inert(kernel: Kernel, classes: Iterable[type[Component]]) -> bool:
    """Return whether such components can be made, come and go without any plugin's code running."""
    for cls in classes:
        info = kernel.index.info(cls)
        has_hooks = info.initializes or info.begins or info.batched or info.ends or cls.waits_for
        is_watched = info.component_rules or info.callback_rules or info.is_awaited
        if has_hooks or is_watched or not only_stores(cls):
            return False
    return kernel.origins.restorer is None


def _still_matching(index: ActorIndex, target: Target) -> Iterator[Actor]:
    # What a rule did for one actor may have taken a component from the next.
    actors = index.matching(target)
    return (each for each in actors if not issubclass(target, Component) or target in each)


def _loop_error(rule: AddComponentsRule, closer: AddComponentsRule) -> GameFeaturesError:
    target, holder = rule.target.__name__, closer.scope.feature.name
    return ClashError(
        f"{rule.scope.feature.name} adds components to {target}, and {holder} adds {target} "
        "because of them. They would keep each other on an actor for ever.",
        holder,
    )
