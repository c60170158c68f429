"""The index of a world's actors by class and component, and of the rules that reach them."""

from __future__ import annotations

import itertools
from typing import Any, Protocol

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

    def apply(self, actor: Actor, fresh: list[Component]) -> None:
        """Apply to an actor, unless already applied. New components are appended to `fresh`."""

    def revert(self, actor: Actor) -> None: ...


class ClassInfo:
    """All that a world knows of one class, so that a spawn needs one look-up for it."""

    __slots__ = (
        "batched",
        "begins",
        "callback_rules",
        "cls",
        "component_rules",
        "ends",
        "initializes",
        "label",
        "members",
        "prepares",
        "ticks",
    )

    def __init__(self, cls: Target) -> None:
        base = Actor if issubclass(cls, Actor) else Component

        def overrides(hook: str) -> bool:
            mro = cls.__mro__
            return next((owner for owner in mro if hook in vars(owner)), base) is not base

        self.cls, self.label = cls, code_label(cls)
        self.members: dict[int, Actor] = {}
        self.component_rules: tuple[Rule, ...] = ()
        self.callback_rules: tuple[Rule, ...] = ()
        self.prepares = base is Actor and overrides("pre_initialize")
        self.initializes = overrides("post_initialize" if base is Actor else "initialize")
        self.begins = overrides("begin_play")
        self.ticks = overrides("tick")
        self.batched = base is Component and (overrides("tick_all") or overrides("new_batch"))
        self.ends = overrides("end_play")
        if base is Actor:
            # A dataclass would compare fields, and then could not be in a set.
            cls.__eq__, cls.__hash__ = object.__eq__, object.__hash__  # type: ignore[method-assign]


class ActorIndex(dict[type, ClassInfo]):
    """A world's actors by class. It maps each class to its ClassInfo, made on first use."""

    def __init__(self) -> None:
        self.actors: dict[int, Actor] = {}
        self.suppliers: dict[type, dict[type, dict[Any, None]]] = {}
        """For each class of component, the rules that supply it, by their target."""
        self._descendants: dict[type, list[ClassInfo]] = {}
        self._rules: dict[type, dict[int, Rule]] = {}
        self._serials = itertools.count()

    def __missing__(self, cls: Target) -> ClassInfo:
        info = self[cls] = ClassInfo(cls)
        for base in cls.__mro__:
            self._descendants.setdefault(base, []).append(info)
        self._match_rules(info)
        return info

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
            if rule.adds_components:
                info.component_rules += (rule,)
            else:
                info.callback_rules += (rule,)
        return serial

    def remove_rule(self, rule: Rule, serial: int) -> None:
        del self._rules[rule.target][serial]
        if not self._rules[rule.target]:
            del self._rules[rule.target]
        for info in self._descendants.get(rule.target, ()):
            rules = list(info.component_rules if rule.adds_components else info.callback_rules)
            rules.remove(rule)
            if rule.adds_components:
                info.component_rules = tuple(rules)
            else:
                info.callback_rules = tuple(rules)

    def forget_unused(self) -> None:
        """Let go of classes that have no instance here, so that unloaded code can be collected."""
        for cls in [cls for cls, info in self.items() if not info.members]:
            info = self.pop(cls)
            for base in cls.__mro__:
                self._descendants[base].remove(info)
                if not self._descendants[base]:
                    del self._descendants[base]

    def _match_rules(self, info: ClassInfo) -> None:
        found: dict[int, Rule] = {}
        for base in info.cls.__mro__:
            found.update(self._rules.get(base, {}))
        rules = [found[serial] for serial in sorted(found)]
        info.component_rules = tuple(rule for rule in rules if rule.adds_components)
        info.callback_rules = tuple(rule for rule in rules if not rule.adds_components)


def check_target(target: object) -> None:
    if not (isinstance(target, type) and issubclass(target, Actor | Component)):
        raise GameFeaturesError(f"A target is an actor or component class, not {target!r}.")
