"""A bad network on loopback: it delays what passes through it, and loses some datagrams."""

import contextlib
import heapq
import itertools
import select
import socket
import threading
import time
from random import Random


class Relay:
    """Passes `port` on to a server's port. `delay` is that of a round trip."""

    def __init__(self, server_port, udp, delay, loss=0.0):
        self.lost = 0
        self._server, self._udp = ("127.0.0.1", server_port), udp
        self._delay, self._loss, self._random = delay / 2, loss, Random(1)
        self._front = self._socket()
        self._front.bind(("127.0.0.1", 0))
        if not udp:
            self._front.listen()
        self.port = self._front.getsockname()[1]
        self._peers, self._backs, self._due, self._serials = {}, {}, [], itertools.count()
        self._stopping = False
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._stopping = True
        self._thread.join()
        for each in (self._front, *self._peers):
            each.close()

    def _socket(self):
        return socket.socket(type=socket.SOCK_DGRAM if self._udp else socket.SOCK_STREAM)

    def _run(self):
        while not self._stopping:
            listening = [each for each, peer in self._peers.items() if peer]
            for ready in select.select([self._front, *listening], [], [], 0.002)[0]:
                with contextlib.suppress(OSError):
                    (self._take_datagram if self._udp else self._take_stream)(ready)
            while self._due and self._due[0][0] <= time.monotonic():
                with contextlib.suppress(OSError):
                    heapq.heappop(self._due)[2]()

    def _later(self, send):
        heapq.heappush(self._due, (time.monotonic() + self._delay, next(self._serials), send))

    def _connect(self, peer):
        back = self._socket()
        self._peers[back] = peer
        back.connect(self._server)
        return back

    def _take_datagram(self, ready):
        data, sender = ready.recvfrom(65536)
        if self._random.random() < self._loss:
            self.lost += 1
        elif ready is self._front:
            self._backs[sender] = back = self._backs.get(sender) or self._connect(sender)
            self._later(lambda: back.send(data))
        else:
            self._later(lambda: self._front.sendto(data, self._peers[ready]))

    def _take_stream(self, ready):
        if ready is self._front:
            client = ready.accept()[0]
            self._peers[client] = self._connect(client)
            return
        peer, self._peers[ready] = self._peers[ready], None
        if data := ready.recv(65536):
            self._peers[ready] = peer
        self._later(lambda: peer.sendall(data) if data else peer.shutdown(socket.SHUT_WR))
