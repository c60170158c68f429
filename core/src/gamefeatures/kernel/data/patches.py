"""Changes to someone else's data or settings, kept apart from the original so they can leave."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gamefeatures.kernel.base.errors import did_you_mean
from gamefeatures.kernel.base.names import spelling_in
from gamefeatures.kernel.data.decode import PASSWORD, Place, respelled

SETTINGS = "settings"
"""`feature/settings` is the id by which a patch reaches a feature's settings."""

_TYPE_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True, eq=False)
class Patch:
    """Values to lay over one data file, or over one feature's settings."""

    target: str
    values: Mapping[str, Any]
    place: Place


def patched(original: Any, change: Any, place: Place) -> Any:
    """Return `original` with a change on top. Tables merge; anything else is replaced.

    A table that meets a list changes the items that its keys name, by position or by `type`.
    """
    if not (isinstance(change, Mapping) and isinstance(original, dict | list)):
        return change
    result = original.copy()
    for key, value in respelled(change, result if isinstance(result, dict) else (), place).items():
        if isinstance(result, dict):
            result[key] = patched(result.get(key), value, place / key)
        else:
            index = _index_of(result, key, place)
            item = result[index]
            if isinstance(item, str) and isinstance(value, Mapping):
                item = {"type": item}
            result[index] = patched(item, value, place / key)
    return result


def leaves(change: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value that a change sets, with its dotted key."""
    for key, value in change.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def checked_settings(defaults: Mapping[str, Any], patch: Patch) -> dict[str, Any]:
    """Return the settings that a patch sets, each of the type that its default fixes."""
    values = {}
    for key, value in respelled(patch.values, defaults, patch.place).items():
        place = patch.place / key
        if key not in defaults:
            feature = patch.target.partition("/")[0]
            raise place.error(f"{feature} has no such setting.{did_you_mean(key, defaults)}")
        if key == PASSWORD and isinstance(defaults[key], str) and not isinstance(value, str):
            raise place.error("expected text. Put the password in quotes.")
        values[key] = _as_type_of_default(defaults[key], value, place)
    return values


def setting_text(value: Any) -> str:
    """Return a setting's value as a URL writes it."""
    if isinstance(value, list | tuple):
        return ",".join(map(setting_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_setting(default: object, text: str) -> object:
    """Read a URL option as its default's type. What does not parse is left for the check."""
    try:
        if isinstance(default, bool):
            return _BOOLEANS.get(text.casefold(), text)
        if isinstance(default, int | float):
            return type(default)(text)
    except ValueError:
        return text
    if isinstance(default, tuple):
        sample = default[0] if default else ""
        return [parse_setting(sample, item) for item in text.split(",") if item]
    return text


def checked_default(value: object, place: Place) -> Any:
    """Return a setting's default in a form that no world can change for another."""
    if isinstance(value, list):
        value = tuple(value)
    sample = value[0] if isinstance(value, tuple) and value else value
    if sample != () and type(sample) not in _TYPE_WORDS:
        raise place.error("a setting is a number, text, true or false, or a list of one of them.")
    return _as_type_of_default(value, value, place)


def _as_type_of_default(default: object, value: object, place: Place) -> Any:
    if isinstance(default, tuple):
        if not isinstance(value, list | tuple):
            raise place.error(f"expected a list, got {value!r}.")
        sample = default[0] if default else ""
        return tuple(
            _as_type_of_default(sample, item, place / index) for index, item in enumerate(value)
        )
    if type(value) is int and value.bit_length() > 63:
        raise place.error("the number is too large for 64 bits.")
    if type(default) is float and type(value) is int:
        value = float(value)
    if type(value) is not type(default) or (isinstance(value, float) and math.isnan(value)):
        raise place.error(f"expected {_TYPE_WORDS[type(default)]}, got {value!r}.")
    return value


def _index_of(items: list[Any], key: str, place: Place) -> int:
    types = [i.get(spelling_in(i, "type")) if isinstance(i, dict) else i for i in items]
    if key.isdecimal() and len(key) < 20 and int(key) < len(items):
        return int(key)
    if types.count(key) == 1:
        return types.index(key)
    hint = did_you_mean(key, (name for name in types if isinstance(name, str) and name != key))
    raise (place / key).error(
        f"this list has {len(items)} items. Name one by its position, counted from 0, "
        f"or by a `type` that only it has.{hint}"
    )
