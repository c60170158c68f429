"""Names a child scope by the attribute that keeps it, so that its contents come back under it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.origins import Maker, code_label

KEPT = "/~"
"""How such a name ends, as in "map/object 3/{mill.Mill}/sacks/~"."""


def kept_names(
    children: Sequence[Scope], named: Sequence[Scope], key: Callable[[Actor], str]
) -> dict[Scope, str]:
    """Return the names of those children that the actor of a named scope, or its parts, keep."""
    labels = (each.label.actor if isinstance(each.label, Maker) else each.label for each in named)
    found = {
        value: f"{key(actor)}/{code_label(type(part))}/{name}{KEPT}"
        for actor in labels
        if isinstance(actor, Actor)
        for part in _parts(actor)
        for name, value in getattr(part, "__dict__", {}).items()
        if type(value) is Scope and _is_ordinary(name)
    }
    return {each: found[each] for each in children if each in found}


def kept_scope(name: str, parent: Scope, find_actor: Callable[[str], Actor | None]) -> Scope:
    """Return the scope that the attribute keeps now. If it keeps none, it gets a new child."""
    keeper, _, attribute = name.removesuffix(KEPT).rpartition("/")
    key, _, label = keeper.rpartition("/")
    actor = find_actor(key)
    for part in _parts(actor) if actor and actor.alive and _is_ordinary(attribute) else ():
        if code_label(type(part)) == label and hasattr(part, "__dict__"):
            kept = getattr(part, attribute, None)
            if kept is None or (isinstance(kept, Scope) and kept.closed):
                kept = vars(part)[attribute] = parent.child()
            return kept if isinstance(kept, Scope) else parent
    return parent


def _parts(actor: Actor) -> Iterator[Actor | Component]:
    yield actor
    yield from actor._components_.values()


def _is_ordinary(attribute: str) -> bool:
    return not (attribute.startswith("_") and attribute.endswith("_"))
