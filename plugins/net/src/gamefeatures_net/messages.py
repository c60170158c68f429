"""All that is said over a connection. Each message is MessagePack, checked as it is read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta
from msgspec.msgpack import Decoder

from gamefeatures import Setup
from gamefeatures_net import limits
from gamefeatures_net.text import one_line

T = TypeVar("T")

PROTOCOL = 2

Count = Annotated[int, Meta(ge=0, le=2**53)]
Number = Annotated[float, Meta(ge=-limits.LARGEST_NUMBER, le=limits.LARGEST_NUMBER)]
"""The bounds also keep out NaN."""
Text = Annotated[str, Meta(max_length=limits.LONGEST_TEXT)]
Travel = Literal["hard", "seamless"]
InputTag = Annotated[str, Meta(min_length=1, max_length=limits.LONGEST_INPUT_TAG)]
InputTags = Annotated[tuple[InputTag, ...], Meta(max_length=limits.MOST_INPUTS)]
Axes = Annotated[tuple[tuple[InputTag, Number, Number], ...], Meta(max_length=limits.MOST_INPUTS)]
Frame = tuple[InputTags, InputTags, InputTags, Axes, Text]
"""A PlayerInput."""
Row = dict[Count, Any]
"""Some of an actor's values, by slot."""
Place = Annotated[tuple[Number, ...], Meta(max_length=limits.MOST_DIMENSIONS)] | None
PlayedCue = tuple[Count, Count, Place, Place, dict[Text, Number]]
"""The number of its tag's name, its actor, its position, its source's position, its amounts."""

# The slots that any actor may have. From FIELDS on, each is a field that a snapshot has named.
KIND, ORIGIN, POSITION, NAME, LINKS, TAGS, ATTRIBUTES, CUES, PLAYER = range(9)
VIEW, RUNNING, TIMED = OWNERS = range(9, 12)
FIELDS = 16
PORTRAIT = (TAGS, ATTRIBUTES, CUES, RUNNING, TIMED)
"""The slots of a Portrait's values, in its order."""


class MalformedError(Exception):
    """A message that cannot be read.

    Its text completes "It sent".
    """


class Message(msgspec.Struct, array_like=True):
    """Anything that crosses the network. Only its tag and its values are sent, not their names."""


class Hello(Message, tag=0):
    """A client's first message.

    Its first field never changes, so that any two versions can tell that they differ.
    """

    protocol: int
    name: Text = ""


class Bye(Message, tag=1):
    """Either side's last message."""

    reason: Text
    in_good_order: bool = False


class Ready(Message, tag=2):
    """A client's word that it has built the game of this epoch."""

    epoch: Count
    token: Annotated[bytes, Meta(max_length=limits.TOKEN_BYTES)] = b""
    """In the first only: what proves it to be a player who was here before."""


class Inputs(Message, tag=3):
    """A client's latest input, and what it has received."""

    acknowledged: Count
    """The newest snapshot that the client has applied."""
    player: Count
    last_tick: Count
    frames: Annotated[tuple[Frame, ...], Meta(max_length=limits.MOST_FRAMES)]
    seen_time: Number
    """The server's time that the client was showing at `last_tick`."""


class NewEpoch(Message, tag=4):
    """The start of an epoch: the client must make its game like this, and then say so."""

    epoch: Count
    setup: Setup
    travel: Travel | None
    tick_rate: int
    map_files: dict[str, str] = {}
    """Those of a loose map, by name, with their hashes."""


class Snapshot(Message, tag=5):
    """What has changed since the snapshot that the client last acknowledged."""

    epoch: Count
    number: Count
    time: Number
    player: Count
    input_tick: Count
    """The client's tick whose input the server used last."""
    first_name: Count
    names: list[Text]
    whole: dict[Count, Row]
    changed: dict[Count, Row]
    gone: list[Count]
    levels: list[Text]
    cues: Annotated[list[PlayedCue], Meta(max_length=limits.MOST_ENTRIES)]


class Events(Message, tag=6):
    """The replicated events since the last snapshot."""

    events: list[tuple[Text, dict[Text, Any]]]


class Redirect(Message, tag=7):
    """An order to travel to another server, or to an installed map."""

    url: Text


class Challenge(Message, tag=8):
    """The answer to Hello where there is a password."""

    salt: bytes
    nonce: bytes


class Proof(Message, tag=9):
    """The answer to a Challenge."""

    digest: bytes


class Loading(Message, tag=10):
    """A client's word that it has heard of this epoch, and may be silent while it loads."""

    epoch: Count


class Command(Message, tag=11):
    """What a client's player has sent. Unlike input, it goes reliably."""

    epoch: Count
    """That of the game in which it was sent."""
    after_tick: Count
    name: Text
    fields: bytes


FromClient = Hello | Proof | Bye | Loading | Ready | Inputs | Command
FromServer = Challenge | Bye | NewEpoch | Snapshot | Events | Redirect

encode = msgspec.msgpack.encode
_ANYTHING = Decoder(msgspec.Raw)
_FROM_CLIENT: Decoder[FromClient] = Decoder(FromClient)
_FROM_SERVER: Decoder[FromServer] = Decoder(FromServer)
_TOO_DEEP = f"a message that is nested over {limits.DEEPEST} deep."


def read_from_client(data: bytes) -> FromClient:
    """Return a message, or raise MalformedError."""
    return _read(data, _FROM_CLIENT, limits.LARGEST_TO_SERVER)


def read_from_server(data: bytes) -> FromServer:
    """Return a message, or raise MalformedError."""
    message = _read(data, _FROM_SERVER, limits.LARGEST_TO_CLIENT)
    if isinstance(message, Snapshot):
        _check_depth(chain(message.whole.values(), message.changed.values()))
    elif isinstance(message, Events):
        _check_depth(values for _, values in message.events)
    elif isinstance(message, NewEpoch):
        _check_setup(message.setup, message.map_files)
    return message


def _read(data: bytes, decoder: Decoder[T], largest: int) -> T:
    if len(data) > largest:
        raise MalformedError(f"a message that is too large, at over {largest:,} bytes.")
    try:
        # Lists are allocated at the length that they claim, so first see that all of it is there.
        _ANYTHING.decode(data)
        return decoder.decode(data)
    except RecursionError:
        raise MalformedError(_TOO_DEEP) from None
    except (msgspec.DecodeError, ValueError, TypeError, OverflowError) as error:
        raise MalformedError(f"a malformed message: {one_line(str(error), 200)}") from None


def _check_depth(tables: Iterable[dict[Any, Any]]) -> None:
    level: list[Any] = list(tables)
    for _ in range(limits.DEEPEST + 1):
        level = [
            inner
            for each in level
            for inner in (chain(each, each.values()) if type(each) is dict else each)
            if type(inner) in (list, tuple, dict)
        ]
        if not level:
            return
    raise MalformedError(_TOO_DEEP)


def _check_setup(setup: Setup, map_files: Iterable[str]) -> None:
    """Its names are quoted in errors, so each must be one short line."""
    if max(len(setup.features), len(setup.patches)) > limits.MOST_ENTRIES:
        raise MalformedError(f"over {limits.MOST_ENTRIES:,} features or patches.")
    patches = (*setup.patches, *setup.server_patches)
    _check_depth(values for _, values in patches)
    names = [setup.map, setup.start, setup.experience, setup.pawn or "", *map_files]
    names += [text for each in setup.features for text in (each.name, each.version)]
    names += [each.distribution for each in setup.features]
    names += [path for each in setup.features for path, _ in each.files]
    names += [text for target, values in patches for text in (target, *values)]
    for name in names:
        if len(name) > limits.LONGEST_TEXT or re.search(r"[\x00-\x1f]", name):
            raise MalformedError(f"a name that is not one short line: {one_line(name, 80)}")
