"""Marks the fields that clients get a copy of."""

import dataclasses
from collections.abc import Mapping
from typing import Literal, TypeVar

from gamefeatures.kernel.data.introspection import TRANSIENT
from gamefeatures.kernel.world.component import marked_field

T = TypeVar("T")

_REPLICATED = "gamefeatures.replicated"


def replicated(default: T, *, to: Literal["all", "owner"] = "all", transient: bool = False) -> T:
    """Declare a dataclass field of a component or actor whose value clients get.

    With `to="owner"`, only the client of the player that the actor belongs to gets it. With
    `transient`, saves and hashes leave it out.
    """
    return marked_field(default, {_REPLICATED: to, TRANSIENT: transient})


def replicated_fields(cls: type) -> Mapping[str, str]:
    """Return the fields declared with `replicated`, each with "all" or "owner"."""
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    return {f.name: f.metadata[_REPLICATED] for f in fields if _REPLICATED in f.metadata}
