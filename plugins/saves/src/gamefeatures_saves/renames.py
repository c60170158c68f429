"""Applies a feature's `[state] renames` to saved state."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from gamefeatures.state import ActorRecord, ComponentRecord, StateChange, StateData, rewritten

Record = dict[str, Any]
Part = TypeVar("Part", ActorRecord, ComponentRecord)


class Renamer:
    """Renames classes, and their fields, methods and enum members, wherever a state has them."""

    def __init__(self, change: StateChange) -> None:
        self._feature, self._renames = change.feature, change.renames
        self._mention = re.compile(rf"(?<=\{{{re.escape(change.package)}\.)[\w.]+")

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

    def _path(self, path: str) -> str:
        """Follow "Class" or "Class.member" through every rename. Either may have come first."""
        for _ in self._renames:
            holder, _, member = path.rpartition(".")
            if path in self._renames:
                new = self._renames[path]
                path = f"{holder}.{new}" if holder and "." not in new else new
            elif holder in self._renames:
                path = f"{self._renames[holder]}.{member}"
        return path

    def _class(self, name: str) -> str:
        feature, _, rest = name.partition(":")
        path, at, module = rest.partition("@")
        return f"{feature}:{self._path(path)}{at}{module}" if feature == self._feature else name

    def _member(self, cls: str, member: str) -> str:
        feature, _, rest = cls.partition(":")
        path = f"{rest.partition('@')[0]}.{member}"
        return self._path(path).rpartition(".")[2] if feature == self._feature else member

    def _key(self, key: str) -> str:
        return self._mention.sub(
            lambda found: self._path(found[0].rstrip(".")) + "." * found[0].endswith("."), key
        )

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
