"""Captures what play has made of a world, as plain data."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import MISSING
from typing import Any, Literal, Protocol

from msgspec import UNSET

from gamefeatures.kernel.base.scope import HOST, Scope
from gamefeatures.kernel.data.introspection import factories, state_fields
from gamefeatures.kernel.state.declared import (
    added_to,
    from_factories,
    given_values,
    has_declared_place,
    is_repeatable,
    is_same,
)
from gamefeatures.kernel.state.kept_scopes import kept_names
from gamefeatures.kernel.state.records import (
    ActorRecord,
    ComponentRecord,
    Record,
    State,
    StateData,
    feature_of_class,
)
from gamefeatures.kernel.state.values import ATOMS, Encoder, Objects
from gamefeatures.kernel.world.actor import Actor, Attachment
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import FLEETING, Maker, Numbering, Origin, by_id, key_of
from gamefeatures.kernel.world.timers import Timer
from gamefeatures.kernel.world.world import BaseWorld

Purpose = Literal["here", "elsewhere", "hash"]
"""A state for "here" knows its live objects. A hash lacks ids and owners too, as replays do."""

Owners = tuple[tuple[str, ...], tuple[int | None, ...]]


class Contribution(Protocol):
    """A thing under a scope that can be captured, such as a timer or an effect."""

    @property
    def scope(self) -> Scope: ...

    @property
    def origin(self) -> Origin | None: ...


def capture(world: BaseWorld, *, whole: bool = False) -> State:
    """Return what play has changed in a world, for `restore` to bring back.

    That is the fields that differ from their declarations, the actors that came and went, the
    timers and effects, and the order of ticking. With `whole`, it holds the unchanged values too,
    and `restore` then brings back exactly that.
    """
    return Capture(world.kernel, whole).state()


def state_hash(world: BaseWorld) -> str:
    """Return a hash of the whole state, equal in every process that played the same game."""
    data = Capture(world.kernel, True, "hash").state().data
    return hashlib.sha256(repr(data).encode()).hexdigest()[:16]


class Capture:
    """One run of `capture`. An extension with a `capture` method is given this."""

    def __init__(self, kernel: Kernel, whole: bool, purpose: Purpose = "here") -> None:
        self.whole = whole
        self.opaque: dict[tuple[type, str], str] = {}
        """Each class and field whose value lives only in this process, with that value's class."""
        self.has_fleeting = False
        """Whether it met something from play that no restoration will bring back."""
        self._kernel, self._objects = kernel, Objects()
        self._is_live, self._is_hash = purpose == "here", purpose == "hash"
        places = {n: at for at, n in enumerate(kernel.index.actors)} if self._is_hash else None
        self._number: Numbering = by_id if places is None else lambda actor: places.get(actor.id)
        self._keys: dict[int, str] = {}
        self._taken: set[str] = set()
        self._owners: dict[Scope, Owners] = {}
        self._classes: dict[type, tuple[str, dict[str, Any]]] = {}
        self._with_factories: set[type] = set()
        self._hiding: list[tuple[Actor | Component, str]] = []
        self._overrides = (
            kernel.overrides if kernel.overrides.stacks and not self._is_hash else None
        )
        numbers = self._objects.number if self._is_live else None
        self._encoder = Encoder(kernel.library, self.key, numbers, in_order=self._is_hash)
        self.encode, self.live = self._encoder.encode, self._encoder.live

    def state(self, only: Iterable[Actor] | None = None) -> State:
        kernel, classes = self._kernel, self._encoder.classes
        timers = sorted(state_timers(kernel), key=lambda each: (each.alarm.due, each.alarm.serial))
        gone = {e.key(self._number): e.maker.scope.feature.name for e in kernel.origins.spent()}
        data = StateData(
            actors=[*map(self._actor, kernel.index.actors.values() if only is None else only)],
            gone={key: "" if self._is_hash else gone[key] for key in sorted(gone)},
            timers=[*map(self._timer, timers)],
            attachments=[*map(self._attachment, state_attachments(kernel))],
            extensions=self.extensions(kernel.extensions),
            whole=self.whole,
        )
        if self._hiding:
            self._note_hiding(data)
        if only is None:
            data.ticks, data.chance = kernel.clock.ticks, kernel.chance.game.getstate()
            data.order = [*map(self._part_key, kernel.components.ticks.parts())]
        if only is None and not self._is_hash:
            data.seed, data.next_id = kernel.chance.seed, kernel.actors.ids.next
        fields = {name: tuple(defaults) for name, defaults in self._classes.values()}
        data.classes = {name: fields.get(name, ()) for name in sorted(classes.values())}
        return State(data, self._objects, {name: cls for cls, name in classes.items()})

    def key(self, actor: Actor) -> str:
        if actor._origin_ is None:
            return f"#{self._number(actor)}"
        if id(actor) not in self._keys:
            key = key_of(actor, self._number)
            key = self._keys[id(actor)] = f"#{self._number(actor)}" if key in self._taken else key
            self._taken.add(key)
        return self._keys[id(actor)]

    def contribution(self, thing: Contribution) -> Record:
        """Return the start of a thing's record: what `Restoration.reconcile` knows it by."""
        origin, (owner, scopes) = thing.origin, self.owner(thing.scope)
        key = origin.key(self._number) if origin and origin.maker.open else None
        self.has_fleeting |= key is None and FLEETING in owner[1:]
        live = {"live": self.live(thing), "live_owner": scopes} if self._is_live else {}
        return {"key": key, "owner": owner, **live}

    def owner(self, scope: Scope) -> Owners:
        """Describe a scope by its feature and the named scopes that it ends with; and as it is."""
        if self._is_hash:
            return (), ()
        if scope not in self._owners:
            base, children, untils = scope, list[Scope](), list[Scope]()
            while not self._name(base) and base.parent is not None:
                children.insert(0, base)
                untils += [base.until] if base.until and self._name(base.until) else []
                base = base.parent
            kept = kept_names(children, (base, *untils), self.key) if children else {}
            names = [*map(self._name, (base, *untils)), *kept.values()]
            feature = scope.feature.name
            self._owners[scope] = (
                (feature,) if names == [f"{feature}:"] else (feature, *names),
                tuple(map(self.live, (scope, base, *untils))) if self._is_live else (),
            )
        return self._owners[scope]

    def _actor(self, actor: Actor) -> ActorRecord:
        """Each step first asks if it has anything to do, since most actors are simple."""
        scope, position = actor._spawner_, actor._position_
        owner, scopes = self._owners.get(scope) or self.owner(scope)
        name, fields = self._changed_fields(actor)
        if position is not None and not ATOMS.issuperset(map(type, position)):
            position = tuple(map(float, position))
        key = self.key(actor) if actor._origin_ or self._is_hash else f"#{actor.id}"
        record = ActorRecord(key, actor.id, name, owner, fields, position)
        if actor.name or actor._declared_:
            self._add_declaration(record, actor)
        if len(owner) > 1 and not record.declared:
            self.has_fleeting |= FLEETING in owner[1:]
        for component in actor._components_.values():
            if not component.is_state:
                continue
            name, fields = self._changed_fields(component)
            own = not component._owners_
            of_template = own and bool(record.template) and component._declared_ is not None
            part = ComponentRecord(fields, own, of_template, component.outlasts_travel)
            record.components[name] = part
            if self._is_live:
                part.live = self.live(component)
            elif not (own or self._is_hash) and len(component._owners_) == 1:
                part.by = component._owners_[0].scope.feature.name
        if actor._has_additions_:
            record.added = [
                self.contribution(each) | self._of_class(each.cls) for each in added_to(actor)
            ] or ()
        if actor._owner_ or actor._instigator_:
            links = {"owner": actor.owner, "instigator": actor.instigator}
            record.links = {
                k: self.encode(each) for k, each in links.items() if each
            } or record.links
        if actor._extensions_:
            record.extensions = self.extensions(actor._extensions_) or record.extensions
        if actor._keepers_:
            record.kept = True
        if self._is_live:
            record.live, record.live_owner = self.live(actor), scopes
        elif self._is_hash:  # Set-up code adds tags again, so only a hash needs them all.
            record.id, record.components = 0, dict(sorted(record.components.items()))
            held = actor._tags_.held() if actor._tags_ else ()
            record.tags = tuple(sorted(map(str.casefold, held)))
        return record

    def _add_declaration(self, record: ActorRecord, actor: Actor) -> None:
        declared, origin = actor._declared_, actor._origin_
        record.declared = bool(origin and origin.maker.open)
        record.template, record.tags = actor._template_, declared.tags if declared else ()
        firm = declared if not self.whole and has_declared_place(actor) else None
        if actor.name != firm.name if firm else actor.name or (declared and declared.name):
            record.name = self.encode(actor.name)
        if firm and actor.position == firm.position:
            record.position = UNSET

    def _changed_fields(self, part: Actor | Component) -> tuple[str, dict[str, Any]]:
        cls, overrides = type(part), self._overrides
        changed: dict[str, Any] = {}
        class_name, defaults = self._classes.get(cls) or self._meet(cls)
        if not defaults:
            return class_name, changed
        declared = defaults
        if self.whole:
            declared = {}
        elif (given := given_values(part)) is not None:
            declared = {**defaults, **given} if is_repeatable(part) else {}
        if declared and cls in self._with_factories:
            declared = declared | from_factories(part, given or {})
        for name in defaults:
            value, start = getattr(part, name, MISSING), declared.get(name, MISSING)
            if overrides is not None and value is not MISSING:
                value = overrides.base(part, name)
                if overrides.is_hidden(part, name):
                    self._hiding.append((part, name))
            if type(value) in ATOMS:
                if type(value) is not type(start) or value != start:
                    changed[name] = value
            elif value is not MISSING and not is_same(value, start):
                changed[name] = self.encode(value)
                if self._encoder.opaque:
                    self.opaque[cls, name] = self._encoder.opaque
        return class_name, changed

    def _note_hiding(self, data: StateData) -> None:
        records = {each.key: each for each in data.actors}
        for part, name in self._hiding:
            key, cls = self._part_key(part)
            if self._is_live:
                data.assigned.append((self.live(part), name))
            else:
                (records[key].components[cls] if cls else records[key]).assigned += (name,)

    def _meet(self, cls: type) -> tuple[str, dict[str, Any]]:
        if factories(cls):
            self._with_factories.add(cls)
        return self._classes.setdefault(cls, (self._encoder.class_name(cls), state_fields(cls)))

    def _part_key(self, part: Actor | Component) -> tuple[str, str]:
        if isinstance(part, Actor):
            return self.key(part), ""
        return self.key(part.actor), self._encoder.class_name(type(part))

    def _of_class(self, cls: type) -> Record:
        name = self._encoder.class_name(cls)
        return {"type": name, "needs": feature_of_class(name)}

    def _timer(self, timer: Timer) -> Record:
        holder, method = method_of(timer)
        record = self.contribution(timer) | {
            "method": method,
            "repeats": timer.repeats,
            "seconds": timer.seconds,
            # Times count from now, so that a piece can go on later.
            "age": None if timer.is_absolute else self._kernel.clock.now - timer.start,
            "periods": timer.periods,
        }
        if isinstance(holder, Component):
            record |= self._of_class(type(holder))
        return record | {"on": holder and self._part_key(holder)[0]}

    def _attachment(self, attachment: Attachment) -> Record:
        return self.contribution(attachment) | {
            "on": self.key(attachment.actor),
            "parent": self.key(attachment.parent),
            "offset": self.encode(attachment.offset),
        }

    def extensions(self, extensions: dict[Any, Any]) -> dict[str, list[Record]]:
        stateful = (each for each in extensions.values() if hasattr(each, "state_name"))
        found = {type(each): records for each in stateful if (records := each.capture(self))}
        return dict(sorted((self._encoder.class_name(cls), found[cls]) for cls in found))

    def _name(self, scope: Scope) -> str:
        label = scope.label
        if isinstance(label, Maker):
            return label.name(self._number)
        if isinstance(label, Actor):
            return f"{self.key(label)}/"
        if label is FLEETING:
            return str(FLEETING)
        return f"{scope.feature.name}:" if scope is scope.feature.scope else ""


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
    found = [each._attachment_ for each in kernel.index.actors.values()]
    return [each for each in found if each and each.scope.presenter is None]


def method_of(timer: Timer) -> tuple[Actor | Component | None, str]:
    """Return the actor or component whose method a timer calls, with that method's name."""
    holder, name = getattr(timer.call, "__self__", None), getattr(timer.call, "__name__", "")
    if isinstance(holder, Actor | Component) and hasattr(holder, name):
        return holder, name
    return None, timer.step.what
