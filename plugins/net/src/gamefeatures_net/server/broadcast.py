"""Tells the clients of one world what is happening in it."""

from __future__ import annotations

import dataclasses
import logging
from typing import Any, NamedTuple

from msgspec import Raw

from gamefeatures import Controller, Cue, Hindsight, Pawn, World
from gamefeatures.mirror import watch_cues
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.server.connection import ClientConnection
from gamefeatures_net.server.rewind import Rewind
from gamefeatures_net.server.snapshot_store import SnapshotStore
from gamefeatures_net.server.vicinity import Vicinity
from gamefeatures_net.values import UNSENDABLE, name_of, to_wire

log = logging.getLogger("gamefeatures.net")


class _Played(NamedTuple):
    """A cue that waits for the next snapshot."""

    wire: Raw
    position: tuple[float, ...] | None
    predicted_by: int


class Broadcast:
    """The sender of one world's snapshots, cues and events."""

    def __init__(self, world: World, clients: list[ClientConnection], last_number: int) -> None:
        self.world, self._clients = world, clients
        self.scope = world.scope.child()
        self.store = SnapshotStore(world, last_number)
        self._rewind = Rewind(world, self._seen_time)
        self._cues: list[_Played] = []
        self._events: list[Any] = []
        world.provide(self.scope, Hindsight, self._rewind)
        world.on(self.scope, object, self._hear_event)
        watch_cues(world, self.scope, self._hear_cue)

    def send(self, epoch: int) -> None:
        store, world = self.store, self.world
        cues, self._cues = self._cues, []
        events, self._events = self._events and m.encode(m.Events(self._events)), []
        store.read()
        self._rewind.note(store.positions)
        reach = world.settings["net"]["relevance"]
        actors = Vicinity(store.positions, reach)
        # A cue with no position is heard everywhere.
        sounds = Vicinity({index: cue.position or () for index, cue in enumerate(cues)}, reach)
        levels = [name for name, level in world.levels.items() if level.data.load == "code"]
        head = epoch, store.number, world.time
        for client in self._clients:
            baseline, player = client.baseline, client.player
            if baseline is None or player is None:
                continue
            whole, changed, gone = baseline.rows(player, actors)
            heard = []
            if cues:
                near = sorted(sounds.near(baseline.camera)) if baseline.camera else range(len(cues))
                heard = [cues[each].wire for each in near if cues[each].predicted_by != player.id]
            news = *baseline.new_names(), whole, changed, gone, levels, heard
            client.send(m.Snapshot(*head, player.id, client.input_tick, *news), reliable=False)  # type: ignore[arg-type]
            if events:
                client.connection.send(events)

    def _seen_time(self, player: Controller) -> float | None:
        return next((each.seen_time for each in self._clients if each.player is player), None)

    def _hear_cue(self, cue: Cue, predicted: bool) -> None:
        # The cues of lasting effects go as state, so that a late joiner has them too.
        if cue.phase == "played" and len(self._cues) < limits.MOST_ENTRIES:
            actor = self.world.actor(cue.actor_id)
            player = actor.controller if predicted and isinstance(actor, Pawn) else None
            wire = (
                self.store.index(cue.tag),
                cue.actor_id,
                cue.position,
                cue.source_position,
                cue.amounts,
            )
            try:
                self._cues.append(
                    _Played(Raw(m.encode(wire)), cue.position, player.id if player else 0)
                )
            except UNSENDABLE as error:
                log.error("The cue %s cannot be sent to clients: %s", cue.tag, error)

    def _hear_event(self, event: Any) -> None:
        if getattr(type(event), "replicated", False) is True:
            try:
                values = {
                    e.name: to_wire(getattr(event, e.name))
                    for e in dataclasses.fields(event)
                    if e.init
                }
                self._events.append(Raw(m.encode((name_of(type(event)), values))))
            except UNSENDABLE as error:
                log.error("The event %s cannot be sent to clients: %s", type(event).__name__, error)
