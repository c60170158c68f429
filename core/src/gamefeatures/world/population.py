"""The index of a world's actors by class and component, and of the rules that reach them."""

from __future__ import annotations

import itertools
from typing import Any, Protocol

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.scope import Scope
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component

Target = type[Actor] | type[Component]
"""An actor class with its subclasses, or a component class with its."""


class Rule(Protocol):
    """A standing order for every actor that matches a target, now or later."""

    target: Target
    scope: Scope
    early: bool
    """Whether it supplies components, and so runs before any is initialized."""

    def reach(self, actor: Actor, fresh: list[Component]) -> None:
        """Apply to an actor, unless already applied. New components are appended to `fresh`."""

    def leave(self, actor: Actor) -> None: ...


class Kind:
    """All that a world knows of one class, so that a spawn needs one look-up for it."""

    __slots__ = (
        "batched",
        "begins",
        "cls",
        "early",
        "ends",
        "hookless",
        "initializes",
        "late",
        "members",
        "prepares",
        "ticks",
    )

    def __init__(self, cls: Target) -> None:
        base = Actor if issubclass(cls, Actor) else Component

        def overrides(hook: str) -> bool:
            mro = cls.__mro__
            return next((owner for owner in mro if hook in vars(owner)), base) is not base

        self.cls = cls
        self.members: dict[int, Actor] = {}
        self.early: tuple[Rule, ...] = ()
        self.late: tuple[Rule, ...] = ()
        self.prepares = base is Actor and overrides("pre_initialize")
        self.initializes = overrides("post_initialize" if base is Actor else "initialize")
        self.begins = overrides("begin_play")
        self.ticks = overrides("tick")
        self.batched = base is Component and overrides("tick_all")
        self.ends = overrides("end_play")
        hooks = (self.prepares, self.initializes, self.begins, self.batched, self.ends)
        if issubclass(cls, Actor):
            own = (self.ticks, cls.__init__ is not object.__init__, cls._made_by_, cls.replicated)
            self.hookless = not any((*hooks, *own, cls.__new__ is not object.__new__))
        else:
            self.hookless = not any((*hooks, cls.waits_for))


class Population(dict[type, Kind]):
    """Maps each class to its Kind, which is made on first use."""

    def __init__(self) -> None:
        self.actors: dict[int, Actor] = {}
        self.quiet: dict[type, Kind] = {}
        """The kinds that have no hook, but for a component's `tick`, and that no rule reaches."""
        self.suppliers: dict[type, dict[type, dict[Any, None]]] = {}
        """For each class of component, the rules that supply it, by their target."""
        self._descendants: dict[type, list[Kind]] = {}
        self._rules: dict[type, dict[int, Rule]] = {}
        self._serials = itertools.count()

    def __missing__(self, cls: Target) -> Kind:
        kind = self[cls] = Kind(cls)
        for base in cls.__mro__:
            self._descendants.setdefault(base, []).append(kind)
        self._match_rules(kind)
        return kind

    def matching(self, target: Target) -> list[Actor]:
        """Return the actors that match, oldest first."""
        if target is Actor:
            return list(self.actors.values())
        check_target(target)
        found: dict[int, Actor] = {}
        for kind in self._descendants.get(target, ()):
            found.update(kind.members)
        return [found[number] for number in sorted(found)]

    def early_rules(self, cls: type) -> list[Any]:
        """Return the rules that supply components to whatever has a component of this class."""
        return [
            rule
            for base in cls.__mro__
            for rule in self._rules.get(base, {}).values()
            if rule.early
        ]

    def add_rule(self, rule: Rule) -> int:
        serial = next(self._serials)
        self._rules.setdefault(rule.target, {})[serial] = rule
        for kind in self._descendants.get(rule.target, ()):
            self.quiet.pop(kind.cls, None)
            if rule.early:
                kind.early += (rule,)
            else:
                kind.late += (rule,)
        return serial

    def remove_rule(self, rule: Rule, serial: int) -> None:
        del self._rules[rule.target][serial]
        if not self._rules[rule.target]:
            del self._rules[rule.target]
        for kind in self._descendants.get(rule.target, ()):
            rules = list(kind.early if rule.early else kind.late)
            rules.remove(rule)
            if rule.early:
                kind.early = tuple(rules)
            else:
                kind.late = tuple(rules)
            if kind.hookless and not (kind.early or kind.late):
                self.quiet[kind.cls] = kind

    def forget_unused(self) -> None:
        """Let go of classes that have no instance here, so that unloaded code can be collected."""
        for cls in [cls for cls, kind in self.items() if not kind.members]:
            kind = self.pop(cls)
            self.quiet.pop(cls, None)
            for base in cls.__mro__:
                self._descendants[base].remove(kind)
                if not self._descendants[base]:
                    del self._descendants[base]

    def _match_rules(self, kind: Kind) -> None:
        found: dict[int, Rule] = {}
        for base in kind.cls.__mro__:
            found.update(self._rules.get(base, {}))
        rules = [found[serial] for serial in sorted(found)]
        kind.early = tuple(rule for rule in rules if rule.early)
        kind.late = tuple(rule for rule in rules if not rule.early)
        if kind.hookless and not rules:
            self.quiet[kind.cls] = kind
        else:
            self.quiet.pop(kind.cls, None)


def check_target(target: object) -> None:
    if not (isinstance(target, type) and issubclass(target, Actor | Component)):
        raise GameFeaturesError(f"A target is an actor or component class, not {target!r}.")
