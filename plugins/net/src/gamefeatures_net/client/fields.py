"""What the numbers in a snapshot stand for: classes, cues, and the fields of actors."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from gamefeatures import Actor, Component, replicated_fields
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.transports.base import NetError
from gamefeatures_net.values import Reader, class_named, mentions_actors


class Fields:
    """The server's table of names, and the field that each slot stands for."""

    def __init__(self, reader: Reader) -> None:
        self.names: list[str] = []
        self._reader = reader
        self._meanings: dict[int, tuple[Any, str]] = {}
        self._replicated: Callable[[type], Mapping[str, str]] = cache(replicated_fields)

    def learn(self, snapshot: m.Snapshot, first: bool) -> None:
        if first:  # Other classes may be imported by now.
            self._meanings.clear()
        self.names[snapshot.first_name :] = snapshot.names
        if len(self.names) > limits.MOST_NAMES:
            raise NetError(f"The server named over {limits.MOST_NAMES:,} classes, fields and cues.")

    def find(self, actor: Actor, slot: int) -> tuple[object, str] | None:
        """Return the object that a slot is a field of, and the field's name."""
        cls, name = self._meaning(slot)
        holder = actor if cls is Actor else cls and actor.get(cls)
        if holder is None or name not in self._replicated(type(holder)):
            return None
        return holder, name

    def set(self, actor: Actor, slot: int, wire: Any) -> None:
        if found := self.find(actor, slot):
            value = self._reader.field(type(found[0]), found[1], wire)
            # An equal value stays, for it may be richer: a picture from a map knows its file.
            if getattr(*found) != value or mentions_actors(wire):
                setattr(*found, value)

    def components_in(self, row: m.Row) -> list[type[Component]]:
        classes = dict.fromkeys(self._meaning(slot)[0] for slot in row if slot >= m.FIELDS)
        return [each for each in classes if each not in (None, Actor)]

    def values_for(self, cls: type, row: m.Row) -> dict[str, Any]:
        """Return the arguments with which to make an actor, or one of its components."""
        holder = Actor if issubclass(cls, Actor) else cls
        meanings = {slot: self._meaning(slot) for slot in row if slot >= m.FIELDS}
        return {
            name: self._reader.field(cls, name, row[slot])
            for slot, (of, name) in meanings.items()
            if of is holder and name in self._replicated(cls)
        }

    def _meaning(self, slot: int) -> tuple[Any, str]:
        """Return a slot's class (a component's, Actor, or None if unknown) and its field's name."""
        if slot not in self._meanings:
            holder, _, name = self.names[slot - m.FIELDS].rpartition(".")
            cls = class_named(holder, Component)
            # A server may have us make only those components that were written to be replicated.
            known = cls if cls and name in self._replicated(cls) else None
            self._meanings[slot] = (known if holder else Actor), name
        return self._meanings[slot]
