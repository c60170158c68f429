"""The replay file: a line with its version, then MessagePack records, each after its length.

A record is an array: its kind's number, then its fields in order. A later release may add fields at
the end, with defaults. Any other change needs a new VERSION, and a reader for the old one.
"""

from __future__ import annotations

import math
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from gamefeatures import DataError, Needed, PlayerInput, Setup, local_file

VERSION = 2
SIGNATURE = b"gamefeatures replay "
FIRST_LINE = SIGNATURE + b"%d\n" % VERSION

LARGEST_RECORD = 2**20
LONGEST_SILENCE = 100_000
"""In ticks since the last hash, so that a small file cannot ask for endless play."""
MOST_IN_A_TICK = 10_000
MOST_PLAYERS = 1000
_MOST_TAGS = 1000
_HIGHEST_RATE = 100_000


class Record(msgspec.Struct, array_like=True):
    """One entry of a replay."""

    tick: Annotated[int, Meta(ge=0)]
    """It holds after this many ticks."""

    def check(self) -> None:
        """Raise a ValueError if it is past a limit."""


class Began(Record, tag=0):
    """The first record: how to open the game."""

    seed: int
    tick_rate: int
    dedicated: bool
    setup: Setup
    platform: str
    """What it was recorded on, in words. It only helps to explain a difference."""
    core: str = ""
    """The core's version, on which the state hash depends. In format 1 it did not."""

    def check(self) -> None:
        if not 1 <= self.tick_rate <= _HIGHEST_RATE:
            raise ValueError(f"a second has from 1 to {_HIGHEST_RATE:,} ticks")
        if self.seed.bit_length() > 63:
            raise ValueError("the seed is too large for 64 bits")


class Joined(Record, tag=1):
    """A player came."""

    number: int
    name: str
    bot: bool
    local: bool
    identity: str = ""


class Left(Record, tag=2):
    """A player went."""

    number: int


class Input(Record, tag=3):
    """A player's input for the next tick. What it holds stays held until their next Input."""

    number: int
    input: PlayerInput

    def check(self) -> None:
        if sum(map(len, self.input[:4])) > _MOST_TAGS:
            raise ValueError(f"an input has more than {_MOST_TAGS:,} tags")
        if not all(math.isfinite(x + y) for _, x, y in self.input.axes):
            raise ValueError("an axis is not a finite number")


class Changed(Record, tag=4):
    """A `Change` that the game made. Format 1 has only the first two fields."""

    setup: Setup
    travel: Literal["hard", "seamless"] | None
    rebuilt: tuple[str, ...] = ()
    new_map: bool = False


class Format1Hash(Record, tag=5):
    """The state, as `format_1_hash` gives it. Format 2 has `Hashed` in its place."""

    state: str


class Ended(Record, tag=6):
    """The recording was closed in good order."""


class Hashed(Record, tag=7):
    """The state, as `game.state_hash` gives it, and the checksums of `outcome_of`."""

    state: str
    outcome: dict[str, int]


class Command(Record, tag=8):
    """A player's command that was handled in the next tick."""

    number: int
    name: str
    fields: bytes


AnyRecord = Began | Joined | Left | Input | Changed | Format1Hash | Ended | Hashed | Command
Records = Generator[AnyRecord, None, None]

_decode = msgspec.msgpack.Decoder(AnyRecord).decode


def encoded(record: Record) -> bytes:
    """Raise a ValueError for a record that could not be read back."""
    record.check()
    data = msgspec.msgpack.encode(record)
    _check_size(len(data))
    return len(data).to_bytes(4, "little") + data


def read(path: Path) -> tuple[Began, Records]:
    """Return a file's first record, and the others, up to its end or to where it was cut short."""
    rest = _from_file(path)
    began = next(rest, None)
    if not isinstance(began, Began):
        rest.close()
        raise DataError(f"{path} was cut short before its game began.")
    return began, rest


def needs_of(path: Path) -> list[Needed] | None:
    """Return each feature that a replay ever has, as it first comes; or None if it is no replay."""
    with path.open("rb") as stream:
        if stream.read(len(SIGNATURE)) != SIGNATURE:
            return None
    began, rest = read(path)
    needs: dict[str, Needed] = {}
    for setup in (began.setup, *(each.setup for each in rest if isinstance(each, Changed))):
        needs = {each.name: each.needed() for each in setup.features} | needs
    return list(needs.values())


def without_file_lists(setup: Setup) -> Setup:
    """A replay plays whichever files differ, and their list could outgrow a record."""
    return replace(setup, features=tuple(replace(each, files=()) for each in setup.features))


def _from_file(path: Path) -> Records:
    try:
        with local_file(path).open("rb") as stream:
            _check_version(stream.readline(64), path)
            yield from _records(stream, path)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None


def _check_version(line: bytes, path: Path) -> None:
    found = re.fullmatch(SIGNATURE + rb"([1-9]\d{0,8})\n", line)
    if found is None:
        raise DataError(f"{path} is not a replay.")
    if int(found[1]) > VERSION:
        raise DataError(
            f"{path} is a replay of format {int(found[1])}, and this version reads 1 to {VERSION}. "
            "Upgrade gamefeatures-batch."
        )


def _records(stream: BinaryIO, path: Path) -> Iterator[AnyRecord]:
    tick = hashed_at = in_tick = 0
    # A power cut may leave zeros where the last records were to be.
    while len(head := stream.read(4)) == 4 and (size := int.from_bytes(head, "little")):
        try:
            _check_size(size)
            if len(data := stream.read(size)) < size:
                return
            record: AnyRecord = _decode(data)
            record.check()
            if record.tick < tick:
                raise ValueError(f"the next record is of tick {record.tick}")
            if record.tick > hashed_at + LONGEST_SILENCE:
                raise ValueError(f"more than {LONGEST_SILENCE:,} ticks pass without a hash")
            if (in_tick := in_tick + 1 if record.tick == tick else 1) > MOST_IN_A_TICK:
                raise ValueError(f"one tick has more than {MOST_IN_A_TICK:,} records")
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            cause = "a record is nested too deep" if isinstance(error, RecursionError) else error
            raise DataError(f"{path} is damaged after tick {tick}: {cause}.") from None
        tick = record.tick
        hashed_at = tick if isinstance(record, Hashed | Format1Hash) else hashed_at
        yield record


def _check_size(size: int) -> None:
    if size > LARGEST_RECORD:
        raise ValueError(f"a record is larger than {LARGEST_RECORD // 2**20} MiB")
