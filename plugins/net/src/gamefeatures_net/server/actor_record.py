"""One actor's replicated values, each with the snapshot in which it last changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from msgspec import Raw

from gamefeatures import Actor, Controller, Pawn, PlayerState, replicated_fields
from gamefeatures.mirror import Portrait, origin_of, portrait_of, unshared
from gamefeatures_net import messages as m
from gamefeatures_net.values import UNSENDABLE, name_of, to_wire

if TYPE_CHECKING:
    from gamefeatures_net.server.snapshot_store import SnapshotStore
    from gamefeatures_net.server.vicinity import Position

_TIES = (m.NAME, m.LINKS, m.PLAYER, m.VIEW)
_UNSET = object()


class ActorRecord:
    """What clients are told of one actor.

    Values are compared in groups, and encoded once when they change. So is each row of them.
    """

    _position: Position | None
    _ties: tuple[Any, ...]
    _portrait: tuple[Any, ...]

    def __init__(self, store: SnapshotStore, actor: Actor) -> None:
        self.actor, self._store = actor, store
        self.player = self.born_at = self.public_at = self.private_at = 0
        self._structure: list[int] = []
        self._rows: dict[tuple[int, bool], Raw] = {}

    def read(self, position: Position | None) -> None:
        actor = self.actor
        owner, instigator = actor.owner, actor.instigator
        as_player = view = None
        if isinstance(actor, Controller):
            player, pawn, viewpoint = actor.id, actor.pawn, actor.viewpoint
            as_player = actor.state.id, pawn.id if pawn else None, actor.bot
            view = viewpoint.id if viewpoint is not None and viewpoint is not pawn else None
        else:
            player = _player_of(actor)
        if (structure := [player, id(type(actor)), *map(id, actor.components)]) != self._structure:
            self._structure, self.player = structure, player
            self._start_over()
        if position != self._position:
            self._position = self._stamp(m.POSITION, position, self._position)
        links = owner and owner.id, instigator and instigator.id, actor.kept
        if (ties := (actor.name, links, as_player, view)) != self._ties:
            self._ties = self._note(_TIES, self._ties, ties)
        if (portrait := portrait_of(actor)) != self._portrait:
            self._portrait = self._note(m.PORTRAIT, self._portrait, portrait)
        for part in self._parts:
            get, holder, slots, before = part
            if (values := get(holder)) != before:
                part[3] = self._note(slots, before, values)

    def row(self, since: int, for_owner: bool = False) -> Raw:
        """Return the values that have changed after a snapshot."""
        if (encoded := self._rows.get((since, for_owner))) is None:
            hidden, row = () if for_owner else self._store.private, {}
            for slot, (at, value) in reversed(self._values.items()):
                if at <= since:
                    break
                if slot not in hidden:
                    row[slot] = value
            if len(self._rows) > 8:
                self._rows.clear()
            # In the order of declaring, which is the one in which a client adds components.
            row = row if since else {slot: row[slot] for slot in self._slots if slot in row}
            encoded = self._rows[since, for_owner] = Raw(m.encode(row))
        return encoded

    def _start_over(self) -> None:
        """Its class, components or player have changed, so clients get it whole again."""
        store, actor = self._store, self.actor
        self.born_at = store.number
        # Kept alive, so that no new component takes an id in `_structure`.
        self._holders = [actor, *actor.components]
        self._values: dict[int, tuple[int, Raw]] = {}
        """By slot, each with its snapshot. The one that changed last is last."""
        kinds = [store.index(name_of(cls)) for cls in type(actor).__mro__ if issubclass(cls, Actor)]
        self._stamp(m.KIND, kinds)
        self._stamp(m.ORIGIN, origin_of(actor))
        self._position = None
        self._ties = ("", _UNSET, None, None)
        self._portrait = Portrait()
        self._parts: list[list[Any]] = []
        self._slots = [*range(m.FIELDS)]
        for holder in self._holders:
            if fields := replicated_fields(type(holder)):
                prefix = "" if holder is actor else name_of(type(holder))
                slots = [m.FIELDS + store.index(f"{prefix}.{name}") for name in fields]
                store.private.update(
                    s for s, to in zip(slots, fields.values(), strict=True) if to == "owner"
                )
                self._slots += slots
                self._parts.append([_getter(list(fields)), holder, slots, (_UNSET,) * len(slots)])

    def _note(
        self, slots: Sequence[int], before: tuple[Any, ...], after: tuple[Any, ...]
    ) -> tuple[Any, ...]:
        """Stamp what has changed, and return what to compare with next time."""
        kept = list(before)
        for index, new in enumerate(after):
            if new != kept[index]:
                kept[index] = self._stamp(slots[index], new, kept[index])
        return tuple(kept)

    def _stamp(self, slot: int, value: Any, before: Any = None) -> Any:
        """Encode a new value and return a copy of it, or `before` if it cannot be sent."""
        store = self._store
        try:
            wire = to_wire(value) if slot >= m.FIELDS or slot in (m.POSITION, m.NAME) else value
            encoded = Raw(m.encode(wire))
        except UNSENDABLE as error:
            store.log_unsendable(slot, error)
            return before
        self._values.pop(slot, None)
        self._values[slot] = store.number, encoded
        if slot in store.private:
            self.private_at = store.number
        else:
            self.public_at = store.number
        self._rows.clear()
        return value if wire is value else unshared(value)


def _getter(names: list[str]) -> Callable[[Any], tuple[Any, ...]]:
    get = attrgetter(*names)
    return get if len(names) > 1 else lambda holder: (get(holder),)


def _player_of(actor: Actor | None) -> int:
    for _ in range(8):  # Owners may form a loop.
        if isinstance(actor, PlayerState):
            return actor.player.id
        if isinstance(actor, Pawn) and actor.controller:
            return actor.controller.id
        if actor is None or isinstance(actor := actor.owner, Controller):
            break
    return actor.id if isinstance(actor, Controller) else 0
