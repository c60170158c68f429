"""Gives a game what a recorded one got, at the same ticks."""

from __future__ import annotations

import logging
import os
from pathlib import Path

from msgspec.structs import replace

from gamefeatures import (
    Controller,
    DataError,
    Engine,
    Game,
    GameFeaturesError,
    PlayerInput,
    Scope,
    Setup,
)
from gamefeatures_batch.replays import file
from gamefeatures_batch.replays.guests import Guests
from gamefeatures_batch.versions import this_platform

log = logging.getLogger("gamefeatures.batch")


def open_replay(engine: Engine, path: str | os.PathLike[str], *, loose_map: str = "") -> Game:
    """Open the game of a replay. It plays as you `advance` it, and ends where the replay does.

    If its state comes to differ from the recording's, it ends as a failure, and `reason` says when.
    A loose feature must be registered first, and a loose map's path be given as `loose_map`.
    """
    began, records = file.read(Path(path))
    differences = _Differences(engine, began.platform)
    try:
        if began.tick_rate != engine.tick_rate:
            raise DataError(f"It has {began.tick_rate} ticks a second, not {engine.tick_rate}.")
        game = engine.open(loose_map, setup=differences.bridged(began.setup), seed=began.seed)
    except GameFeaturesError as error:
        records.close()
        raise type(error)(f"{path} cannot be replayed: {error}") from error.__cause__
    game.scope.defer(records.close)
    _Projector(game, records, differences)
    return game


class _Differences:
    """What is not as it was in the recording. The hashes tell whether that matters."""

    def __init__(self, engine: Engine, platform: str) -> None:
        self._features, self.notes = engine.features, list[str]()
        if platform != this_platform():
            self.notes.append(f"It was recorded on {platform}, and this is {this_platform()}.")

    def bridged(self, setup: Setup) -> Setup:
        """Return a setup that asks for the features as they are here, or no upgrade would do."""
        stamps = []
        for stamp in setup.features:
            if stamp.name in self._features:
                own = self._features[stamp.name]
                if own.version != stamp.version:
                    self._note(f'"{own.name}" was {stamp.version}, and is {own.version} here.')
                elif own.fingerprint != stamp.fingerprint:
                    self._note(f'The data files of "{own.name}" have changed.')
                stamp = replace(stamp, version=own.version, fingerprint=own.fingerprint, files=())
            stamps.append(stamp)
        return replace(setup, features=tuple(stamps))

    def _note(self, note: str) -> None:
        if note not in self.notes and len(self.notes) < 100:
            self.notes.append(note)
            log.warning("The replay may come to differ. %s", note)


class _Projector:
    def __init__(self, game: Game, records: file.Records, differences: _Differences) -> None:
        self._game, self._records, self._differences = game, records, differences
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
                if record.tick > game.ticks and not game.ended:
                    self._next = record
                    return None
                self._next = None
                if record.tick > game.ticks:
                    raise self._difference(f"The game ended at tick {game.ticks}, too early.")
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
                if len(guests.players) >= file.MOST_PLAYERS:
                    raise DataError(f"The replay has more than {file.MOST_PLAYERS:,} players.")
                game.add_player(record.name, bot=record.bot, local=record.local)
            case file.Left() if record.number in guests.players:
                guests.players[record.number].destroy()
            case file.Changed():
                setup = self._differences.bridged(record.setup)
                if record.travel or setup != file.without_file_lists(game.setup):
                    game.follow(setup, travel=record.travel)
                if record.travel:
                    guests.attend()
            case file.Hashed():
                if record.state != game.state_hash():
                    raise self._difference(
                        f"The game differs from the recording at tick {game.ticks}."
                    )
                self._agreed_at = game.ticks
            case file.Ended():
                game.end()
                return False
        return True

    def _difference(self, what: str) -> DataError:
        since = f"It still agreed at tick {self._agreed_at}."
        return DataError(" ".join([what, since, *self._differences.notes]))
