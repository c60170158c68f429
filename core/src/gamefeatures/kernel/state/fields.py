"""Gives actors and components the fields that were captured for them."""

from __future__ import annotations

from dataclasses import MISSING
from typing import Any, Self

from msgspec import UNSET

from gamefeatures.kernel.data.introspection import constructor_keys, plain_arguments, state_fields
from gamefeatures.kernel.data.prototypes import unshared
from gamefeatures.kernel.data.source import Library
from gamefeatures.kernel.state.declared import declared_fields, given_values, is_same
from gamefeatures.kernel.state.decoder import Decoder, UnreadableError, construct
from gamefeatures.kernel.state.records import (
    ActorRecord,
    ComponentRecord,
    Record,
    State,
    feature_of_class,
)
from gamefeatures.kernel.state.values import ATOMS, Encoder
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.component_lifecycle import renewed
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Maker, Origin, Restorer, key_of

_LINKS = ("owner", "instigator")


class _Classes(dict[str, type | None]):
    """The class that each name in a state means now, if any."""

    def __init__(self, library: Library, state: State) -> None:
        self._library, self._state = library, state

    def __missing__(self, name: str) -> type | None:
        allowed, feature = self._state.features, feature_of_class(name)
        is_allowed = allowed is None or feature in allowed or feature == "gamefeatures"
        found = self._library.class_named(name) if name and is_allowed else None
        return self.setdefault(name, found or self._state.classes.get(name))


class FieldRestorer:
    """The part of restoring that deals in fields. While it is entered, it fills what starts.

    Travel uses it alone: actors start afresh in another world, and only their values come along.
    What it has no record of, it leaves to the restorer that was there before it.
    """

    def __init__(self, kernel: Kernel, state: State) -> None:
        self.kernel, self.state = kernel, state
        self.unclaimed = {each.key: each for each in state.data.actors}
        """The records of the actors that have not been made again, by key."""
        self.is_live = bool(state.objects)
        """Whether the state was captured here, and knows the objects that it describes."""
        self.live = state.objects.get
        self._outer: Restorer | None = None
        self._actors: dict[str, Actor] = {}
        self._records: dict[int, ActorRecord] = {}
        for record in state.data.actors if self.is_live else ():
            if actor := self.live(record.live):
                self._actors[record.key], self._records[id(actor)] = actor, record
        self._living: dict[str, Actor] | None = None
        self._assigned = set(state.data.assigned)
        self.classes = _Classes(kernel.library, state)
        self.find_class = self.classes.__getitem__
        self._fields: dict[str, list[str]] = {}
        self._keys: dict[type, frozenset[str] | None] = {}
        self._constructed: set[int] = set()
        """The parts that were constructed with all their values, and need no first filling."""
        self._encoder = Encoder(kernel.library, self._captured_key, state.objects.known_number)
        self.decode = Decoder(state.objects, self.find_class, self.find_actor, kernel.world).decode

    def __enter__(self) -> Self:
        self._outer, self.kernel.origins.restorer = self.kernel.origins.restorer, self
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self.kernel.origins.restorer is self:
            self.kernel.origins.restorer = self._outer

    def note(self, maker: Maker) -> None:
        if self._outer is not None:
            self._outer.note(maker)

    def was_spent(self, origin: Origin) -> bool:
        return self._outer is not None and self._outer.was_spent(origin)

    def recall(self, origin: Origin, cls: type[Actor]) -> Actor | None:
        return self._outer.recall(origin, cls) if self._outer else None

    def let_go(self, actor: Actor) -> None:
        if (record := self.record_of(actor)) is not None:
            self.unclaimed[record.key] = record
            if not self.is_live:  # Nothing knows this object yet.
                del self._records[id(actor)], self._actors[record.key]
        elif self._outer is not None:
            self._outer.let_go(actor)

    def saved_part(self, actor: Actor, cls: type) -> list[Record]:
        if (record := self.record_of(actor)) is None:
            return self._outer.saved_part(actor, cls) if self._outer else []
        return record.extensions.get(self._encoder.class_name(cls), [])

    def fill(self, part: Actor | Component) -> None:
        if id(part) in self._constructed:
            self._constructed.remove(id(part))
            return
        is_actor = isinstance(part, Actor)
        if (record := self._records.get(id(part if is_actor else part.actor))) is None:  # type: ignore[union-attr]
            if self._outer is not None:
                self._outer.fill(part)
        elif is_actor:
            self.fill_actor(part, record)  # type: ignore[arg-type]
        else:
            for name, saved in record.components.items():
                if self.find_class(name) is type(part):
                    self.fill_fields(part, name, saved)

    def find_actor(self, key: str) -> Actor | None:
        """Return the actor that has a record's key, or else one that was in the world before."""
        return self._actors.get(key) or (None if self.is_live else self._living_actors().get(key))

    def record_of(self, actor: Actor) -> ActorRecord | None:
        return self._records.get(id(actor))

    def actor_for(self, record: ActorRecord, cls: type[Actor]) -> Actor:
        """Return the object for a record's actor: the same as before, or a blank with its id."""
        if (actor := self._actors.get(record.key)) is None:
            actor = self._actors[record.key] = cls.__new__(cls)
            actor.id, self._records[id(actor)] = record.id or self.kernel.actors.ids.take(), record
        return actor

    def adopt_living(self) -> None:
        """Let records that nothing has claimed describe the actors that have their keys."""
        self._living = None
        for key in () if self.is_live else self.unclaimed.keys() & self._living_actors():
            actor = self._actors[key] = self._living_actors()[key]
            self._records[id(actor)] = self.unclaimed.pop(key)

    def component_for(self, name: str, record: ComponentRecord) -> Component | None:
        """Return a component that nothing declares again, ready to be added."""
        cls, old = self.classes[name], self.live(record.live) if self.is_live else None
        if cls is None or not issubclass(cls, Component):
            return None
        if type(old) is cls:
            return renewed(old)
        if (values := self.values_for(old, record.fields, cls)) is record.fields:
            self._constructed.add(id(made := cls(**values)))
        else:
            construct(made := cls.__new__(cls), values)
        return made

    def values_for(self, old: Any, fields: dict[str, Any], cls: type) -> dict[str, Any]:
        """Return the arguments with which to construct a part: `fields` itself, if that will do."""
        if type(old) is cls:
            return {}
        if cls not in self._keys:
            self._keys[cls] = plain_arguments(cls)
        plain = self._keys[cls]
        is_plain = plain is not None and old is None and plain.issuperset(fields)
        if is_plain and ATOMS.issuperset(map(type, fields.values())):
            return fields
        keys, values = constructor_keys(cls), {}
        if old is not None and (given := given_values(old)):
            fields = {name: self._encoder.encode(each) for name, each in given.items()} | fields
        for name, data in fields.items():
            if name in keys and (value := self._decoded(data, MISSING)) is not MISSING:
                values[name] = value
        return values

    def fill_actor(self, actor: Actor, record: ActorRecord) -> None:
        if record.id:
            declared, name, position = actor._declared_, record.name, record.position
            if name is UNSET:
                name = declared.name if declared else ""
            if name != actor.name:
                actor.name = self._decoded(name, "")
            if position is UNSET:
                position = declared.position if declared else None
            if position is not actor._position_:
                if position != actor._position_:
                    actor.position = position
                actor._position_ = position  # (0, 0) equals (0.0, 0.0), but hashes differently.
            if record.links or actor._owner_ or actor._instigator_:
                for link in _LINKS:
                    other = self._decoded(record.links.get(link), None)
                    setattr(actor, link, other if isinstance(other, Actor) else None)
        if self.classes[record.type] is type(actor):
            self.fill_fields(actor, record.type, record)

    def fill_fields(
        self, part: Actor | Component, class_name: str, record: ActorRecord | ComponentRecord
    ) -> None:
        if (names := self._fields.get(class_name)) is None:
            had, has = self.state.data.classes.get(class_name, ()), state_fields(type(part))
            names = self._fields[class_name] = [name for name in had if name in has]
        overrides, changed, declared = self.kernel.overrides, record.fields, None
        for name in names:
            current = getattr(part, name, MISSING)
            if current is (data := changed.get(name, MISSING)) and not overrides.stacks:
                continue
            if current is not MISSING:
                current = overrides.base(part, name)
            if data is not MISSING:
                value = self._value(data, current, getattr(self.live(record.live), name, MISSING))
            else:
                declared = declared or declared_fields(part)
                value = declared.get(name, current)
                value = current if is_same(current, value) else unshared(value)
            if name in record.assigned or (record.live, name) in self._assigned:
                setattr(part, name, value)
            elif value is not current or overrides.is_hidden(part, name):
                overrides.set_base(part, name, value)

    def _decoded(self, data: Any, otherwise: Any) -> Any:
        try:
            return data if type(data) in ATOMS else self.decode(data)
        except UnreadableError:
            return otherwise

    def _value(self, data: Any, current: Any, earlier: Any) -> Any:
        """Prefer an object that already has this value, since others may share it."""
        if type(data) in ATOMS:
            return current if is_same(current, data) else data
        for candidate in (current, earlier) if self.is_live else ():
            self._encoder.classes.clear()
            if self._encoder.encode(candidate) == data and not self._met_outdated():
                return candidate
        value = self._decoded(data, current)
        return current if not self.is_live and self._reads_alike(current, value) else value

    def _reads_alike(self, one: Any, other: Any) -> bool:
        return type(one) is type(other) and self._encoder.encode(one) == self._encoder.encode(other)

    def _met_outdated(self) -> bool:
        """Whether the value just encoded holds a class that was reloaded, or maybe a component."""
        met = self._encoder.classes.items()
        return any(
            self.find_class(name) is not cls or issubclass(cls, Component) for cls, name in met
        )

    def _captured_key(self, actor: Actor) -> str:
        record = self.record_of(actor)
        return record.key if record else f"#{actor.id}"

    def _living_actors(self) -> dict[str, Actor]:
        if self._living is None:
            actors = self.kernel.index.actors.values()
            self._living = {key_of(each): each for each in actors if id(each) not in self._records}
        return self._living
