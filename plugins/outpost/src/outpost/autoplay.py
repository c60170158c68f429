"""A plain player, for `?autoplay`. It knows no tower by name, so it plays any mod's too."""

import math
from collections import Counter
from dataclasses import dataclass

from gamefeatures import Component
from gamefeatures_topdown import position_of
from outpost.battle import Battle, battle_of
from outpost.board import Cell, Route, cell_at, centre_of
from outpost.commands import Build, CallWave, March, Upgrade, attempt
from outpost.kinds import TowerKind
from outpost.towers import Tower, for_sale


@dataclass
class Autoplay(Component):
    """Saves up for one purchase at a time, and ends the game when it has won or lost."""

    wish: Build | Upgrade | None = None
    wait: float = 0

    def tick(self, dt: float) -> None:
        if self.world.settings["outpost"]["autoplay"]:
            self.wait -= dt
            if self.wait <= 0:
                self.wait += 0.5
                self._move(battle_of(self.world))

    def _move(self, battle: Battle) -> None:
        campaign, kinds = battle.campaign, self.world.data_of(TowerKind)
        if campaign.won or not battle.lives:
            self.world.game.end(reason="The campaign is " + ("won." if campaign.won else "lost."))
        elif battle.won:
            attempt(battle, March(next(filter(campaign.is_threatened, campaign.stages))))
        elif self.wish and self.wish.kind in kinds and kinds[self.wish.kind].cost > campaign.gold:
            self._call_wave(battle)
        else:
            if self.wish:
                attempt(battle, self.wish)
            self.wish = self._choose(battle)
            if not self.wish:
                self._call_wave(battle)

    def _call_wave(self, battle: Battle) -> None:
        if not battle.enemies:
            attempt(battle, CallWave(battle.wave + 1))

    def _choose(self, battle: Battle) -> Build | Upgrade | None:
        world, only = self.world, self.world.settings["outpost"]["autoplay_only"]
        towers = {cell_at(position_of(actor)): actor[Tower] for actor in world.actors(Tower)}
        upgrades = [Upgrade(key, cell) for cell, e in towers.items() for key in e.upgrades()]
        shop = {key: kind for key, kind in for_sale(world).items() if only in ("", key)}
        free = [e for e in battle.board.cells if e not in towers and battle.board.is_plot(e)]
        if not (shop and free) or (upgrades and world.random.random() < (len(towers) - 3) / 6):
            return world.random.choice(upgrades) if upgrades else None
        built = Counter(tower.steps[0] for tower in towers.values())
        key = min(shop, key=lambda key: built[key])
        return Build(key, max(free, key=lambda cell: self._cover(shop[key], cell)))

    def _cover(self, kind: TowerKind, cell: Cell) -> float:
        """Return how much of the enemies' ways a tower there would reach, roughly."""
        routes, centre = self.world.actors(Route), centre_of(cell)
        ways = [route.ground for route in routes] + [route.air for route in routes if kind.air]
        reached = sum(math.dist(at, centre) < kind.range for way in ways for at in way.samples)
        return reached * (1 + self.world.random.random() / 3)
