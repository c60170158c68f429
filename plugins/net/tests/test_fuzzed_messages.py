import contextlib

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lan import PADS, QUIET
from mangling import mangled, try_on_client, try_on_server
from rogues import REQUEST, Rogue, frame, snapshot

from gamefeatures_net import messages as m

NUMBER = st.integers(0, 2**16)
CHOICES = st.lists(st.tuples(NUMBER, NUMBER, NUMBER), min_size=1, max_size=3)
SAMPLES = [
    m.Hello(m.PROTOCOL, "Ada"),
    m.Ready(1, bytes(32)),
    m.Inputs(1, 2, 3, ((("a",), (), (), (("b", 1.0, 2.0),), "Shop"),), 1.0),
    snapshot(whole={1: {2: [1, {"a": [2]}]}}, cues=[(1, 2, (1.0, 2.0), None, {"a": 1.0})]),
    m.Events([("a:B", {"c": [1]})]),
]


def examples(count):
    """They share one server, which must outlive them all."""
    return settings(max_examples=count, suppress_health_check=list(HealthCheck))


@examples(200)
@given(st.sampled_from(SAMPLES), CHOICES, NUMBER, st.binary(max_size=3))
def test_any_bytes_are_a_message_or_are_refused_in_one_plain_line(sample, choices, at, noise):
    data = mangled(sample, choices)
    at %= len(data)
    for read in (m.read_from_client, m.read_from_server):
        try:
            outcome = type(read(data[:at] + noise + data[at + len(noise) :])).__name__
        except m.MalformedError as error:
            outcome = str(error)
        assert outcome.isprintable()


def test_no_message_harms_a_server(lan):
    game = lan.serve(QUIET)

    @examples(40)
    @given(NUMBER, CHOICES)
    def check(kind, choices):
        try_on_server(lan, kind, choices)
        assert (game.players, game.world.faults) == ([], [])

    check()


def test_no_bytes_harm_a_websocket_server(lan):
    game = lan.serve("")
    pieces = st.sampled_from([REQUEST, b"GET / HTTP/1.1\r\n\r\n"]) | st.binary(max_size=9)
    frames = st.builds(frame, st.binary(max_size=4), st.sampled_from([0, 1, 2, 128, 130, 136, 137]))

    @examples(60)
    @given(st.lists(pieces | frames, max_size=4))
    def check(parts):
        with lan.dial() as sock:
            sock.sendall(b"".join(parts))
            lan.step(3)
        assert game.world.faults == []

    check()
    assert Rogue(lan).join().id


def test_a_client_follows_any_message_or_ends_with_a_reason(lan):
    lan.serve(f"{PADS}?net.timeout=0")
    engine = lan.engine()

    @examples(25)
    @given(NUMBER, CHOICES)
    def check(kind, choices):
        client, _, there = lan.join(engine=engine)
        with contextlib.closing(client):
            try_on_client(lan, client, there, kind, choices)
            # A feature that is given nonsense may fault, as it would offline.
            assert [each for each in client.world.faults if "Client." in each.message] == []
            assert bool(client.reason) == client.ended
        lan.clients.clear()
        lan.until(lambda: not lan.game.players)

    check()
