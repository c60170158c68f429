"""The server's actors on a client: making them, and giving them their values."""

from __future__ import annotations

import logging

import msgspec

from gamefeatures import (
    Actor,
    Component,
    Controller,
    GameState,
    Pawn,
    PlayerState,
    Scope,
)
from gamefeatures.mirror import Mirror, Origin, Portrait
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.client.budget import Budget
from gamefeatures_net.client.fields import Fields
from gamefeatures_net.client.interpolation import position_from
from gamefeatures_net.text import one_line
from gamefeatures_net.transports.base import NetError
from gamefeatures_net.values import Reader, class_named, mentions_actors

log = logging.getLogger("gamefeatures.net")


class UnknownActor(Actor):
    """A stand-in for an actor whose class only the server has."""

    replicated = True


class Replicas:
    """The server's actors in one client world, with the values last sent for each."""

    def __init__(self, mirror: Mirror) -> None:
        self.rows: dict[int, m.Row] = {}
        self._mirror, self._world = mirror, mirror.world
        self._aliases: dict[int, Actor] = {}
        self.reader = Reader(self._world, self._aliases)
        self.fields = Fields(self.reader)
        self._budget = Budget()
        self._waiting: set[int] = set()
        self._linked: set[int] = set()
        """Actors whose values name others, which may arrive later."""
        self._added: dict[int, dict[type[Component], Scope]] = {}
        self._view: tuple[int | None, Scope] = (None, Scope())
        self._unmade: set[type] = set()

    def take(self, snapshot: m.Snapshot, first: bool) -> list[tuple[Actor, m.Row]]:
        """Make and destroy actors as a snapshot says, and return the values to show on each."""
        gone = snapshot.gone
        if first:
            known = dict.fromkeys([*(each.id for each in self._world.actors()), *self.rows])
            gone = [key for key in known if key not in snapshot.whole]
            self.rows, self._waiting, self._linked = {}, set(), set()
        self.fields.learn(snapshot, first)
        for key in gone:
            self._remove(key)
        self.rows |= snapshot.whole
        if len(self.rows) > limits.MOST_ACTORS:
            raise NetError(f"The server sent over {limits.MOST_ACTORS:,} actors.")
        for key, row in (*snapshot.whole.items(), *snapshot.changed.items()):
            self._budget.spend(key, row)
        for key, row in snapshot.changed.items():
            self.rows[key] |= row
        missing = self._waiting | {
            key for key in (*snapshot.whole, *snapshot.changed) if not self.reader.actor(key)
        }
        for key in sorted(missing, key=lambda key: (m.PLAYER not in self.rows[key], key)):
            if not self.reader.actor(key):
                self._make(key, self.rows[key], snapshot.player)
        self._waiting = {key for key in missing if not self.reader.actor(key)}
        for key, row in snapshot.whole.items():
            if actor := self.reader.actor(key):
                self._fit_components(actor, row)
        rows = snapshot.changed | snapshot.whole
        for key in self._linked if missing else ():
            rows[key] = {s: v for s, v in self.rows[key].items() if s != m.POSITION} | rows.get(
                key, {}
            )
        return [(actor, row) for key, row in rows.items() if (actor := self.reader.actor(key))]

    def look_for_lost(self) -> None:
        """Have the next snapshot make again each actor that a change here has taken down."""
        self._waiting.update(self.rows)

    def row_of(self, actor: Actor) -> m.Row:
        return self.rows.get(self._key_of(actor), {})

    def portrait(self, actor: Actor) -> Portrait:
        row = self.row_of(actor)
        portrait = msgspec.convert([row.get(slot, ()) for slot in m.PORTRAIT], Portrait)
        if max(map(len, portrait)) > limits.MOST_ENTRIES:
            raise NetError(
                f"The server gave an actor over {limits.MOST_ENTRIES:,} tags, attributes or cues."
            )
        pairs = (*portrait.attributes, *portrait.timed)
        names = (*portrait.tags, *portrait.cues, *(name for name, _ in pairs))
        if max(map(len, names), default=0) > limits.LONGEST_TEXT:
            raise NetError(f"The server sent a name of over {limits.LONGEST_TEXT:,} characters.")
        return portrait

    def show(self, actor: Actor, row: m.Row, portrait: bool = True) -> None:
        """Give an actor some of its values. Its position is not among them."""
        for slot, value in row.items():
            if slot >= m.FIELDS:
                self.fields.set(actor, slot, value)
                if mentions_actors(value):
                    self._linked.add(self._key_of(actor))
            elif slot == m.NAME:
                actor.name = _name_from(value)
            elif slot == m.LINKS:
                actor.owner, actor.instigator = map(self.reader.actor, value[:2])
                self._mirror.keep(actor, value[2])
            elif isinstance(actor, Controller) and slot in (m.PLAYER, m.VIEW):
                self._possess(actor, self.row_of(actor))
        if portrait and (m.KIND in row or any(slot in row for slot in m.PORTRAIT)) and actor.alive:
            self._mirror.show(actor, self.portrait(actor))

    def _key_of(self, actor: Actor) -> int:
        return next((key for key, each in self._aliases.items() if each is actor), actor.id)

    def _remove(self, key: int) -> None:
        self.rows.pop(key, None)
        self._added.pop(key, None)
        self._aliases.pop(key, None)
        self._waiting.discard(key)
        self._linked.discard(key)
        if (
            (actor := self._world.actor(key)) is not None
            and actor.replicated
            and not isinstance(actor, GameState)
        ):
            self._mirror.destroy(actor)
        if self.reader.actor(key) is None:
            self._budget.release(key)

    def _make(self, key: int, row: m.Row, local_player: int) -> None:
        known = (class_named(self.fields.names[index], Actor) for index in row[m.KIND])
        cls = next((each for each in known if each and each.replicated), UnknownActor)
        if issubclass(cls, GameState):
            self._aliases.clear()
            self._aliases[key] = self._world.game.game_state
        elif issubclass(cls, Controller):
            if len(self._world.game.players) >= limits.MOST_PLAYERS:
                raise NetError(f"The server sent over {limits.MOST_PLAYERS:,} players.")
            state, _, bot = row[m.PLAYER]
            name = _name_from(row.get(m.NAME, ""))
            self._mirror.add_player((state, key), name, bot=bool(bot), local=key == local_player)
            self._linked.add(key)
        elif not issubclass(cls, PlayerState):
            self._spawn(key, cls, row)

    def _spawn(self, key: int, cls: type[Actor], row: m.Row) -> None:
        def set_up(actor: Actor) -> None:
            self._fit_components(actor, row)
            self.show(actor, row, portrait=False)

        origin, position = (
            msgspec.convert(row[m.ORIGIN], Origin),
            position_from(row.get(m.POSITION)),
        )
        values = self.fields.values_for(cls, row)
        try:
            cls(**values)
        except TypeError as error:
            self._log_unmakeable(cls, error)
            cls, values = Pawn if issubclass(cls, Pawn) else UnknownActor, {}
        self._mirror.spawn(
            key, cls, origin, self.reader.actor(row[m.LINKS][0]), position, values, set_up
        )

    def _fit_components(self, actor: Actor, row: m.Row) -> None:
        """Add the components that only the server's code gave the actor, and take back old ones."""
        holders = self.fields.components_in(row)
        added = self._added.setdefault(actor.id, {})
        for cls in [each for each in added if each not in holders]:
            added.pop(cls).close()
        for holder in holders:
            if holder not in actor:
                try:
                    component = holder(**self.fields.values_for(holder, row))
                except (TypeError, ValueError) as error:
                    self._log_unmakeable(holder, error)
                    continue
                added[holder] = self._mirror.scope.child(until=actor.scope)
                actor.add(added[holder], component)

    def _possess(self, player: Controller, row: m.Row) -> None:
        pawn = self.reader.actor(row[m.PLAYER][1])
        player.possess(pawn if isinstance(pawn, Pawn) else None)
        if player.local and (row.get(m.VIEW) != self._view[0] or player.viewpoint is None):
            self._view[1].close()
            self._view = row.get(m.VIEW), self._mirror.scope.child()
            if viewpoint := self.reader.actor(self._view[0]):
                player.view_from(self._view[1], viewpoint)

    def _log_unmakeable(self, cls: type, error: Exception) -> None:
        if cls not in self._unmade:
            self._unmade.add(cls)
            log.warning(
                "A %s cannot be made from its replicated fields alone: %s", cls.__name__, error
            )


def _name_from(wire: object) -> str:
    name = msgspec.convert(wire, str)[: limits.LONGEST_TEXT]
    return name if name.isprintable() else one_line(name)
