"""Lays one patch's values over a table, and notes each edit."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from gamefeatures.kernel.base.errors import did_you_mean
from gamefeatures.kernel.base.names import normal_name, spelling_in
from gamefeatures.kernel.data.decode import Place, Scaled, respelled
from gamefeatures.kernel.data.introspection import constructor_keys, is_record, state_fields
from gamefeatures.kernel.data.prototypes import Declarable

ADD, REMOVE, MULTIPLY = OPERATIONS = "add", "remove", "multiply"
_ABSENT: Any = object()


class Edit(NamedTuple):
    """What a patch did to one value. An item of a list is in `path` by its `type`, or position."""

    path: tuple[str, ...]
    how: str
    """Such as "multiply 1.5". It is empty if the value was replaced."""
    before: Any
    after: Any
    """None if it was removed, or is not known."""

    @property
    def replaces(self) -> bool:
        return self.how in ("", REMOVE)


def patched(
    table: dict[str, Any], change: Mapping[str, Any], place: Place, built: Callable[[], object]
) -> tuple[dict[str, Any], list[Edit]]:
    """Return a table with a change on top. `built` makes its object, which knows the defaults."""
    editor = _Editor(built)
    return editor.merged(table, change, place, (), ()), editor.edits


def blind_edits(change: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[Edit]:
    """Yield the edits of a change to a table that is not at hand."""
    for key, value in change.items():
        if is_removal(value):
            yield Edit((*path, key), REMOVE, None, None)
        elif is_operation(value):
            yield Edit((*path, key), _described(value), None, None)
        elif isinstance(value, Mapping):
            yield from blind_edits(value, (*path, key))
        else:
            yield Edit((*path, key), "", None, value)


def is_operation(change: object) -> bool:
    keys = change.keys() if isinstance(change, Mapping) else ()
    return bool(keys) and all(normal_name(each) in OPERATIONS for each in keys)


class _Editor:
    """`path` names a value for people, and `route` leads to it in the built object."""

    def __init__(self, built: Callable[[], object]) -> None:
        self.edits: list[Edit] = []
        self._built = functools.cache(built)

    def merged(self, table: Any, change: Mapping[str, Any], place: Place, *where: Any) -> Any:
        (path, route), result = where, dict(table)
        for key, value in respelled(change, result, place).items():
            old = result.get(key, _ABSENT)
            result[key] = self._value(old, value, place / key, (*path, key), (*route, key))
            if result[key] is _ABSENT:
                del result[key]
        return result

    def _value(self, old: Any, change: Any, place: Place, path: Any, route: Any) -> Any:
        before = None if old is _ABSENT else old
        if is_removal(change) and self._may_remove(old, route):
            self.edits.append(Edit(path, REMOVE, before, None))
            return _ABSENT
        if not isinstance(change, Mapping):
            self.edits.append(Edit(path, "", before, change))
            return change
        if old is _ABSENT and _builds_on_old(change):
            old = self._default(route, change, place)
        if isinstance(old, list | tuple):
            return self._list(list(old), change, place, path, route)
        if type(old) in (int, float, Scaled) and is_operation(change):
            result = _calculated(old, respelled(change, OPERATIONS, place), place)
            # Adding 0 makes a plain float of a Scaled.
            self.edits.append(Edit(path, _described(change), old + 0, result + 0))
            return result
        return self.merged(old if isinstance(old, dict) else {}, change, place, path, route)

    def _list(self, items: list[Any], change: Any, place: Place, path: Any, route: Any) -> Any:
        change, result = respelled(change, OPERATIONS, place), list(items)
        if MULTIPLY in change:
            raise (place / MULTIPLY).error("this is a list, which takes `add` and `remove`.")
        for key in (each for each in change if each not in OPERATIONS):
            index = _index_of(items, key, place)
            item = result[index]
            item = (
                {"type": item}
                if isinstance(item, str) and isinstance(change[key], Mapping)
                else item
            )
            result[index] = self._value(
                item, change[key], place / key, (*path, _label(item, index)), (*route, index)
            )
        result = [each for each in result if each is not _ABSENT]
        if operations := {key: change[key] for key in (REMOVE, ADD) if key in change}:
            for key in (
                key for key, each in operations.items() if not isinstance(each, list | tuple)
            ):
                raise (place / key).error(f"expected a list, as in {key} = [{change[key]!r}].")
            for unwanted in change.get(REMOVE, ()):
                # What others did to a table goes with it, which may be a clash.
                self.edits += [
                    Edit((*path, _label(each, index)), REMOVE, None, None)
                    for index, each in enumerate(items)
                    if isinstance(each, dict) and _is_meant(each, unwanted)
                ]
                result = [each for each in result if not _is_meant(each, unwanted)]
            result += change.get(ADD, ())
            self.edits.append(Edit(path, _described(operations), items, result))
        return result

    def _may_remove(self, old: Any, route: Sequence[Any]) -> bool:
        """If not, `remove = true` is a table: for a field of that name, or to be refused."""
        if old is not _ABSENT and not isinstance(old, dict):
            return True
        holder, key = functools.reduce(_member, route[:-1], self._built()), route[-1]
        if old is _ABSENT and is_record(type(holder)) and not hasattr(holder, "_default_of"):
            return hasattr(holder, spelling_in(dir(holder), key)) and not _has_remove(holder, key)
        return not ((old is not _ABSENT and REMOVE in old) or _has_remove(holder, key))

    def _default(self, route: Sequence[Any], change: Mapping[str, Any], place: Place) -> Any:
        """Return the value that a key has because its file leaves it out."""
        value = functools.reduce(_member, route, self._built())
        if value is not None:
            return _written(value, place)
        is_for_list = all(isinstance(each, list | tuple) for each in change.values())
        return [] if is_for_list and is_operation(change) else _ABSENT


def _has_remove(holder: Any, key: str | int) -> bool:
    return REMOVE in constructor_keys(type(_member(holder, key)))


def _builds_on_old(change: object) -> bool:
    """Whether it holds an operation or a position. Any other table replaces a default."""
    return isinstance(change, Mapping) and (
        is_operation(change)
        or any(key.isdecimal() or _builds_on_old(each) for key, each in change.items())
    )


def _written(value: Any, place: Place) -> Any:
    """Return a default as a file would write it."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        items = [_written(each, place) for each in value]
        return sorted(items, key=str) if isinstance(value, set | frozenset) else items
    if isinstance(value, Mapping):
        return {str(_written(key, place)): _written(each, place) for key, each in value.items()}
    cls = type(value)
    if not is_record(cls) or isinstance(value, Declarable) or hasattr(cls, "_decode"):
        raise place.error(f"its default holds a {cls.__name__}. Give the whole value.")
    return {
        key: _written(each, place)
        for key in constructor_keys(cls)
        if (each := getattr(value, key)) is not None and each != state_fields(cls).get(key)
    }


def _member(holder: Any, key: str | int) -> Any:
    if isinstance(key, int):
        return holder[key] if isinstance(holder, list | tuple) and key < len(holder) else None
    if isinstance(holder, Mapping):
        named = {str(k.value if isinstance(k, Enum) else k): v for k, v in holder.items()}
        return named.get(spelling_in(named, key))
    if hasattr(holder, "_default_of"):
        return holder._default_of(key)
    return getattr(holder, spelling_in(dir(holder), key), None)


def _calculated(number: float, change: Mapping[str, Any], place: Place) -> float:
    if REMOVE in change:
        raise (place / REMOVE).error("this is a number, which takes `multiply` and `add`.")
    for key in (key for key, each in change.items() if type(each) not in (int, float)):
        raise (place / key).error(f"expected a number, got {change[key]!r}.")
    result: float = number * change.get(MULTIPLY, 1) + change.get(ADD, 0)
    if math.isnan(result) or (abs(result) >= 2**63 and type(number) is not float):
        raise place.error(f"the result, {result:g}, is not a usable number.")
    # Twelve digits, or 0.1 + 0.2 would pass a limit of 0.3, and 100 * 1.1 would be no whole number.
    result = result if type(result) is int else float(f"{result:.12g}")
    if type(number) is float:
        return result
    return int(result) if result == int(result) else Scaled(result)


def is_removal(change: object) -> bool:
    items = change.items() if isinstance(change, Mapping) else ()
    return [(normal_name(key), value is True) for key, value in items] == [(REMOVE, True)]


def _described(change: Mapping[str, Any]) -> str:
    given = {normal_name(key): value for key, value in change.items()}
    return ", ".join(f"{key} {given[key]!r}" for key in (MULTIPLY, REMOVE, ADD) if key in given)


def _type_of(item: Any) -> Any:
    return item.get(spelling_in(item, "type")) if isinstance(item, dict) else item


def _label(item: Any, index: int) -> str:
    name = _type_of(item)
    return name if isinstance(item, dict) and isinstance(name, str) else str(index)


def _is_meant(item: Any, unwanted: Any) -> bool:
    """Text means an item that is that text in any spelling, or that has it as its `type`."""
    if isinstance(unwanted, str) and isinstance(name := _type_of(item), str):
        return normal_name(name) == normal_name(unwanted)
    if isinstance(unwanted, Mapping) and isinstance(item, dict | str):
        table = item if isinstance(item, dict) else {"type": item}
        return all(_is_meant(table.get(spelling_in(table, k)), v) for k, v in unwanted.items())
    return bool(item == unwanted)


def _index_of(items: list[Any], key: str, place: Place) -> int:
    types = [*map(_type_of, items)]
    if key.isdecimal() and len(key) < 20 and int(key) < len(items):
        return int(key)
    if types.count(key) == 1:
        return types.index(key)
    names = (name for name in (*types, ADD, REMOVE) if isinstance(name, str) and name != key)
    raise (place / key).error(
        f"this list has {len(items)} items. Name one by its position, counted from 0, "
        f"or by a `type` that only it has; or write `add` or `remove`.{did_you_mean(key, names)}"
    )
