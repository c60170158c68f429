"""`ActiveEffect`: the public handle on an effect that was applied."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures.abilities.effects import Effect

if TYPE_CHECKING:
    from gamefeatures.abilities.effect_stack import EffectStack


class ActiveEffect:
    """An effect on an actor, as `apply` returns it. An instant one has already ended."""

    def __init__(self, stack: EffectStack) -> None:
        """:meta private:"""
        self.effect: Effect = stack.effect
        """What was applied: its modifiers, duration and tags."""
        self.id: str | None = stack.id
        """The id of its file, if it was applied by id."""
        self._stack = stack

    @property
    def ended(self) -> bool:
        """Whether it has expired or been removed."""
        return not self._stack.applications

    @property
    def suspended(self) -> bool:
        """Whether it is out of force because the target's tags do not match its `active_if`."""
        return not (self.ended or self._stack.in_force)

    @property
    def stacks(self) -> int:
        """How many applications are in the stack, up to the effect's `stack_limit`."""
        return len(self._stack.applications.counted)

    @property
    def remaining(self) -> float:
        """Seconds until it expires."""
        return self._stack.remaining

    def remove(self) -> None:
        """End it now, with all its stacks."""
        self._stack.remove()

    def __repr__(self) -> str:
        return f"<effect {self._stack.name}, {self.stacks} stacks, {self.remaining:g} s left>"
