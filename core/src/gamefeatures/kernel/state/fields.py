"""Gives actors and components the fields that were captured for them."""

from __future__ import annotations

import contextlib
from dataclasses import MISSING
from typing import Any, Self

from gamefeatures.kernel.data.introspection import constructor_keys, state_fields
from gamefeatures.kernel.data.prototypes import unshared
from gamefeatures.kernel.state.capture import Record, State
from gamefeatures.kernel.state.declared import declared_fields, given_values, is_same
from gamefeatures.kernel.state.values import ATOMS, Decoder, Encoder, UnreadableError, construct
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.component_lifecycle import renewed
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Maker, Origin


class FieldRestorer:
    """The half of restoring that deals in fields. While it is entered, it fills what starts.

    Travel uses it alone: actors start afresh in another world, and only their values come along.
    """

    def __init__(self, kernel: Kernel, state: State) -> None:
        self.kernel, self.state = kernel, state
        records: list[Record] = state.data["actors"]
        self.unclaimed = {each["key"]: each for each in records}
        """The records of the actors that have not been made again, by key."""
        self._actors = {each["key"]: self.live(each) for each in records}
        self._records = {id(self.live(each)): each for each in records if self.live(each)}
        self._assigned = {(live, name) for live, name in state.data.get("assigned", ())}
        """The fields in which play's value hid an override."""
        self._classes: dict[str, type | None] = {"": None}
        self._encoder = Encoder(kernel.library, self._captured_key, state.objects.known_number)
        self.decode = Decoder(state.objects, self.find_class, self.find_actor).decode

    def __enter__(self) -> Self:
        self._outer, self.kernel.origins.restorer = self.kernel.origins.restorer, self
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self.kernel.origins.restorer is self:
            self.kernel.origins.restorer = self._outer

    def note(self, maker: Maker) -> None:
        pass

    def was_spent(self, origin: Origin) -> bool:
        return False

    def recall(self, origin: Origin, cls: type[Actor]) -> Actor | None:
        return None

    def saved_part(self, actor: Actor, cls: type) -> Any:
        saved = (self.record_of(actor) or {}).get("extensions", {})
        return saved.get(self._encoder.class_name(cls))

    def fill(self, part: Actor | Component) -> None:
        if (record := self.record_of(part if isinstance(part, Actor) else part.actor)) is None:
            return
        if isinstance(part, Actor):
            self._fill_actor(part, record)
            if self.find_class(record["type"]) is type(part):
                self._fill_fields(part, record["type"], record)
            return
        for name, saved in record["components"].items():
            if self.find_class(name) is type(part):
                self._fill_fields(part, name, saved)

    def live(self, record: Record) -> Any:
        """Return the very thing that a record was made from, if that was in this process."""
        return self.state.objects.get(record["live"])

    def find_class(self, name: str) -> type | None:
        if name not in self._classes:
            found = self.kernel.library.class_named(name)
            self._classes[name] = found or self.state.classes.get(name)
        return self._classes[name]

    def find_actor(self, key: str) -> Actor | None:
        actor: Actor | None = self._actors.get(key)
        return actor

    def record_of(self, actor: Actor) -> Record | None:
        return self._records.get(id(actor))

    def actor_of(self, record: Record) -> Actor | None:
        return self.find_actor(record["key"])

    def actor_for(self, record: Record, cls: type[Actor]) -> Actor:
        """Return the object for a record's actor: the same as before, or a blank with its id."""
        if (actor := self.actor_of(record)) is None:
            actor = self._actors[record["key"]] = cls.__new__(cls)
            actor.id, self._records[id(actor)] = record["id"], record
        return actor

    def component_for(self, name: str, record: Record) -> Component | None:
        """Return a component that nothing declares again, ready to be added."""
        cls, old = self.find_class(name), self.live(record)
        if cls is None or not issubclass(cls, Component):
            return None
        if type(old) is cls:
            return renewed(old)
        made: Component = object.__new__(cls)
        construct(made, self.values_for(old, record, cls))
        return made

    def values_for(self, old: Any, record: Record, cls: type) -> dict[str, Any]:
        """Return the arguments with which to construct a part in another class than it had."""
        if type(old) is cls and hasattr(old, "world"):
            return {}
        given = (old and given_values(old)) or {}
        data = {name: self._encoder.encode(value) for name, value in given.items()}
        values = {}
        for name, each in (data | record["fields"]).items():
            with contextlib.suppress(UnreadableError):
                values[name] = self.decode(each)
        return {name: value for name, value in values.items() if name in constructor_keys(cls)}

    def _fill_actor(self, actor: Actor, record: Record) -> None:
        for name in ("name", "position"):
            value = (
                self.decode(record[name])
                if name in record
                else getattr(actor._declared_, name, MISSING)
            )
            # (0, 0) equals (0.0, 0.0), but the state hash tells them apart.
            if value is not MISSING and repr(value) != repr(getattr(actor, name)):
                setattr(actor, name, value)
        for name, data in zip(("owner", "instigator"), record["links"], strict=True):
            if (other := self.decode(data)) is not getattr(actor, name):
                setattr(actor, name, other)

    def _fill_fields(self, part: Actor | Component, class_name: str, record: Record) -> None:
        overrides, changed = self.kernel.overrides, record["fields"]
        known = [
            n
            for n in self.state.data["fields"].get(class_name, ())
            if n in state_fields(type(part))
        ]
        declared = declared_fields(part) if len(changed) < len(known) else {}
        for name in known:
            current = overrides.base(part, name) if hasattr(part, name) else MISSING
            if name in changed:
                earlier = getattr(self.live(record), name, MISSING)
                value = self._value(changed[name], current, earlier)
            else:
                value = declared.get(name, current)
                value = current if is_same(current, value) else unshared(value)
            if (record["live"], name) in self._assigned:
                setattr(part, name, value)
            elif value is not current or (overrides and overrides.is_hidden(part, name)):
                overrides.set_base(part, name, value)

    def _value(self, data: Any, current: Any, earlier: Any) -> Any:
        """Prefer an object that already has this value, since others may share it."""
        if type(data) in ATOMS:
            return current if is_same(current, data) else data
        for candidate in (current, earlier):
            self._encoder.classes.clear()
            if self._encoder.encode(candidate) == data and not self._met_outdated():
                return candidate
        try:
            return self.decode(data)
        except UnreadableError:
            return current

    def _met_outdated(self) -> bool:
        """Whether the value just encoded holds a class that was reloaded, or maybe a component."""
        met = self._encoder.classes.items()
        return any(
            self.find_class(name) is not cls or issubclass(cls, Component) for cls, name in met
        )

    def _captured_key(self, actor: Actor) -> str:
        key: str = (self.record_of(actor) or {}).get("key", "")
        return key
