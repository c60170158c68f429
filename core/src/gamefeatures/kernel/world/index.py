"""The index of a world's actors by class and component, and of the rules that reach them."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any, Protocol
from weakref import WeakSet

from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.origins import code_label

Target = type[Actor] | type[Component]
"""An actor class with its subclasses, or a component class with its."""


class Rule(Protocol):
    """A standing order for every actor that matches a target, now or later."""

    target: Target
    scope: Scope
    adds_components: bool
    """Whether it supplies components, and so runs before any is initialized."""

    def apply(self, actors: Iterable[Actor], fresh: list[Component]) -> None:
        """Apply to those that it has not yet reached. New components are appended to `fresh`."""

    def revert(self, actors: Iterable[Actor]) -> None: ...


class ClassInfo:
    """All that a world knows of one class. Each of its actors or components carries this."""

    __slots__ = (
        *("batched", "begins", "callback_rules", "component_rules", "constructs", "ends"),
        *("has_hooks", "initializes", "is_awaited", "is_passive", "label", "members", "plays"),
        *("prepares", "ticks"),
    )

    def __init__(self, cls: Target) -> None:
        base = Actor if issubclass(cls, Actor) else Component

        def overrides(hook: str) -> bool:
            mro = cls.__mro__
            return next((owner for owner in mro if hook in vars(owner)), base) is not base

        self.label = code_label(cls)
        self.members: dict[int, Actor] = {}
        self.component_rules: dict[Rule, None] = {}
        self.callback_rules: dict[Rule, None] = {}
        """Both oldest first. Walk a copy wherever a plugin's code may add or end a rule."""
        self.constructs = cls.__init__ is not object.__init__
        self.prepares = base is Actor and overrides("pre_initialize")
        self.initializes = overrides("post_initialize" if base is Actor else "initialize")
        self.begins = overrides("begin_play")
        self.ticks = overrides("tick")
        self.batched = base is Component and (overrides("tick_all") or overrides("new_batch"))
        self.ends = overrides("end_play")
        waits = base is Component and bool(getattr(cls, "waits_for", ()))
        self.plays = self.begins or self.ticks or self.batched or self.ends or waits
        """Whether beginning and ending play are more than a change of phase."""
        self.has_hooks = self.initializes or self.plays
        self.is_awaited = False
        """Whether a component's `waits_for` has named it."""
        self.is_passive = False
        """Whether nothing happens as its components come and go. They play when their actors do."""
        if base is Actor:
            # A dataclass would compare fields, and then could not be in a set.
            cls.__eq__, cls.__hash__ = object.__eq__, object.__hash__  # type: ignore[method-assign]

    def rules_like(self, rule: Rule) -> dict[Rule, None]:
        return self.component_rules if rule.adds_components else self.callback_rules

    def review(self) -> None:
        """Follow a change to the rules, or to `is_awaited`."""
        has_rules = self.component_rules or self.callback_rules
        self.is_passive = not (self.has_hooks or has_rules or self.is_awaited)


class ActorIndex:
    """A world's actors by class, and the rules that reach them."""

    def __init__(self) -> None:
        self.actor_classes: dict[type, ClassInfo] = {}
        self.component_classes: dict[type, ClassInfo] = {}
        self.actors: dict[int, Actor] = {}
        self.suppliers: dict[type, dict[type, dict[Any, None]]] = {}
        """For each class of component, the rules that supply it, by their target."""
        self._descendants: dict[type, list[ClassInfo]] = {}
        self._rules: dict[type, dict[int, Rule]] = {}
        self._awaited = WeakSet[type]()
        self._serials = itertools.count()

    def info(self, cls: Target) -> ClassInfo:
        """Return a class's entry, which is made on first use."""
        classes = self.actor_classes if issubclass(cls, Actor) else self.component_classes
        if cls not in classes:
            info = classes[cls] = ClassInfo(cls)
            found: dict[int, Rule] = {}
            for base in cls.__mro__:
                self._descendants.setdefault(base, []).append(info)
                found.update(self._rules.get(base, {}))
            for _, rule in sorted(found.items()):
                info.rules_like(rule)[rule] = None
            info.is_awaited = any(base in self._awaited for base in cls.__mro__)
            info.review()
        return classes[cls]

    def note_awaited(self, classes: Iterable[type[Component]]) -> None:
        """From now on these, and their subclasses, begin in their turn and tell who waits."""
        for cls in classes:
            if cls not in self._awaited:
                self._awaited.add(cls)
                for info in self._descendants.get(cls, ()):
                    info.is_awaited = True
                    info.review()

    def matching(self, target: Target) -> list[Actor]:
        """Return the actors that match, oldest first."""
        if target is Actor:
            return list(self.actors.values())
        check_target(target)
        found: dict[int, Actor] = {}
        for info in self._descendants.get(target, ()):
            found.update(info.members)
        return [found[number] for number in sorted(found)]

    def rules_for(self, cls: type) -> list[Any]:
        """Return the rules that supply components to whatever has a component of this class."""
        return [
            rule
            for base in cls.__mro__
            for rule in self._rules.get(base, {}).values()
            if rule.adds_components
        ]

    def add_rule(self, rule: Rule) -> int:
        serial = next(self._serials)
        self._rules.setdefault(rule.target, {})[serial] = rule
        for info in self._descendants.get(rule.target, ()):
            info.rules_like(rule)[rule] = None
            info.review()
        return serial

    def remove_rule(self, rule: Rule, serial: int) -> None:
        del self._rules[rule.target][serial]
        if not self._rules[rule.target]:
            del self._rules[rule.target]
        for info in self._descendants.get(rule.target, ()):
            del info.rules_like(rule)[rule]
            info.review()

    def forget_unused(self) -> None:
        """Let go of classes that have no instance here, so that unloaded code can be collected."""
        for classes in (self.actor_classes, self.component_classes):
            for cls in [cls for cls, info in classes.items() if not info.members]:
                info = classes.pop(cls)
                info.component_rules, info.callback_rules = {}, {}  # Ended actors may carry it.
                for base in cls.__mro__:
                    self._descendants[base].remove(info)
                    if not self._descendants[base]:
                        del self._descendants[base]


def check_target(target: object) -> None:
    if not (isinstance(target, type) and issubclass(target, Actor | Component)):
        raise GameFeaturesError(f"A target is an actor or component class, not {target!r}.")
