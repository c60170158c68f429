"""A client's connection to its server, in whole messages."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Mapping
from typing import Any

from gamefeatures_net import limits
from gamefeatures_net import messages as m
from gamefeatures_net.text import one_line
from gamefeatures_net.transports.base import Connection, NetError, Options, Transport


class ServerConnection:
    """A client's connection to its server."""

    _connection: Connection

    def __init__(self, address: str, settings: Mapping[str, Any]) -> None:
        self.address = address
        self.closed = False
        self._timeout: float | None = settings["timeout"] or None
        self._trust: str = settings["trust"]
        self._unread: deque[bytes] = deque()
        self._heard_at = 0.0

    @property
    def lossless(self) -> bool:
        return self._connection.lossless

    def open(self, transport: Transport, host: str, port: int) -> None:
        options = Options(
            largest=limits.LARGEST_TO_CLIENT, timeout=self._timeout, trust=self._trust
        )
        try:
            self._connection = transport.connect(host, port, options)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error  # Players need no error number.
            raise NetError(
                f"Cannot reach {self.address}: {str(cause).rstrip('.')}. "
                "Check the address, and that the host has started the game."
            ) from None
        self.closed = False

    def send(self, message: m.Message, reliable: bool = True) -> None:
        self._connection.send(m.encode(message), reliable)

    def fetch(self) -> None:
        if arrived := self._connection.receive():
            self._unread += arrived
            self.restart_timeout()

    def next(self) -> m.FromServer | None:
        """Return the oldest message that has been fetched."""
        if self.closed or not self._unread:
            return None
        try:
            return m.read_from_server(self._unread.popleft())
        except m.MalformedError as error:
            raise NetError(f"{self.address} sent {error}") from None

    def wait_for(self, *kinds: type[m.Message]) -> m.FromServer:
        """Return the next message of these kinds, and pass over others. On failure, close."""
        self.restart_timeout()
        try:
            while not self.closed:
                self._unread += self._connection.receive()
                while (message := self.next()) is not None:
                    if isinstance(message, m.Bye):
                        raise NetError(f"{self.address} refused: {one_line(message.reason)}")
                    if isinstance(message, kinds):
                        return message
                self.check()
                time.sleep(0.002)
            raise NetError("Joining was called off.")
        except BaseException:
            self.close()
            raise

    def restart_timeout(self) -> None:
        self._heard_at = time.monotonic()

    def check(self, patient: bool = False) -> None:
        """Raise if the server is gone or, unless `patient`, silent."""
        if self._connection.closed is not None:
            raise NetError(f"{self.address} is gone. {one_line(self._connection.closed)}")
        if self._timeout and not patient and time.monotonic() > self._heard_at + self._timeout:
            raise NetError(f"{self.address} has not answered for {self._timeout:g} s.")

    def close(self, reason: str = "It left.") -> None:
        if not self.closed:
            self.closed = True
            self.send(m.Bye(one_line(reason)))
            self._connection.close()
