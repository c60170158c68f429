"""Finds the actors that a piece can have something of, so that no others need be captured."""

from collections.abc import Collection
from typing import Any

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.introspection import is_record, state_fields
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.kernel.state.values import ATOMS, CONTAINERS
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.memory.pieces import Roots

_CONTAINERS = frozenset(CONTAINERS.values())


def actors_under(roots: Roots, capture: Capture, kernel: Kernel) -> list[Actor]:
    """Return those that belong with the roots, oldest first. Their keys become roots too."""
    found, others = [], set[Scope]()  # Play spawns most actors under a few scopes.
    for actor in kernel.index.actors.values():
        if actor._origin_ is None and actor._spawner_ in others:
            continue
        key, (owner, _) = capture.key(actor), capture.owner(actor._spawner_)
        if roots.hold(key, owner, key[0] != "#" and bool(actor.name or actor._declared_)):
            roots.add(key)
            others.clear()
            found.append(actor)
        elif actor._origin_ is None:
            others.add(actor._spawner_)
    return found


def actors_around(inner: Collection[Actor], kernel: Kernel) -> list[Actor]:
    """Return these, and all that may refer to one or carry something of theirs, oldest first.

    Nothing records an assignment to a field, so each field in the world is read.
    """
    overridden = {part for part, _ in kernel.overrides.stacks}
    fields: dict[type, Collection[str]] = {}

    def is_involved(actor: Actor) -> bool:
        if actor in inner or actor._has_additions_:
            return True
        if actor._extensions_ and any(
            hasattr(e, "state_name") for e in actor._extensions_.values()
        ):
            return True
        values: list[Any] = [actor._owner_ and actor.owner, actor._instigator_ and actor.instigator]
        for part in (actor, *actor._components_.values()):
            if id(part) in overridden:
                return True
            if (names := fields.get(type(part))) is None:
                names = fields[type(part)] = state_fields(type(part))
            for name in names:
                values.append(getattr(part, name, None))
        return not ATOMS.issuperset(map(type, values)) and _refers(values, inner)

    return [*filter(is_involved, kernel.index.actors.values())]


def _refers(values: list[Any], actors: Collection[Actor]) -> bool:
    """Look as far into the values as a capture would."""
    seen = set()
    for value in values:
        if type(value) in ATOMS or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Actor | Component):
            if (value if isinstance(value, Actor) else getattr(value, "actor", None)) in actors:
                return True
        elif type(value) in _CONTAINERS or isinstance(value, tuple):
            values += [*value, *value.values()] if isinstance(value, dict) else value
        elif is_record(type(value)):
            values += [getattr(value, name, None) for name in state_fields(type(value))]
    return False
