"""The local player runs ahead of the server, and is corrected by it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from gamefeatures import Abilities, Actor, Controller, Game, PlayerInput
from gamefeatures.mirror import Mirror, unshared
from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.client.interpolation import Position, position_from
from gamefeatures_net.client.replicas import Replicas

_REMEMBERED = 240
_GRACE = 3
"""The ticks by which the server's abilities may lag its input, after it has caught up."""


class _Step(NamedTuple):
    """The moves that the local player's pawn made in one tick."""

    tick: int
    moves: list[Callable[[Position], Position]]


class Prediction:
    """The local player's actors, which run ahead of the server.

    What changed here at some tick is left alone until the server has played that tick too.
    """

    def __init__(self, game: Game, mirror: Mirror, replicas: Replicas) -> None:
        self.player: Controller | None = None
        self._game, self._mirror, self._replicas = game, mirror, replicas
        self._frames: deque[tuple[int, PlayerInput]] = deque(maxlen=limits.MOST_FRAMES)
        self._steps: deque[_Step] = deque(maxlen=_REMEMBERED)
        self._listening = mirror.scope.child()
        self._pawn_id = self._played = 0
        self._seen: dict[tuple[int, int], Any] = {}
        self._changed_at: dict[tuple[int, int], int] = {}
        self._held_at: dict[str, int] = {}

    def set_player(self, player: Controller | None) -> None:
        if player is not self.player:
            self._listening.close()
            self.player, self._listening = player, self._mirror.scope.child()
            self._seen, self._changed_at = {}, {}
            if player is not None:
                player.on_input(self._listening, self._hear)

    def covers(self, actor: Actor) -> bool:
        return any(actor is each for each in self._own())

    def frames(self, since: int) -> tuple[int, tuple[PlayerInput, ...]]:
        """Return the latest tick, and the inputs up to it that the server may not have."""
        since = max(since, self._played)
        frames = tuple(frame for tick, frame in self._frames if tick > since)
        # However much is held at once, the message must stay within what the server takes.
        while len(frames) > 1 and len(m.encode(frames)) > 1000:
            frames = frames[1:]
        return self._frames[-1][0] if frames else 0, frames

    def after_tick(self) -> None:
        tick, pawn = self._game.ticks, self.player and self.player.pawn
        self._follow_pawn()
        if pawn:
            moves = [move for each in pawn.components if each.ready and (move := each.last_step())]
            self._steps.append(_Step(tick, moves))
        for actor in self._own():
            self._held_at |= dict.fromkeys(self._mirror.own_tags(actor), tick)
            for key, value in self._local_values(actor).items():
                if self._seen.get(key, value) != value:
                    self._changed_at[key], self._seen[key] = tick, unshared(value)

    def correct(self, played: int) -> None:
        """Take the server's word for all that happened up to the input that it `played` last."""
        self._played, replicas, world = played, self._replicas, self._mirror.world
        self._follow_pawn()
        for actor in self._own():
            row, portrait = replicas.row_of(actor), replicas.portrait(actor)
            settled = {
                s: v for s, v in row.items() if self._changed_at.get((actor.id, s), 0) <= played
            }
            replicas.show(actor, settled, portrait=False)
            self._mirror.roll_back(actor, played - (self._game.ticks - world.ticks), portrait)
            own = self._mirror.own_tags(actor)
            over = [
                tag for tag, at in self._held_at.items() if at > played - _GRACE and tag not in own
            ]
            portrait = portrait._replace(tags=tuple(t for t in portrait.tags if t not in over))
            if m.ATTRIBUTES in row and m.ATTRIBUTES not in settled:
                values = Abilities.of(actor).attributes
                portrait = portrait._replace(
                    attributes=tuple((k, values.get(k, v)) for k, v in portrait.attributes)
                )
            self._mirror.show(actor, portrait)
            self._seen |= {key: unshared(value) for key, value in self._local_values(actor).items()}
        if self.player and (pawn := self.player.pawn):
            self._move_again(pawn, position_from(replicas.row_of(pawn).get(m.POSITION)))

    def _hear(self, given: PlayerInput) -> None:
        self._frames.append((self._game.ticks, given))

    def _own(self) -> list[Actor]:
        player = self.player if self.player and self.player.alive else None
        return [each for each in (player.state, player.pawn) if each] if player else []

    def _follow_pawn(self) -> None:
        pawn = self.player and self.player.pawn
        if (pawn_id := pawn.id if pawn else 0) != self._pawn_id:
            self._pawn_id, self._seen, self._changed_at, self._held_at = pawn_id, {}, {}, {}
            self._steps.clear()

    def _local_values(self, actor: Actor) -> dict[tuple[int, int], Any]:
        slots = [slot for slot in self._replicas.row_of(actor) if slot >= m.FIELDS]
        fields = {slot: self._replicas.fields.find(actor, slot) for slot in slots}
        values = {(actor.id, slot): getattr(*found) for slot, found in fields.items() if found}
        return values | {(actor.id, m.ATTRIBUTES): Abilities.of(actor).attributes}

    def _move_again(self, pawn: Actor, position: Position | None) -> None:
        while self._steps and self._steps[0].tick <= self._played:
            self._steps.popleft()
        for step in self._steps:
            for move in step.moves:
                position = position and move(position)
        if not (position and pawn.position) or math.dist(position, pawn.position) > 0:
            pawn.position = position
