import math
import socket
import time

import msgspec
import pytest
from lan import QUIET

from gamefeatures_net import Options
from gamefeatures_net import messages as m
from gamefeatures_net.transports.base import transport_for


class Rogue:
    """A client that says whatever it is told to."""

    def __init__(self, lan):
        self.lan, self.heard = lan, []
        scheme, _, address = lan.server.address.rpartition("://")
        port, options = int(address.rpartition(":")[2]), Options(largest=2**24)
        self.connection = transport_for(lan.game.engine, scheme).connect("127.0.0.1", port, options)
        lan.stack.callback(self.connection.close)

    def say(self, message):
        self.connection.send(message if isinstance(message, bytes) else m.encode(message))

    def wait_for(self, kind):
        def has_come():
            self.heard += map(m.read_from_server, self.connection.receive())
            return any(isinstance(each, kind) for each in self.heard) or self.connection.closed

        self.lan.until(has_come)
        return next((each for each in self.heard if isinstance(each, kind)), None)

    def join(self):
        self.say(m.Hello(m.PROTOCOL, "Rogue"))
        self.say(m.Ready(self.wait_for(m.Arrange).epoch))
        self.id = self.wait_for(m.Snapshot).player
        return self


def inputs(player, x=0.0, acknowledged=0):
    return m.Inputs(acknowledged, player, 5, (((), (), (), (("input.move", x, 0.0),)),), 0.0)


@pytest.mark.parametrize("scheme", ["ws", "udp"])
@pytest.mark.parametrize(
    ("say", "reason"),
    [
        (lambda own, other: [b"\xc1 nonsense"], "malformed"),
        (lambda own, other: [b"\x91" * 4000], "malformed"),
        (lambda own, other: [inputs(own, math.nan)], "malformed"),
        (lambda own, other: [inputs(own, math.inf)], "malformed"),
        (lambda own, other: [bytes(20_000)], "too large|exceeds limit"),
        (lambda own, other: [inputs(own)] * 900, "too many messages"),
        (lambda own, other: [inputs(other)], "someone else's pawn"),
        (lambda own, other: [inputs(own, acknowledged=10**9)], "never sent"),
        (lambda own, other: [m.Hello(m.PROTOCOL)], "Hello out of turn"),
    ],
    ids=["noise", "nesting", "nan", "inf", "large", "flood", "other", "ack", "turn"],
)
def test_a_bad_message_drops_its_sender_with_a_reason(lan, scheme, say, reason):
    if scheme == "udp":
        pytest.importorskip("enet")
    game = lan.serve("/shooter_tests/pads", scheme=scheme)
    other, rogue = game.add_player("Ada"), Rogue(lan).join()
    for message in say(rogue.id, other.id):
        rogue.say(message)
    bye = rogue.wait_for(m.Bye)
    assert any(
        part in (bye.reason if bye else rogue.connection.closed) for part in reason.split("|")
    )
    assert (game.players, lan.news[-1].startswith("Rogue is out: ")) == ([other], True)


def test_another_protocol_is_named(lan):
    lan.serve("")
    rogue = Rogue(lan)
    rogue.say(msgspec.msgpack.encode([0, 99, "Ada", "", "something new"]))
    assert rogue.wait_for(m.Bye).reason == "The server speaks protocol 1, and the client 99."


def test_a_stalled_handshake_is_cut_off_unless_timeouts_are_off(lan):
    for timeout in (0.2, 0):
        lan.serve(f"?net.timeout={timeout}")
        port, start = int(lan.server.address.rpartition(":")[2]), time.monotonic()
        with socket.create_connection(("127.0.0.1", port)) as stalled:
            stalled.send(b"GET / HTTP/1.1\r\n")
            lan.until(lambda: lan.server._guests)
            lan.until(lambda: not lan.server._guests or time.monotonic() > start + 0.6)  # noqa: B023
            assert len(lan.server._guests) == (timeout == 0)


def test_a_client_that_stops_reading_is_dropped_even_with_timeouts_off(lan):
    game = lan.serve("/shooter_tests/pads?net.timeout=0?net.rate=60")
    for number in range(60):
        game.add_player("x" * 5000 + str(number))
    Rogue(lan).join()
    lan.until(lambda: lan.news[-1] == "Rogue is out: It stopped reading.")


def test_a_web_page_cannot_connect(lan):
    lan.serve(QUIET)
    request = (
        "GET / HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nOrigin: http://a.invalid\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    )
    with socket.create_connection(
        ("127.0.0.1", int(lan.server.address.rpartition(":")[2])), 5
    ) as page:
        page.sendall(request.encode())
        lan.step(5)
        assert page.recv(12) == b"HTTP/1.1 403"
