"""The replicated state of one world, with the snapshot in which each value last changed."""

from __future__ import annotations

import logging
from typing import NamedTuple

from msgspec import Raw

from gamefeatures import World
from gamefeatures.mirror import replicated_actors
from gamefeatures_net import messages as m
from gamefeatures_net.server.actor_record import ActorRecord

log = logging.getLogger("gamefeatures.net")


class Changes(NamedTuple):
    """What has changed since one snapshot. All clients that have acknowledged that share it."""

    reborn: set[int]
    """The actors that must be sent whole."""
    everywhere: dict[int, Raw]
    """The rows of those others that are relevant to every client."""
    placed: dict[int, Raw]
    """The rows of the rest."""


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
        """The actors that are relevant to every client. A change makes a new set."""
        self.owned: dict[int, dict[int, ActorRecord]] = {}
        """By the id of their player, and then by their own."""
        self.private = set(m.OWNERS)
        self._world = world
        self._indexes: dict[str, int] = {}
        self._changes: dict[int, Changes] = {}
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
        known, everywhere = self.records, set()
        self.records, self.positions, self.owned, self._changes = {}, {}, {}, {}
        for actor in replicated_actors(self._world):
            record = known.get(key := actor.id)
            # A player who returns has new actors, under the old ids.
            if record is None or record.actor is not actor:
                record = ActorRecord(self, actor)
            self.records[key] = record
            record.read(position := actor.position)
            if position is not None:
                self.positions[key] = position
            if position is None or actor.always_relevant:
                everywhere.add(key)
            if record.player:
                self.owned.setdefault(record.player, {})[key] = record
        if everywhere != self.everywhere:
            self.everywhere = everywhere

    def changes(self, since: int) -> Changes:
        if since not in self._changes:
            reborn, everywhere, placed = self._changes[since] = Changes(set(), {}, {})
            for key, record in self.records.items():
                if record.born_at > since:
                    reborn.add(key)
                elif record.public_at > since:
                    (everywhere if key in self.everywhere else placed)[key] = record.row(since)
        return self._changes[since]

    def log_unsendable(self, slot: int, error: Exception) -> None:
        if slot not in self._unsendable:
            self._unsendable.add(slot)
            name = self.names[slot - m.FIELDS] if slot >= m.FIELDS else "A position or name"
            log.error("%s cannot be sent to clients: %s", name, error)
