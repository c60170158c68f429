"""Actors as data: what a map, an action or a file under `actors/` says to spawn."""

from __future__ import annotations

import builtins
import dataclasses
import inspect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gamefeatures.kernel.base.errors import SpawnError
from gamefeatures.kernel.base.names import spelling_in
from gamefeatures.kernel.data.decode import Place, as_table, decode_fields, respelled
from gamefeatures.kernel.data.prototypes import copier
from gamefeatures.kernel.data.tags import Tag
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component

A = TypeVar("A", bound=Actor)


@dataclass(frozen=True, kw_only=True)
class ActorTemplate:
    """An actor's class, and what it starts with. Each spawn gets its own copy of every value."""

    type: builtins.type[Actor] = Actor
    """The actor's class. A data file names it as "module:Name"."""
    name: str = ""
    """The `name` that the actor gets."""
    position: tuple[float, ...] | None = None
    """Where it starts, unless the spawn gives a position."""
    tags: tuple[Tag, ...] = ()
    """The tags that it holds from the start."""
    components: tuple[Component, ...] = ()
    """The components of which it gets a copy. Each class may be listed only once."""
    values: Mapping[str, Any] = field(default_factory=dict)
    """The fields of a class that is a dataclass. A data file writes them beside `type`."""

    def __post_init__(self) -> None:
        check_distinct(self.components)

    def _default_of(self, key: str) -> Any:
        own = {"position": self.position, "tags": self.tags, "components": self.components}
        values = {**getattr(self.type, "__dataclass_fields__", {}), **self.values, **own}
        value = values.get(spelling_in(values, key))
        if isinstance(value, dataclasses.Field):
            value = value.default_factory() if callable(value.default_factory) else value.default
        return None if value is dataclasses.MISSING else value

    @classmethod
    def _decode(cls, value: object, place: Place) -> ActorTemplate:
        keys = [each.name for each in dataclasses.fields(cls) if each.name != "values"]
        table = respelled(as_table(value, place), keys, place)
        own = decode_fields(cls, {key: table.pop(key) for key in keys if key in table}, place)
        position = own.get("position", (0, 0))
        if len(position) < 2 or not all(map(math.isfinite, position)):
            raise (place / "position").error("a position is two or more finite numbers.")
        values = decode_fields(own.get("type", Actor), table, place, also=keys)
        try:
            return cls(**own, values=values)
        except SpawnError as error:
            raise place.error(str(error)) from None


def check_distinct(components: Sequence[Component]) -> None:
    classes = [type(component) for component in components]
    if len(set(classes)) < len(classes):
        twice = max(classes, key=classes.count).__name__
        raise SpawnError(f"{twice} is listed twice. An actor has one component of each class.")


def check_spawnable(cls: object) -> None:
    if not (isinstance(cls, type) and issubclass(cls, Actor)):
        raise SpawnError(f"{cls!r} is not an Actor class, so it cannot be spawned.")
    if vars(cls).get("abstract") or inspect.isabstract(cls):
        raise SpawnError(f"{cls.__name__} is abstract. Spawn one of its subclasses.")
    if "__deprecated__" in vars(cls):
        raise SpawnError(f"{cls.__name__} is deprecated: {vars(cls)['__deprecated__']}")


def from_template(
    template: ActorTemplate, cls: type[A], given: Sequence[Component]
) -> tuple[type[A], list[Component]]:
    """Return the class to spawn, and copies of the template's components with those given."""
    check_spawnable(template.type)
    if not (isinstance(cls, type) and issubclass(template.type, cls)):
        wanted = getattr(cls, "__name__", cls)
        raise SpawnError(f"The template is of {template.type.__name__}, which is no {wanted}.")
    replaced = set(map(type, given))
    copies = []
    for prototype in template.components:
        if type(prototype) not in replaced:
            copies.append(copier(prototype)())
            copies[-1]._declared_ = vars(prototype)
    return template.type, [*copies, *given]
