"""Values that scopes lay over the fields of other people's components."""

from __future__ import annotations

import itertools
from bisect import bisect_left, insort
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gamefeatures.kernel.base.errors import NotFoundError, did_you_mean
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.prototypes import field_names
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component

if TYPE_CHECKING:
    from gamefeatures.kernel.world.kernel import Kernel


@dataclass
class _Stack:
    """The overrides of one field."""

    base: Any
    shown: Any
    """What was last put in the field, to tell whether play has assigned to it since."""
    layers: list[list[Any]] = field(default_factory=list)
    """Each one's rank, serial number, scope and value. The last one wins."""
    ranks: Mapping[str, int] | None = None
    """The order of features by which they are sorted."""

    def shows(self, value: Any) -> bool:
        # A field that is kept elsewhere, as in an array, reads as a new number each time.
        is_number = type(value) in (int, float)
        return value is self.shown or (is_number and repr(value) == repr(self.shown))


class Overrides:
    """One world's overrides. The last feature in the order wins, and of its own the newest."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._serials = kernel, itertools.count()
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
            del stack.layers[bisect_left(stack.layers, layer)]
            self._show(part, name, stack)

        actor = part if isinstance(part, Actor) else part.actor
        scope.record("override", f"{type(part).__name__}.{name}", remove, actor.scope)
        current = getattr(part, name)
        stack = self.stacks.setdefault((id(part), name), _Stack(current, current))
        layer = [self._kernel.rank(scope.feature.name), next(self._serials), scope, value]
        insort(self._sorted(stack), layer)
        self._show(part, name, stack)

    def _sorted(self, stack: _Stack) -> list[list[Any]]:
        if stack.ranks is not self._kernel.ranks:
            stack.ranks = self._kernel.ranks
            for layer in stack.layers:
                layer[0] = self._kernel.rank(layer[2].feature.name)
            stack.layers.sort()
        return stack.layers

    def _show(self, part: object, name: str, stack: _Stack) -> None:
        stack.base = self.base(part, name)
        if not (layers := self._sorted(stack)):
            del self.stacks[id(part), name]
        setattr(part, name, layers[-1][-1] if layers else stack.base)
        stack.shown = getattr(part, name)
