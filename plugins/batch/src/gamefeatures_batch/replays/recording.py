"""Notes all that a game gets from outside."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from gamefeatures import Controller, DataError, Game, PlayerInput, Scope, Setup, shareable
from gamefeatures_batch.replays import file
from gamefeatures_batch.replays.guests import Guests
from gamefeatures_batch.replays.writing import Writer
from gamefeatures_batch.versions import this_platform

HASH_EVERY = 60


def record(game: Game, path: str | os.PathLike[str], *, hash_every: int = HASH_EVERY) -> Scope:
    """Record a game that has not yet ticked, until it or the scope that is returned closes.

    Only an older replay is replaced, and only once the first tick has run.
    """
    if game.ticks or not game.world.authority:
        raise DataError("Only a game that is just starting can be recorded, and not on a client.")
    if not 1 <= hash_every <= file.LONGEST_SILENCE:
        raise DataError(f"`hash_every` is from 1 to {file.LONGEST_SILENCE:,}, not {hash_every}.")
    engine = game.engine
    began = file.Began(
        0, game.seed, engine.tick_rate, engine.dedicated, _shared_setup(game), this_platform()
    )
    writer, scope = Writer(Path(path), began), game.scope.child()
    _Recorder(game, scope, writer, hash_every)
    return scope


def _shared_setup(game: Game) -> Setup:
    setup = file.without_file_lists(game.setup)
    own, servers = shareable((setup.patches, setup.server_patches), game.engine, game.url.file)
    return replace(setup, patches=own, server_patches=servers)


class _Recorder:
    def __init__(self, game: Game, scope: Scope, writer: Writer, hash_every: int) -> None:
        self._game, self._scope, self._writer, self._hash_every = game, scope, writer, hash_every
        self._setup, self._hashed_at, self._settled_at = game.setup, 0, 0
        self._left: list[tuple[file.Left, Controller]] = []
        scope.defer(self._finish)
        self._guests = Guests(game, scope, self._meet)
        self._guests.attend()
        game.between_ticks(scope, self._between_ticks)

    def _write(self, record: file.Record) -> None:
        left, self._left = self._left, []
        self._writer.add(*(each for each, _ in left), record)

    def _meet(self, number: int, player: Controller, scope: Scope) -> None:
        game, steady = self._game, PlayerInput()

        def hear(given: PlayerInput) -> None:
            nonlocal steady
            if given != steady:
                self._write(file.Input(game.ticks - 1, number, given))
                steady = PlayerInput(given.held, axes=given.axes)

        def leave() -> None:
            # Held back, because travel ends every player too, and that is not their leaving.
            if not self._scope.closed:
                self._left.append((file.Left(game.ticks, number), player))

        self._note_changes()
        self._write(file.Joined(game.ticks, number, player.name, player.bot, player.local))
        if len(self._guests.players) > file.MOST_PLAYERS:
            self._writer.give_up(f"it has more than {file.MOST_PLAYERS:,} players")
        player.on_input(scope, hear)
        scope.defer(leave)

    def _has_changed(self) -> bool:
        return self._game.world is not self._guests.world or self._game.setup is not self._setup

    def _note_changes(self) -> None:
        game, moved = self._game, self._game.world is not self._guests.world
        if self._has_changed():
            travel: Literal["hard", "seamless"] = "seamless" if game.came_seamlessly else "hard"
            self._setup, self._left = game.setup, self._left_behind() if moved else self._left
            self._write(file.Changed(game.ticks, _shared_setup(game), travel if moved else None))
        if moved:
            self._guests.attend()

    def _left_behind(self) -> list[tuple[file.Left, Controller]]:
        """Tell those who left just before a travel from those who are in the new world."""
        game, gone = self._game, []

        def mark(player: Controller) -> object:
            # Hard travel makes new objects of them.
            return id(player) if game.came_seamlessly else (player.name, player.bot, player.local)

        arrived = Counter(map(mark, game.players))
        for left, player in self._left:
            if left.tick == game.ticks and arrived[mark(player)]:
                arrived[mark(player)] -= 1
            else:
                gone.append((left, player))
        return gone

    def _between_ticks(self) -> None:
        self._note_changes()
        ticks, first = self._game.ticks, not self._settled_at
        if due := ticks >= self._hashed_at + self._hash_every:
            self._hashed_at = ticks
            self._write(file.Hashed(ticks, self._game.state_hash()))
        if ticks and (first or due):
            self._writer.flush()
        self._settled_at = ticks

    def _finish(self) -> None:
        if ticks := self._game.ticks:
            # Half a tick, or what came after the last one, is not played again.
            left, self._left = self._left, [each for each in self._left if each[0].tick < ticks]
            whole = self._settled_at == ticks and left == self._left and not self._has_changed()
            if whole and self._hashed_at != ticks:
                self._write(file.Hashed(ticks, self._game.state_hash()))
            self._write(file.Ended(ticks))
            self._writer.flush()
        self._writer.close()
