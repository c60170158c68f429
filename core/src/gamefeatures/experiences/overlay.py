"""Lays one project's keys over another's, as a player's lie over those of the game's maker."""

from typing import Any, TypeVar

import msgspec

from gamefeatures.experiences.files import Defaults, Layer
from gamefeatures.kernel.base.names import normal_name, spelling_in

T = TypeVar("T", bound=Defaults)

_ADDED_UP = ("features", "mod_indexes", "enable", "disable")


def laid_over(upper: T, lower: T) -> T:
    """Return `lower`, with all that `upper` says. Tables merge, and lists of features add up."""
    unsaid, values = type(upper)(), {}
    for key in upper.__struct_fields__:
        above, below = getattr(upper, key), getattr(lower, key)
        if key in _ADDED_UP:
            values[key] = tuple(dict.fromkeys((*below, *above)))
        elif above != getattr(unsaid, key):
            values[key] = _merged(above, below, levels=2)
    return msgspec.structs.replace(lower, **values)


def switched(layer: Layer, by: Layer) -> Layer:
    """Return a layer without the switches that another turns the other way."""

    def kept(names: tuple[str, ...], undone: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(each for each in names if normal_name(each) not in map(normal_name, undone))

    enable, disable = kept(layer.enable, by.disable), kept(layer.disable, by.enable)
    return msgspec.structs.replace(layer, enable=enable, disable=disable)


def _merged(upper: Any, lower: Any, levels: int) -> Any:
    """A setting or a patched key is replaced whole, since a table there may be an operation."""
    if isinstance(upper, Layer) and lower is not None:
        return laid_over(upper, switched(lower, by=upper))
    if not (levels and isinstance(upper, dict) and isinstance(lower, dict)):
        return upper
    spelt = {spelling_in(lower, key): value for key, value in upper.items()}
    return lower | {key: _merged(each, lower.get(key), levels - 1) for key, each in spelt.items()}
