"""A player who comes back to a server gets their own, and nobody else does."""

import logging
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from lan import QUIET
from rogues import Rogue

from gamefeatures import Pawn
from gamefeatures_batch import open_replay, record
from gamefeatures_net import messages as m
from gamefeatures_net.client.tokens import token_for
from gamefeatures_saves import load, save
from shooter_core import Equipment, Member
from shooter_core.health import hurt

SECRET = Path("data/player.secret")


def mark(lan, there):
    """Make a player unlike a new one."""
    pawn, scope = there.pawn, lan.game.world.scope
    hurt(scope, pawn, 30)
    pawn.position = (pawn.position[0] + 20, pawn.position[1])
    pawn[Equipment].give(scope, "shooter_core/marksman")
    pawn[Equipment].select(4)
    pawn[Equipment].spend(2)
    there.state[Member].eliminations = 7
    lan.step(12)
    return looks(there)


def looks(player):
    pawn, member = player.pawn, player.state[Member]
    held = pawn[Equipment].held, pawn[Equipment].loaded
    return pawn.position, pawn.abilities.value("health"), held, member.team, member.eliminations


def leave(lan, client):
    count = len(lan.server._changes.clients)
    client.close()
    lan.until(lambda: len(lan.server._changes.clients) < count)


def settle(lan):
    lan.step(6)
    lan.until(lambda: all(each.state != "loading" for each in lan.clients))
    lan.step(12)


def test_a_player_who_returns_is_as_they_were_to_all_and_plays_on(lan, scheme):
    lan.serve(scheme=scheme)
    other, *_ = lan.join("Bo")
    client, own, there = lan.join()
    before, hud = mark(lan, there), own.hud.text("HUD.Slot.Equipment")
    leave(lan, client)
    lan.until(lambda: len(other.players) == len(other.world.actors(Pawn)) == 1)
    _, own, there = lan.join()
    lan.step(12)
    assert (looks(there), looks(own)) == (before, before)
    assert (own.hud.text("HUD.Slot.Equipment"), "Marksman" in hud) == (hud, True)
    seen = other.world.actor(there.id)
    assert (seen.name, looks(seen)[:2], looks(seen)[3:]) == ("Ada", before[:2], before[3:])
    own.press("Input.Weapon.Fire")
    own.set_axis("Input.Move", (1, 0))
    lan.step(20)
    assert there.pawn[Equipment].loaded == before[2][1] - 1
    assert there.pawn.position != before[0]


def test_nobody_else_gets_a_player_by_its_name(lan, monkeypatch):
    lan.serve()
    client, _, there = lan.join()
    before = mark(lan, there)
    leave(lan, client)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("GAMEFEATURES_DATA", "another")
        assert looks(lan.join()[2])[1] == 100
    # The identity is no secret, and no token either.
    for token in (there.identity.encode(), bytes.fromhex(there.identity), b""):
        rogue = Rogue(lan).join("Ada", token)
        assert looks(lan.game.world.actor(rogue.id))[1] == 100
    assert looks(lan.join()[2])[1:] == before[1:]


def test_a_silent_connection_makes_way_for_its_player(lan, later):
    game = lan.serve()
    (other, _, bo), (client, _, there) = lan.join("Bo"), lan.join()
    before = mark(lan, there)
    lan.held.append(client)
    rogue = Rogue(lan)
    rogue.get_ready("Ada", token_for("127.0.0.1", "Ada"))
    lan.until(lambda: lan.server._changes.clients[-1].claim, ticks=0)
    assert game.players == [bo, there]
    later(3)
    returned = game.world.actor(rogue.wait_for(m.Snapshot).player)
    assert (game.players, looks(returned)) == ([bo, returned], before)
    assert lan.news[-1] == "Ada is out: Its player has joined again."
    # No snapshot lay between its going and its coming.
    hurt(game.world.scope, returned.pawn, 5)
    lan.step(12)
    assert [looks(each)[1] for each in other.players] == [100, 65]


def test_a_second_window_with_the_same_name_is_a_player_of_its_own(lan):
    game = lan.serve()
    first, _, there = lan.join()
    token = token_for("127.0.0.1", "Ada")
    second = Rogue(lan).join("Ada", token)
    before = mark(lan, game.world.actor(second.id))
    leave(lan, second.connection)
    again = game.world.actor(Rogue(lan).join("Ada", token).id)
    assert (game.players, looks(again), looks(there)[1]) == ([there, again], before, 100)
    assert not first.ended


@pytest.mark.parametrize("away", [0, 3])
def test_a_player_who_left_while_dead_gets_the_next_pawn_when_it_is_due(lan, away):
    game = lan.serve(f"{QUIET}?respawn_seconds=2")
    lan.join("Bo")
    client, _, there = lan.join()
    hurt(game.world.scope, there.pawn, 100)
    due = there.state[Member].respawn_at
    leave(lan, client)
    lan.step(60 * away)
    due, (_, own, there) = max(due, game.world.time), lan.join()
    assert away or (own.pawn, "Back in" in own.hud.text("HUD.Slot.Top")) == (None, True)
    lan.until(lambda: own.pawn)
    assert due <= game.world.time < due + 1
    assert (own.pawn.id, own.state[Member].deaths) == (there.pawn.id, 1)


@pytest.mark.parametrize(("seamless", "dead"), [(False, False), (True, False), (True, True)])
def test_a_player_who_was_away_during_a_travel_is_like_one_who_stayed(lan, seamless, dead):
    game = lan.serve(f"{QUIET}?respawn_seconds=0.5")
    (_, _, stays), (client, _, goes) = lan.join("Bo"), lan.join()
    for there in (stays, goes):
        mark(lan, there)
    for there in (stays, goes) if dead else ():
        hurt(game.world.scope, there.pawn, 100)
    leave(lan, client)
    game.travel(QUIET.replace("warehouse", "courtyard"), seamless=seamless)
    settle(lan)
    _, own, _ = lan.join()
    lan.step(60)
    bo, ada = map(looks, game.players)
    assert (ada[1:3], looks(own)) == (bo[1:3], ada)


def test_a_replay_follows_players_who_return_and_no_file_holds_a_token(lan, caplog):
    caplog.set_level(logging.DEBUG, "gamefeatures")
    game = lan.serve(f"{QUIET}?bots=2")
    record(game, "game.replay", hash_every=5)
    for travel in (None, "seamless", "hard", None):
        client, own, _ = lan.join()
        own.set_axis("Input.Move", (1, 0.5))
        own.press("Input.Weapon.Fire")
        own.press("Input.Grenade")
        lan.step(30)
        leave(lan, client)
        if travel:
            game.travel(f"{QUIET}?bots=2", seamless=travel == "seamless")
        lan.step(10)
    lan.join()
    save(game, "game.save")
    lan.step(10)
    ticks, state = game.ticks, game.state_hash()
    game.close()
    replay = open_replay(lan.engine(), "game.replay")
    replay.advance(ticks=ticks)
    assert (replay.reason, replay.ticks, replay.state_hash()) == ("", ticks, state)
    with zipfile.ZipFile("game.save") as archive:
        written = archive.read("state.msgpack") + Path("game.replay").read_bytes()
    written += (caplog.text + "".join(lan.news)).encode()
    token = token_for("127.0.0.1", "Ada")
    assert (token in written, token.hex()[:16].encode() in written) == (False, False)


def test_a_save_holds_those_who_are_in_and_those_who_are_away(lan):
    game = lan.serve()
    joined = {name: lan.join(name) for name in ("Ada", "Bo", "Cy")}
    before = {name: mark(lan, joined[name][2]) for name in ("Ada", "Bo")}
    hurt(game.world.scope, joined["Cy"][2].pawn, 100)
    leave(lan, joined["Bo"][0])
    for _ in range(2):  # The second save is of a server that nobody has come back to.
        save(game, "game.save")
        game.close()
        game = load(game.engine, "game.save")
    lan.listen(game)
    assert game.players == []
    assert {name: looks(lan.join(name)[1]) for name in ("Bo", "Ada")} == before
    _, own, _ = lan.join("Cy")
    assert (own.pawn, own.state[Member].deaths) == (None, 1)
    lan.until(lambda: own.pawn)


def test_a_token_is_for_one_host_and_one_name():
    here = ["localhost", "LocalHost.", "127.0.0.1", "127.0.0.2", "::1", "::ffff:127.0.0.1"]
    assert len({token_for(host, "Ada") for host in here}) == 1
    others = [("localhost", "Ada"), ("localhost", "Bo"), ("a.test", "Ada"), ("b.test", "Ada")]
    assert len({token_for(*each) for each in others}) == 4


@pytest.mark.parametrize("left", [None, b"", b"cut short"])
def test_windows_that_start_together_agree_on_one_private_secret(left):
    if left is not None:
        SECRET.parent.mkdir()
        SECRET.touch(0o600)
        SECRET.write_bytes(left)
    with ThreadPoolExecutor(8) as pool:
        tokens = set(pool.map(token_for, ["localhost"] * 8, ["Ada"] * 8))
    assert tokens == {token_for("localhost", "Ada")}
    assert os.name == "nt" or SECRET.stat().st_mode & 0o777 == 0o600


def test_a_client_that_cannot_keep_its_secret_is_known_until_it_quits(lan, caplog):
    SECRET.parent.write_text("Not a folder.")
    lan.serve()
    client, _, there = lan.join()
    before = mark(lan, there)
    leave(lan, client)
    assert (looks(lan.join()[2]), "player.secret cannot be kept" in caplog.text) == (before, True)


def test_a_token_that_is_too_long_is_refused(lan):
    lan.serve("")
    rogue = Rogue(lan)
    rogue.get_ready("Ada", bytes(33))
    assert "malformed" in rogue.wait_for(m.Bye).reason
