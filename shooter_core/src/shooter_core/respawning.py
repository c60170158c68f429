"""From one life to the next: where a pawn appears, watching while dead, and protection."""

from __future__ import annotations

import math
from functools import partial

from gamefeatures import (
    Controller,
    GameMode,
    Pawn,
    PlayerStart,
    Scope,
    World,
    WorldAction,
)
from gamefeatures_topdown import Space, position_of
from shooter_core.fields import Side
from shooter_core.health import Eliminated, Health
from shooter_core.teams import Member, are_allies, player_of

_ELBOW_ROOM = 16.0
_CROWD_REACH = 96.0
_LINGER_SECONDS = 0.8


class ShooterMode(GameMode):
    """Spawns each pawn at the free start whose nearest enemy is farthest.

    If none is free, it takes the least crowded.
    """

    def choose_start(self, player: Controller, starts: list[PlayerStart]) -> PlayerStart:
        space = self.world[Space]
        free = [each for each in starts if not space.within(position_of(each), _ELBOW_ROOM)]
        if not free:
            # The pawn appears beside its start, and a crowd at one would spill over the walls.
            return min(starts, key=lambda each: len(space.within(position_of(each), _CROWD_REACH)))
        enemies = [
            position_of(other.pawn)
            for other in self.world.game.players
            if other.pawn and other is not player and not are_allies(other, player)
        ]

        def safety(start: PlayerStart) -> float:
            return min(map(partial(math.dist, position_of(start)), enemies), default=0.0)

        return max(free, key=safety)


class Respawn(WorldAction, kw_only=True):
    """Bring eliminated players back. Until then they watch, and for a while after they are safe."""

    side: Side = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.on(scope, Eliminated, partial(_wait_for_next_life, scope))
        world.each(scope, Pawn, _protect)


def _protect(pawn: Pawn, life: Scope) -> None:
    seconds = pawn.world.settings["shooter_core"]["protection_seconds"]
    # Health that is already in play belongs to a pawn that was here before the feature.
    if seconds > 0 and Health in pawn and not pawn[Health].ready:
        safe = life.child()
        pawn.abilities.apply(safe, "shooter_core/protection", amounts={"seconds": seconds})
        pawn.tags.on_change(safe, "Status.Attacking", lambda _: safe.close())


def _wait_for_next_life(scope: Scope, event: Eliminated) -> None:
    player, world = player_of(event.target), event.target.world
    if player is None or player.pawn is not event.target:
        return
    seconds = world.settings["shooter_core"]["respawn_seconds"]
    player.state[Member].respawn_at = world.time + seconds
    dead, victor = scope.child(until=player.scope), player_of(event.source)

    def watch() -> None:
        if player.pawn is not None:
            dead.close()
        elif player.camera is None:
            allies = [each for each in world.game.players if are_allies(each, player)]
            if pawn := next((each.pawn for each in (victor, *allies) if each and each.pawn), None):
                player.view_from(dead, pawn)

    def respawn() -> None:
        dead.close()
        if player.pawn is None:
            world.game.respawn(player)

    if not player.bot:
        world.every(dead, _LINGER_SECONDS, watch)
    world.after(dead, seconds, respawn)
