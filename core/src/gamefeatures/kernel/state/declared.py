"""What an actor's or component's fields were declared as. State is the difference from that."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import MISSING
from typing import Any

from gamefeatures.kernel.data.introspection import (
    factories,
    is_record,
    state_fields,
    steady_default,
)
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.origins import Origin
from gamefeatures.kernel.world.ownership import AddedComponent


def given_values(part: Actor | Component) -> Mapping[str, Any] | None:
    """Return the values that a file or set-up code gave a part, or None if play made it."""
    if isinstance(part, Actor):
        return part._declared_.values if part._declared_ else None
    if not part._owners_:
        return part._declared_
    owner = part._owners_[0]
    from_play = isinstance(owner, AddedComponent) and owner.origin is None
    return None if from_play else owner.declared(type(part))


def declared_fields(part: Actor | Component) -> dict[str, Any]:
    """Return the value that each field has until play changes it, where that is known."""
    given = given_values(part) or {}
    values = {name: given.get(name, default) for name, default in state_fields(type(part)).items()}
    values |= from_factories(part, given)
    return {name: value for name, value in values.items() if value is not MISSING}


def from_factories(part: Actor | Component, given: Mapping[str, Any]) -> dict[str, Any]:
    """A factory's number, text or UUID may be an identity, so only containers count as declared."""
    values = dict.fromkeys(factories(type(part)), MISSING)
    for name in values:
        value = getattr(part, name, None)
        is_container = isinstance(value, list | tuple | deque | dict | set) or is_record(
            type(value)
        )
        if is_container and (default := steady_default(type(part), name)) is not MISSING:
            values[name] = given.get(name, default)
    return values


def is_repeatable(part: Actor | Component) -> bool:
    """Return whether the part would get the same declared values if it were made again."""
    if given_values(part) is None:
        return True
    if isinstance(part, Actor) or not part._owners_:
        actor = part if isinstance(part, Actor) else part.actor
        return bool(actor._template_) or _is_firm(actor._origin_)
    owner = part._owners_[0]
    return _is_firm(owner.origin) if isinstance(owner, AddedComponent) else True


def has_declared_place(actor: Actor) -> bool:
    """One that another actor made is placed by where that one happened to be."""
    origin = actor._origin_
    return origin is not None and _is_firm(origin) and origin.maker.actor is None


def added_to(actor: Actor) -> list[AddedComponent]:
    """Return the record of each `actor.add` that still holds."""
    owners = (owner for each in actor.components if each.is_state for owner in each._owners_)
    return [each for each in owners if isinstance(each, AddedComponent)]


def is_same(value: Any, declared: Any) -> bool:
    """Stricter than `==`, which overlooks a dict's order and fields with `compare=False`."""
    if value is declared or type(value) is not type(declared):
        return value is declared
    try:
        return bool(value == declared) and all(map(is_same, _members(value), _members(declared)))
    except Exception:  # An array has no single answer.
        return False


def _members(value: Any) -> Iterable[Any]:
    if isinstance(value, list | tuple | deque):
        return value
    if isinstance(value, dict):
        return value.items()
    names = state_fields(type(value)) if is_record(type(value)) else ()
    return [getattr(value, name, MISSING) for name in names]


def _is_firm(origin: Origin | None) -> bool:
    return origin is not None and origin.maker.open and not origin.maker.used_chance
