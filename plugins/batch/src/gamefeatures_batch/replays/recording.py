"""Writes down all that a game gets from outside."""

from __future__ import annotations

import contextlib
import logging
import os
from pathlib import Path
from typing import BinaryIO, Literal

from gamefeatures import Controller, DataError, Game, PlayerInput, Scope, write_atomically
from gamefeatures_batch.replays import file
from gamefeatures_batch.replays.guests import Guests

log = logging.getLogger("gamefeatures.batch")

HASH_EVERY = 60


def record(game: Game, path: str | os.PathLike[str], *, hash_every: int = HASH_EVERY) -> Scope:
    """Record a game that has not yet ticked, until it or the scope that is returned closes.

    The file is replaced only once the first tick has run.
    """
    if game.ticks or not game.world.authority:
        raise DataError("Only a game that is just starting can be recorded, and not on a client.")
    folder = Path(path).absolute().parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise DataError(f"{path} cannot be written: {folder} is no folder that can be written to.")
    scope = game.scope.child()
    _Recorder(game, scope, Path(path), min(hash_every, file.LONGEST_SILENCE))
    return scope


class _Recorder:
    def __init__(self, game: Game, scope: Scope, path: Path, hash_every: int) -> None:
        self._game, self._path, self._hash_every = game, path, hash_every
        self._setup, self._hashed_at = game.setup, 0
        self._unwritten = bytearray(file.FIRST_LINE)
        self._stream: BinaryIO | None = None
        self._failed = False
        self._left: list[file.Left] = []
        self._write(
            file.Began(0, game.seed, game.engine.tick_rate, game.engine.dedicated, game.setup)
        )
        scope.defer(self._finish)
        self._guests = Guests(game, scope, self._meet)
        self._guests.attend()
        game.between_ticks(scope, self._between_ticks)

    def _write(self, record: file.Record) -> None:
        left, self._left = self._left, []
        self._unwritten += b"".join(map(file.encoded, (*left, record)))

    def _meet(self, number: int, player: Controller, scope: Scope) -> None:
        game, steady = self._game, PlayerInput()

        def hear(given: PlayerInput) -> None:
            nonlocal steady
            if given != steady:
                self._write(file.Input(game.ticks - 1, number, given))
                steady = PlayerInput(given.held, axes=given.axes)

        self._note_changes()
        self._write(file.Joined(game.ticks, number, player.name, player.bot, player.local))
        player.on_input(scope, hear)
        # Held back, because travel ends every player too, and that is not their leaving.
        scope.defer(lambda: self._left.append(file.Left(game.ticks, number)))

    def _note_changes(self) -> None:
        game, moved = self._game, self._game.world is not self._guests.world
        if moved or game.setup is not self._setup:
            travel: Literal["hard", "seamless"] = "seamless" if game.came_seamlessly else "hard"
            self._setup, self._left = game.setup, [] if moved else self._left
            self._write(file.Changed(game.ticks, game.setup, travel if moved else None))
        if moved:
            self._guests.attend()

    def _between_ticks(self) -> None:
        self._note_changes()
        ticks = self._game.ticks
        if ticks >= self._hashed_at + self._hash_every:
            self._hashed_at = ticks
            self._write(file.Hashed(ticks, self._game.state_hash()))
        if ticks and (self._stream is None or self._hashed_at == ticks):
            self._flush()

    def _finish(self) -> None:
        if self._game.ticks:
            self._left = [each for each in self._left if each.tick < self._game.ticks]
            self._write(file.Ended(self._game.ticks))
            self._flush()
        if self._stream is not None:
            with contextlib.suppress(OSError):
                self._stream.close()

    def _flush(self) -> None:
        data, self._unwritten = bytes(self._unwritten), bytearray()
        if self._failed or not data:
            return
        try:
            if self._stream is None:
                write_atomically(self._path, data)
                self._stream = self._path.open("ab")
            else:
                self._stream.write(data)
                self._stream.flush()
        except (OSError, DataError) as error:
            self._failed = True
            log.error(
                "The game goes on, but its replay ends at tick %d: %s", self._game.ticks, error
            )
