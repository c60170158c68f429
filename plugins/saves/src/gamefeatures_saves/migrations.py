"""Runs a feature's `[state] migrate` function over its saved fields, as plain data."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from msgspec.structs import replace

from gamefeatures import Component, FeatureError
from gamefeatures.state import ActorRecord, StateChange, StateData, rewritten

_ATOMS = (type(None), bool, int, float, str, bytes)
_PLAIN: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_MAPPINGS = ("dict", "Counter", "OrderedDict", "defaultdict")


@dataclass(frozen=True, eq=False)
class Token:
    """A value that is not plain, such as a reference to an actor. It can be moved or dropped."""

    node: Any


class _Member(str):
    """An enum's member, as its name."""

    node: Any


class _Table(dict[Any, Any]):
    """A dataclass's fields, or a mapping, with what it takes to write it again."""

    node: Any
    __hash__ = object.__hash__  # type: ignore[assignment]


class _Queue(list[Any]):
    """A deque."""

    node: Any


class _Holder(NamedTuple):
    """The fields of an actor or a component; or a loose end, which has no class."""

    cls: str
    fields: dict[str, Any]


def migrated(data: StateData, changes: Sequence[StateChange]) -> StateData:
    """Run each feature's function in turn, on only the fields that hold objects of its classes."""
    holders: dict[str, dict[int, _Holder]] = {each.feature: {} for each in changes}
    serials = itertools.count()

    def note(serial: int, holder: _Holder) -> None:
        def look(node: Any) -> Any:
            if node[0] == "record":
                holders.get(node[1].partition(":")[0], {})[serial] = holder
            return node

        look(("record", holder.cls))
        for value in holder.fields.values():
            rewritten(value, look)

    def copied(cls: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        note(next(serials), holder := _Holder(cls, {**fields}))
        return holder.fields

    def copied_actor(actor: ActorRecord) -> ActorRecord:
        parts = {n: replace(e, fields=copied(n, e.fields)) for n, e in actor.components.items()}
        return replace(actor, components=parts, fields=copied(actor.type, actor.fields))

    if not changes:
        return data
    actors = [*map(copied_actor, data.actors)]
    values = [copied("", {"value": each["value"]}) for each in data.loose_ends]
    # From here on, a class of such a feature's has the fields that its function leaves.
    classes = {n: () if n.partition(":")[0] in holders else e for n, e in data.classes.items()}
    for change in changes:
        own = sorted(holders[change.feature].items())
        _Migration(change).run([holder for _, holder in own])
        for serial, holder in own:
            note(serial, holder)  # The function may have moved a later feature's objects.
            if holder.cls and (new := holder.fields.keys() - classes.get(holder.cls, ())):
                classes[holder.cls] = (*classes.get(holder.cls, ()), *new)
    ends = [each | value for each, value in zip(data.loose_ends, values, strict=True)]
    return replace(data, actors=actors, loose_ends=ends, classes=classes)


class _Migration:
    """One feature's share of one state, from thawing it to freezing it again."""

    def __init__(self, change: StateChange) -> None:
        self._change = change
        self._by_class: dict[str, list[dict[str, Any]]] = {}
        self._seen: list[Any] = []
        self._shared: set[int] = set()
        self._numbers: dict[int, int] = {}
        self._count = 0

    def run(self, holders: Sequence[_Holder]) -> None:
        for cls, fields in holders:
            fields |= {name: self._thawed(each) for name, each in fields.items()}
            self._listed(cls, fields)
        for version in self._change.versions if self._change.migrate else ():
            try:
                self._change.migrate(_Classes(self._by_class), version)  # type: ignore[misc]
                for _, fields in holders if version == self._change.versions[-1] else ():
                    fields |= {name: self._frozen(each) for name, each in fields.items()}
            except Exception as error:
                name = self._change.feature
                raise FeatureError(
                    f'"{name}" failed to migrate its state to version {version}: {error!r}'
                ) from error

    def _listed(self, cls: str, fields: dict[str, Any]) -> dict[str, Any]:
        feature, _, name = cls.partition(":")
        if feature == self._change.feature:
            self._by_class.setdefault(name.partition("@")[0], []).append(fields)
        return fields

    def _thawed(self, data: Any) -> Any:
        self._seen = []
        return self._thaw(data)

    def _thaw(self, data: Any) -> Any:
        made: Any
        match data:
            case "again", number:
                self._shared.add(id(self._seen[number]))
                return self._seen[number]
            case "enum", _, str(name):
                made = _Member(name)
            case "record", cls, fields:
                self._seen.append(made := self._listed(cls, _Table()))
                made.update([(name, self._thaw(each)) for name, each in fields])
            case word, items, _ if word in _MAPPINGS:
                self._seen.append(made := _Table())
                values = [*map(self._thaw, items)]
                made.update(zip(values[::2], values[1::2], strict=True))
            case ("list" | "deque") as word, items, *_:
                self._seen.append(made := _Queue())
                made.extend([*map(self._thaw, items)])
            case word, items if word in _PLAIN:
                self._seen.append(None)
                at = len(self._seen) - 1
                self._seen[at] = _PLAIN[word](map(self._thaw, items))
                return self._seen[at]
            case "array", layout, *_:
                self._thaw(layout)
                return Token(data)
            case _:
                return data if isinstance(data, _ATOMS) else Token(data)
        made.node = data
        return made

    def _frozen(self, value: Any) -> Any:
        self._numbers, self._count = {}, 0
        return self._freeze(value)

    def _freeze(self, value: Any) -> Any:
        node = (
            getattr(value, "node", None)
            if type(value) in (Token, _Member, _Table, _Queue)
            else None
        )
        if type(value) in _ATOMS:
            return value
        if isinstance(value, Token | _Member):
            if node and node[0] == "array":
                self._freeze(self._thawed(node[1]))
            return node
        if isinstance(value, Enum):
            return "enum", f"{self._change.feature}:{type(value).__qualname__}", value.name
        if id(value) in self._numbers:
            return "again", self._numbers[id(value)]
        is_record = node and node[0] == "record"
        # A record may be of a frozen class, which cannot be shared, unless it was before.
        if id(value) in self._shared or (isinstance(value, list | set | dict) and not is_record):
            self._numbers[id(value)] = self._count
        self._count += 1
        if is_record:
            return "record", node[1], tuple((k, self._freeze(v)) for k, v in value.items())  # type: ignore[index]
        if dataclasses.is_dataclass(value) and not isinstance(value, type | Component):
            fields = [
                (e.name, self._freeze(getattr(value, e.name))) for e in dataclasses.fields(value)
            ]
            return "record", f"{self._change.feature}:{type(value).__qualname__}", tuple(fields)
        if isinstance(value, dict):
            items = tuple(self._freeze(each) for pair in value.items() for each in pair)
            return (node[0], items, node[2]) if node else ("dict", items, None)
        if node or type(value) in _PLAIN.values():
            word, _, *more = node or (type(value).__name__, None)
            return word, tuple(map(self._freeze, value)), *more
        raise TypeError(f"a {type(value).__name__} is not plain data")


class _Classes(dict[str, list[dict[str, Any]]]):
    """The saved fields of each of a class's objects. A class with none saved gives no error."""

    def __missing__(self, name: str) -> list[dict[str, Any]]:
        return []
