"""Tells whether a game is still the one that was recorded."""

from __future__ import annotations

import logging

from msgspec.structs import replace

from gamefeatures import DataError, Engine, Game, Setup
from gamefeatures_batch.replays import file
from gamefeatures_batch.replays.format_1 import format_1_hash
from gamefeatures_batch.replays.outcome import first_difference, outcome_of
from gamefeatures_batch.versions import core_version, this_platform

log = logging.getLogger("gamefeatures.batch")


class Verifier:
    """The judge of one playback. It knows what has been upgraded since the recording.

    An upgrade may change the state hash by a mere renaming, so after one the outcome decides.
    """

    def __init__(self, engine: Engine, began: file.Began) -> None:
        self.verified_to = 0
        """The last tick up to which every state hash has agreed."""
        self._features = engine.features
        self._is_upgraded = began.core not in ("", core_version())
        self._hashes_agree = True
        self._notes: list[str] = []
        if began.platform != this_platform():
            self._notes.append(
                f"It was recorded on {began.platform}, and this is {this_platform()}."
            )

    @property
    def caveat(self) -> str:
        """What to say of a replay that has played on past a hash that differed."""
        verified = f"The replay is verified only up to tick {self.verified_to}."
        return "" if self._hashes_agree else " ".join([verified, *self._notes])

    def with_local_versions(self, setup: Setup) -> Setup:
        """Return a setup that asks for the features as they are here, or no upgrade would do."""
        stamps = []
        for stamp in setup.features:
            if stamp.name in self._features and not stamp.cosmetic:
                own = self._features[stamp.name]
                if own.version != stamp.version:
                    self._note(f'"{own.name}" was {stamp.version}, and is {own.version} here.')
                elif own.fingerprint != stamp.fingerprint:
                    self._note(f'The data files of "{own.name}" have changed.')
                stamp = replace(stamp, version=own.version, fingerprint=own.fingerprint, files=())
            stamps.append(stamp)
        return replace(setup, features=tuple(stamps))

    def check(self, game: Game, record: file.Hashed | file.Format1Hash) -> None:
        """Raise a DataError if the game has become another."""
        differs = f"The game differs from the recording at tick {game.ticks}"
        if self._hashes_agree:
            own = game.state_hash() if type(record) is file.Hashed else format_1_hash(game.world)
            if own != record.state and not self._is_upgraded:
                raise self.error(f"{differs}.")
            self._hashes_agree = own == record.state
        if isinstance(record, file.Hashed):
            # Always made, as it was in the recording, because a report may draw on chance.
            what = first_difference(record.outcome, outcome_of(game))
            if what and self._is_upgraded:
                raise self.error(f"{differs}, in {what}.")
        if self._hashes_agree:
            self.verified_to = game.ticks

    def error(self, what: str) -> DataError:
        since = f"It still agreed at tick {self.verified_to}."
        return DataError(" ".join([what, since, *self._notes]))

    def _note(self, note: str) -> None:
        self._is_upgraded = True
        if note not in self._notes and len(self._notes) < 100:
            self._notes.append(note)
            log.warning("The replay may come to differ. %s", note)
