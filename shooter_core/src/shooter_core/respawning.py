"""From one life to the next: where a pawn appears, watching while dead, and protection."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import cast

from gamefeatures import (
    Component,
    Controller,
    GameMode,
    Pawn,
    PlayerStart,
    Restored,
    Scope,
    World,
    WorldAction,
)
from gamefeatures_topdown import Space, position_of
from shooter_core.field_types import Side
from shooter_core.health import Eliminated, Health
from shooter_core.teams import Member, are_allies, player_of, team_of

_ELBOW_ROOM = 16.0
_CROWD_REACH = 96.0
_LINGER_SECONDS = 0.8


class ShooterMode(GameMode):
    """The game mode that spawns each pawn at the free start whose nearest enemy is farthest.

    If none is free, it takes the least crowded.
    """

    def choose_start(self, player: Controller, starts: list[PlayerStart]) -> PlayerStart:
        space = self.world[Space]
        team = team_of(player)
        enemies = [
            position_of(other.pawn)
            for other in self.world.game.players
            if other.pawn and other is not player and not (team and team_of(other) == team)
        ]
        best, safest = None, -1.0
        for start in starts:
            place = position_of(start)
            # Most starts are ruled out by one of the first enemies.
            is_worse = any(map(safest.__ge__, map(math.dist, enemies, repeat(place))))
            if not (is_worse or space.within(place, _ELBOW_ROOM)):
                if not enemies:
                    return start
                best, safest = start, min(map(math.dist, enemies, repeat(place)))
        # The pawn appears beside its start, and a crowd at one would spill over the walls.
        return best or min(starts, key=lambda e: len(space.within(position_of(e), _CROWD_REACH)))


class Respawn(WorldAction, kw_only=True):
    """Bring eliminated players back. Until then they watch, and for a while after they are safe."""

    side: Side = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.on(scope, Eliminated, partial(_start_waiting, scope))
        world.each(scope, Pawn, _protect)


def _protect(pawn: Pawn, life: Scope) -> None:
    seconds = pawn.world.settings["shooter_core"]["protection_seconds"]
    # Health that is already in play belongs to a pawn that was here before the feature.
    if seconds > 0 and Health in pawn and not pawn[Health].ready:
        safe = life.child()
        pawn.abilities.apply(safe, "shooter_core/protection", amounts={"seconds": seconds})
        pawn.tags.on_change(safe, "Status.Attacking", lambda _: safe.close())


def _start_waiting(scope: Scope, event: Eliminated) -> None:
    player, world = player_of(event.target), event.target.world
    if player is None or player.pawn is not event.target:
        return
    seconds = world.settings["shooter_core"]["respawn_seconds"]
    player.state[Member].respawn_at = world.time + seconds
    (player.get(NextLife) or player.add(scope, NextLife())).wait(player_of(event.source))


@dataclass
class NextLife(Component):
    """A Controller's wait for `Member.respawn_at`. Meanwhile a person watches another's pawn."""

    waiting: bool = False
    victor: Controller | None = None
    watched: Pawn | None = None

    def begin_play(self, scope: Scope) -> None:
        self._player, self._scope, self._wait = cast(Controller, self.actor), scope, scope.child()
        self.world.on(scope, Restored, lambda _: self._watch())
        if self.waiting:
            self._set_timers()

    def wait(self, victor: Controller | None) -> None:
        self._stop()
        self.waiting, self.victor = True, victor
        self._set_timers()

    def _set_timers(self) -> None:
        wait = self._wait = self._scope.child()
        if not self._player.bot:
            self.world.every(wait, _LINGER_SECONDS, self._choose_whom_to_watch)
        self.world.at(wait, self._player.state[Member].respawn_at, self._respawn)

    def _stop(self) -> None:
        self._wait.close()
        self.waiting, self.victor, self.watched = False, None, None

    def _choose_whom_to_watch(self) -> None:
        player = self._player
        if player.pawn is not None:
            self._stop()
        elif player.camera is None:
            allies = [each for each in self.world.game.players if are_allies(each, player)]
            self.watched = next((e.pawn for e in (self.victor, *allies) if e and e.pawn), None)
            self._watch()

    def _watch(self) -> None:
        if self.watched and self.watched.alive and self._player.camera is None:
            self._player.view_from(self._wait, self.watched)

    def _respawn(self) -> None:
        self._stop()
        if self._player.pawn is None:
            self.world.game.respawn(self._player)
