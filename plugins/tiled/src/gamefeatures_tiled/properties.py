"""Custom properties, as plain values."""

import math
import re
from collections.abc import Iterable
from typing import Any

from gamefeatures import DataError
from gamefeatures_tiled.names import name_key
from gamefeatures_tiled.sources import Source

Properties = dict[str, Any]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def plain_properties(written: object, place: str, source: Source) -> Properties:
    """Return the values that are written in the file `source`, by name.

    A class becomes a dict, an object its id, and a file its path from the map's folder.
    """
    if isinstance(written, dict):  # JSON before Tiled 1.2, and a class's members in JSON.
        written = [{"name": name, "value": value} for name, value in written.items()]
    if not isinstance(written, list):
        raise DataError(f"{place}: `properties` must be a list.")
    found = {}
    for entry in written:
        if not (isinstance(entry, dict) and isinstance(name := entry.get("name"), str)):
            raise DataError(f"{place}: a property has no name.")
        found[name] = _plain(entry, f'{place}, property "{name:.80}"', source)
    return found


def overlaid(base: Properties, own: Properties) -> Properties:
    """Return `own` over `base`, however each of them spells a name."""
    taken = set(map(name_key, own))
    return {k: v for k, v in base.items() if k in own or name_key(k) not in taken} | own


def check_spellings(names: Iterable[str], place: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (first := seen.setdefault(name_key(name), name)) != name:
            raise DataError(f'{place}: "{first}" and "{name}" are one name. Remove one of them.')


def lookup(properties: Properties, key: str, place: str) -> Any:
    """Return one of the properties that this plugin gives a meaning, in any spelling, or None."""
    names = [name for name in properties if name_key(name) == key]
    check_spellings(names, place)
    return properties[names[0]] if names else None


def text_property(properties: Properties, name: str, place: str) -> str:
    value = lookup(properties, name, place)
    if isinstance(value, dict | list):
        raise DataError(f'{place}, property "{name}": expected text, got {value!r:.40}.')
    return "" if value is None else str(value).strip()


def solidity(properties: Properties, place: str, inherited: bool | None = None) -> bool | None:
    """Return what `solid` says. Text counts too, since a new property in Tiled is text."""
    value = lookup(properties, "solid", place)
    if value is None or value == "":
        return inherited
    if (truth := _TRUTH.get(str(value).strip().lower())) is None:
        raise DataError(f'{place}, property "solid": expected true or false, got {value!r:.40}.')
    return truth


def colour(text: str, place: str) -> tuple[int, int, int, int] | None:
    """Return `#AARRGGBB` or `#RRGGBB` as red, green, blue and alpha."""
    if not text:
        return None
    if not re.fullmatch(r"#?([0-9a-fA-F]{2}){3,4}", text):
        raise DataError(f"{place}: {text!r:.40} is not a colour.")
    alpha, red, green, blue = bytes.fromhex(text.lstrip("#").rjust(8, "f"))
    return red, green, blue, alpha


def _plain(entry: dict[str, Any], place: str, source: Source) -> Any:
    kind, value = entry.get("type"), entry.get("value", "")
    if "members" in entry:
        return plain_properties(entry["members"], place, source)
    if isinstance(value, dict):
        return plain_properties(value, place, source)
    if isinstance(value, list):
        items = (item if _is_typed(item) else {"value": item} for item in value)
        return [_plain(item, place, source) for item in items]
    if kind == "file" and isinstance(value, str):
        return source.from_map(value)
    try:
        if kind == "bool":
            return _TRUTH[str(value).strip().lower() or "false"]
        if kind in ("int", "object") and isinstance(value, str):
            value = int(re.sub(r"\.0*$", "", value.strip()) or 0)
        if kind == "float" and not math.isfinite(value := float(value or 0)):
            raise DataError(f"{place}: {value} is not a finite number.")
    except (KeyError, TypeError, ValueError, OverflowError):
        raise DataError(f"{place}: {value!r:.40} is not of the type {kind}.") from None
    if isinstance(value, int) and value.bit_length() > 63:
        raise DataError(f"{place}: the number is too large for 64 bits.")
    return value


def _is_typed(item: object) -> bool:
    return isinstance(item, dict) and "type" in item and ("value" in item or "members" in item)
