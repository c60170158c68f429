import contextlib
import gc
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pytest
from lan import PADS
from rogues import say_as_server, snapshot

from gamefeatures import Component, GameFeaturesError, GameUrl
from gamefeatures.kernel.data.tags import _checked
from gamefeatures_net import NetError
from gamefeatures_net import messages as m
from gamefeatures_net.client.redirects import harmless

NASTY = "[b]Go[/b]\n\x1b[2Jaway\u202e"


def nested(depth):
    return msgspec.Raw(b"\x91" * depth + b"\x00")


def arrange(game, **changes):
    return m.NewEpoch(2, msgspec.structs.replace(game.setup.for_clients(), **changes), None, 60)


@pytest.mark.parametrize(
    ("say", "reason"),
    [
        (lambda game, own: b"\xc1", "malformed"),
        (lambda game, own: snapshot(changed={own: {m.NAME: nested(101)}}), "nested over 100"),
        (lambda game, own: m.Events([("a:B", {"c": nested(100_000)})]), "nested over 100"),
        (lambda game, own: arrange(game, patches=(("a/b", {"c": nested(600)}),)), "over 100 deep"),
        (lambda game, own: arrange(game, experience="a\nError: b"), "line: a Error: b"),
        (lambda game, own: snapshot(names=["a"] * 50_001), "over 50,000 classes"),
        (lambda game, own: snapshot(whole={k: {} for k in range(50_001)}), "over 50,000 actors"),
        (lambda game, own: snapshot(changed={own: {m.TAGS: ["A"] * 1001}}), "over 1,000 tags"),
        (lambda game, own: snapshot(changed={own: {m.TAGS: ["A" * 1001]}}), "1,000 characters"),
        (lambda game, own: snapshot(changed={own: {m.POSITION: [0] * 5}}), "makes no sense"),
        (lambda game, own: snapshot(changed={999: {}}), "makes no sense"),
        (lambda game, own: m.Bye(NASTY), "dropped us: [b]Go[/b] [2Jaway"),
    ],
    ids=range(12),
)
def test_a_bad_message_ends_the_clients_game_with_one_plain_line(lan, say, reason):
    game = lan.serve(PADS)
    client, _, there = lan.join()
    say_as_server(lan, there, say(game, there.id))
    lan.until(lambda: client.ended and not game.players)
    assert (reason in client.reason, client.reason.isprintable(), client.success) == (
        True,
        True,
        False,
    )


@pytest.mark.parametrize("filler", [[0] * 300_000, ["a" * 1000] * 900], ids=["numbers", "text"])
def test_a_server_cannot_fill_a_client_a_little_at_a_time(lan, filler):
    lan.serve(PADS)
    client, _, there = lan.join()
    sync, names = client._session.remote._sync, ["a:B.c"] * 100
    with pytest.raises(NetError, match="over 2,000,000 values"):  # noqa: PT012
        for slot in range(m.FIELDS + 100, m.FIELDS + 200):
            sync.apply(snapshot(names=names, changed={there.id: {slot: filler}}))


def test_what_a_server_replaces_or_destroys_is_let_go(lan):
    game = lan.serve(PADS)
    other = game.add_player("Bo")
    client, _, there = lan.join()
    sync = client._session.remote._sync
    rows = sync._replicas.rows
    body, state = rows[there.pawn.id], rows[game.game_state.id]

    def churn(numbers):
        for n in numbers:
            names = {m.TAGS: [f"T{n}.A"], m.ATTRIBUTES: [[f"a{n}", 1]], m.CUES: [f"C{n}"]}
            stranger = {**body, m.ORIGIN: ["game"], m.LINKS: [None, None, False], **names}
            whole = {10**6 + n: stranger, 10**7 + n: state}
            gone, player = [key - 1 for key in whole], (there, other)[n % 2].id
            changed = {there.pawn.id: names}
            sync.apply(snapshot(whole=whole, changed=changed, gone=gone, player=player))
        _checked.cache_clear()
        gc.collect()
        return sys.getallocatedblocks()

    before = churn(range(50))
    assert churn(range(50, 550)) - before < 250


def test_a_message_over_the_limit_is_refused_unread():
    with pytest.raises(m.MalformedError, match="too large, at over 4,194,304 bytes"):
        m.read_from_server(m.encode(m.Events([("a:B", {"c": bytes(2**22)})])))


def test_a_name_from_the_server_is_one_line_of_plain_text(lan):
    game = lan.serve(PADS)
    game.add_player(NASTY)
    client, *_ = lan.join()
    assert client.players[0].name == "[b]Go[/b] [2Jaway"


@dataclass
class Trap(Component):
    armed: bool = True


def test_a_server_cannot_add_a_component_that_is_not_replicated(lan):
    lan.serve(PADS)
    client, ada, there = lan.join()
    store = lan.server._changes.broadcast.store
    row = {m.FIELDS + len(store.names): True, m.NAME: "Told"}
    row = msgspec.msgpack.decode(store.records[there.pawn.id].row(0)) | row
    news = snapshot(names=[f"{__name__}:Trap.armed"], whole={there.pawn.id: row}, player=there.id)
    say_as_server(lan, there, news)
    lan.until(lambda: ada.pawn.name == "Told")
    assert (Trap in ada.pawn, client.ended) == (False, False)


@pytest.mark.parametrize(
    "url",
    [
        "evil.toml",
        "./evil%2Etoml",
        "/evil%2etoml",
        "evil#x.toml",
        "evil#x%2Etoml",
        "evil#x.tmx",
        "evil.tmx",
        "evil.tmx#x",
        "50%evil.toml",
        "/a%3F/../evil.tmx",
        "#/../evil%2Etoml",
        "a.invalid/x#/../../evil%2Etoml",
        "/mods%5Cevil",
        "C:\\evil",
    ],
)
def test_a_server_cannot_send_a_client_to_a_file(url):
    files = []
    with contextlib.suppress(GameFeaturesError):
        files += filter(None, [GameUrl.parse(harmless(url), (".toml", ".tmx")).file])
    assert files == []


def test_a_file_that_a_server_hides_in_a_start_is_not_opened(lan):
    Path("evil#x.toml").write_text("")
    lan.serve(PADS)
    client, _, there = lan.join()
    say_as_server(lan, there, m.Redirect("/evil#x%2Etoml"))
    lan.until(lambda: client.error)
    assert ("not among the installed maps" in str(client.error), client.online) == (True, True)
    with pytest.raises(NetError, match="cannot be sent to a file"):
        lan.server.send(there, "evil#x.toml")


def test_a_server_cannot_choose_a_clients_own_settings():
    assert harmless("udp://a.invalid:1?name=Bo?trust=x?net.trust=x") == "udp://a.invalid:1?name=Bo"
    assert harmless("/a/b?bots=1?LISTEN?net.trust=x") == "/a/b?bots=1"


def test_what_is_no_game_server_is_named_as_such(lan):
    with socket.create_server(("127.0.0.1", 0)) as web:
        client = lan.engine().open(f"127.0.0.1:{web.getsockname()[1]}", wait=False)
        lan.game = client
        lan.until(lambda: client.waiting_for.startswith("joining"))
        with web.accept()[0] as visitor:
            visitor.recv(9999)
            visitor.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
            lan.until(lambda: client.error)
    assert "HTTP 404" in str(client.error)
