"""Who owns a component on its actor, and when two may share one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gamefeatures.kernel.base.errors import SpawnError
from gamefeatures.kernel.base.scope import ClashError, Failures, LedgerLine, Scope
from gamefeatures.kernel.data.prototypes import declared_values
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import NEW, Component, ComponentOwner
from gamefeatures.kernel.world.origins import Origin

Release = Callable[[Iterable[Actor], type[Component], ComponentOwner], None]


class AddedComponent:
    """The record of one `actor.add`."""

    def __init__(
        self, release: Release, actor: Actor, scope: Scope, added: Component, origin: Origin | None
    ) -> None:
        self.scope = scope
        self.origin = origin
        self.cls = type(added)
        self._release = release
        self._actor = actor
        self._values = declared_values(added)

    def declared(self, cls: type[Component]) -> dict[str, Any]:
        return self._values

    def end(self) -> None:
        self.scope.disown(self)
        self._actor.world.kernel.origins.ended(self.origin, self.scope)
        self._release([self._actor], self.cls, self)

    def _undo_(self, failures: Failures) -> None:
        self.end()

    def _ledger_(self, holder: Scope) -> Iterator[LedgerLine]:
        return iter(())  # The actor lists its components.


def additions_to(actor: Actor) -> list[AddedComponent]:
    """Return the record of each `actor.add` that still holds."""
    owners = (owner for each in actor._components_.values() for owner in each._owners_)
    return [each for each in owners if isinstance(each, AddedComponent)]


def owning_scope(component: Component) -> Scope:
    return component._owners_[0].scope if component._owners_ else component.actor._spawner_


def is_own(component: Component) -> bool:
    """Return whether the actor was spawned with it."""
    return not component._owners_


def share(existing: Component, holder: ComponentOwner) -> None:
    if existing._owners_:
        existing._owners_ += (holder,)
    elif isinstance(holder, AddedComponent):
        # The actor's own component outlasts every holder, so there is nothing to undo.
        holder.scope.disown(holder)


def unshare(component: Component, holder: ComponentOwner) -> None:
    if holder in component._owners_:
        component._owners_ = tuple(other for other in component._owners_ if other is not holder)
        if component._play_scope_ is not None:
            component._play_scope_.hand_to(component._owners_[0].scope.feature)


def check_unused(component: object) -> None:
    if not isinstance(component, Component):
        raise SpawnError(f"Expected an instance of a Component subclass, got {component!r}.")
    if component._phase_ != NEW:
        raise SpawnError(
            f"This {type(component).__name__} was already added to {component.actor!r}. "
            "Each actor needs an instance of its own."
        )


def check_shareable(existing: Component, holder: ComponentOwner) -> None:
    if existing._leaving_:
        raise SpawnError(
            f"{type(existing).__name__} cannot be added to {existing.actor!r} while it is being "
            "removed. Add it from a timer: `world.after(scope, 0, ...)`."
        )
    if existing._owners_:
        check_agreement(type(existing), existing._owners_[0], holder, repr(existing.actor))


def check_agreement(
    cls: type[Component], first: ComponentOwner, second: ComponentOwner, target: str
) -> None:
    ours, theirs = first.declared(cls), second.declared(cls)
    if differing := [key for key in ours if ours[key] != theirs[key]]:
        one, other = first.scope.feature.name, second.scope.feature.name
        values = ", ".join(f"{key} = {ours[key]!r} and {theirs[key]!r}" for key in differing)
        raise ClashError(
            f"{one} and {other} both add {cls.__name__} to {target}, with different values: "
            f"{values}. Make them equal, or enable only one.",
            holder=one,
        )
