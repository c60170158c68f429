"""From a file in either of Tiled's formats to tables in the form of its JSON."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar
from xml.etree.ElementTree import ParseError

import msgspec
from defusedxml import DefusedXmlException, ElementTree

from gamefeatures import DataError, read_text
from gamefeatures.files import check_nesting
from gamefeatures_tiled.limits import (
    MAX_ELEMENTS,
    MAX_KEYS,
    MAX_NESTING,
    Allowance,
    Limits,
    check_count,
)
from gamefeatures_tiled.names import name_key
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.tmx import Table, table_of

T = TypeVar("T")

_LONGEST_SHARED = 2**19


def read_document(source: Source, kind: str, allowance: Allowance | None = None) -> Table:
    """Read a "map", "world", "tileset" or "template". The result may be shared: leave it as is."""
    label = str(source)
    text = read_text(source.file, label)
    if allowance:
        allowance.take(len(text), label)
    shared = kind in ("tileset", "template") and len(text) <= _LONGEST_SHARED
    table = (_parse_shared if shared else _parse)(text, label)
    # Early versions wrote no `type`.
    if name_key(found := str(table.get("type", kind))) != kind:
        raise DataError(f'{label} is not a Tiled {kind}: it holds a "{found:.40}".')
    return table


def checked(table: object, cls: type[T], place: str) -> T:
    """Return a table as one of the model's classes. XML's numbers are still text until here."""
    try:
        return msgspec.convert(table, cls, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        problem = problem.replace("Object missing required field", "it has no")
        where = f"{place}, `{key}" if key else place
        raise DataError(f"{where}: {problem[0].lower()}{problem[1:]}.") from None


def _parse(text: str, label: str) -> Table:
    if not text.strip():
        raise DataError(f"{label} is empty.")
    return (_parse_xml if text.lstrip().startswith("<") else _parse_json)(text, label)


# Every tile of a world names the same few tilesets. The key is the text, so an edit is seen.
_parse_shared = lru_cache(maxsize=32)(_parse)


def _parse_xml(text: str, label: str) -> Table:
    check_count(text.count("<") - text.count("</"), "elements", MAX_ELEMENTS, label)
    check_count(text.count("="), "attributes", MAX_KEYS, label)
    try:
        root = ElementTree.fromstring(text)
    except ParseError as error:
        raise DataError(f"{label} is cut short or is not valid XML: {error}.") from None
    except DefusedXmlException:
        raise DataError(f"{label} declares XML entities, which Tiled never writes.") from None
    check_nesting(root, iter, label)
    corners = Limits().corners
    for element in root.iter():
        corners.take(len(element.get("points", "").split(maxsplit=MAX_ELEMENTS)), label)
    return table_of(root)


def _parse_json(text: str, label: str) -> Table:
    data = text.encode()
    holders = data.count(b"[") + data.count(b"{")
    check_count(holders, "objects and arrays", MAX_ELEMENTS, label)
    check_count(data.count(b":"), "keys", MAX_KEYS, label)
    try:
        table = msgspec.json.decode(data)
    except RecursionError:
        raise DataError(f"{label} is nested more than {MAX_NESTING} deep.") from None
    except msgspec.DecodeError as error:
        problem = str(error).removeprefix("JSON is malformed: ")
        if at := re.search(r" \(byte (\d+)\)", problem):
            line = data.count(b"\n", 0, int(at[1])) + 1
            problem = f"{problem[: at.start()]}: line {line}"
        elif "truncated" in problem:
            problem = f"it ends too soon: line {len(data.splitlines())}"
        raise DataError(f"{label} is cut short or is not valid JSON: {problem}.") from None
    if not isinstance(table, dict):
        raise DataError(f"{label} is JSON, but not from Tiled.")
    if holders > MAX_NESTING:
        check_nesting(table, _holders_in, label)
    return table


def _holders_in(holder: Any) -> Iterable[Any]:
    items = holder.values() if isinstance(holder, dict) else holder
    return [item for item in items if type(item) in (dict, list)]
