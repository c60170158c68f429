import shutil
import socket
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import trustme
from lan import PADS, QUIET

from gamefeatures import Actor, FeatureError, GameFeaturesError
from gamefeatures_net import NetError, Server
from shooter_core import Equipment


def test_a_client_is_told_all_that_it_lacks_before_it_spawns(lan, write):
    def mods(parent, version, damage):
        return [
            write("old", f'version = "{version}"', parent=parent),
            write("edited", files={"notes/x.toml": f"damage = {damage}"}, parent=parent),
        ]

    game = lan.serve(enable=[*mods("server", "2.0", 1), write("absent")])
    with pytest.raises(FeatureError) as refusal:
        lan.join(enable=mods("client", "1.0", 2))
    assert str(refusal.value).splitlines()[1:-1] == [
        '  It needs "absent", which is not installed.',
        '  The data files of "edited" 0 differ from those here: notes/x.toml is different.',
        '  It has "old" 2.0, and here it is 1.0.',
    ]
    lan.until(lambda: len(lan.news) == 2)
    assert game.players == []


def test_features_of_one_side_never_block_a_join_and_stay_on_their_side(lan, write):
    manifest = 'side = "server"\nsettings.token = "x"\npatches."shooter_core/rifle".magazine = 7'
    game = lan.serve(f"{QUIET}?token=secret", enable=[write("admin", manifest)])
    client, ada, _ = lan.join(enable=[write("skin", 'side = "client"'), write("extra")])
    assert set(client.features) ^ set(game.features) == {"admin", "skin"}
    assert (
        ada.pawn[Equipment].loaded,
        b"secret" in msgspec.json.encode(game.setup.for_clients()),
    ) == (7, False)


def test_the_servers_settings_win_but_the_clients_keys_are_its_own(lan):
    Path("gamefeatures.toml").write_text('patches."input/keys".rebind."Input.Dash" = ["x"]')
    game = lan.engine(dedicated=True, project=None).open(f"{QUIET}?score_limit=3")
    lan.game, lan.server = game, Server(game, port=0)
    _, ada, _ = lan.join(options="?score_limit=99")
    assert "First to 3" in ada.hud.text("HUD.Slot.Top")
    assert "X  Dash" in ada.hud.text("HUD.Slot.Equipment")


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ({"map": "/tmp/evil.toml"}, "loose file"),
        ({"map": "/a/../../evil"}, "not among the installed maps"),
        ({"patches": (("shooter_core/hero", {"type": "colorsys:Evil"}),)}, "may not patch"),
        ({"patches": (("input/keys", {"rebind": {}}),)}, "may not patch"),
    ],
)
def test_a_setup_cannot_name_code_or_a_path(engine, change, refusal):
    setup = msgspec.structs.replace(engine.open(QUIET).setup, **change)
    imported = set(sys.modules)
    with pytest.raises(GameFeaturesError, match=refusal):
        engine.open(setup=setup)
    assert "colorsys" not in set(sys.modules) - imported


def test_a_full_server_says_so(lan):
    lan.serve(f"{QUIET}?net.max_clients=1")
    lan.join()
    with pytest.raises(NetError, match="The server is full"):
        lan.join("Bo")


def test_a_name_is_one_short_line_of_plain_text(lan):
    lan.serve()
    _, _, there = lan.join("%1b[31m[b]A%0Ada%e2%80%ae" + "x" * 99)
    assert there.name == "[31m[b]A da " + "x" * 12


def test_wss_needs_a_certificate_that_the_client_trusts(lan):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("server.pem")
    lan.serve(certificate="server.pem")
    assert lan.server.address.startswith("wss://")
    with pytest.raises(NetError, match="CERTIFICATE_VERIFY_FAILED"):
        lan.join()
    _, ada, there = lan.join(options="?net.trust=authority.pem")
    ada.press("Input.Weapon.Fire")
    lan.until(lambda: there.pawn[Equipment].loaded < 30)


@pytest.mark.skipif(not shutil.which("openssl"), reason="It needs the openssl command.")
def test_an_authority_that_openssl_makes_by_default_is_trusted(lan):
    Path("names.txt").write_text("subjectAltName=IP:127.0.0.1")
    for line in (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=Friends -keyout ca.key -out ca.pem",
        "req -newkey rsa:2048 -nodes -subj /CN=Server -keyout server.key -out server.csr",
        "x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names.txt"
        " -out server.pem",
    ):
        subprocess.run(["openssl", *line.split()], check=True, capture_output=True)
    lan.serve(certificate="server.pem", key="server.key")
    assert lan.join(options="?net.trust=ca.pem")[1].name == "Ada"
    with pytest.raises(NetError, match="CERTIFICATE_VERIFY_FAILED"):
        lan.join(options="?net.trust=ca.pem", address=f"wss://localhost:{lan.port}")


def test_a_replicated_class_may_name_a_type_that_only_the_checker_imports(lan, write):
    code = f"""
        {"" if sys.version_info >= (3, 14) else "from __future__ import annotations"}
        from dataclasses import dataclass
        from gamefeatures import Component, replicated
        @dataclass
        class Purse(Component):
            coins: tuple[int, ...] = replicated(())
            rate: Decimal | None = None
    """
    adding = 'actions = [{ type = "AddComponents", to = "Pawn", components = ["purse:Purse"] }]'
    purse = write("purse", adding, code=code)
    lan.serve(enable=[purse])
    _, ada, there = lan.join(enable=[purse])
    there.pawn[sys.modules["purse"].Purse].coins = (1, 2)
    lan.until(lambda: ada.pawn[sys.modules["purse"].Purse].coins == (1, 2))


def test_a_library_of_one_sides_feature_stays_on_that_side(lan, write):
    def needing_a_library(side):
        library = write(f"{side}_library", "settings.size = 1")
        return library, write(f"{side}_tool", f'side = "{side}"\nrequires = ["{side}_library"]')

    engines = {"server": lan.engine(dedicated=True), "client": lan.engine()}
    for side, engine in engines.items():
        for folder in needing_a_library(side):
            engine.features.register(folder)
    game = lan.serve(enable=["server_tool"], engine=engines["server"])
    client, *_ = lan.join(
        "Ada", "?client_library.size=2", ["client_tool"], engine=engines["client"]
    )
    assert {*game.features} - {*client.features} == {"server_library", "server_tool"}
    assert {"client_library", "client_tool"} <= {*client.features} - {*game.features}
    assert client.world.settings["client_library"]["size"] == 2


def test_a_change_of_feature_or_experience_reaches_every_client(lan):
    game = lan.serve()
    clients = [lan.join(name) for name in ("Ada", "Bo")]
    pawns = [own.pawn for _, own, _ in clients]
    game.set_experience("control_points", enable=["parry"], disable=["shooter_grenades"])
    lan.until(lambda: all("A\n" in own.hud.text("HUD.Slot.Top") for _, own, _ in clients))
    for (client, own, _), pawn in zip(clients, pawns, strict=True):
        assert (client.features, client.experience, own.pawn) == (
            game.features,
            game.experience,
            pawn,
        )
        assert "Grenade" not in own.hud.text("HUD.Slot.Equipment")
        with pytest.raises(GameFeaturesError, match="Only the server"):
            client.set_experience("elimination")
    game.set_experience("gamefeatures/empty")
    lan.until(lambda: all(own.pawn and own.pawn.components == [] for _, own, _ in clients))


@pytest.mark.parametrize("seamless", [False, True])
def test_clients_follow_the_servers_travel(lan, seamless):
    class Flag(Actor):
        replicated = True

    game = lan.serve()
    client, ada, there = lan.join()
    flag = game.world.spawn(game.world.scope, Flag)
    for actor in (flag, there.pawn):
        actor.keep(game.world.scope)
    lan.step(6)
    before = ada.pawn, client.world.actor(flag.id)
    game.travel("/keycards/vault", seamless=seamless)
    lan.until(
        lambda: client.map == "/keycards/vault" and client.local_player and client.local_player.pawn
    )
    now = client.local_player
    assert (now.name, now is ada) == ("Ada", seamless)
    assert ((now.pawn, client.world.actor(flag.id)) == before) == seamless
    now.set_axis("Input.Move", (1, 0))
    lan.until(lambda: game.players[0].pawn.position[0] > 200)
    assert lan.news == ["Ada joined."]


def test_one_who_joins_on_the_transition_map_ends_on_the_new_one(lan):
    game = lan.serve()
    game.travel(
        "/keycards/vault", seamless=True, transition="/shooter_tests/pads", transition_seconds=1
    )
    client, *_ = lan.join()
    lan.until(
        lambda: client.map == "/keycards/vault" and client.local_player and client.local_player.pawn
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda game: game.travel("/keycards/vault"),
        lambda game: game.travel("/keycards/vault", seamless=True),
        lambda game: game.set_experience(enable=["parry"]),
    ],
    ids=["hard", "seamless", "experience"],
)
def test_one_who_is_still_opening_when_the_server_changes_follows_it(lan, change):
    game = lan.serve(PADS)
    client = lan.engine().open(lan.server.address, wait=False)
    while not client.waiting_for.startswith("joining"):
        client.advance(ticks=0)
    lan.until(lambda: lan.news)
    change(game)
    lan.step()
    lan.clients.append(client)
    lan.until(lambda: client.error or client.local_player)
    assert (client.error, client.map, client.features) == (None, game.map, game.features)


def test_a_client_stays_through_any_number_of_hard_travels(lan):
    game = lan.serve("")
    client, *_ = lan.join()
    for _ in range(10):
        world = client.world
        game.travel("")
        lan.until(lambda: client.ended or (client.world is not world and game.players), ticks=0)  # noqa: B023
        client.advance(ticks=2)  # It sends input before it knows its new player.
        lan.step(3)
    assert (client.reason, lan.news) == ("", ["Ada joined."])


def test_a_client_whose_own_travel_fails_still_makes_the_servers(lan):
    game = lan.serve(PADS)
    client, *_ = lan.join()
    game.travel("/keycards/vault")
    lan.until(lambda: client.state == "loading")
    with pytest.raises(GameFeaturesError, match="not among the installed maps"):
        client.travel("/nowhere")
    lan.until(lambda: client.map == "/keycards/vault" and client.local_player)


def test_a_player_who_is_sent_away_goes_though_the_server_travels(lan):
    game = lan.serve(PADS)
    client, _, there = lan.join()
    lan.server.send(there, "/keycards/vault")
    game.travel(PADS)
    lan.until(lambda: not client.online)
    assert client.map == "/keycards/vault"


def test_a_player_who_is_put_out_is_told_why(lan):
    game = lan.serve(PADS)
    client, _, there = lan.join()
    lan.server.drop(there, "No camping.")
    lan.until(lambda: client.ended)
    assert (client.reason, game.players) == ("The server dropped us: No camping.", [])


def test_a_server_that_faults_ends_its_game_and_does_not_hang(lan):
    game = lan.engine().open()
    server = Server(game, port=0, news=lambda line: 1 / 0)
    client = lan.engine().open(server.address, wait=False)
    lan.game = client
    lan.until(lambda: game.advance(ticks=0) or game.ended)
    game.close()
    lan.until(lambda: client.error)
    assert "refused: The server failed: ZeroDivisionError" in str(client.error)


def test_a_client_leaves_for_its_own_map(lan):
    game = lan.serve()
    client, *_ = lan.join()
    with pytest.raises(GameFeaturesError, match="Only the server can start seamless"):
        client.travel("/keycards/vault", seamless=True)
    with pytest.raises(GameFeaturesError, match="not among the installed maps"):
        client.travel("/nowhere")
    lan.step(6)
    assert (client.online, len(game.players)) == (True, 1)
    client.travel("/keycards/vault")
    assert (client.world.authority, client.online, client.local_player.pawn.name) == (
        True,
        False,
        "Ada",
    )
    lan.until(lambda: not game.players)


def test_a_client_moves_to_another_server_and_a_relative_url_rejoins(lan):
    first, first_server = lan.serve(), lan.server
    client, *_ = lan.join()
    lan.clients.append(first)
    second = lan.serve("/keycards/vault")
    request = client.travel(lan.server.address, wait=False)
    lan.until(lambda: request.done and not first.players)
    assert (client.map, [each.name for each in second.players]) == ("/keycards/vault", ["Ada"])
    request = client.travel("/shooter_maps/courtyard", kind="relative", wait=False)
    lan.until(lambda: request.done and len(second.players) == 1)
    assert (request.error, client.map, client.online) == (None, "/keycards/vault", True)
    with pytest.raises(GameFeaturesError, match="may not name a host"):
        second.travel(first_server.address)


def test_both_part_and_go_their_own_ways(lan):
    game = lan.serve()
    (sent, _, ada), (told, *_) = lan.join(), lan.join("Bo")
    game.world[Server].send(ada, "/keycards/vault?listen=0")
    lan.until(lambda: sent.map == "/keycards/vault")
    lan.server.close("Good night.")
    game.travel("/shooter_maps/courtyard")
    lan.until(lambda: told.ended)
    assert (sent.online, game.online, told.success, told.reason) == (
        False,
        False,
        True,
        "Good night.",
    )


def test_listen_hosts_from_a_playing_client(lan):
    lan.game = host = lan.engine().open(f"{QUIET}?listen=0")
    own = host.add_player("Host")
    client, _, there = lan.join(address=host.world[Server].address)
    assert host.world[Server].address.startswith("127.0.0.1:")
    assert [each.name for each in client.players] == ["Host", "Ada"]
    assert (bool(own.hud.text("HUD.Slot.Top")), there.hud.text("HUD.Slot.Top")) == (True, "")


def test_what_cannot_be_served_or_reached_says_why(lan):
    lan.serve()
    taken = lan.port
    with pytest.raises(NetError, match=f"Cannot listen on 127.0.0.1:{taken}"):
        Server(lan.engine().open(), port=taken)
    with pytest.raises(NetError, match=r"absent\.pem is no PEM certificate"):
        lan.engine().open(f"wss://{lan.server.address}?net.trust=absent.pem")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"127.0.0.1:{mute.getsockname()[1]}"
        with pytest.raises(NetError, match=r"has not answered for 0\.2 s"):
            lan.engine().open(f"{address}?net.timeout=0.2")


def test_another_plugin_can_bring_a_transport(lan, write):
    code = """
        from gamefeatures import hookimpl
        from gamefeatures_net.transports.websocket import WebSockets

        @hookimpl
        def gamefeatures_transport(scheme):
            return WebSockets(secure=False) if scheme == "pigeon" else None
    """
    mod = write(
        "pigeons",
        'hooks = "pigeons"\nrequires = ["net"]\nprovides.transports = ["pigeon"]',
        code=code,
    )
    Path("gamefeatures.toml").write_text(f"features = [{Path(mod).as_posix()!r}]")
    lan.serve(scheme="pigeon")
    assert (lan.server.address[:9], lan.join()[2].name) == ("pigeon://", "Ada")
