"""Gives a game what a recorded one got, at the same ticks."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from gamefeatures import (
    Change,
    Controller,
    DataError,
    Engine,
    Game,
    GameFeaturesError,
    MissingFeaturesError,
    PlayerInput,
    Scope,
    Setup,
)
from gamefeatures.mirror import Commands, PackedCommand
from gamefeatures_batch.replays import file
from gamefeatures_batch.replays.format_1 import migrated
from gamefeatures_batch.replays.players import RecordedPlayers
from gamefeatures_batch.replays.verifying import Verifier

_SECONDS_PAST_CUT = 10
"""A crash loses the records since the last hash, and comes after the file's end."""


def open_replay(engine: Engine, path: str | os.PathLike[str], *, loose_map: str = "") -> Game:
    """Open the game of a replay. It plays as you `advance` it, and ends where the replay does.

    If it comes to differ from the recording, it ends as a failure, and `reason` says when.
    A loose feature must be registered first, and a loose map's path be given as `loose_map`.
    """
    return Playback(engine, Path(path), loose_map).game


class Playback:
    """One playing of a replay: its game, and the records that are still to come."""

    def __init__(
        self,
        engine: Engine,
        path: Path,
        loose_map: str,
        without: Collection[str] = (),
        ignore_hashes: bool = False,
    ) -> None:
        began, self._records = file.read(path)
        self._engine, self._without = engine, {name.lower() for name in without}
        self._is_checked = not (ignore_hashes or without)
        self._is_format_1 = not began.core
        self._last_tick = 0
        self.verifier = Verifier(engine, began)
        try:
            if began.tick_rate != engine.tick_rate:
                raise DataError(f"It has {began.tick_rate} ticks a second, not {engine.tick_rate}.")
            setup, off = self._local(began.setup), [e for e in without if e in engine.features]
            game = self.game = engine.open(loose_map, setup=setup, seed=began.seed, disable=off)
        except GameFeaturesError as error:
            self._records.close()
            error.args = (f"{path} cannot be replayed: {error}",)
            if isinstance(error, MissingFeaturesError):
                error.source = str(path)
            raise
        game.scope.defer(self._records.close)
        self._next: file.AnyRecord | None = None
        self._inputs: dict[int, PlayerInput] = {}
        self._commands: dict[int, list[PackedCommand]] = {}
        self._read_at = 0
        self._made: list[Change] = []
        """The changes since the last tick began whose records have not been read yet."""
        self._players = RecordedPlayers(game, game.scope, self._on_join)
        self._players.watch_world()
        game.on_change(game.scope, self._on_change)
        game.between_ticks(game.scope, self._between_ticks)
        self._between_ticks()

    def _local(self, setup: Setup) -> Setup:
        """Return a recorded setup as it is played here: less what is off, and its dependents."""
        features, off = self._engine.features, set(self._without)
        setup = migrated(setup) if self._is_format_1 else setup
        for name in (each.name for each in setup.features):  # Each comes after what it requires.
            if name in features and off.intersection(features[name].requires):
                off.add(name)
        if off:
            setup = replace(
                setup,
                features=tuple(each for each in setup.features if each.name not in off),
                patches=tuple(e for e in setup.patches if e[0].partition("/")[0] not in off),
                order=tuple(name for name in setup.order if name not in off),
            )
        return self.verifier.with_local_versions(setup)

    def _on_join(self, number: int, player: Controller, scope: Scope) -> None:
        def feed() -> None:
            given = self._inputs.get(number, PlayerInput())
            # Format 1 does not say whether a menu took the input.
            player.feed(given, raw=self._is_format_1)
            self._inputs[number] = given._replace(pressed=(), released=())

        player.before_input(scope, feed)
        # The replay holds all of this player's, even those that the game now sends again.
        Commands.of(player.world).script(player, lambda: self._commands.pop(number, ()))

    def _on_change(self, change: Change) -> None:
        self._made.append(replace(change, setup=_comparable(change.setup)))
        if change.travel:
            self._players.watch_world()

    def _between_ticks(self) -> None:
        game = self.game
        if game.ticks != self._read_at:  # What is left was for a player who is not there.
            self._commands, self._read_at = {}, game.ticks
        try:
            while record := self._next or next(self._records, None):
                if record.tick > game.ticks and not game.ended:
                    self._next, self._made = record, []
                    return None
                self._next = None
                self._last_tick = record.tick
                if record.tick > game.ticks and not self._is_checked:
                    return self._records.close()
                if record.tick > game.ticks:
                    raise self.verifier.error(f"The game ended at tick {game.ticks}, too early.")
                if isinstance(record, file.Ended):
                    game.end(reason=self.verifier.caveat)
                    return self._records.close()
                self._apply(record)
            more = 0 if self._is_checked else _SECONDS_PAST_CUT * game.engine.tick_rate
            if not game.ended and game.ticks >= self._last_tick + more:
                cut = f"The replay was cut short, after tick {self._last_tick}."
                game.end(reason=f"{cut} {self.verifier.caveat}".strip())
        except GameFeaturesError as error:
            game.end(success=False, reason=str(error))
            self._records.close()

    def _apply(self, record: file.AnyRecord) -> None:
        """What the game has done by itself is not done again."""
        game, players = self.game, self._players
        match record:
            case file.Input():
                self._inputs[record.number] = record.input
            case file.Command():
                command = PackedCommand(record.name, record.fields)
                self._commands.setdefault(record.number, []).append(command)
            case file.Joined() if record.number > players.count:
                if len(players.present) >= file.MOST_PLAYERS:
                    raise DataError(f"The replay has more than {file.MOST_PLAYERS:,} players.")
                game.add_player(
                    record.name, bot=record.bot, local=record.local, identity=record.identity
                )
            case file.Left() if record.number in players.present:
                players.present[record.number].destroy()
            case file.Left():
                players.count = max(players.count, record.number)
            case file.Changed():
                setup = _comparable(self._local(record.setup))
                rebuilt = tuple(name for name in record.rebuilt if name not in self._without)
                change = Change(setup, record.travel, rebuilt, record.new_map)
                if change not in self._made:
                    game.repeat(change)
                if change in self._made:
                    self._made.remove(change)
            case file.Hashed() | file.Format1Hash() if self._is_checked:
                self.verifier.check(game, record)


def _comparable(setup: Setup) -> Setup:
    """A feature may have come from another distribution, or from none, and be the same."""
    stamps = (replace(each, distribution="") for each in file.without_file_lists(setup).features)
    return replace(setup, features=tuple(stamps))
