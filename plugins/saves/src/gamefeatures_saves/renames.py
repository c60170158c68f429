"""Applies features' `[state] renames` to saved state."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar

from msgspec.structs import replace

from gamefeatures.state import ActorRecord, ComponentRecord, StateChange, StateData, rewritten

Record = dict[str, Any]
Part = TypeVar("Part", ActorRecord, ComponentRecord)
_MENTION = re.compile(r"\{([^.{}]*)\.([\w.]*\w)")
"""A class or function in a key: its package, and its name there."""


class Renamer:
    """Renames classes, and their fields, methods and enum members, wherever a state has them."""

    def __init__(self, changes: Sequence[StateChange]) -> None:
        self._renames = {each.feature: each.renames for each in changes}
        self._by_package: dict[str, list[str]] = {}
        for each in changes:
            self._by_package.setdefault(each.package, []).append(each.feature)

    def state(self, data: StateData) -> StateData:
        return replace(
            data,
            actors=[*map(self._actor, data.actors)],
            gone={self._key(key): feature for key, feature in data.gone.items()},
            timers=self._records(data.timers),
            attachments=self._records(data.attachments),
            loose_ends=self._records(data.loose_ends),
            extensions={name: self._records(each) for name, each in data.extensions.items()},
            classes={
                self._class(name): tuple(self._member(name, each) for each in fields)
                for name, fields in data.classes.items()
            },
            order=[(self._key(key), self._class(name)) for key, name in data.order],
        )

    def _path(self, path: str, feature: str) -> str:
        """Follow "Class" or "Class.member" through every rename. Either may have come first."""
        renames = self._renames[feature]
        for _ in renames:
            holder, _, member = path.rpartition(".")
            if path in renames:
                new = renames[path]
                path = f"{holder}.{new}" if holder and "." not in new else new
            elif holder in renames:
                path = f"{renames[holder]}.{member}"
        return path

    def _class(self, name: str) -> str:
        feature, _, rest = name.partition(":")
        if feature not in self._renames:
            return name
        path, at, module = rest.partition("@")
        return f"{feature}:{self._path(path, feature)}{at}{module}"

    def _member(self, cls: str, member: str) -> str:
        feature, _, rest = cls.partition(":")
        if feature not in self._renames:
            return member
        return self._path(f"{rest.partition('@')[0]}.{member}", feature).rpartition(".")[2]

    def _key(self, key: str) -> str:
        def renamed(found: re.Match[str]) -> str:
            path = reduce(self._path, self._by_package.get(found[1], ()), found[2])
            return f"{{{found[1]}.{path}"

        return _MENTION.sub(renamed, key)

    def _actor(self, actor: ActorRecord) -> ActorRecord:
        actor = self._part(actor.type, actor)
        return replace(
            actor,
            key=self._key(actor.key),
            type=self._class(actor.type),
            owner=tuple(map(self._key, actor.owner)),
            links=self._fields("", actor.links),
            components={
                self._class(name): self._part(name, each) for name, each in actor.components.items()
            },
            added=self._records(actor.added),
            extensions={name: self._records(each) for name, each in actor.extensions.items()},
        )

    def _part(self, cls: str, record: Part) -> Part:
        assigned = tuple(self._member(cls, each) for each in record.assigned)
        return replace(record, fields=self._fields(cls, record.fields), assigned=assigned)

    def _fields(self, cls: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {self._member(cls, k): rewritten(each, self._node) for k, each in fields.items()}

    def _records(self, records: Sequence[Record]) -> list[Record]:
        return [{name: self._entry(each, name) for name in each} for each in records]

    def _entry(self, record: Record, name: str) -> Any:
        value = record[name]
        if name in ("key", "on", "parent"):
            return value and self._key(value)
        if name in ("owner", "actors"):
            return tuple(map(self._key, value))
        if name == "shown_by":
            return [tuple(map(self._key, each)) for each in value]
        if name in ("method", "field"):
            return self._member(record.get("type", ""), value)
        if name == "type":
            return self._class(value)
        return value if name == "live" else rewritten(value, self._node)

    def _node(self, node: Any) -> Any:
        match node:
            case "actor", key, live:
                return "actor", self._key(key), live
            case "component", holder, cls, live:
                return "component", holder, self._class(cls), live
            case "enum", cls, str(member):
                return "enum", self._class(cls), self._member(cls, member)
            case "record", cls, fields:
                return (
                    "record",
                    self._class(cls),
                    tuple((self._member(cls, k), v) for k, v in fields),
                )
            case ("enum" | "class" | "destroyed") as word, cls, *rest:
                return word, self._class(cls), *rest
        return node
