import contextlib
import math

import msgspec
import pytest
from lan import PADS
from rogues import REQUEST, Rogue, frame

from gamefeatures_net import Server
from gamefeatures_net import messages as m
from gamefeatures_net.server.connection import _network_of


def all_that_comes(lan, sock):
    parts = []

    def has_ended():
        with contextlib.suppress(BlockingIOError):
            parts.append(sock.recv(65536))
        return parts[-1:] == [b""]

    sock.setblocking(False)
    lan.until(has_ended)
    return b"".join(parts)


def many_tags(player, tick):
    return m.Inputs(
        0, player, tick, ((tuple(f"a{tick}.b{n}" for n in range(60)), (), (), (), ""),), 0
    )


def inputs(player, x=0.0, acknowledged=0):
    return m.Inputs(acknowledged, player, 5, (((), (), (), (("input.move", x, 0.0),), ""),), 0.0)


@pytest.mark.parametrize(
    ("say", "reason"),
    [
        (lambda own, other: [b"\xc1 nonsense"], "malformed"),
        (lambda own, other: [b"\x91" * 8000], "nested over 100|malformed"),
        (lambda own, other: [inputs(own, math.nan)], "malformed"),
        (lambda own, other: [inputs(own, math.inf)], "malformed"),
        (lambda own, other: [bytes(20_000)], "too large|exceeds limit"),
        (lambda own, other: [inputs(own)] * 1500, "too many messages"),
        (lambda own, other: [inputs(other)], "someone else's pawn"),
        (lambda own, other: [inputs(own, acknowledged=10**9)], "never sent"),
        (lambda own, other: [m.Hello(m.PROTOCOL)], "Hello out of turn"),
        (lambda own, other: [many_tags(own, n) for n in range(20)], "1,000 different input tags"),
        (lambda own, other: [m.Bye("[b]So\n\x1b[2Jlong")], "[b]So [2Jlong"),
    ],
    ids=["noise", "nesting", "nan", "inf", "large", "flood", "other", "ack", "turn", "tags", "bye"],
)
def test_a_bad_message_drops_its_sender_with_a_reason(lan, scheme, say, reason):
    game = lan.serve(PADS, scheme=scheme)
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
    assert rogue.wait_for(m.Bye).reason == "The server speaks protocol 2, and the client 99."


@pytest.mark.parametrize(("timeout", "left"), [(10, 0), (0, 1)])
def test_a_stalled_handshake_is_cut_off_unless_timeouts_are_off(lan, later, timeout, left):
    lan.serve(f"?net.timeout={timeout}")
    lan.dial().send(b"GET / HTTP/1.1\r\n")
    lan.until(lambda: lan.server._changes.clients)
    for _ in range(30):
        later(0.5)
        lan.step()
    assert len(lan.server._changes.clients) == left


def test_a_server_that_was_stopped_does_not_blame_its_clients(lan, later):
    game = lan.serve(PADS)
    rogue = Rogue(lan).join()
    for _ in range(900):
        rogue.say(inputs(rogue.id))
    later(30)
    lan.step(10)
    assert (len(game.players), lan.news) == (1, ["Rogue joined."])


@pytest.mark.parametrize(
    ("option", "most", "which"),
    [("", 16, "from one address "), ("?net.max_per_address=99", 64, "")],
)
def test_idle_connections_keep_no_one_out(lan, scheme, option, most, which):
    lan.serve(f"?net.max_clients=1{option}", scheme=scheme)
    oldest, clients = Rogue(lan), lan.server._changes.clients
    lan.until(lambda: oldest.connection.receive() or clients)
    idle = [Rogue(lan) for _ in range(most)]
    first = clients[0]
    lan.until(lambda: any(each.connection.receive() for each in idle) or first not in clients)
    assert oldest.wait_for(m.Bye).reason == f"Over {most} connections {which}are waiting to join."
    Rogue(lan).join()
    assert lan.news == ["Rogue joined."]
    for each in idle:  # One that hung up by itself would wait for the server to answer.
        each.say(m.Bye(""))
    while any(each.connection.closed is None for each in idle):
        lan.step()
        for each in idle:
            each.connection.receive()


def test_one_address_gets_many_seats_but_not_all(lan, scheme):
    game = lan.serve("", scheme=scheme)
    inside = [Rogue(lan).join() for _ in range(16)]
    late = Rogue(lan)
    late.say(m.Hello(m.PROTOCOL))
    assert "16 clients from one address" in late.wait_for(m.Bye).reason
    assert len(game.players) == 16
    for each in inside:
        each.say(m.Bye(""))
        each.wait_for(m.Bye)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("2001:db8::1", "2001:db8::2", True),
        ("2001:db8::1", "2001:db8:0:1::1", False),
        ("::ffff:192.0.2.1", "192.0.2.1", True),
        ("::ffff:192.0.2.1", "::ffff:192.0.2.2", False),
    ],
)
def test_the_addresses_of_one_ipv6_network_count_as_one(first, second, same):
    assert (_network_of(first) == _network_of(second)) == same


@pytest.mark.parametrize("pause", [0.5, 3], ids=["running", "stalling"])
@pytest.mark.parametrize("travel", [False, True])
@pytest.mark.parametrize(("last_word", "allowed"), [(m.Ready(1), 10), (m.Loading(2), 60)])
def test_a_frozen_client_is_dropped_on_time_though_the_game_keeps_changing(
    lan, later, pause, travel, last_word, allowed
):
    game = lan.serve("")
    rogue = Rogue(lan).join()

    game.travel("")
    lan.step()
    rogue.say(last_word)

    def change_for(seconds):
        for _ in range(round(seconds / pause)):
            other = [] if game.features else ["input"]
            game.travel("") if travel else game.set_experience(enable=other)
            lan.step()
            later(pause)

    change_for(allowed - 4)
    assert lan.news == ["Rogue joined."]
    change_for(12)
    assert lan.news[1].endswith("in time.")


def test_a_client_that_stops_reading_is_dropped_even_with_timeouts_off(lan, scheme):
    game = lan.serve(f"{PADS}?net.timeout=0?net.rate=60", scheme=scheme)
    Rogue(lan).join()
    for number in range(60):
        game.add_player("x" * 5000 + str(number))
    for _ in range(1200 if scheme == "udp" else 0):  # There, snapshots do not pile up.
        game.world[Server].send(game.players[0], "/" + "x" * 990)
    lan.until(lambda: len(lan.news) > 1)
    assert lan.news[1:] == ["Rogue is out: It stopped reading."]


@pytest.mark.parametrize(
    ("data", "answer"),
    [
        (REQUEST.replace(b"Host: x", b"Host: x\r\nOrigin: http://a.invalid"), b"HTTP/1.1 403"),
        (REQUEST + b"\xff" * 20, b""),
        (b"GET / HTTP/1.1\r\n\r\n" + frame(b"", 0x88), b""),
        (b"GET / HTTP/1.1\r\n" + b"A: %s\r\n" % (b"b" * 8000) * 9, b""),
    ],
    ids=["web page", "noise", "close", "long"],
)
def test_a_bad_handshake_is_ended_and_harms_no_one(lan, data, answer):
    lan.serve("?net.timeout=0")
    sock = lan.dial()
    sock.sendall(data)
    assert all_that_comes(lan, sock).startswith(answer)
    assert Rogue(lan).join().id


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (frame(b"", 0x89) * 1500, b"too many messages"),
        (frame(b"", 0x02) + frame(b"", 0x00) * 64, b"over 64 fragments"),
    ],
    ids=["pings", "fragments"],
)
def test_frames_that_hold_no_message_are_limited_too(lan, data, reason):
    lan.serve("")
    sock = lan.dial()
    sock.sendall(REQUEST + frame(m.encode(m.Hello(m.PROTOCOL, "Rogue"))))
    lan.until(lambda: lan.news)
    sock.sendall(data)
    lan.until(lambda: len(lan.news) > 1)
    assert reason in lan.news[1].encode()
