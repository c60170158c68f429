"""Values that scopes lay over the fields of other people's components."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gamefeatures.kernel.base.errors import NotFoundError, did_you_mean
from gamefeatures.kernel.base.scope import Scope, UndoStep
from gamefeatures.kernel.data.prototypes import field_names
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component


@dataclass
class _Stack:
    """The overrides of one field."""

    base: Any
    shown: Any
    """What was last put in the field, to tell whether play has assigned to it since."""
    layers: dict[UndoStep, Any] = field(default_factory=dict)

    def shows(self, value: Any) -> bool:
        # A field that is kept elsewhere, as in an array, reads as a new number each time.
        is_number = type(value) in (int, float)
        return value is self.shown or (is_number and repr(value) == repr(self.shown))


class Overrides:
    """One world's overrides. The last feature in the order wins, and of its own the newest."""

    def __init__(self, rank: Callable[[str], int]) -> None:
        self._rank = rank
        self.stacks: dict[tuple[int, str], _Stack] = {}

    def add(self, scope: Scope, part: Actor | Component, values: Mapping[str, Any]) -> None:
        fields = field_names(part)
        for name in values:
            if name not in fields:
                hint = did_you_mean(name, fields)
                raise NotFoundError(f'{type(part).__name__} has no field "{name}".{hint}')
        for name, value in values.items():
            self._add(scope, part, name, value)

    def base(self, part: object, name: str) -> Any:
        """Return what a field would hold without its overrides."""
        value, stack = getattr(part, name), self.stacks.get((id(part), name))
        return stack.base if stack and stack.shows(value) else value

    def is_hidden(self, part: object, name: str) -> bool:
        """Return whether a field has overrides, but shows what was assigned to it since."""
        stack = self.stacks.get((id(part), name))
        return stack is not None and not stack.shows(getattr(part, name))

    def set_base(self, part: object, name: str, value: Any) -> None:
        if stack := self.stacks.get((id(part), name)):
            stack.base = value
            value = stack.shown
        setattr(part, name, value)

    def _add(self, scope: Scope, part: Actor | Component, name: str, value: Any) -> None:
        def remove() -> None:
            del stack.layers[step]
            self._show(part, name, stack)

        actor = part if isinstance(part, Actor) else part.actor
        step = scope.record("override", f"{type(part).__name__}.{name}", remove, actor.scope)
        current = getattr(part, name)
        stack = self.stacks.setdefault((id(part), name), _Stack(current, current))
        stack.layers[step] = value
        self._show(part, name, stack)

    def _show(self, part: object, name: str, stack: _Stack) -> None:
        stack.base = self.base(part, name)
        layers = sorted(stack.layers, key=lambda step: self._rank(step.scope.feature.name))
        if not layers:
            del self.stacks[id(part), name]
        setattr(part, name, stack.layers[layers[-1]] if layers else stack.base)
        stack.shown = getattr(part, name)
