"""The replay file: a line with its version, then MessagePack records, each after its length."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import msgspec
from msgspec import Meta

from gamefeatures import DataError, PlayerInput, Setup

VERSION = 1
FIRST_LINE = b"gamefeatures replay %d\n" % VERSION
LARGEST_RECORD = 1024 * 1024
LONGEST_SILENCE = 100_000
"""In ticks. A recording notes its state more often, so a file cannot ask for endless play."""


class Record(msgspec.Struct, array_like=True):
    tick: Annotated[int, Meta(ge=0)]
    """It holds after this many ticks."""


class Began(Record, tag=0):
    seed: int
    tick_rate: Annotated[int, Meta(ge=1, le=100_000)]
    dedicated: bool
    setup: Setup


class Joined(Record, tag=1):
    number: int
    name: str
    bot: bool
    local: bool


class Left(Record, tag=2):
    number: int


class Input(Record, tag=3):
    """That of the next tick. What it holds stays held until the player's next Input."""

    number: int
    input: PlayerInput


class Changed(Record, tag=4):
    setup: Setup
    travel: Literal["hard", "seamless"] | None


class Hashed(Record, tag=5):
    state: str


class Ended(Record, tag=6):
    """The recording was closed in good order."""


AnyRecord = Began | Joined | Left | Input | Changed | Hashed | Ended

_decode = msgspec.msgpack.Decoder(AnyRecord).decode


def encoded(record: Record) -> bytes:
    data = msgspec.msgpack.encode(record)
    return len(data).to_bytes(4, "little") + data


def read(path: Path) -> Iterator[AnyRecord]:
    """Yield a file's records, up to its end or to where it was cut short."""
    try:
        with path.open("rb") as stream:
            yield from records(stream, str(path))
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None


def records(stream: BinaryIO, label: str) -> Iterator[AnyRecord]:
    found = re.fullmatch(rb"gamefeatures replay (\d{1,9})\n", stream.readline(64))
    if found is None:
        raise DataError(f"{label} is not a replay.")
    if int(found[1]) != VERSION:
        raise DataError(
            f"{label} is a replay of format {int(found[1])}, and this version reads {VERSION}. "
            "Upgrade gamefeatures-batch."
        )
    tick = 0
    # A power cut may leave zeros where the last records were to be.
    while size := int.from_bytes(head := stream.read(4), "little"):
        damaged = f"{label} is damaged after tick {tick}"
        if size > LARGEST_RECORD:
            raise DataError(f"{damaged}: a record is larger than {LARGEST_RECORD} bytes.")
        if len(head) < 4 or len(data := stream.read(size)) < size:
            return
        try:
            record: AnyRecord = _decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise DataError(f"{damaged}: {error}.") from None
        if not tick <= record.tick <= tick + LONGEST_SILENCE:
            raise DataError(f"{damaged}: the next record is of tick {record.tick}.")
        tick = record.tick
        yield record
