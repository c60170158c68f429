"""WebSocket, with no thread and no compression: the game's own loop drives the sockets."""

from __future__ import annotations

import contextlib
import logging
import selectors
import socket
import ssl
import time

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.uri import WebSocketURI

from gamefeatures_net.transports.base import Connection, NetError, Options

_READ = 32 * 1024
_MOST_QUEUED = 1024 * 1024
_MOST_FRAGMENTS = 64
_LINGER_SECONDS = 1.0
_NOT_NOW = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
_QUIET = logging.Logger("gamefeatures.net.websockets", logging.CRITICAL)


class WebSockets:
    def __init__(self, secure: bool) -> None:
        self._secure = secure

    def listen(self, host: str, port: int, options: Options) -> _Listener:
        context = None
        if self._secure:
            if not options.certificate:
                raise NetError("wss:// needs a certificate.")
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            try:
                context.load_cert_chain(options.certificate, options.key or None, password="")
            except OSError as error:
                raise NetError(
                    f"{options.certificate} is no PEM certificate with its key: {error}"
                ) from None
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return _Listener(socket.create_server((host, port), family=family), context, options)

    def connect(self, host: str, port: int, options: Options) -> _Socket:
        context = ssl.create_default_context(cafile=options.trust or None) if self._secure else None
        plain = socket.create_connection((host, port), options.timeout)
        sock = context.wrap_socket(plain, server_hostname=host) if context else plain
        uri = WebSocketURI(self._secure, host, port, "/", "")
        protocol = ClientProtocol(uri, max_size=options.largest, logger=_QUIET)
        protocol.send_request(protocol.connect())
        return _Socket(sock, protocol)


class _Socket:
    lossless = True

    def __init__(self, sock: socket.socket, protocol: ServerProtocol | ClientProtocol) -> None:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.sock, self._protocol = sock, protocol
        self.closed: str | None = None
        self.finish_by: float | None = None
        """Once closed, it reads on until then, or the far end could lose our last words."""
        self.unsent = bytearray()
        self._is_client = isinstance(protocol, ClientProtocol)
        self._early: list[bytes] = []
        self._inbox: list[bytes] = []
        self._parts: list[bytes] = []
        self._collect()

    def send(self, message: bytes, reliable: bool = True) -> None:
        if self.closed is not None:
            return
        if self._protocol.state is State.CONNECTING:
            self._early.append(message)
        elif len(self.unsent) > _MOST_QUEUED:
            self._end("It stopped reading.", at_once=True)
        elif self._protocol.state is State.OPEN:
            self._protocol.send_binary(message)
            self._collect()

    def receive(self) -> list[bytes]:
        while self._is_client and self.closed is None and self.read():
            pass
        inbox, self._inbox = self._inbox, []
        return inbox

    def close(self) -> None:
        if self.closed is None and self._protocol.state is State.OPEN:
            self._protocol.send_close(1000)
            self._collect()
        self._end("The connection was closed.")
        if self._is_client:
            with contextlib.suppress(OSError):
                self.sock.recv(_MOST_QUEUED)
            self.sock.close()

    def read(self) -> bool:
        """Read once, and return whether there may be more."""
        if self.unsent:
            self.write()
        try:
            data = self.sock.recv(_READ)
        except _NOT_NOW:
            return False
        except OSError as error:
            self._end(f"The connection broke: {error.strerror or error}.", at_once=True)
            return False
        if not data:
            self._end("The connection was closed.", at_once=True)
        elif self.closed is None:
            self._parse(data)
        return bool(data)

    def write(self) -> None:
        try:
            del self.unsent[: self.sock.send(self.unsent)]
        except _NOT_NOW:
            pass
        except OSError:  # Reading will say so, after it has fetched the far end's last words.
            self.unsent.clear()

    def _parse(self, data: bytes) -> None:
        protocol = self._protocol
        protocol.receive_data(data)
        for event in protocol.events_received():
            if isinstance(event, Frame):
                self._take(event)
            elif isinstance(event, Request) and isinstance(protocol, ServerProtocol):
                protocol.send_response(protocol.accept(event))
        self._collect()
        if problem := protocol.parser_exc or protocol.handshake_exc:
            self._end(f"It broke the WebSocket protocol: {problem}.")
        elif protocol.close_rcvd is not None:
            self._end(protocol.close_rcvd.reason or "The connection was closed.")
        elif len(self.unsent) > 2 * _MOST_QUEUED:  # Each ping is answered.
            self._end("It stopped reading.", at_once=True)
        while self._early and protocol.state is State.OPEN:
            self.send(self._early.pop(0))

    def _take(self, frame: Frame) -> None:
        if frame.opcode is Opcode.BINARY and frame.fin:
            self._inbox.append(bytes(frame.data))
        elif frame.opcode in (Opcode.BINARY, Opcode.TEXT, Opcode.CONT):
            self._parts.append(bytes(frame.data))
            if frame.fin or len(self._parts) > _MOST_FRAGMENTS:
                self._inbox.append(b"".join(self._parts))
                self._parts.clear()
        elif frame.opcode is not Opcode.CLOSE and not self._is_client:
            self._inbox.append(b"")  # So that pings count against the rate of messages.

    def _collect(self) -> None:
        for data in self._protocol.data_to_send():
            self.unsent += data
        if self.unsent:
            self.write()

    def _end(self, reason: str, at_once: bool = False) -> None:
        self.closed = self.closed or reason
        if at_once or self.finish_by is None:
            self.finish_by = time.monotonic() + (0 if at_once else _LINGER_SECONDS)


class _Listener:
    def __init__(
        self, sock: socket.socket, context: ssl.SSLContext | None, options: Options
    ) -> None:
        sock.setblocking(False)
        self.port: int = sock.getsockname()[1]
        self._sock, self._context, self._options = sock, context, options
        self._selector = selectors.DefaultSelector()
        self._selector.register(sock, selectors.EVENT_READ)
        self._sockets: list[_Socket] = []

    def poll(self) -> list[Connection]:
        new: list[Connection] = []
        for key, _ in self._selector.select(0):
            if key.data is not None:
                key.data.read()
            else:
                new += self._accept()
        for each in [each for each in self._sockets if each.unsent or each.closed]:
            if each.unsent:
                each.write()
            if each.finish_by is not None and time.monotonic() >= each.finish_by:
                self._forget(each)
        return new

    def close(self) -> None:
        self._selector.unregister(self._sock)
        self._sock.close()
        deadline = time.monotonic() + 0.3
        for each in self._sockets:
            each.close()
        while any(each.unsent for each in self._sockets) and time.monotonic() < deadline:
            time.sleep(0.01)
            self.poll()
        for each in list(self._sockets):
            each.read()
            self._forget(each)
        self._selector.close()

    def _accept(self) -> list[_Socket]:
        try:
            sock = self._sock.accept()[0]
        except OSError:
            return []
        try:
            if len(self._sockets) >= self._options.most_connections:
                raise ConnectionRefusedError
            if self._context is not None:
                # The first reads and writes do the handshake.
                sock.setblocking(False)
                sock = self._context.wrap_socket(
                    sock, server_side=True, do_handshake_on_connect=False
                )
            # Only browsers send an origin, and no web page should reach a player's own server.
            protocol = ServerProtocol(origins=[None], max_size=self._options.largest, logger=_QUIET)
            connection = _Socket(sock, protocol)
        except OSError:
            sock.close()
            return []
        self._sockets.append(connection)
        self._selector.register(sock, selectors.EVENT_READ, connection)
        return [connection]

    def _forget(self, connection: _Socket) -> None:
        self._selector.unregister(connection.sock)
        connection.sock.close()
        self._sockets.remove(connection)
