"""The applications that make up one stack of an effect."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from gamefeatures.abilities.amounts import Cause, FromAttribute, evaluate
from gamefeatures.abilities.effects import Effect, Modifier
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.scope import Scope, UndoStep
from gamefeatures.kernel.world.origins import Origin


@dataclass(eq=False)
class Application:
    """One call of `apply`: one entry of a stack, with its own owner and amounts."""

    scope: Scope
    cause: Cause
    serial: int
    amounts: list[float | FromAttribute]
    step: UndoStep | None = None
    expires: float = math.inf
    origin: Origin | None = None

    @classmethod
    def of(cls, effect: Effect, scope: Scope, cause: Cause, serial: int) -> Application:
        return cls(scope, cause, serial, [fixed_amount(each, cause) for each in effect.modifiers])


class Applications:
    """A stack's applications, oldest first. The newest count, up to its limit.

    Those over the limit are kept, to count again if another owner's leave.
    """

    def __init__(self, limit: int | None) -> None:
        # A plain dict is slow to find its first key once many have been deleted.
        self.counted = OrderedDict[Application, None]()
        self._surplus = OrderedDict[Application, None]()
        self._by_scope: dict[Scope, OrderedDict[Application, None]] = {}
        self._limit = limit or math.inf

    def __bool__(self) -> bool:
        return bool(self.counted)

    def __iter__(self) -> Iterator[Application]:
        return chain(self._surplus, self.counted)

    def __contains__(self, application: Application) -> bool:
        return application in self.counted or application in self._surplus

    @property
    def oldest(self) -> Application:
        return next(iter(self))

    @property
    def newest(self) -> Application:
        return next(reversed(self.counted))

    def add(self, application: Application) -> list[Application]:
        """Return those that have begun or ceased to count."""
        self.counted[application] = None
        self._by_scope.setdefault(application.scope, OrderedDict())[application] = None
        if len(self.counted) <= self._limit:
            return [application]
        displaced, _ = self.counted.popitem(last=False)
        self._surplus[displaced] = None
        return [application, displaced]

    def remove(self, application: Application) -> list[Application]:
        """Return those that have begun or ceased to count."""
        del self._by_scope[application.scope][application]
        if not self._by_scope[application.scope]:
            del self._by_scope[application.scope]
        del (self.counted if application in self.counted else self._surplus)[application]
        if not self._surplus or len(self.counted) == self._limit:
            return [application]
        heir, _ = self._surplus.popitem()
        self.counted[heir] = None
        self.counted.move_to_end(heir, last=False)
        return [application, heir]

    def needless_of(self, scope: Scope) -> Application | None:
        """One owner's leave together, so it never needs more than the limit."""
        own = self._by_scope[scope]
        return next(iter(own)) if len(own) > self._limit else None


def fixed_amount(modifier: Modifier, cause: Cause) -> float | FromAttribute:
    """Work out a modifier's amount, unless it follows an attribute of the target itself."""
    amount = modifier.amount
    if isinstance(amount, FromAttribute) and (
        amount.of == "target" or cause.source is cause.target
    ):
        return amount
    if not math.isfinite(value := evaluate(amount, cause)):
        raise DataError(f'The amount for "{modifier.attribute}" must be finite, not {value}.')
    return value
