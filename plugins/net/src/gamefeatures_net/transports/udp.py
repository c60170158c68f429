"""UDP, through ENet. It is not encrypted, and speaks only IPv4."""

from __future__ import annotations

import socket
import time
from functools import partial
from typing import Any

from gamefeatures_net.limits import MOST_UNSENT
from gamefeatures_net.transports.base import CLOSING_SECONDS, Connection, NetError, Options

try:
    import enet
except ImportError:
    raise NetError("udp:// needs ENet. Run: pip install pyenet") from None

_MOST_EVENTS = 2000
_MOST_READ = 4 * 1024 * 1024
_MOST_UNRELIABLE = 12_000
"""A message of more fragments than this makes would be lost too often."""
_MOST_WAITING = 32 * 1024
"""Behind this many bytes, a large message that may be lost is dropped: it would arrive stale."""
_RELIABLE, _UNRELIABLE, _LARGE = _CHANNELS = range(3)
"""Apart, since all that follows a reliable message on its channel waits for it."""


class Udp:
    """The Transport of udp://, which is ENet."""

    def listen(self, host: str, port: int, options: Options) -> _Host:
        try:
            address = _address(host, port)
            return _Host(enet.Host(address, options.most_connections, len(_CHANNELS), 0, 0))
        except MemoryError:  # It is how pyenet says that it cannot bind.
            raise OSError("the port is taken, or the address is not this machine's") from None

    def connect(self, host: str, port: int, options: Options) -> _Peer:
        own = _Host(enet.Host(None, 1, len(_CHANNELS), 0, 0))
        peer = _Peer(own, own.host.connect(_address(host, port), len(_CHANNELS)), is_client=True)
        own.peers[peer.peer.incomingPeerID] = peer
        return peer


class _Host:
    """One ENet socket, with its peers."""

    def __init__(self, host: Any) -> None:
        self.host = host
        self.port: int = host.address.port
        self.peers: dict[int, _Peer] = {}

    def poll(self) -> list[Connection]:
        new: list[Connection] = []
        read = 0
        for _ in range(_MOST_EVENTS if self.host is not None else 0):
            try:
                event = self.host.service(0)
            except OSError:  # A datagram that it could not take. The next may be fine.
                continue
            if (kind := event.type) == enet.EVENT_TYPE_NONE:
                break
            number = event.peer.incomingPeerID
            known = self.peers.get(number)
            if kind == enet.EVENT_TYPE_CONNECT:
                if known is None or not known.is_client:
                    known = self.peers[number] = _Peer(self, event.peer, is_client=False)
                    new.append(known)
                known.connected()
            elif kind == enet.EVENT_TYPE_RECEIVE:
                packet = event.packet  # pyenet frees only those packets that were asked for.
                if known is not None and known.closed is None:
                    known.inbox.append(packet.data)
                if (read := read + packet.dataLength) > _MOST_READ:
                    break
            elif known is not None:
                self.peers.pop(number).closed = known.closed or "The connection was lost."
        return new

    def close(self) -> None:
        for peer in list(self.peers.values()):
            peer.hang_up()
        # A last message that is lost is sent again only after a round trip, and may be lost again.
        trip = max((each.peer.roundTripTime / 1000 for each in self.peers.values()), default=0)
        deadline = time.monotonic() + CLOSING_SECONDS + min(10 * trip, 2)
        while self.peers and time.monotonic() < deadline:
            self.poll()
            time.sleep(0.005)
        self.peers, self.host = {}, None


class _Peer:
    """A Connection over ENet."""

    lossless = False

    def __init__(self, host: _Host, peer: Any, is_client: bool) -> None:
        self.peer, self.is_client, self._host = peer, is_client, host
        self.address: str = peer.address.host
        self.closed: str | None = None
        self.inbox: list[bytes] = []
        self._early: list[bytes] | None = []
        self._unsent = _Tally()

    def connected(self) -> None:
        # ENet takes a pause for loading as congestion, and would then drop nearly all snapshots.
        self.peer.packetThrottleDeceleration = 0
        early, self._early = self._early or [], None
        for message in early:
            self.send(message)

    def send(self, message: bytes, reliable: bool = True) -> None:
        if self._early is not None:
            self._early.append(message)
        elif self.closed is None and self._unsent.size > MOST_UNSENT:
            self.closed = "It stopped reading."
            del self._host.peers[self.peer.incomingPeerID]
            self.peer.disconnect_now()  # No event follows this one.
        elif self.closed is None:
            if reliable:
                self._send_reliably(_RELIABLE, message)
            elif len(message) <= _MOST_UNRELIABLE:
                packet = enet.Packet(message, enet.PACKET_FLAG_UNRELIABLE_FRAGMENT)
                self.peer.send(_UNRELIABLE, packet)
            elif self._unsent.size < _MOST_WAITING:
                self._send_reliably(_LARGE, message)
            self._host.host.flush()

    def _send_reliably(self, channel: int, message: bytes) -> None:
        # ENet keeps it until it is acknowledged, and sets no limit on how many it keeps.
        packet = enet.Packet(message, enet.PACKET_FLAG_RELIABLE)
        self._unsent.add(len(message))
        packet.set_free_callback(partial(self._unsent.add, -len(message)))
        self.peer.send(channel, packet)

    def receive(self) -> list[bytes]:
        if self.is_client:
            self._host.poll()
        inbox, self.inbox = self.inbox, []
        return inbox

    def hang_up(self) -> None:
        if self.closed is None:
            self.closed = "The connection was closed."
            self.peer.disconnect_later()

    def close(self) -> None:
        self.hang_up()
        if self.is_client:
            self._host.close()


class _Tally:
    """A count of what waits to be sent to one peer.

    It is apart from its peer, since what a packet's callback holds is never collected.
    """

    size = 0

    def add(self, size: int) -> None:
        self.size += size


def _address(host: str, port: int) -> Any:
    if ":" in host:
        raise NetError("udp:// speaks only IPv4.")
    return enet.Address(socket.gethostbyname(host).encode(), port)
