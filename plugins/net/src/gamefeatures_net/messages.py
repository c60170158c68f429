"""All that is said over a connection. Each message is MessagePack, checked as it is read."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from gamefeatures import Setup

PROTOCOL = 1
LARGEST_TO_SERVER = 8 * 1024
LARGEST_TO_CLIENT = 8 * 1024 * 1024
MOST_FRAMES = 16

Count = Annotated[int, Meta(ge=0, le=2**53)]
Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
"""The bounds also keep out NaN."""
InputTag = Annotated[str, Meta(min_length=1, max_length=80)]
InputTags = Annotated[tuple[InputTag, ...], Meta(max_length=24)]
Axes = Annotated[tuple[tuple[InputTag, Number, Number], ...], Meta(max_length=12)]
Frame = tuple[InputTags, InputTags, InputTags, Axes]
"""A PlayerInput."""
Row = dict[int, Any]
"""Some of an actor's values, by slot."""

# The slots that any actor may have. From FIELDS on, each is a field that a snapshot has named.
KIND, ORIGIN, POSITION, NAME, LINKS, TAGS, ATTRIBUTES, CUES, PLAYER = range(9)
VIEW, RUNNING, TIMED = OWNERS = range(9, 12)
FIELDS = 16


class Message(msgspec.Struct, array_like=True):
    pass


class Hello(Message, tag=0):
    """Its form never changes, so that any two versions can tell that they differ."""

    protocol: int
    name: Annotated[str, Meta(max_length=200)] = ""
    password: Annotated[str, Meta(max_length=200)] = ""


class Bye(Message, tag=1):
    reason: Annotated[str, Meta(max_length=1000)]
    in_good_order: bool = False


class Ready(Message, tag=2):
    """The client has built the game of this epoch."""

    epoch: Count


class Inputs(Message, tag=3):
    acknowledged: Count
    """The newest snapshot that the client has applied."""
    player: Count
    last_tick: Count
    frames: Annotated[tuple[Frame, ...], Meta(max_length=MOST_FRAMES)]
    seen_time: Number
    """The server's time that the client was showing at `last_tick`."""


class Arrange(Message, tag=4):
    """Begins an epoch: the client must make its game like this, and then say so."""

    epoch: int
    setup: Setup
    travel: Literal["hard", "seamless"] | None
    tick_rate: int


class Snapshot(Message, tag=5):
    """What has changed since the snapshot that the client last acknowledged."""

    epoch: int
    number: int
    time: Number
    player: int
    input_tick: int
    """The client's tick whose input the server used last."""
    first_name: int
    names: list[str]
    whole: dict[int, Row]
    changed: dict[int, Row]
    gone: list[int]
    levels: list[str]
    cues: list[
        tuple[int, int, tuple[Number, ...] | None, tuple[Number, ...] | None, dict[str, Number]]
    ]


class Events(Message, tag=6):
    events: list[tuple[str, dict[str, Any]]]


class Redirect(Message, tag=7):
    url: str


FromClient = Hello | Bye | Ready | Inputs
FromServer = Bye | Arrange | Snapshot | Events | Redirect

encode = msgspec.msgpack.encode
read_from_client = msgspec.msgpack.Decoder(FromClient).decode
read_from_server = msgspec.msgpack.Decoder(FromServer).decode
MALFORMED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
