"""What one client has been told, and so what it must be told next."""

from __future__ import annotations

import math
from bisect import bisect_right

from msgspec import Raw

from gamefeatures import Controller
from gamefeatures_net.server.snapshot_store import SnapshotStore
from gamefeatures_net.server.vicinity import Vicinity

_STAYS_RELEVANT = 1.15
"""An actor is dropped only this much farther out, so that one on the border does not flicker."""


class ClientBaseline:
    """What one client is known to have of a world.

    Everything is repeated until it is acknowledged, so a lost snapshot needs no special case.
    """

    def __init__(self, store: SnapshotStore) -> None:
        self.acknowledged = 0
        self.camera: tuple[float, ...] | None = None
        self._store = store
        self._began = store.number
        self._known: set[int] = set()
        self._fresh: dict[int, int] = {}
        self._gone: dict[int, int] = {}

    @property
    def backlog(self) -> int:
        return len(self._gone)

    def acknowledge(self, number: int) -> bool:
        """Note a snapshot that the client has applied, and return whether that is news."""
        if number <= max(self.acknowledged, self._began):
            return False
        self.acknowledged = number
        if self._fresh or self._gone:
            self._fresh = {key: at for key, at in self._fresh.items() if at > number}
            self._gone = {key: at for key, at in self._gone.items() if at > number}
        return True

    def new_names(self) -> tuple[int, list[str]]:
        # A name that came between two snapshots bears the number of the earlier one.
        first = bisect_right(self._store.named_at, self.acknowledged - 1)
        return first, self._store.names[first:]

    def rows(
        self, player: Controller, vicinity: Vicinity
    ) -> tuple[dict[int, Raw], dict[int, Raw], list[int]]:
        """Return the actors to send whole, the changes of the others, and those that are gone."""
        store, since, own = self._store, self.acknowledged, self._store.owned.get(player.id, ())
        relevant = self._relevant(player, vicinity)
        relevant.update([record.actor.id for record in own])
        if relevant != self._known:
            for key in self._known - relevant:
                self._gone[key] = store.number
                self._fresh.pop(key, None)
            for key in relevant - self._known:
                self._fresh[key] = store.number
                self._gone.pop(key, None)
            self._known = relevant
        reborn, changes = store.changes(since)
        whole = {key: row for key, row in reborn.items() if key in relevant}
        whole |= {key: store.records[key].row(0) for key in self._fresh}
        if relevant.issuperset(changes) and not whole:
            changed = changes.copy()
        else:
            changed = {
                key: changes[key] for key in sorted((changes.keys() & relevant) - whole.keys())
            }
        for record in own:
            if record.actor.id in whole:
                whole[record.actor.id] = record.row(0, for_owner=True)
            elif record.changed_at > since:
                changed[record.actor.id] = record.row(since, for_owner=True)
        return whole, changed, list(self._gone)

    def _relevant(self, player: Controller, vicinity: Vicinity) -> set[int]:
        store, far = self._store, vicinity.reach * _STAYS_RELEVANT
        camera = self.camera = player.camera or self.camera
        if camera is None:
            return set(store.everywhere)
        relevant = store.everywhere.union(vicinity.near(camera))
        for key in self._known - relevant:
            if key in store.positions and math.dist(store.positions[key], camera) <= far:
                relevant.add(key)
        return relevant
