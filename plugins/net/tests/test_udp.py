"""What is particular to UDP."""

import time

import pytest

from gamefeatures_net.transports.base import Options


@pytest.fixture
def line():
    """Return a server's connection, what its client has got, and what runs both."""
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
    return joined[0], got, until


def test_a_client_that_has_stalled_while_it_loaded_gets_every_snapshot(line):
    connection, got, until = line
    for _ in range(20):
        connection.send(b"welcome")
    time.sleep(0.1)
    until(lambda: not connection._unsent.size)
    for _ in range(20):
        connection.send(b"snapshot", reliable=False)
    until(lambda: got.count(b"snapshot") == 20)


def test_large_snapshots_do_not_pile_up_for_a_client_that_has_stalled(line):
    connection, got, until = line
    for number in range(40):
        connection.send(bytes([number]) * 20_000, reliable=False)
    until(lambda: not connection._unsent.size)
    connection.send(bytes([40]) * 200_000, reliable=False)
    until(lambda: not connection._unsent.size)
    assert [each[0] for each in got] == [0, 1, 40]
