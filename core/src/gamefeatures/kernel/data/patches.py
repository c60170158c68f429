"""Changes to someone else's data or settings, kept apart from the original so they can leave."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from gamefeatures.kernel.base.errors import did_you_mean
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.decode import PASSWORD, Place, Scaled, respelled
from gamefeatures.kernel.data.edits import Edit, is_operation, patched

SETTINGS = "settings"
"""`feature/settings` is the id by which a patch reaches a feature's settings."""
MAPS = "maps"

_TYPE_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True, eq=False)
class Patch:
    """Values to lay over a data file, every file of a kind, a map or a feature's settings."""

    target: str
    values: Mapping[str, Any]
    place: Place
    author: str = ""
    """The feature whose manifest holds it. Others' patches lie over all features'."""
    builds_on: Collection[str] = ()
    """The features that its author requires or is optional on, and may mean to overrule."""
    after: str | None = None
    """On a client, for a `server` feature's patch: the feature that it follows, or "" for none."""

    @property
    def feature(self) -> str:
        """The one whose data it patches, or "*"."""
        return self.target.partition("/")[0]

    @property
    def is_wide(self) -> bool:
        """Whether it is for every file of a kind."""
        return self.target.endswith("/*")

    @property
    def is_for_one_file(self) -> bool:
        return not self.is_wide and kind_of(self.target) not in (SETTINGS, MAPS)


def kind_of(target: str) -> str:
    return target.split("/")[1]


def owner_of(written: str) -> str:
    """Return the feature in a patch's target, as a file writes it."""
    return normal_name(written).lstrip("/").partition("/")[0]


class _Patched(dict[str, Any]):
    """Settings, and whole numbers before their rounding, for the next patch to go on from."""

    exact: dict[str, Any]


def checked_settings(
    defaults: Mapping[str, Any], below: Mapping[str, Any], patch: Patch
) -> tuple[dict[str, Any], list[Edit]]:
    """Return settings with a patch on top, each of the type that its default fixes."""
    values, edits = _Patched(below), []
    values.exact = dict(getattr(below, "exact", ()))
    for key, value in respelled(patch.values, defaults, patch.place).items():
        place = patch.place / key
        if key not in defaults:
            feature = patch.target.partition("/")[0]
            advice = did_you_mean(key, defaults) or patch.place.slip_advice
            raise place.error(f"{feature} has no such setting.{advice}")
        if key == PASSWORD and isinstance(defaults[key], str) and not isinstance(value, str):
            raise place.error("expected text. Put the password in quotes.")
        if isinstance(value, Mapping) and not is_operation(value):
            _as_type_of_default(defaults[key], value, place)
        old = values.exact.pop(key, below[key])
        changed, done = patched({key: old}, {key: value}, patch.place, object)
        if type(changed.get(key)) is Scaled:
            values.exact[key] = changed[key]
        values[key] = _as_type_of_default(defaults[key], changed.get(key, defaults[key]), place)
        edits += [each._replace(after=values[key]) for each in done]
    return values, edits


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
    if type(value) is Scaled:
        value = value.rounded
    if type(value) is int and value.bit_length() > 63:
        raise place.error("the number is too large for 64 bits.")
    if type(default) is float and type(value) is int:
        value = float(value)
    if type(value) is not type(default) or (isinstance(value, float) and math.isnan(value)):
        raise place.error(f"expected {_TYPE_WORDS[type(default)]}, got {value!r}.")
    return value
