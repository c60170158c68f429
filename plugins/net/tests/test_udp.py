"""What is particular to UDP."""

import time

import pytest

from gamefeatures_net.transports.base import Options


def test_a_client_that_has_stalled_while_it_loaded_gets_every_snapshot():
    pytest.importorskip("enet")
    from gamefeatures_net.transports.udp import Udp

    server, joined, got = Udp().listen("127.0.0.1", 0, Options(largest=99)), [], []
    client = Udp().connect("127.0.0.1", server.port, Options(largest=99))

    def until(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, len(got)
            got.extend(client.receive())
            time.sleep(0.005)  # ENet never throttles a line that has no delay.
            joined.extend(server.poll())

    until(lambda: joined)
    for _ in range(20):
        joined[0].send(b"welcome")
    time.sleep(0.1)
    until(lambda: not joined[0]._unsent.size)
    for _ in range(20):
        joined[0].send(b"snapshot", reliable=False)
    until(lambda: got.count(b"snapshot") == 20)
