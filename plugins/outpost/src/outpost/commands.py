"""All that a player can ask for. Each command says whether it is allowed, and what it does.

The HUD asks `allowed` to grey a button out, and the authority asks again before it acts.
"""

from dataclasses import dataclass
from typing import Literal

from gamefeatures import GameSpeed, Scope, World, WorldAction
from gamefeatures_topdown import Sprite
from outpost.battle import Battle, battle_of
from outpost.board import Cell, centre_of, place
from outpost.towers import TOWER_SIZE, Tower, for_sale, tower_at


class Command:
    """The base of Outpost's commands."""

    def allowed(self, battle: Battle) -> bool:
        """Return whether it can be done now."""
        return True

    def do(self, battle: Battle) -> None:
        """Do it. Only call this if it is allowed."""
        raise NotImplementedError


@dataclass(frozen=True)
class Build(Command):
    """Buy a tower of the shop."""

    kind: str
    """The id of a file under `towers/` that is no upgrade."""
    cell: Cell
    """The column and row to build on."""

    def allowed(self, battle: Battle) -> bool:
        kind = for_sale(battle.world).get(self.kind)
        is_free = battle.board.is_plot(self.cell) and not tower_at(battle.world, self.cell)
        return kind is not None and is_free and kind.cost <= battle.campaign.gold

    def do(self, battle: Battle) -> None:
        tower, sprite = Tower((self.kind,)), Sprite(size=TOWER_SIZE, order=10 + self.cell[1])
        place(battle.world, self.kind, centre_of(self.cell), tower, sprite)
        battle.campaign.gold -= tower.worth
        battle.world.cue("Cue.Outpost.Built", tower.actor)


@dataclass(frozen=True)
class Upgrade(Command):
    """Turn a tower into one of its upgrades."""

    kind: str
    """The id of the upgrade's file under `towers/`."""
    cell: Cell
    """The column and row of the tower."""

    def allowed(self, battle: Battle) -> bool:
        tower = tower_at(battle.world, self.cell)
        kind = tower.upgrades().get(self.kind) if tower else None
        return kind is not None and kind.cost <= battle.campaign.gold

    def do(self, battle: Battle) -> None:
        if tower := tower_at(battle.world, self.cell):
            tower.steps = (*tower.kinds, self.kind)
            tower.follow_kind()
            battle.campaign.gold -= tower.kind.cost
            battle.world.cue("Cue.Outpost.Built", tower.actor)


def refund(battle: Battle, tower: Tower) -> int:
    """Return what a tower sells for: before the first wave, all that it cost."""
    share = battle.world.settings["outpost"]["refund"] if battle.wave else 1
    return round(tower.worth * float(share))


@dataclass(frozen=True)
class Sell(Command):
    """Take a tower down, and get back some of its cost."""

    cell: Cell
    """The column and row of the tower."""

    def do(self, battle: Battle) -> None:
        if tower := tower_at(battle.world, self.cell):
            gold = refund(battle, tower)
            battle.campaign.gold += tower.worth
            battle.earn(gold - tower.worth)  # A retry makes up for the loss.
            battle.world.cue("Cue.Outpost.Sold", tower.actor, gold=gold)
            tower.actor.destroy()


@dataclass(frozen=True)
class CallWave(Command):
    """Call the next wave without waiting for it."""

    wave: int
    """The number of the next wave, so that two players' clicks call only one."""

    def allowed(self, battle: Battle) -> bool:
        return battle.can_call and self.wave == battle.wave + 1

    def do(self, battle: Battle) -> None:
        battle.call_wave()


@dataclass(frozen=True)
class SetSpeed(Command):
    """Choose how fast the battle runs."""

    times: Literal[1, 2, 3]
    """The multiple of the normal speed: 1, 2 or 3."""

    def do(self, battle: Battle) -> None:
        battle.actor[GameSpeed].times = self.times


@dataclass(frozen=True)
class Retry(Command):
    """Fight a lost battle again."""

    def allowed(self, battle: Battle) -> bool:
        return not battle.lives

    def do(self, battle: Battle) -> None:
        battle.retry()


@dataclass(frozen=True)
class March(Command):
    """Take everyone to another stage."""

    stage: str
    """The id of a file under `stages/`. The stage must be open."""

    def allowed(self, battle: Battle) -> bool:
        return self.stage != battle.board.stage and battle.campaign.is_open(self.stage)

    def do(self, battle: Battle) -> None:
        battle.world.game.travel(battle.campaign.stages[self.stage].map, kind="partial")


class HandleCommands(WorldAction, kw_only=True):
    """Do what the players ask for, if it is allowed."""

    side: Literal["both", "server", "client"] = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        for cls in (Build, Upgrade, Sell, CallWave, SetSpeed, Retry, March):
            world.on_command(scope, cls, lambda _, command: attempt(battle_of(world), command))


def attempt(battle: Battle, command: Command) -> bool:
    if allowed := command.allowed(battle):
        command.do(battle)
    return allowed
