"""Lays one project's keys over another's, as a player's lie over those of the game's maker."""

from typing import Any, TypeVar

import msgspec

from gamefeatures.experiences.files import Defaults
from gamefeatures.kernel.base.names import normal_name, spelling_in

T = TypeVar("T", bound=Defaults)

_ADDED_UP = ("features", "mod_indexes", "enable", "disable")
_OPPOSITE = {"enable": "disable", "disable": "enable"}


def laid_over(upper: T, lower: T) -> T:
    """Return `lower`, with all that `upper` says. Tables merge, and lists of features add up."""
    unsaid, values = type(upper)(), {}
    for key in upper.__struct_fields__:
        above, below = getattr(upper, key), getattr(lower, key)
        if key in _ADDED_UP:
            undone = {*map(normal_name, getattr(upper, _OPPOSITE.get(key, ""), ()))}
            kept = (each for each in below if normal_name(each) not in undone)
            values[key] = tuple(dict.fromkeys((*kept, *above)))
        elif above != getattr(unsaid, key):
            values[key] = _merged(above, below, levels=2)
    return msgspec.structs.replace(lower, **values)


def _merged(upper: Any, lower: Any, levels: int) -> Any:
    """A setting or a patched key is replaced whole, since a table there may be an operation."""
    if isinstance(upper, Defaults) and lower is not None:
        return laid_over(upper, lower)
    if not (levels and isinstance(upper, dict) and isinstance(lower, dict)):
        return upper
    spelt = {spelling_in(lower, key): value for key, value in upper.items()}
    return lower | {key: _merged(each, lower.get(key), levels - 1) for key, each in spelt.items()}
