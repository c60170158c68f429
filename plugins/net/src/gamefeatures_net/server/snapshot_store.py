"""The replicated state of one world, with the snapshot in which each value last changed."""

from __future__ import annotations

import logging
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from msgspec import Raw

from gamefeatures import Actor, Controller, Pawn, PlayerState, World, replicated_fields
from gamefeatures.mirror import origin_of, portrait_of, replicated_actors, unshared
from gamefeatures_net import messages as m
from gamefeatures_net.values import UNSENDABLE, name_of, to_wire

log = logging.getLogger("gamefeatures.net")

_COMMON = (
    m.POSITION,
    m.NAME,
    m.LINKS,
    m.PLAYER,
    m.VIEW,
    m.TAGS,
    m.ATTRIBUTES,
    m.CUES,
    m.RUNNING,
    m.TIMED,
)
_UNSET = object()


class SnapshotStore:
    """The replicated values of one world.

    It reads the world once for each snapshot, however many clients there are.
    """

    def __init__(self, world: World, number: int) -> None:
        self.number = number
        self.records: dict[int, ActorRecord] = {}
        self.names: list[str] = []
        self.named_at: list[int] = []
        self.positions: dict[int, tuple[float, ...]] = {}
        self.everywhere: set[int] = set()
        """The actors that are relevant to every client."""
        self.owned: dict[int, list[ActorRecord]] = {}
        """By the id of their player."""
        self.private = set(m.OWNERS)
        self._world = world
        self._indexes: dict[str, int] = {}
        self._changes: dict[int, tuple[dict[int, Raw], dict[int, Raw]]] = {}
        self._unsendable: set[int] = set()

    def index(self, name: str) -> int:
        if name not in self._indexes:
            self._indexes[name] = len(self.names)
            self.names.append(name)
            self.named_at.append(self.number)
        return self._indexes[name]

    def read(self) -> None:
        """Begin the next snapshot."""
        self.number += 1
        known, self.records = self.records, {}
        self.positions, self.everywhere, self.owned, self._changes = {}, set(), {}, {}
        for actor in replicated_actors(self._world):
            record = known.get(actor.id)
            # A player who returns has new actors, under the old ids.
            if record is None or record.actor is not actor:
                record = ActorRecord(self, actor)
            self.records[actor.id] = record
            record.read()
            if (position := actor.position) is not None:
                self.positions[actor.id] = position
            if position is None or actor.always_relevant:
                self.everywhere.add(actor.id)
            if record.player:
                self.owned.setdefault(record.player, []).append(record)

    def changes(self, since: int) -> tuple[dict[int, Raw], dict[int, Raw]]:
        """Return the actors that must be sent whole, and the changes of the others."""
        if since not in self._changes:
            changed = [each for each in self.records.values() if each.changed_at > since]
            self._changes[since] = (
                {each.actor.id: each.row(0) for each in changed if each.born_at > since},
                {
                    each.actor.id: each.row(since)
                    for each in changed
                    if each.born_at <= since < each.public_at
                },
            )
        return self._changes[since]

    def log_unsendable(self, slot: int, error: Exception) -> None:
        if slot not in self._unsendable:
            self._unsendable.add(slot)
            name = self.names[slot - m.FIELDS] if slot >= m.FIELDS else "A position or name"
            log.error("%s cannot be sent to clients: %s", name, error)


class ActorRecord:
    """One actor's replicated values, each with the snapshot in which it last changed."""

    def __init__(self, store: SnapshotStore, actor: Actor) -> None:
        self.actor, self._store = actor, store
        self.player = self.born_at = self.changed_at = self.public_at = 0
        self._structure: list[int] = []
        self._common: tuple[Any, ...] = ()
        self._rows: dict[tuple[int, bool], Raw] = {}

    def read(self) -> None:
        actor = self.actor
        owner, instigator, player = actor.owner, actor.instigator, _player_of(actor)
        components = actor.components
        if (structure := [player, id(type(actor)), *map(id, components)]) != self._structure:
            self._structure, self.player = structure, player
            self._start_over([actor, *components])
        as_player = view = None
        if isinstance(actor, Controller):
            pawn, viewpoint = actor.pawn, actor.viewpoint
            as_player = actor.state.id, pawn.id if pawn else None, actor.bot
            view = viewpoint.id if viewpoint is not None and viewpoint is not pawn else None
        links = owner and owner.id, instigator and instigator.id, actor.kept
        common = (actor.position, actor.name, links, as_player, view, *portrait_of(actor))
        if common != self._common:
            self._common = self._note(_COMMON, self._common, common)
        for part in self._parts:
            if (values := part[1](part[0])) != part[3]:
                part[3] = self._note(part[2], part[3], values)

    def row(self, since: int, for_owner: bool = False) -> Raw:
        if (since, for_owner) not in self._rows:
            hidden, values = () if for_owner else self._store.private, self._values
            row = {s: values[s] for s, at in self._stamps.items() if at > since and s not in hidden}
            if len(self._rows) > 8:
                self._rows.clear()
            self._rows[since, for_owner] = Raw(m.encode(row))
        return self._rows[since, for_owner]

    def _start_over(self, holders: list[Any]) -> None:
        """Its class, components or player have changed, so clients get it whole again."""
        store, actor = self._store, self.actor
        self.born_at = store.number
        self._holders = holders  # Kept alive, so that no new component takes an id in `_structure`.
        kinds = [store.index(name_of(cls)) for cls in type(actor).__mro__ if issubclass(cls, Actor)]
        self._values: dict[int, Any] = {m.KIND: kinds, m.ORIGIN: origin_of(actor)}
        self._stamps = dict.fromkeys(self._values, store.number)
        self._common = (None, "", _UNSET, None, None, (), (), (), (), ())
        self._parts: list[list[Any]] = []
        for holder in holders:
            if fields := replicated_fields(type(holder)):
                prefix = "" if holder is actor else name_of(type(holder))
                slots = [m.FIELDS + store.index(f"{prefix}.{name}") for name in fields]
                store.private.update(
                    s for s, to in zip(slots, fields.values(), strict=True) if to == "owner"
                )
                self._parts.append([holder, _getter(list(fields)), slots, (_UNSET,) * len(slots)])

    def _note(self, slots: Any, before: tuple[Any, ...], after: tuple[Any, ...]) -> tuple[Any, ...]:
        """Stamp what has changed, and return what to compare with next time."""
        store, kept = self._store, list(before)
        for index, new in enumerate(after):
            if new != kept[index]:
                slot = slots[index]
                try:
                    wire = to_wire(new) if slot >= m.FIELDS or slot in (m.POSITION, m.NAME) else new
                    self._values[slot] = Raw(m.encode(wire))
                except UNSENDABLE as error:
                    store.log_unsendable(slot, error)
                    continue
                kept[index] = new if slot < m.FIELDS else unshared(new)
                self._stamps[slot] = self.changed_at = store.number
                self.public_at = self.public_at if slot in store.private else store.number
        self._rows.clear()
        return tuple(kept)


def _getter(names: list[str]) -> Callable[[Any], tuple[Any, ...]]:
    get = attrgetter(*names)
    return get if len(names) > 1 else lambda holder: (get(holder),)


def _player_of(actor: Actor | None) -> int:
    for _ in range(8):  # Owners may form a loop.
        if actor is None or isinstance(actor, Controller):
            break
        if isinstance(actor, Pawn) and actor.controller:
            return actor.controller.id
        actor = actor.player if isinstance(actor, PlayerState) else actor.owner
    return actor.id if isinstance(actor, Controller) else 0
