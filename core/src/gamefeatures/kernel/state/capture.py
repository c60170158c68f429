"""Captures what play has made of a world, as plain data."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import MISSING, dataclass, field
from typing import Any, Protocol

from gamefeatures.kernel.base.scope import HOST, Scope
from gamefeatures.kernel.data.introspection import state_fields
from gamefeatures.kernel.state.declared import (
    added_to,
    declared_fields,
    has_declared_place,
    is_repeatable,
    is_same,
)
from gamefeatures.kernel.state.values import ATOMS, Encoder, Objects
from gamefeatures.kernel.world.actor import Actor, Attachment, extensions_of, origin_of, spawner_of
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import FLEETING, Maker, Numbering, Origin, by_id, key_of
from gamefeatures.kernel.world.ownership import is_own
from gamefeatures.kernel.world.timers import Timer
from gamefeatures.kernel.world.world import BaseWorld

Record = dict[str, Any]


@dataclass(frozen=True)
class State:
    """What `capture` returns and `restore` takes. Two are equal if their data is."""

    data: Record
    """Only dicts, lists, tuples, numbers, text, bytes and None."""
    objects: Objects = field(default_factory=Objects, compare=False, repr=False)
    """The live things that it describes. They let this process keep the very same objects."""
    classes: dict[str, type] = field(default_factory=dict, compare=False, repr=False)


class Contribution(Protocol):
    """A thing under a scope that can be captured, such as a timer or an effect."""

    @property
    def scope(self) -> Scope: ...

    @property
    def origin(self) -> Origin | None: ...


def capture(world: BaseWorld, *, whole: bool = False) -> State:
    """Return what play has changed: fields that differ, actors that came and went, timers, order.

    A `whole` state also holds what is as declared, and `restore` then brings back exactly that.
    """
    return Capture(world.kernel, whole, Objects()).state()


def state_hash(world: BaseWorld) -> str:
    """Return a hash of the whole state, equal in every process that played the same game."""
    data = Capture(world.kernel, whole=True, objects=None).state().data
    return hashlib.sha256(repr(data).encode()).hexdigest()[:16]


class Capture:
    """One run of `capture`. An extension with a `capture` method is given this.

    Without `objects` it serves a hash, and leaves out ids and owners, which replays lack.
    """

    def __init__(self, kernel: Kernel, whole: bool, objects: Objects | None) -> None:
        self.whole = whole
        self._kernel, self._objects = kernel, objects
        places = {} if objects else {n: at for at, n in enumerate(kernel.index.actors)}
        self._number: Numbering = by_id if objects else lambda actor: places.get(actor.id)
        self._keys: dict[int, str] = {}
        self._taken: set[str] = set()
        self._owners: dict[Scope, Any] = {}
        self._fields: dict[str, tuple[str, ...]] = {}
        self._assigned: list[tuple[int | None, str]] = []
        self._encoder = Encoder(kernel.library, self.key, objects.number if objects else None)
        self.encode, self.live = self._encoder.encode, self._encoder.live

    def state(self, only: Iterable[Actor] | None = None) -> State:
        kernel, encoder = self._kernel, self._encoder
        actors = list(kernel.index.actors.values() if only is None else only)
        for actor in actors:
            self.key(actor)
        data = {"whole": self.whole, "actors": [self._actor(each) for each in actors]}
        if only is None:
            timers = sorted(state_timers(kernel), key=lambda t: (t.alarm.due, t.alarm.serial))
            data |= {
                "ticks": kernel.clock.ticks,
                "chance": kernel.chance.game.getstate(),
                "next_id": kernel.actors.ids.next if self._objects else None,
                "gone": sorted({each.key(self._number) for each in kernel.origins.spent()}),
                "timers": [self._timer(each) for each in timers],
                "order": [self.part_key(each) for each in kernel.components.ticks.parts()],
                "extensions": self._extensions(kernel.extensions),
            }
            if attachments := state_attachments(kernel):
                data["attachments"] = [self._attachment(each) for each in attachments]
        if self._assigned:
            data["assigned"] = self._assigned
        data["fields"] = self._fields
        classes = {name: cls for cls, name in encoder.classes.items()}
        return State(data, self._objects or Objects(), classes)

    def key(self, actor: Actor) -> str:
        if id(actor) not in self._keys:
            key = key_of(actor, self._number)
            key = self._keys[id(actor)] = f"#{self._number(actor)}" if key in self._taken else key
            self._taken.add(key)
        return self._keys[id(actor)]

    def part_key(self, part: Actor | Component) -> tuple[str, str]:
        if isinstance(part, Actor):
            return self.key(part), ""
        return self.key(part.actor), self._encoder.class_name(type(part))

    def contribution(self, thing: Contribution) -> Record:
        """Return the start of a thing's record: what `Restoration.reconcile` knows it by."""
        origin = thing.origin
        key = origin.key(self._number) if origin and origin.maker.open else None
        return {"key": key, "live": self.live(thing), "owner": self._owner(thing.scope)}

    def _actor(self, actor: Actor) -> Record:
        origin, declared = origin_of(actor), actor._declared_
        record: Record = {
            "key": self.key(actor),
            "declared": bool(origin and origin.maker.open),
            "id": actor.id if self._objects else None,
            "live": self.live(actor),
            "owner": self._owner(spawner_of(actor)),
            "type": self._encoder.class_name(type(actor)),
            "fields": self._changed_fields(actor),
            "links": (self.encode(actor.owner), self.encode(actor.instigator)),
            "own_tags": declared.tags if declared else (),
            "components": {},
        }
        firm = not self.whole and declared and has_declared_place(actor)
        for name in ("name", "position"):
            if not firm or getattr(actor, name) != getattr(declared, name):
                record[name] = self.encode(getattr(actor, name))
        for component in actor.components:
            record["components"][self._encoder.class_name(type(component))] = {
                "fields": self._changed_fields(component),
                "own": is_own(component),
                "live": self.live(component),
            }
        if added := added_to(actor):
            names = self._encoder.class_name
            record["added"] = [self.contribution(e) | {"type": names(e.cls)} for e in added]
        if extensions := self._extensions(extensions_of(actor)):
            record["extensions"] = extensions
        if not self._objects:  # Set-up code adds tags again, so only a hash needs them.
            record["components"] = sorted(record["components"].items())
            record["tags"] = sorted(map(str.casefold, actor._tags_.held())) if actor._tags_ else []
        return record

    def _changed_fields(self, part: Actor | Component) -> Record:
        if not (names := state_fields(type(part))):
            return {}
        self._fields[self._encoder.class_name(type(part))] = tuple(names)
        overrides, changed = self._kernel.overrides, {}
        declared = declared_fields(part) if not self.whole and is_repeatable(part) else {}
        for name in names:
            if (value := getattr(part, name, MISSING)) is MISSING:
                continue
            if overrides and self._objects:
                value = overrides.base(part, name)
                if overrides.is_hidden(part, name):
                    self._assigned.append((self.live(part), name))
            if name not in declared or not is_same(value, declared[name]):
                changed[name] = value if type(value) in ATOMS else self.encode(value)
        return changed

    def _timer(self, timer: Timer) -> Record:
        holder, method = method_of(timer)
        return self.contribution(timer) | {
            "holder": self.encode(holder),
            "method": method,
            "repeats": timer.repeats,
            "seconds": timer.seconds,
            "start": timer.start,
            "periods": timer.periods,
        }

    def _attachment(self, attachment: Attachment) -> Record:
        return self.contribution(attachment) | {
            "actor": self.key(attachment.actor),
            "parent": self.key(attachment.parent),
            "offset": self.encode(attachment.offset),
        }

    def _extensions(self, extensions: dict[Any, Any]) -> Record:
        stateful = (each for each in extensions.values() if hasattr(each, "capture"))
        found = {self._encoder.class_name(type(each)): each.capture(self) for each in stateful}
        return {name: found[name] for name in sorted(found) if found[name]}

    def _owner(self, scope: Scope) -> Any:
        """Describe a scope by its feature, itself, and the named scopes that it ends with."""
        if self._objects is None:
            return None
        if scope not in self._owners:
            base, untils = scope, list[Scope]()
            while self._name(base) is None and base.parent is not None:
                untils += [base.until] if base.until and self._name(base.until) else []
                base = base.parent
            named = tuple((self._name(each), self.live(each)) for each in (base, *untils))
            self._owners[scope] = scope.feature.name, self.live(scope), named
        return self._owners[scope]

    def _name(self, scope: Scope) -> str | None:
        label = scope.label
        if isinstance(label, Maker):
            return label.name(self._number)
        if isinstance(label, Actor):
            return f"{self.key(label)}/"
        if label is FLEETING:
            return str(label)
        return f"{scope.feature.name}:" if scope is scope.feature.scope else None


def state_timers(kernel: Kernel) -> list[Timer]:
    """Return the timers that are state: not presentation's, nor a host's own callbacks."""
    return [
        timer
        for timer in kernel.timers.running
        if timer.scope.presenter is None
        and (timer.scope.feature.name != HOST or method_of(timer)[0] is not None)
    ]


def state_attachments(kernel: Kernel) -> list[Attachment]:
    """Return the attachments that are state: not presentation's."""
    found = (actor._attachment_ for actor in kernel.index.actors.values())
    return [each for each in found if each and each.scope.presenter is None]


def method_of(timer: Timer) -> tuple[Actor | Component | None, str]:
    """Return the actor or component whose method a timer calls, with that method's name."""
    holder, name = getattr(timer.call, "__self__", None), getattr(timer.call, "__name__", "")
    if isinstance(holder, Actor | Component) and hasattr(holder, name):
        return holder, name
    return None, timer.step.what
