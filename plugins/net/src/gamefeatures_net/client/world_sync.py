"""Keeps one client world like the server's."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from gamefeatures import Controller, Cue, Game, Scope
from gamefeatures.mirror import Mirror
from gamefeatures_net import messages as m
from gamefeatures_net.client.interpolation import Interpolation
from gamefeatures_net.client.prediction import Prediction
from gamefeatures_net.client.replicas import Replicas
from gamefeatures_net.transports.base import NetError
from gamefeatures_net.values import class_named

_JUMP_SECONDS = 0.25
_EASING = 0.05


class WorldSync:
    """The part of a client that applies snapshots and events to one world."""

    def __init__(self, game: Game) -> None:
        self.world, self._game = game.world, game
        self._mirror = Mirror(game)
        self._replicas = Replicas(self._mirror)
        self._interpolation = Interpolation(self.world)
        self._prediction = Prediction(game, self._mirror, self._replicas)
        self._epoch = 0
        self._ticks = game.ticks
        self._levels: dict[str, Scope] = {}
        game.on_change(self._mirror.scope, lambda change: self._replicas.look_for_lost())

    def after_tick(self) -> None:
        if self._game.ticks != self._ticks:
            self._ticks = self._game.ticks
            with _refusing_nonsense():
                self._interpolation.move()
                self._prediction.after_tick()

    def inputs(self, acknowledged: int, since: int) -> m.Inputs:
        player, (last_tick, frames) = self._prediction.player, self._prediction.frames(since)
        return m.Inputs(
            acknowledged, player.id if player else 0, last_tick, frames, self._interpolation.time
        )

    def apply(self, snapshot: m.Snapshot) -> None:
        with _refusing_nonsense():
            first, self._epoch = snapshot.epoch != self._epoch, snapshot.epoch
            off = snapshot.time - self.world.time
            jumps = first or abs(off) > _JUMP_SECONDS * max(1, self._game.speed)
            self._mirror.set_time(self.world.time + (off if jumps else off * _EASING))
            self._show_levels(snapshot.levels)
            changes = self._replicas.take(snapshot, first)
            player = self.world.actor(snapshot.player)
            self._prediction.set_player(player if isinstance(player, Controller) else None)
            for actor, row in changes:
                if not self._prediction.covers(actor):
                    self._replicas.show(actor, row)
                    if m.POSITION in row:
                        self._interpolation.aim(actor, row[m.POSITION], snapshot.time)
            self._interpolation.last_time = snapshot.time
            self._prediction.correct(snapshot.input_tick)
            for tag, actor_id, position, source, amounts in snapshot.cues:
                shown = self._replicas.reader.actor(actor_id)
                # Where the actor is shown, which is a little behind where the server has it.
                where = (shown.id, shown.position) if shown else (actor_id, position)
                self._mirror.play(
                    Cue(self._replicas.fields.names[tag], "played", *where, source, amounts)
                )

    def emit(self, message: m.Events) -> None:
        for name, values in message.events:
            cls = class_named(name, object)
            if cls and getattr(cls, "replicated", False) is True and dataclasses.is_dataclass(cls):
                with _refusing_nonsense():
                    event = cls(
                        **{k: self._replicas.reader.field(cls, k, v) for k, v in values.items()}
                    )
                self.world.emit(event)

    def _show_levels(self, names: list[str]) -> None:
        """Follow the levels that the server's code has loaded. The others we stream ourselves."""
        for name in self._levels.keys() - names:
            self._levels.pop(name).close()
        for name in names:
            if name not in self._levels and name in self.world.levels.listed:
                self._levels[name] = self._mirror.scope.child()
                self.world.levels.load(self._levels[name], name)


@contextmanager
def _refusing_nonsense() -> Iterator[None]:
    try:
        yield
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        StopIteration,
        TypeError,
        ValueError,
        msgspec.MsgspecError,
    ) as error:
        raise NetError(f"The server's news makes no sense here: {error!r:.200}") from error
