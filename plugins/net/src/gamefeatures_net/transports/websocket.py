"""WebSocket, with no thread and no compression: the game's own loop drives the sockets."""

from __future__ import annotations

import logging
import selectors
import socket
import ssl
import time

from websockets.client import ClientProtocol
from websockets.server import ServerProtocol
from websockets.uri import WebSocketURI

from gamefeatures_net.transports.base import CLOSING_SECONDS, Connection, NetError, Options
from gamefeatures_net.transports.websocket_connection import WebSocketConnection

_ACCEPTED_AT_ONCE = 16
_QUIET = logging.Logger("gamefeatures.net.websockets", logging.CRITICAL)


class WebSockets:
    """The Transport of ws:// and wss://."""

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

    def connect(self, host: str, port: int, options: Options) -> WebSocketConnection:
        try:
            trust = options.trust or None
            context = ssl.create_default_context(cafile=trust) if self._secure else None
        except OSError as error:
            raise NetError(f"{options.trust} is no PEM certificate to trust: {error}") from None
        if context and trust:
            # Python 3.13 demands extensions that `openssl req -x509` leaves out. This authority is
            # the user's own choice, and its signature and the server's name are still checked.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        plain = socket.create_connection((host, port), options.timeout)
        sock = context.wrap_socket(plain, server_hostname=host) if context else plain
        uri = WebSocketURI(self._secure, host, port, "/", "")
        protocol = ClientProtocol(uri, max_size=options.largest, logger=_QUIET)
        protocol.send_request(protocol.connect())
        return WebSocketConnection(sock, protocol, host)


class _Listener:
    """A server's open TCP port."""

    def __init__(
        self, sock: socket.socket, context: ssl.SSLContext | None, options: Options
    ) -> None:
        sock.setblocking(False)
        self.port: int = sock.getsockname()[1]
        self._sock, self._context, self._options = sock, context, options
        self._selector = selectors.DefaultSelector()
        self._selector.register(sock, selectors.EVENT_READ)
        self._sockets: list[WebSocketConnection] = []

    def poll(self) -> list[Connection]:
        ready = [key.data for key, _ in self._selector.select(0)]
        for each in filter(None, ready):
            each.read()
        for each in [each for each in self._sockets if each.unsent or each.closed]:
            if each.unsent:
                each.write()
            if each.finish_by is not None and time.monotonic() >= each.finish_by:
                self._forget(each)
        return self._accept() if None in ready else []

    def close(self) -> None:
        self._selector.unregister(self._sock)
        self._sock.close()
        deadline = time.monotonic() + CLOSING_SECONDS
        for each in self._sockets:
            each.close()
        # On Windows, a client that is cut off before it hangs up loses what it has not read.
        while self._sockets and time.monotonic() < deadline:
            time.sleep(0.005)
            self.poll()
        for each in list(self._sockets):
            self._forget(each)
        self._selector.close()

    def _accept(self) -> list[Connection]:
        new: list[Connection] = []
        for _ in range(_ACCEPTED_AT_ONCE):
            try:
                sock, (address, *_) = self._sock.accept()
            except OSError:
                break
            if (connection := self._attend(sock, address)) is not None:
                new.append(connection)
        return new

    def _attend(self, sock: socket.socket, address: str) -> WebSocketConnection | None:
        try:
            if len(self._sockets) >= self._options.most_connections:
                if not (lingering := [each for each in self._sockets if each.closed]):
                    raise ConnectionRefusedError
                self._forget(lingering[0])
            if self._context is not None:
                # The first reads and writes do the handshake.
                sock.setblocking(False)
                sock = self._context.wrap_socket(
                    sock, server_side=True, do_handshake_on_connect=False
                )
            # Only browsers send an origin, and no web page should reach a player's own server.
            protocol = ServerProtocol(origins=[None], max_size=self._options.largest, logger=_QUIET)
            connection = WebSocketConnection(sock, protocol, address)
        except OSError:
            sock.close()
            return None
        self._sockets.append(connection)
        self._selector.register(sock, selectors.EVENT_READ, connection)
        return connection

    def _forget(self, connection: WebSocketConnection) -> None:
        self._selector.unregister(connection.sock)
        connection.sock.close()
        self._sockets.remove(connection)
