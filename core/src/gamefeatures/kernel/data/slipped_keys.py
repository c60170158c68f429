"""Finds a file's own key that was typed below a `[header]`, where TOML makes it that table's."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.files import parse_toml
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.decode import Place, decode, decode_as
from gamefeatures.kernel.data.introspection import annotation_of, constructor_keys

T = TypeVar("T")

IsMeant = Callable[[str, str, Any], bool]
"""Given a table's name, a key and its value: whether that is a likely entry of the table.

A table inside another, such as `[patches."farm/bean"]`, has a name like "patches.*".
"""


def decode_file(
    cls: type[T], text: str, place: Place, is_meant: IsMeant = lambda table, *_: "." in table
) -> T:
    """Decode a file's text, and refuse a key of `cls` that has slipped into one of its tables."""
    whole, own = parse_toml(text, place.file), constructor_keys(cls)
    for path, table in _tables_in(whole):
        for key, value in table.items():
            if (
                normal_name(key) in own
                and not is_meant(normal_name(path[0]) + ".*" * (len(path) - 1), key, value)
                and _fits(annotation_of(cls, normal_name(key)), value)
                and (found := _below_header(path, key, text))
            ):
                line, header = text.count("\n", 0, found.end()) + 1, found["header"]
                raise DataError(
                    f"{place}: line {line}: `{key}` is below {header}, so it counts as part of "
                    "that table. Move it above the first [header]. If it does belong to "
                    f'{header}, write "{key}" in quotes.'
                )
    return decode_as(cls, whole, place)


def _tables_in(whole: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    for name, table in whole.items():
        if isinstance(table, dict):
            yield (name,), table
            yield from (((name, k), each) for k, each in table.items() if isinstance(each, dict))


def _fits(annotation: Any, value: object) -> bool:
    try:
        decode(annotation, value, Place(""))
    except DataError:
        return False
    return True


def _below_header(path: tuple[str, ...], key: str, text: str) -> re.Match[str] | None:
    """Find the key, without quotes, at the start of a line that follows the table's header."""
    name = r"\.".join(rf"""[ \t"']*{re.escape(each)}[ \t"']*""" for each in path)
    pattern = rf"(?ms)^[ \t]*(?P<header>\[{name}\]).*?^[ \t]*{re.escape(key)}[ \t]*[=.]"
    return re.search(pattern, text)
