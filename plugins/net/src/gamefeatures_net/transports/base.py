"""What a transport must do. Nothing here may block, except `connect`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol, cast

from gamefeatures import Engine, GameFeaturesError

HOST, PORT = "127.0.0.1", 7777
CLOSING_SECONDS = 0.3


class NetError(GameFeaturesError):
    """A server could not be started or reached, or refused us."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a transport is told, besides the address."""

    largest: int
    """The most bytes that an incoming message may have."""
    most_connections: int = 1
    """How many a listener may hold at once, including those that are ending."""
    timeout: float | None = None
    """The seconds for which `connect` may block. None is no limit."""
    certificate: str = ""
    """The path of a listener's PEM certificate, if it has one."""
    key: str = ""
    """The path of that certificate's key, if it is in another file."""
    trust: str = ""
    """The path of a PEM file that a client trusts in place of the system's authorities."""


class Connection(Protocol):
    """A link that carries whole messages between a client and a server.

    Reliable messages arrive in order. Others may be lost.

    A connection that a listener accepts should also have `address`, the far end's host as text.
    Without it, the limits on connections from one address do not apply, and all clients share one
    limit on guesses of the password.
    """

    lossless: bool
    """Whether every message arrives, so that none needs repeating."""
    closed: str | None
    """Why the connection has ended, or None while it is open."""

    def send(self, message: bytes, reliable: bool = True) -> None:
        """Send or queue a message. If too much is queued, end the connection."""

    def receive(self) -> list[bytes]:
        """Return what has come, even once closed. On a server, `Listener.poll` fetches it."""

    def close(self) -> None:
        """End the connection, once what has been sent has left."""


class Listener(Protocol):
    """A server's open port."""

    port: int
    """The number of the port. If 0 was asked for, this is the one that was picked."""

    def poll(self) -> list[Connection]:
        """Do the waiting input and output of all its connections, and return the new ones."""

    def close(self) -> None:
        """Give what has been sent a moment to leave, and let go of the port."""


class Transport(Protocol):
    """What the hook `gamefeatures_transport` returns. Both methods raise NetError or OSError."""

    def listen(self, host: str, port: int, options: Options) -> Listener:
        """Open a port for clients. Port 0 picks a free one."""

    def connect(self, host: str, port: int, options: Options) -> Connection:
        """Reach a server. It may block, and need not wait for an answer: what is sent is kept."""


def transport_for(engine: Engine, scheme: str) -> Transport:
    if (transport := engine.transport(scheme)) is None:
        raise NetError(f'No installed feature has a transport for "{scheme}://".')
    return cast(Transport, transport)
