"""Notes all that a game gets from outside."""

from __future__ import annotations

import os
from pathlib import Path

from msgspec.structs import replace

from gamefeatures import Change, Controller, DataError, Game, PlayerInput, Scope, Setup
from gamefeatures.files import shareable
from gamefeatures.mirror import Commands, PackedCommand
from gamefeatures_batch.replays import file
from gamefeatures_batch.replays.outcome import outcome_of
from gamefeatures_batch.replays.players import RecordedPlayers
from gamefeatures_batch.replays.writing import Writer
from gamefeatures_batch.versions import core_version, this_platform

HASH_EVERY = 60
NOT_FROM_A_SAVE = "A game that goes on from a save cannot be recorded."


def record(game: Game, path: str | os.PathLike[str], *, hash_every: int = HASH_EVERY) -> Scope:
    """Record a game that has not yet ticked, until it or the scope that is returned closes.

    Only an older replay is replaced, and only once the first tick has run.
    """
    if game.resumed:
        raise DataError(NOT_FROM_A_SAVE)
    if game.ticks or not game.world.authority:
        raise DataError("Only a game that is just starting can be recorded, and not on a client.")
    if not 1 <= hash_every <= file.LONGEST_SILENCE:
        raise DataError(f"`hash_every` is from 1 to {file.LONGEST_SILENCE:,}, not {hash_every}.")
    engine, setup = game.engine, _shareable(game.setup, game)
    began = file.Began(
        0, game.seed, engine.tick_rate, engine.dedicated, setup, this_platform(), core_version()
    )
    writer, scope = Writer(Path(path), began), game.scope.child()
    _Recorder(game, scope, writer, hash_every)
    return scope


def _shareable(setup: Setup, game: Game) -> Setup:
    setup = file.without_file_lists(setup)
    own, servers = shareable((setup.patches, setup.server_patches), game.engine, game.url.file)
    return replace(setup, patches=own, server_patches=servers)


class _Recorder:
    """The listeners that turn what happens to one game into records."""

    def __init__(self, game: Game, scope: Scope, writer: Writer, hash_every: int) -> None:
        self._game, self._scope, self._writer, self._hash_every = game, scope, writer, hash_every
        self._hashed_at = self._settled_at = 0
        self._left: list[file.Record] = []
        """Held back, in case they only went because the game is closing."""
        self._during_change: list[file.Record] = []
        """Comings and goings that follow their change's record, since repeating it may do them."""
        self._steady: dict[int, PlayerInput] = {}
        scope.defer(self._finish)
        self._players = RecordedPlayers(game, scope, self._on_join)
        self._watch_world()
        game.on_change(scope, self._on_change)
        game.between_ticks(scope, self._between_ticks)

    def _write(self, *records: file.Record) -> None:
        self._writer.add(*self._left, *self._during_change, *records)
        self._left, self._during_change = [], []

    def _watch_world(self) -> None:
        world = self._game.world
        self._players.watch_world()
        Commands.of(world).watch(world.scope.child(until=self._scope), self._on_command)

    def _on_command(self, player: Controller, command: PackedCommand) -> None:
        if number := self._players.numbers.get(player):
            self._write(file.Command(self._game.ticks - 1, number, *command))

    def _on_join(self, number: int, player: Controller, scope: Scope) -> None:
        game = self._game

        def on_input(given: PlayerInput) -> None:
            if given != self._steady.get(number, PlayerInput()):
                self._write(file.Input(game.ticks - 1, number, given))
                self._steady[number] = given._replace(pressed=(), released=())

        def on_leave() -> None:
            if joined in self._during_change:  # All that is left of it is a used number.
                self._during_change.remove(joined)
            if not self._scope.closed:
                held = self._during_change if game.changing else self._left
                held.append(file.Left(game.ticks, number))

        joined = file.Joined(
            game.ticks, number, player.name, player.bot, player.local, player.identity
        )
        if (left := file.Left(game.ticks, number)) in self._during_change:
            self._during_change.remove(left)
        elif game.changing:
            self._during_change.append(joined)
        else:
            self._write(joined)
        if len(self._players.present) > file.MOST_PLAYERS:
            self._writer.give_up(f"it has more than {file.MOST_PLAYERS:,} players")
        player.on_input(scope, on_input)
        scope.defer(on_leave)

    def _on_change(self, change: Change) -> None:
        if change.travel:
            self._watch_world()
        ticks, setup = self._game.ticks, _shareable(change.setup, self._game)
        during, self._during_change = self._during_change, []
        self._write(
            file.Changed(ticks, setup, change.travel, change.rebuilt, change.new_map), *during
        )

    def _between_ticks(self) -> None:
        ticks, first = self._game.ticks, not self._settled_at
        if self._during_change:  # It was refused.
            self._write()
        if due := ticks >= self._hashed_at + self._hash_every:
            self._write_hash()
        if ticks and (first or due):
            self._writer.flush()
        self._settled_at = ticks

    def _write_hash(self) -> None:
        game, self._hashed_at = self._game, self._game.ticks
        self._write(file.Hashed(game.ticks, game.state_hash(), outcome_of(game)))

    def _finish(self) -> None:
        if ticks := self._game.ticks:
            # Half a tick, or a leaving after the last one, is not played again.
            left, self._left = self._left, [each for each in self._left if each.tick < ticks]
            if self._settled_at == ticks != self._hashed_at and left == self._left:
                self._write_hash()
            self._write(file.Ended(ticks))
            self._writer.flush()
        self._writer.close()
