"""A map, as a reader hands it to the core."""

from typing import Any

import msgspec


class MapData(msgspec.Struct, frozen=True, kw_only=True):
    """What a map file holds. These are also the keys of the core's own map format."""

    title: str = ""
    experience: str | None = None
    enable: tuple[str, ...] = ()
    """Features without which the map does not work, beyond those that its own requires."""
    actors: tuple[dict[str, Any], ...] = ()
    """One table for each actor, in the form of an ActorTemplate. Decoded once features load."""
