"""What one client has been told, and so what it must be told next."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable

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
        self._near: frozenset[int] = frozenset()
        self._everywhere: set[int] = set()
        """It knows these, and those that are near. Both sets are shared with other clients."""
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
        store, since = self._store, self.acknowledged
        own = store.owned.get(player.id, {})
        self.camera = player.camera or self.camera
        self._follow(near := self._in_reach(vicinity, own))
        reborn, everywhere, placed = store.changes(since)
        if not near.issuperset(placed):
            placed = {key: placed[key] for key in placed.keys() & near}
        whole, changed = {}, placed | everywhere
        for key in (*(reborn & near), *(reborn & store.everywhere), *self._fresh):
            whole[key] = store.records[key].row(0, key in own)
            changed.pop(key, None)
        for key, record in own.items():
            if record.private_at > since and key not in whole:
                changed[key] = record.row(since, for_owner=True)
        return whole, changed, list(self._gone)

    def _in_reach(self, vicinity: Vicinity, own: Iterable[int]) -> frozenset[int]:
        store, camera = self._store, self.camera
        near = frozenset() if camera is None else vicinity.near(camera)
        more = [key for key in own if key not in near and key not in store.everywhere]
        if camera is not None:
            far = vicinity.reach * _STAYS_RELEVANT
            for key in self._near - near:
                if key in store.positions and math.dist(store.positions[key], camera) <= far:
                    more.append(key)
        return near.union(more) if more else near

    def _follow(self, near: frozenset[int]) -> None:
        """Note the actors that have become relevant, and those that have ceased to be."""
        number, everywhere = self._store.number, self._store.everywhere
        changed = near ^ self._near if near != self._near else frozenset()
        if everywhere is not self._everywhere:
            changed |= everywhere ^ self._everywhere
        for key in changed:
            if key not in near and key not in everywhere:
                self._gone[key] = number
                self._fresh.pop(key, None)
            elif key not in self._near and key not in self._everywhere:
                self._fresh[key] = number
                self._gone.pop(key, None)
        self._near, self._everywhere = near, everywhere
