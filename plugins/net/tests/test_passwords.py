import time
from pathlib import Path
from urllib.parse import quote

import msgspec
import pytest
from lan import PADS
from rogues import Rogue

from gamefeatures import GameFeaturesError
from gamefeatures_net import NetError, Server, passwords
from gamefeatures_net import messages as m

ODD = " a?b&c=d#e%41\u00a0\u00e9\u9f8d "


def assert_needs(lan, password):
    with pytest.raises(NetError, match="needs a password"):
        lan.join()
    with pytest.raises(NetError, match="password is wrong"):
        lan.join(options="?password=other")
    assert lan.join(options=f"?password={quote(password)}")[2].name == "Ada"


@pytest.mark.parametrize("listen", [False, True], ids=["served", "listen"])
@pytest.mark.parametrize("way", ["password", "net.password", "variable", "project"])
def test_a_password_that_is_given_in_any_way_protects_the_game(lan, monkeypatch, way, listen):
    url = f"?{way}={quote(ODD)}" if "password" in way else "?password="
    if way == "variable":
        monkeypatch.setenv(passwords.VARIABLE, ODD)
    if way == "project":
        Path("gamefeatures.toml").write_text(f"settings.net.password = '{ODD}'", "utf-8")
    if listen:
        lan.game = lan.engine().open(f"?listen=0{url}", enable=["net"])
        lan.server = lan.game.world[Server]
    else:
        lan.serve(url, enable=["net"])
    monkeypatch.delenv(passwords.VARIABLE, raising=False)
    shown = [msgspec.json.encode(lan.game.setup), lan.game.engine.explain(url, enable=["net"])]
    lan.game.travel(PADS)
    assert_needs(lan, ODD)
    assert "b&c" not in repr([shown, lan.news, lan.server.address])


def test_a_travel_or_a_change_can_bring_a_new_password(lan):
    game = lan.serve("", password="first")
    game.travel("?password=second")
    lan.step()
    game.travel("")
    assert_needs(lan, "second")
    game.set_experience(options={"password": "third"})
    lan.step()
    lan.clients.pop().close()
    lan.until(lambda: not game.players)
    assert_needs(lan, "third")


def test_the_variable_lets_a_client_in_however_its_accents_are_typed(lan, monkeypatch, scheme):
    lan.serve("", scheme=scheme, password="caf\u00e9")
    monkeypatch.setenv(passwords.VARIABLE, "cafe\u0301\r")
    assert lan.join()[2].name == "Ada"


@pytest.mark.parametrize(
    "url",
    [
        "?listen=0?password=open&sesame",
        "?listen=0?password=open?sesame=1",
        "?listen=0?password=open#sesame",
        "?listen=0?password=open#sesame?x",
        "?listen=0?password=sesame%ff",
        "?listen=0?password:sesame",
        "?listen=0%3Fpassword%3Dsesame",
        "?listen=0%26password%3Dsesame",
        "?listen=0 password=sesame",
        "/nowhere//?password=sesame",
        "pads&password=sesame",
        "pads#east?password=sesame",
        "127.0.0.1:99999?PASSWORD=sesame",
        "127.0.0.1:1&password=sesame",
        "ws://ada:sesame@127.0.0.1:1",
    ],
)
def test_a_mistyped_url_is_refused_and_its_password_is_not_repeated(engine, url):
    with pytest.raises(GameFeaturesError) as refusal:
        engine.open(url)
    assert "sesame" not in str(refusal.value)


def test_a_password_that_lacks_its_quotes_is_not_repeated(lan):
    Path("gamefeatures.toml").write_text("settings.net.password = 4711")
    with pytest.raises(GameFeaturesError, match=r"expected text\. Put the password in quotes\.$"):
        lan.serve("")


def guess(lan, password):
    rogue = Rogue(lan)
    rogue.say(m.Hello(m.PROTOCOL, password))
    challenge = rogue.wait_for(m.Challenge)
    key = passwords.key_of(password, challenge.salt) if password == "right" else b""
    rogue.proof = m.Proof(passwords.proof_of(key, challenge.nonce))
    rogue.say(rogue.proof)
    return rogue


def test_an_overheard_proof_lets_no_one_else_in(lan):
    lan.serve("", password="right")
    first, second = guess(lan, "right"), Rogue(lan)
    second.say(m.Hello(m.PROTOCOL))
    second.say(first.proof)
    assert first.wait_for(m.NewEpoch)
    assert second.wait_for(m.Bye).reason == "The password is wrong."


def test_a_client_cannot_skip_the_challenge(lan):
    lan.serve("", password="right")
    rogue = Rogue(lan)
    rogue.say(m.Hello(m.PROTOCOL))
    rogue.say(m.Ready(1))
    assert "out of turn" in rogue.wait_for(m.Bye).reason


def test_guesses_are_slowed_and_a_neighbour_who_knows_still_gets_in(lan, monkeypatch):
    now, clock = [0.0], time.monotonic
    monkeypatch.setattr("time.monotonic", lambda: now[0])

    def wait(seconds):
        for _ in range(seconds * 2):
            now[0] += 0.5
            lan.step()

    lan.serve("", password="right")
    for _ in range(10):
        assert guess(lan, "wrong").wait_for(m.Bye).reason == "The password is wrong."
    guessers = [guess(lan, each) for each in ["wrong", "right", *["wrong"] * 5]]
    lan.step(5)
    assert len(lan.news) == 10
    wait(8)
    assert guessers[1].wait_for(m.NewEpoch)
    assert [line.split(": ")[-1][:14] for line in lan.news[10:]] == [
        "The password i",
        "right joined.",
        *["The password i"] * 2,
        *["Too many wrong"] * 3,
    ]
    monkeypatch.setattr("time.monotonic", clock)
