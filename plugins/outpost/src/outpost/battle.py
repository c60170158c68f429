"""The course of the campaign, and of the battle on one map. Both are on the game state."""

import math
from dataclasses import dataclass
from functools import partial

from gamefeatures import Component, GameMode, Restored, Scope, World, replicated
from gamefeatures_topdown import position_of
from outpost.board import Board, Piece, cell_at, centre_of, place
from outpost.enemies import Burrow, Enemy, EnemyDefeated, EnemyEscaped
from outpost.kinds import Difficulty, Group, Stage, Waves
from outpost.swarms import SwarmDefeated, SwarmEscaped, end_swarm, swarm_size
from outpost.towers import Tower

BREAK_SECONDS = 20
"""From the last enemy of one wave coming out to the next wave."""


class Defence(GameMode):
    """Players only point and click."""

    spawns_pawns = False


@dataclass
class Campaign(Component):
    """What the players take with them from map to map."""

    outlasts_travel = True

    gold: int = replicated(0)
    """The gold that the players share. A retry can leave it below 0."""
    held: dict[str, int] = replicated({})
    """For each stage that has been won, the last wave that was beaten there."""
    lives_lost: int = 0
    """The lives lost in all battles so far, also in those that were fought again."""

    @property
    def stages(self) -> dict[str, Stage]:
        """Every stage, in the order of play."""
        stages = sorted(self.world.data_of(Stage).items(), key=lambda item: item[1].number)
        last = min((stage.number for _, stage in stages if stage.final), default=math.inf)
        return {key: stage for key, stage in stages if stage.number <= last}

    @property
    def won(self) -> bool:
        """Whether the players have won every stage."""
        return self.held.keys() >= self.stages.keys()

    def is_open(self, stage_id: str) -> bool:
        """Return whether the players may march there."""
        stages = self.stages
        return stage_id in stages and all(
            key in self.held for key, e in stages.items() if e.number < stages[stage_id].number
        )

    def groups(self, stage_id: str) -> list[tuple[str, Group]]:
        """Return the groups that now attack a stage, each with the id of its file."""
        return [
            (key, group)
            for key, waves in self.world.data_of(Waves).items()
            if waves.stage in (None, stage_id)
            for group in waves.groups
            if group.held <= len(self.held)
        ]

    def last_wave(self, stage_id: str) -> int:
        """Return the number of a stage's last wave, as things stand."""
        return max((group.wave for _, group in self.groups(stage_id)), default=0)

    def is_threatened(self, stage_id: str) -> bool:
        """Return whether a stage has waves that are yet to be beaten."""
        return self.held.get(stage_id, -1) < self.last_wave(stage_id)


@dataclass
class Battle(Component):
    """The waves of one map. The map remembers it while the players are away."""

    wave: int = replicated(0)
    """The number of the last wave that was called, or 0 before the first."""
    lives_lost: int = replicated(0)
    """The lives lost in this battle. A retry sets it back to 0."""
    countdown: float | None = replicated(None)
    """The seconds until the next wave comes by itself, or None if none is on its way."""
    earned: int = 0
    """The gold won in this battle so far, which a retry takes back."""
    arrived: bool = False
    """Whether the players have been given the stage's gold for arriving."""

    @property
    def campaign(self) -> Campaign:
        """The campaign that it is part of."""
        return self.actor[Campaign]

    @property
    def board(self) -> Board:
        """The map's board."""
        for board in self.world.actors(Board):
            return board
        raise LookupError("An Outpost map needs a rectangle of the class Board.")

    @property
    def difficulty(self) -> Difficulty:
        """The difficulty that the setting `outpost.difficulty` names."""
        return self.world.data(self.world.settings["outpost"]["difficulty"], Difficulty)

    @property
    def lives(self) -> int:
        """The lives that are left. At 0, the battle is lost."""
        return max(0, self.difficulty.lives - self.lives_lost)

    @property
    def won(self) -> bool:
        """Whether all that attacks this stage has been beaten."""
        return not self.campaign.is_threatened(self.board.stage)

    @property
    def enemies(self) -> int:
        """How many enemies are on the board, including those of swarms."""
        return len(self.world.actors(Enemy)) + swarm_size(self.world)

    @property
    def can_call(self) -> bool:
        """Whether the next wave can be called: there is one, and the last has all come out."""
        more = self.wave < self.campaign.last_wave(self.board.stage)
        return more and self.lives > 0 and not self.world.actors(Burrow)

    @property
    def bonus(self) -> int:
        """The gold for calling the next wave now."""
        return math.ceil(self.countdown or 0)

    def begin_play(self, scope: Scope) -> None:
        self.world.on(scope, EnemyDefeated, lambda event: self.earn(event.enemy.kind.bounty))
        self.world.on(scope, EnemyEscaped, lambda event: self._lose(event.enemy.kind.lives))
        self.world.on(scope, SwarmDefeated, lambda event: self.earn(event.gold))
        self.world.on(scope, SwarmEscaped, lambda event: self._lose(event.lives))
        self.world.on(scope, Restored, lambda _: self._part_towers())
        self.world.game.add_report(scope, self._report)

    def tick(self, dt: float) -> None:
        world, stage = self.world, self.board.stage
        if not self.arrived:
            self.arrived = True
            self.campaign.gold += world.data(stage, Stage).gold
        if not self.lives:
            self.countdown = None
            end_swarm(world)
            for piece in (*world.actors(Enemy), *world.actors(Burrow)):
                piece.destroy()
        elif self.wave == self.campaign.held.get(stage, 0) or world.actors(Burrow):
            return  # The first wave waits for the players, and a later one for the one before.
        elif self.can_call:
            self.countdown = (self.countdown or BREAK_SECONDS) - dt
            if self.countdown <= 0:
                self.call_wave()
        elif not self.enemies:
            self.campaign.held[stage], self.earned, self.countdown = self.wave, 0, None
            world.cue("Cue.Outpost.Won", self.board)

    def earn(self, gold: int) -> None:
        """Pay the players for something that they did in this battle."""
        self.campaign.gold += gold
        self.earned += gold

    def call_wave(self) -> None:
        """Let the next wave out."""
        self.earn(self.bonus)
        self.wave, self.countdown = self.wave + 1, None
        stage = self.world.data(self.board.stage, Stage)
        toughness = round(
            self.difficulty.health * stage.health * stage.growth ** (self.wave - 1), 3
        )
        for key, group in self.campaign.groups(self.board.stage):
            if group.wave == self.wave:
                burrow = Burrow(group.enemy, group.count, group.gap, group.delay, toughness)
                place(self.world, key, (0, 0), burrow)
        self.world.cue("Cue.Outpost.Wave", self.board)

    def retry(self) -> None:
        """Start again with the gold that there was. After a lost raid, the towers stay."""
        campaign = self.campaign
        self.wave = campaign.held.get(self.board.stage, 0)
        for piece in () if self.wave else self.world.actors(Piece):
            campaign.gold += piece[Tower].worth if Tower in piece else 0
            piece.destroy()
        # What was spent on towers that stay becomes a debt, or losing again and again would pay.
        campaign.gold -= self.earned
        self.earned = self.lives_lost = 0

    def _part_towers(self) -> None:
        """A mod's tower may come back to a cell that was built on meanwhile. One steps aside."""
        towers = {actor: cell_at(position_of(actor)) for actor in self.world.actors(Tower)}
        holders = {cell: actor for actor, cell in towers.items()}
        for actor, cell in towers.items():
            if holders[cell] is not actor:
                free = [e for e in self.board.cells if e not in holders and self.board.is_plot(e)]
                cell = min(free, key=partial(math.dist, cell), default=cell)
                actor.position, holders[cell] = centre_of(cell), actor

    def _lose(self, lives: int) -> None:
        lost = min(self.lives, lives)
        self.lives_lost += lost
        self.campaign.lives_lost += lost
        if lost and not self.lives:
            self.world.cue("Cue.Outpost.Lost", self.board)

    def _report(self) -> dict[str, object]:
        return {
            "wave": self.wave,
            "towers": len(self.world.actors(Tower)),
            "enemies": self.enemies,
            "gold": self.campaign.gold,
            "lives": self.lives,
            "lives_lost": self.campaign.lives_lost,
            "held": len(self.campaign.held),
            "won": self.campaign.won,
        }


def battle_of(world: World) -> Battle:
    return world.actors(Battle)[0][Battle]
