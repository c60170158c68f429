"""Enemies, and the burrows that let them out one by one."""

import math
from dataclasses import dataclass
from typing import Self

from gamefeatures import Component, World, replicated
from gamefeatures_topdown import Frame, Meter, Sprite, Vec, position_of
from outpost.board import Route, place
from outpost.kinds import CHILL_SECONDS, CHILLED, PLAIN, EnemyKind
from outpost.swarms import spawn_swarmer


@dataclass
class Enemy(Component):
    """Something that follows a route, until it is defeated or gets through."""

    kind_id: str = replicated("")
    """The id of its file under `enemies/`."""
    health: float = 1
    """The share of its health that it still has, so that a patch reaches it in mid-wave."""
    toughness: float = 1
    """What its kind's health is multiplied by."""
    route: Route | None = None
    """The route that it follows. With None, it is destroyed in its next tick."""
    left: float = math.inf
    """How far it still has to go along its route, in units of the world."""
    aside: Vec = (0, 0)
    """How far it is shifted from its route, in x and y."""
    slow: float = 0
    """The share of its speed that it has lost for now, or 0."""
    slow_seconds: float = 0
    """The seconds until `slow` ends."""

    @property
    def kind(self) -> EnemyKind:
        """Its data file, as it is now."""
        return self.world.data(self.kind_id, EnemyKind)

    @classmethod
    def tick_all(cls, components: list[Self], dt: float) -> None:
        kinds = components[0].world.data_of(EnemyKind)
        for enemy in list(components):
            enemy._walk(kinds.get(enemy.kind_id), dt)

    def _walk(self, kind: EnemyKind | None, dt: float) -> None:
        if kind is None or self.route is None:
            self.actor.destroy()
            return
        sprite = self.actor[Sprite]
        if self.slow:
            self.slow_seconds -= dt
            if self.slow_seconds <= 0:
                self.slow, sprite.tint = 0, PLAIN
        self.left -= kind.speed * (1 - self.slow) * dt
        x, y, sprite.rotation = (self.route.air if kind.flies else self.route.ground).at(self.left)
        self.actor.position = x + self.aside[0], y + self.aside[1]
        if self.left <= 0:
            self.world.cue("Cue.Outpost.Escaped", self.actor, lives=-kind.lives)
            self.world.emit(EnemyEscaped(self))
            self.actor.destroy()

    def heal(self, share: float) -> None:
        """Get back a share of its full health."""
        self.health = self.actor[Meter].filled = min(1, self.health + share)

    def hurt(self, damage: float, *, pierces: bool = False, slow: float = 0) -> None:
        """Take a hit, which may defeat it. `pierces` and `slow` are as in a TowerKind."""
        if self.health <= 0 or not self.actor.alive:
            return
        kind = self.kind
        if slow and slow >= self.slow:
            self.slow, self.slow_seconds, self.actor[Sprite].tint = slow, CHILL_SECONDS, CHILLED
        self.health -= kind.share_lost(damage, pierces, self.toughness)
        self.actor[Meter].filled = max(0, self.health)
        if self.health <= 0:
            self.world.cue("Cue.Outpost.Defeated", self.actor, gold=kind.bounty)
            self.world.emit(EnemyDefeated(self))
            for index, young in enumerate(kind.brood):
                if self.route:
                    spawn_enemy(
                        self.world, young, self.route, self.toughness, self.left + 8 * index
                    )
            self.actor.destroy()


@dataclass(frozen=True)
class EnemyDefeated:
    """The event sent just before a defeated enemy goes."""

    enemy: Enemy
    """The enemy, whose actor is still alive."""


@dataclass(frozen=True)
class EnemyEscaped:
    """The event sent when an enemy reaches the end of its route."""

    enemy: Enemy
    """The enemy, whose actor is destroyed just afterwards."""


def spawn_enemy(
    world: World, kind_id: str, route: Route, toughness: float = 1, left: float = math.inf
) -> Enemy | None:
    """Put an enemy on a route, by default at its start. Return None if there is no such kind."""
    if (kind := world.data_of(EnemyKind).get(kind_id)) is None:
        return None
    way = route.air if kind.flies else route.ground
    left, far = min(left, way.length), kind.spread
    aside = world.random.uniform(-far, far), world.random.uniform(-far, far)
    enemy = Enemy(kind_id, toughness=toughness, route=route, left=left, aside=aside)
    sprite = Sprite(
        kind.images[0],
        size=(kind.size, kind.size),
        order=900 if kind.flies else 1,
        frames=tuple(Frame(image, None, 0.12) for image in kind.images),
    )
    place(world, kind_id, way.at(left)[:2], enemy, sprite, Meter(offset=(0, -kind.size / 2)))
    return enemy


def enemies_near(world: World, point: Vec, radius: float, air: bool = True) -> list[Enemy]:
    """Return the enemies in a circle, the one that is nearest to getting through first."""
    near = [e[Enemy] for e in world.actors(Enemy) if math.dist(position_of(e), point) <= radius]
    return sorted((e for e in near if air or not e.kind.flies), key=lambda enemy: enemy.left)


@dataclass
class Burrow(Component):
    """One group of a wave, while it comes out. Its enemies take the map's routes in turn."""

    kind_id: str = ""
    count: int = replicated(1)
    gap: float = 1
    wait: float = 0
    toughness: float = 1

    def tick(self, dt: float) -> None:
        self.wait -= dt
        while self.wait <= 0 and self.count:
            routes, kinds = self.world.actors(Route), self.world.data_of(EnemyKind)
            route, kind = routes[self.count % len(routes)], kinds.get(self.kind_id)
            if kind and kind.swarm:
                counts = (self.count - 1) % kind.swarm == 0
                spawn_swarmer(self.world, self.kind_id, route, self.toughness, counts)
            else:
                spawn_enemy(self.world, self.kind_id, route, self.toughness)
            self.count, self.wait = self.count - 1, self.wait + self.gap
        if not self.count:
            self.actor.destroy()
