"""Towers, and what they throw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gamefeatures import Actor, Component, DataListChanged, Scope, World, replicated
from gamefeatures_topdown import Sprite, Vec, position_of
from outpost.board import Cell, cell_at, heading, place
from outpost.enemies import Enemy, enemies_near
from outpost.kinds import TowerKind
from outpost.swarms import Swarmer, hurt_swarm, swarmers_near

TOWER_SIZE = (56, 88)
_LOOK_SECONDS = 0.15
"""How long a tower with nothing in range waits before it searches again."""


@dataclass
class Tower(Component):
    """A tower, which shoots at whatever in its range is nearest to getting through."""

    steps: tuple[str, ...] = replicated(())
    """The id of the kind that was built, and then that of each upgrade."""
    wait: float = 0
    """The seconds until it next looks for a target."""

    @property
    def kinds(self) -> dict[str, TowerKind]:
        """The kinds of its steps, by id. An upgrade is left out while its mod is switched off."""
        known = self.world.data_of(TowerKind)
        return {step: known[step] for step in self.steps if step in known}

    @property
    def kind(self) -> TowerKind:
        """The kind that it is now: its last upgrade, or else what was built."""
        return [*self.kinds.values()][-1]

    @property
    def worth(self) -> int:
        """The gold that it has cost, with its upgrades."""
        return sum(kind.cost for kind in self.kinds.values())

    def upgrades(self) -> dict[str, TowerKind]:
        """Return the kinds that it can be upgraded to, by id."""
        now = [*self.kinds][-1]
        return {key: e for key, e in self.world.data_of(TowerKind).items() if e.upgrades == now}

    def begin_play(self, scope: Scope) -> None:
        self.world.on(scope, DataListChanged, lambda _: self.follow_kind())
        self.follow_kind()

    def follow_kind(self) -> None:
        """Look like its kind, or go if its file has gone.

        :meta private:
        """
        if self.kinds:
            self.actor[Sprite].image = self.kind.image
        else:
            self.actor.destroy()

    def tick(self, dt: float) -> None:
        self.wait -= dt
        if self.wait > 0:
            return
        (kind_id, kind), (x, y) = [*self.kinds.items()][-1], position_of(self.actor)
        targets = _targets(self.world, (x, y), kind)
        self.wait = max(0, self.wait + (kind.seconds if targets else _LOOK_SECONDS))
        if targets and kind.fire_cue:
            self.world.cue(kind.fire_cue, self.actor, radius=kind.range)
        for enemy in targets:
            if kind.shot:
                shot = Shot(kind_id, enemy.actor, _spot_of(enemy.actor))
                sprite = Sprite(kind.shot, size=(24, 24), order=950)
                place(self.world, kind_id, (x, y - 20), shot, sprite)
            elif enemy.actor.alive:
                _strike(kind, enemy.actor, enemy.actor, self.actor)


@dataclass
class Shot(Component):
    """Something that flies at an enemy, or at where that was last."""

    kind_id: str = ""
    target: Actor | None = None
    goal: Vec = (0, 0)

    def tick(self, dt: float) -> None:
        kind, here = self.world.data(self.kind_id, TowerKind), position_of(self.actor)
        if self.target and self.target.alive:
            self.goal = _spot_of(self.target)
        else:
            self.target = None
        step, far = kind.shot_speed * dt, math.dist(here, self.goal)
        if step < far:
            self.actor.position = [
                a + (b - a) * step / far for a, b in zip(here, self.goal, strict=True)
            ]
            self.actor[Sprite].rotation = heading(here, self.goal)
        else:
            self.actor.position = self.goal
            _strike(kind, self.actor, self.target)
            self.actor.destroy()


def _targets(world: World, at: Vec, kind: TowerKind) -> list[Enemy | Swarmer]:
    near: list[Enemy | Swarmer] = [*enemies_near(world, at, kind.range, kind.air)]
    near += swarmers_near(world, at, kind.range, kind.air, kind.targets)
    return sorted(near, key=lambda each: each.left)[: kind.targets]


def _spot_of(actor: Actor) -> Vec:
    return swarmer.settle() if (swarmer := actor.get(Swarmer)) else position_of(actor)


def _strike(kind: TowerKind, at: Actor, target: Actor | None, source: Actor | None = None) -> None:
    if kind.hit_cue:
        _spot_of(at)
        at.world.cue(kind.hit_cue, at, source, radius=kind.splash)
    hit: Sequence[Enemy | Swarmer] = [target.get(Swarmer) or target[Enemy]] if target else []
    if kind.splash:
        circle = at.world, _spot_of(at), kind.splash
        hit = enemies_near(*circle, kind.air)
        hurt_swarm(*circle, kind.damage, air=kind.air, pierces=kind.pierces, slow=kind.slow)
    for enemy in hit:
        enemy.hurt(kind.damage, pierces=kind.pierces, slow=kind.slow)


def for_sale(world: World) -> dict[str, TowerKind]:
    """Return the towers of the shop, cheapest first."""
    kinds = sorted(world.data_of(TowerKind).items(), key=lambda item: item[1].cost)
    return {key: kind for key, kind in kinds if kind.upgrades is None}


def tower_at(world: World, cell: Cell | None) -> Tower | None:
    return next((e[Tower] for e in world.actors(Tower) if cell_at(position_of(e)) == cell), None)
