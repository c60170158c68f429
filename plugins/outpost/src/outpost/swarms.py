"""Enemies that come in thousands. Each is an actor, and their numbers are in arrays."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gamefeatures import Actor, World
from gamefeatures_columns import ColumnComponent, Columns, columns_of
from gamefeatures_topdown import Vec
from outpost.board import Route, scope_for
from outpost.kinds import CHILL_SECONDS, EnemyKind

Array = NDArray[Any]
_FUNNEL = 90
"""The distance over which a swarm widens from its nest, and narrows to the keep."""
_BURIED_A_TICK = 100
"""One blast can defeat a thousand. To destroy them all at once would hold up a frame."""


@dataclass
class Swarmer(ColumnComponent):
    """One enemy of a swarm. Its actor exists only on the authority, and has no Sprite.

    Its place is in `x` and `y`. The actor has no position until `settle` gives it one.
    """

    kind_number: int = 0
    """A checksum of its kind's id, since a column holds only numbers."""
    way: int = 0
    """Twice the number of its route, and one more if it flies."""
    aside_x: int = 0
    """How far it is shifted from its route in x."""
    aside_y: int = 0
    """How far it is shifted from its route in y."""
    left: float = 0
    """How far it still has to go along its route, in units of the world."""
    x: float = 0
    """Its x coordinate in the world, which each tick works out from `left`."""
    y: float = 0
    """Its y coordinate in the world, which each tick works out from `left`."""
    pace: float = 0
    """The units a second at which it moved in the last tick."""
    haste: float = 1
    """What its kind's speed is multiplied by."""
    health: float = 1
    """The share of its health that is left. At 0 it is defeated, and its actor soon goes."""
    toughness: float = 1
    """What its kind's health is multiplied by."""
    slow: float = 0
    """The share of its speed that it has lost for now, or 0."""
    slow_seconds: float = 0
    """The seconds until `slow` ends."""
    counts: bool = False
    """Whether it is one of the few that pay the bounty and cost the lives."""

    @classmethod
    def tick_columns(cls, columns: Columns[Self], dt: float) -> None:
        _walk(columns, dt)
        columns.x, columns.y, _ = spots(
            columns.world, columns.way, columns.left, columns.aside_x, columns.aside_y
        )
        for swarmer in columns[np.flatnonzero(columns.health <= 0)[:_BURIED_A_TICK]]:
            swarmer.actor.destroy()

    def hurt(self, damage: float, *, pierces: bool = False, slow: float = 0) -> None:
        """Take a hit, which may defeat it. `hurt_swarm` is much quicker for many."""
        if self.health > 0 and (key := _kinds(self.world).get(self.kind_number)):
            kind = self.world.data(key, EnemyKind)
            if slow and slow >= self.slow:
                self.slow, self.slow_seconds = slow, CHILL_SECONDS
            self.health -= kind.share_lost(damage, pierces, self.toughness)
            if self.health <= 0 and self.counts:
                _pay(self, kind.bounty)

    def settle(self) -> Vec:
        """Give its actor the position where it is now, as a cue needs, and return that."""
        self.actor.position = spot = self.x, self.y
        return spot


@dataclass(frozen=True)
class SwarmDefeated:
    """The event sent when a hit defeats swarmers that pay a bounty."""

    gold: int
    """The sum of their bounties."""


@dataclass(frozen=True)
class SwarmEscaped:
    """The event sent when swarmers that cost lives get through."""

    lives: int
    """The lives that they cost together."""


def spawn_swarmer(
    world: World, kind_id: str, route: Route, toughness: float = 1, counts: bool = False
) -> Swarmer:
    """Put one swarming enemy at the start of a route. With `counts`, it has a bounty and lives."""
    kind, random = world.data(kind_id, EnemyKind), world.random
    way = route.air if kind.flies else route.ground
    x, y, _ = way.at(way.length)
    aside_x, aside_y = (round(random.triangular(-kind.spread, kind.spread)) for _ in range(2))
    number = 2 * world.actors(Route).index(route) + kind.flies
    swarmer = Swarmer(_number(kind_id), number, aside_x, aside_y, way.length, x, y)
    swarmer.haste, swarmer.toughness, swarmer.counts = random.uniform(0.6, 1.4), toughness, counts
    world.spawn(scope_for(world, kind_id), Actor, swarmer)
    return swarmer


def swarm_size(world: World) -> int:
    """Return how many swarmers are still in the battle."""
    with columns_of(world, Swarmer) as rows:
        return int(np.count_nonzero(rows.health > 0))


def swarmers_near(world: World, point: Vec, radius: float, air: bool, most: int) -> list[Swarmer]:
    """Return the `most` swarmers in a circle that are nearest to getting through."""
    if world.batch_of(Swarmer) is None:  # Towers often search, and most battles have no swarm.
        return []
    with columns_of(world, Swarmer) as rows:
        near = np.flatnonzero(_within(rows, point, radius, air))
        return rows[near[rows.left[near].argsort(kind="stable")[:most]]]


def hurt_swarm(
    world: World,
    point: Vec,
    radius: float,
    damage: float,
    *,
    air: bool = True,
    pierces: bool = False,
    slow: float = 0,
) -> None:
    """Hit every swarmer in a circle."""
    with columns_of(world, Swarmer) as rows:
        hit = _within(rows, point, radius, air)
        if slow:
            chilled = hit & (rows.slow <= slow)
            rows.slow[chilled], rows.slow_seconds[chilled] = slow, CHILL_SECONDS
        for _, kind, of_kind in by_kind(rows, hit):
            rows.health[of_kind] -= kind.share_lost(damage, pierces, rows.toughness[of_kind])
            if paying := rows[of_kind & rows.counts & (rows.health <= 0)]:
                _pay(paying[0], kind.bounty * len(paying))


def end_swarm(world: World) -> None:
    """Take them all out of the battle, for no bounty."""
    with columns_of(world, Swarmer) as rows:
        rows.health = 0


def by_kind(rows: Columns[Any], among: Array) -> Iterator[tuple[str, EnemyKind, Array]]:
    """Split a mask by kind, and give each part with that kind's id and file."""
    for number, key in _kinds(rows.world).items() if among.any() else ():
        if (of_kind := among & (rows.kind_number == number)).any():
            yield key, rows.world.data(key, EnemyKind), of_kind


def spots(world: World, ways: Array, left: Array, aside_x: Array, aside_y: Array) -> Array:
    """Return three arrays: x, y and heading."""
    found = np.zeros((3, len(left)))
    for number, way in enumerate(w for e in world.actors(Route) for w in (e.ground, e.air)):
        if (on := np.flatnonzero(ways == number)).size:
            x, y, found[2][on] = way.at_each(to_go := left[on])
            width = np.clip(np.minimum(to_go, way.length - to_go) / _FUNNEL, 0, 1)
            found[0][on], found[1][on] = x + aside_x[on] * width, y + aside_y[on] * width
    return found


def _number(kind_id: str) -> int:
    """A number that means the same kind in any save, whichever mods are on."""
    return zlib.crc32(kind_id.encode())


def _kinds(world: World) -> dict[int, str]:
    return {_number(key): key for key, kind in world.data_of(EnemyKind).items() if kind.swarm}


def _within(rows: Columns[Swarmer], point: Vec, radius: float, air: bool) -> Array:
    near = (rows.x - point[0]) ** 2 + (rows.y - point[1]) ** 2 <= radius**2
    found: Array = near & (rows.health > 0) & (air or rows.way % 2 == 0)
    return found


def _walk(rows: Columns[Any], dt: float) -> None:
    world = rows.world
    rows.slow_seconds = np.maximum(0, rows.slow_seconds - dt)
    rows.slow[rows.slow_seconds == 0] = rows.pace[:] = 0
    for _, kind, of_kind in by_kind(rows, rows.health > 0):
        np.copyto(rows.pace, kind.speed * rows.haste * (1 - rows.slow), where=of_kind)
        np.subtract(rows.left, rows.pace * dt, out=rows.left, where=of_kind)
        if through := rows[of_kind & rows.counts & (rows.left <= 0)]:
            through[0].settle()
            world.cue("Cue.Outpost.Escaped", through[0].actor, lives=-kind.lives * len(through))
            world.emit(SwarmEscaped(kind.lives * len(through)))
    rows.health[(rows.left <= 0) | (rows.pace == 0)] = 0  # With no pace, its kind's file has gone.


def _pay(at: Swarmer, gold: int) -> None:
    at.settle()
    at.world.cue("Cue.Outpost.Defeated", at.actor, gold=gold)
    at.world.emit(SwarmDefeated(gold))
