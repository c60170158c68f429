"""One WebSocket connection: a socket that never blocks, and the `websockets` protocol on it."""

from __future__ import annotations

import contextlib
import socket
import ssl
import time

from websockets.client import ClientProtocol
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from gamefeatures_net.limits import MOST_UNSENT

_READ = 32 * 1024
_CLIENTS_READ = 1024 * 1024
_LARGEST_HANDSHAKE = 64 * 1024
_MOST_FRAGMENTS = 64
_LINGER_SECONDS = 1.0
# An enum's members are slow to look up.
_OPEN, _CONNECTING = State.OPEN, State.CONNECTING
_CLOSE, _PINGS = Opcode.CLOSE, (Opcode.PING, Opcode.PONG)
_NOT_NOW = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class WebSocketConnection:
    """A Connection over one WebSocket, on either side."""

    lossless = True

    def __init__(
        self, sock: socket.socket, protocol: ServerProtocol | ClientProtocol, address: str
    ) -> None:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.sock, self._protocol, self.address = sock, protocol, address
        self.closed: str | None = None
        self.finish_by: float | None = None
        """Once closed, it reads on until then, or the far end could lose our last words."""
        self.unsent = bytearray()
        self._is_client = isinstance(protocol, ClientProtocol)
        # TLS gives one record at a time. A server saves itself a call on each plain socket.
        self._reads_to_the_end = self._is_client or isinstance(sock, ssl.SSLSocket)
        self._handshake_bytes = 0
        self._eof_due = False
        self._early: list[bytes] = []
        self._inbox: list[bytes] = []
        self._parts: list[bytes] = []
        self._collect()

    def send(self, message: bytes, reliable: bool = True) -> None:
        if self.closed is not None:
            return
        if (state := self._protocol.state) is _CONNECTING:
            self._early.append(message)
        elif len(self.unsent) > MOST_UNSENT:
            self._end("It stopped reading.", at_once=True)
        elif state is _OPEN:
            self._protocol.send_binary(message)
            self._collect()

    def receive(self) -> list[bytes]:
        if self._is_client and self.closed is None:
            self.read(_CLIENTS_READ)
        inbox, self._inbox = self._inbox, []
        return inbox

    def close(self) -> None:
        if self.closed is None and self._protocol.state is _OPEN:
            self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
            self._collect()
        self._end("The connection was closed.")
        if self._is_client:
            # Closing with unread data resets the connection, and loses what was sent last.
            self.read(_CLIENTS_READ)
            self.sock.close()

    def read(self, most: int = _READ) -> None:
        """Read about `most` bytes if they are there, so that no peer can keep us here."""
        if self.unsent:
            self.write()
        while most > 0:
            try:
                data = self.sock.recv(_READ)
            except _NOT_NOW:
                break
            except OSError as error:
                self._end(f"The connection broke: {error.strerror or error}.", at_once=True)
                break
            if not data:
                self._end("The connection was closed.", at_once=True)
                break
            if self.closed is None:
                self._parse(data)
            if len(data) < _READ and not self._reads_to_the_end:
                break
            most -= len(data)

    def write(self) -> None:
        try:
            del self.unsent[: self.sock.send(self.unsent)]
        except _NOT_NOW:
            pass
        except OSError:  # Reading will say so, after it has fetched the far end's last words.
            self.unsent.clear()
        if self._eof_due and not self.unsent:
            self._half_close()

    def _parse(self, data: bytes) -> None:
        protocol = self._protocol
        if protocol.state is _CONNECTING:
            self._handshake_bytes += len(data)
            if self._handshake_bytes > _LARGEST_HANDSHAKE:
                self._end(f"Its handshake has over {_LARGEST_HANDSHAKE:,} bytes.")
                return
        protocol.receive_data(data)
        for event in protocol.events_received():
            if isinstance(event, Frame):
                self._take(event)
            elif (
                isinstance(event, Request)
                and isinstance(protocol, ServerProtocol)
                and not protocol.eof_sent  # A frame that came with the request may have ended it.
            ):
                protocol.send_response(protocol.accept(event))
        self._collect()
        if problem := protocol.parser_exc or protocol.handshake_exc:
            self._end(f"It broke the WebSocket protocol: {problem}.")
        elif protocol.close_rcvd is not None:
            self._end(protocol.close_rcvd.reason or "The connection was closed.")
        elif len(self.unsent) > 8 * MOST_UNSENT:  # Each ping is answered.
            self._end("It stopped reading.", at_once=True)
        while self._early and protocol.state is _OPEN:
            self.send(self._early.pop(0))

    def _take(self, frame: Frame) -> None:
        if self.closed is not None or frame.opcode is _CLOSE:
            return
        if frame.opcode in _PINGS:
            if not self._is_client:
                self._inbox.append(b"")  # So that they count against the rate of messages.
            return
        self._parts.append(bytes(frame.data))
        if len(self._parts) > _MOST_FRAGMENTS:
            self._end(f"It sent a message in over {_MOST_FRAGMENTS} fragments.")
        elif frame.fin:
            self._inbox.append(b"".join(self._parts))
            self._parts.clear()

    def _collect(self) -> None:
        for data in self._protocol.data_to_send():
            self.unsent += data
            self._eof_due |= not data
        if self.unsent:
            self.write()
        elif self._eof_due:
            self._half_close()

    def _half_close(self) -> None:
        # TLS cannot be half closed, so there the far end waits until we let go of the socket.
        self._eof_due = False
        if not isinstance(self.sock, ssl.SSLSocket):
            with contextlib.suppress(OSError):
                self.sock.shutdown(socket.SHUT_WR)

    def _end(self, reason: str, at_once: bool = False) -> None:
        self.closed = self.closed or reason
        if at_once or self.finish_by is None:
            self.finish_by = time.monotonic() + (0 if at_once else _LINGER_SECONDS)
