"""Gives a game what a recorded one got, at the same ticks."""

from __future__ import annotations

import os
from collections.abc import Generator
from pathlib import Path
from typing import cast

from gamefeatures import Controller, DataError, Engine, Game, GameFeaturesError, PlayerInput, Scope
from gamefeatures_batch.replays import file
from gamefeatures_batch.replays.guests import Guests

Records = Generator[file.AnyRecord, None, None]


def beginning(path: Path) -> tuple[file.Began, Records]:
    records = cast(Records, file.read(path))
    began = next(records, None)
    if not isinstance(began, file.Began):
        records.close()
        raise DataError(f"{path} was cut short before its game began.")
    return began, records


def open_replay(engine: Engine, path: str | os.PathLike[str], *, loose_map: str = "") -> Game:
    """Open the game of a replay. It plays as you `advance` it, and ends where the replay does.

    If its state comes to differ from the recording's, it ends as a failure, and `reason` says when.
    """
    began, records = beginning(Path(path))
    try:
        if began.tick_rate != engine.tick_rate:
            raise DataError(f"It has {began.tick_rate} ticks a second, not {engine.tick_rate}.")
        game = engine.open(loose_map, setup=began.setup, seed=began.seed)
    except GameFeaturesError as error:
        records.close()
        raise type(error)(f"{path} cannot be replayed: {error}") from error.__cause__
    game.scope.defer(records.close)
    _Projector(game, records)
    return game


class _Projector:
    def __init__(self, game: Game, records: Records) -> None:
        self._game, self._records = game, records
        self._next: file.AnyRecord | None = None
        self._inputs: dict[int, PlayerInput] = {}
        self._agreed_at = 0
        self._guests = Guests(game, game.scope, self._meet)
        self._guests.attend()
        game.between_ticks(game.scope, self._between_ticks)
        self._between_ticks()

    def _meet(self, number: int, player: Controller, scope: Scope) -> None:
        def feed() -> None:
            given = self._inputs.get(number, PlayerInput())
            player.feed(given)
            self._inputs[number] = PlayerInput(given.held, axes=given.axes)

        player.before_input(scope, feed)

    def _between_ticks(self) -> None:
        game = self._game
        try:
            while record := self._next or next(self._records, None):
                if record.tick > game.ticks:
                    self._next = record
                    return None
                self._next = None
                if not self._obey(record):
                    return self._records.close()
            if not game.ended:
                game.end(reason=f"The replay was cut short, after tick {game.ticks}.")
        except GameFeaturesError as error:
            game.end(success=False, reason=str(error))
            self._records.close()

    def _obey(self, record: file.AnyRecord) -> bool:
        """Return whether the replay goes on. What the game has done by itself is not done again."""
        game, guests = self._game, self._guests
        match record:
            case file.Input():
                self._inputs[record.number] = record.input
            case file.Joined() if record.number > guests.count:
                game.add_player(record.name, bot=record.bot, local=record.local)
            case file.Left() if record.number in guests.players:
                guests.players[record.number].destroy()
            case file.Changed() if record.travel or record.setup != game.setup:
                game.follow(record.setup, travel=record.travel)
                if record.travel:
                    guests.attend()
            case file.Hashed():
                if record.state != game.state_hash():
                    since = f"It still agreed at tick {self._agreed_at}"
                    raise DataError(
                        f"The game differs from the recording at tick {game.ticks}. {since}."
                    )
                self._agreed_at = game.ticks
            case file.Ended():
                game.end()
                return False
        return True
