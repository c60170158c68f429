"""Puts records in a file so that, wherever that stops, what is there can be played."""

from __future__ import annotations

import contextlib
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO

from gamefeatures import DataError, write_atomically
from gamefeatures.files import check_replaceable
from gamefeatures_batch.replays import file

log = logging.getLogger("gamefeatures.batch")


class Writer:
    """The writer of one replay. It touches no file before the first `flush`."""

    def __init__(self, path: Path, began: file.Began) -> None:
        self._path = path.absolute()
        check_target(path)
        try:
            self._head = file.FIRST_LINE + file.encoded(began)
        except ValueError as error:
            raise DataError(f"{path} cannot be written: {error}.") from None
        self._waiting: list[file.Record] = []
        self._stream: BinaryIO | None = None
        self._written_to = 0
        self._stopped = False

    def add(self, *records: file.Record) -> None:
        if not self._stopped:
            self._waiting += records

    def flush(self) -> None:
        if self._stopped:
            return
        # Ctrl-C here must leave a file that is cut short, and not one with a gap.
        self._stopped = True
        # In a tick, one player's input may come after another's leaving, but counts before it.
        records, self._waiting = sorted(self._waiting, key=lambda each: each.tick), []
        try:
            if (
                max(Counter(each.tick for each in records).values(), default=0)
                >= file.MOST_IN_A_TICK
            ):
                raise ValueError(f"one tick has more than {file.MOST_IN_A_TICK:,} records")
            self._append(b"".join(map(file.encoded, records)))
        except (OSError, ValueError, DataError) as error:
            self._log_end(error)
        else:
            self._written_to, self._stopped = records[-1].tick if records else 0, False

    def give_up(self, cause: str) -> None:
        if not self._stopped:
            self._stopped = True
            self._log_end(cause)

    def close(self) -> None:
        if self._stream is not None:
            with contextlib.suppress(OSError):
                self._stream.close()

    def _append(self, data: bytes) -> None:
        if self._stream is None:
            check_target(self._path)
            write_atomically(self._path, self._head + data)
            self._stream = self._path.open("ab")
        else:
            self._stream.write(data)
            self._stream.flush()

    def _log_end(self, cause: object) -> None:
        what = f"is whole only to tick {self._written_to}" if self._stream else "is not written"
        log.error("The game goes on, but its replay %s: %s", what, cause)


def check_target(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise a DataError unless a replay may be written at `path`."""
    check_replaceable(path, "a replay", lambda start: start.startswith(file.SIGNATURE), inputs)
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise DataError(f"{path} cannot be written: its folder is missing or read-only.")


def file_for_each_game(first: Path) -> Iterator[Path]:
    """Yield `match.replay`, then those of `match-2.replay` and so on that are not taken."""
    yield first
    for number in count(2):
        if not os.path.lexists(path := first.with_stem(f"{first.stem}-{number}")):
            log.warning("This game's replay is %s.", path)
            yield path
