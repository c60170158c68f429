"""The window, driven by key and mouse events: from an X server where there is one, and from SDL."""

import contextlib
import math
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pygame
import pytest
from processes import PATIENT, result, starter

from gamefeatures import Engine
from gamefeatures.commands import Launch
from gamefeatures_display import Screen
from gamefeatures_display.app import App
from gamefeatures_display.drawing.theme import palette
from gamefeatures_net import Server
from gamefeatures_topdown import Collider
from shooter_core import Equipment

QUIET = "/shooter_maps/warehouse?bots=0?warm_up_seconds=0"
AMBER = (255, 194, 75)
ROOM = """<map orientation="orthogonal" width="1" height="1" tilewidth="32" tileheight="32">
<tileset firstgid="1" source="tiles.tsx"/>
<layer name="floor" width="1" height="1"><data encoding="csv">1</data></layer>
<objectgroup name="things"><object id="1" template="post.tx" x="96" y="0"/></objectgroup></map>"""
POST = '<template><object type="Wall" width="{}" height="32"/></template>'
TILES = """<tileset name="tiles" tilewidth="32" tileheight="32" tilecount="1" columns="1">
<image source="tiles.png" width="32" height="32"/></tileset>"""


class Hands:
    """Works the window through SDL's own queue of events."""

    def __init__(self, app, screen):
        self.app, self.screen = app, screen

    def key(self, name, down):
        kind = pygame.KEYDOWN if down else pygame.KEYUP
        pygame.event.post(pygame.Event(kind, key=pygame.key.key_code(name.lower())))

    def point(self, x, y):
        self.at = x, y
        pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=(x, y), rel=(1, 1)))

    def button(self, down):
        kind = pygame.MOUSEBUTTONDOWN if down else pygame.MOUSEBUTTONUP
        pygame.event.post(pygame.Event(kind, pos=self.at, button=1))

    def write(self, text):
        pygame.event.post(pygame.Event(pygame.TEXTINPUT, text=text))

    @property
    def player(self):
        return next((each for each in self.app.game.players if not each.bot), None)

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            self.app.frame(1 / 60)
            time.sleep(0.03 if self.app.game.waiting_for else 0)
        self.app.frame(1 / 60)

    def tap(self, name):
        self.key(name, True)
        self.key(name, False)

    def buttons(self):
        return {button.label: rect for rect, button in reversed(self.screen._buttons.shown)}

    def click(self, label):
        self.until(lambda: label in self.buttons())
        self.point(*self.buttons()[label].center)
        self.button(True)
        self.button(False)


class XHands(Hands):
    """Works the window from outside, through the X server."""

    def do(self, *command):
        subprocess.run(["xdotool", *map(str, command)], check=True, timeout=20)

    def key(self, name, down):
        self.do("keydown" if down else "keyup", name)

    def point(self, x, y):
        self.do("mousemove", x, y)

    def button(self, down):
        self.do("mousedown" if down else "mouseup", 1)


@pytest.fixture
def x_server(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x720x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()


@pytest.fixture
def window(request, engine, monkeypatch):
    real = getattr(request, "param", "") == "x11"
    if real:
        request.getfixturevalue("x_server")
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11" if real else "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    with Screen(engine) as screen:

        def window(url="", enable=(), **options):
            app = App(
                Launch(engine, url, players=1, seed=1, enable=enable, options=options), screen
            )
            request.addfinalizer(app.stop_watching)
            hands = (XHands if real else Hands)(app, screen)
            hands.until(lambda: hands.player)
            return hands

        yield window


def amber_in_the_corner(screen):
    corner = screen.surface.subsurface(1170, 520, 100, 100)
    return pygame.mask.from_threshold(corner, AMBER, (12, 12, 12)).count()


@pytest.mark.parametrize("window", ["x11"], indirect=True)
def test_from_the_menu_into_a_match_and_grenades_off(window):
    hands = window()
    hands.click("Skirmish")
    hands.click("New game")
    hands.until(lambda: "Start" in hands.buttons())
    hands.player.hud.enter("Bots", 1)
    hands.click("Start")
    hands.until(lambda: hands.app.game.map == "/shooter_maps/warehouse" and hands.player)
    game, player = hands.app.game, hands.player
    pawn, (x, _) = player.pawn, player.pawn.position
    assert len(game.players) == 2
    pawn.abilities.apply(game.world.scope, "shooter_core/protection", amounts={"seconds": 999})
    hands.key("a", True)
    hands.until(lambda: pawn.position[0] < x - 10)
    hands.key("a", False)
    hands.point(600, 100)
    hands.button(True)
    hands.until(lambda: pawn[Equipment].loaded < 28)
    hands.button(False)
    hands.until(lambda: not player.holds("Input.Weapon.Fire"))
    hands.tap("r")
    hands.until(lambda: pawn[Equipment].loaded == 30)
    assert "Grenade" in player.hud.text("HUD.Slot.Equipment")
    with_grenade = amber_in_the_corner(hands.screen)

    hands.tap("Escape")
    hands.click("Mods")
    hands.click("Grenades")
    paused_at = game.ticks
    hands.until(lambda: "shooter_grenades" not in game.features)
    assert (game.ticks, "Grenade" in player.hud.text("HUD.Slot.Equipment")) == (paused_at, False)
    hands.tap("Escape")
    for label in ("Options", "Keys", "W"):
        hands.click(label)
    hands.until(lambda: not hands.buttons())
    hands.tap("Return")
    hands.until(lambda: "Enter" in hands.buttons())
    hands.tap("Escape")
    hands.tap("Escape")
    hands.click("Resume")
    hands.until(lambda: game.ticks > paused_at + 5)
    assert amber_in_the_corner(hands.screen) < with_grenade / 2
    hands.key("Return", True)
    hands.until(lambda: player.axis("Input.Move") == (0, -1))
    assert (player.pawn, pawn[Equipment].loaded, game.world.faults) == (pawn, 30, [])


@pytest.mark.parametrize("window", ["x11"], indirect=True)
def test_keys_go_by_position_and_hints_by_label_as_the_layout_changes(window):
    def hints():
        return hands.player.hud.text("HUD.Slot.Abilities")

    hands = window(QUIET, enable=("parry",))
    hands.do("mousemove", 600, 300, "key", "shift")  # The first key makes X reset the layout.
    for layout, parry in (("fr", "A"), ("ru", "Й"), ("us -variant dvorak", "Quote")):
        subprocess.run(["setxkbmap", *layout.split()], check=True, timeout=20)
        hands.until(lambda: f"{parry}  Parry" in hints())  # noqa: B023
        # X numbers the keys that a US keyboard calls W and A 25 and 38.
        hands.do("keydown", 25, "keydown", 38)
        hands.until(lambda: hands.player.axis("Input.Move") == (-1, -1))
        hands.do("keyup", 25, "keyup", 38)
        hands.until(lambda: hands.player.axis("Input.Move") == (0, 0))
        assert not hands.player.holds("Input.Parry")


@pytest.mark.parametrize("window", ["x11"], indirect=True)
def test_text_input_is_on_only_in_a_text_field(window):
    def types():
        hands.tap("x")
        events = []
        while not any(each.type == pygame.KEYUP for each in events):
            events.append(pygame.event.wait(20_000))
            assert events[-1].type != pygame.NOEVENT
        return any(each.type == pygame.TEXTINPUT for each in events)

    hands = window(enable=("parry",))
    hands.point(5, 5)
    assert not types()
    hands.click("Multiplayer")
    hands.click("Your name")
    hands.until(lambda: hands.screen._window._takes_text)
    assert types()
    hands.click("Back")
    hands.until(lambda: "Quit" in hands.buttons())
    assert not types()


def test_f11_fills_the_screen_and_goes_back(window):
    hands = window()
    pygame.display.set_mode((700, 500), pygame.RESIZABLE)
    for size in (pygame.display.get_desktop_sizes()[0], (700, 500)):
        hands.tap("f11")
        hands.app.frame(0)
        assert hands.screen.surface.size == size
        assert hands.app.recall("fullscreen", False) == (size != (700, 500))


def test_a_failed_load_shows_the_cause_and_returns_to_the_menu(window):
    hands = window("/shooter_maps/warehose")
    assert 'Did you mean "shooter_maps/warehouse"?' in hands.player.hud.text("HUD.Layer.Modal")
    hands.tap("Return")
    hands.until(lambda: "New game" in hands.buttons())
    assert hands.app.game.experience == "display/menu"


def test_the_loading_screen_draws_while_a_feature_is_slow_to_import(
    engine, write, kit, monkeypatch
):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    code = "import time, kit\nwhile kit.armed: time.sleep(0.01)"
    slow = write("slow", 'hooks = "slow"', code=code)
    with Screen(engine) as screen:
        hands = Hands(App(Launch(engine, QUIET, players=1, enable=(slow,)), screen), screen)
        hands.until(lambda: hands.app.game.waiting_for == "loading slow")
        bar = pygame.mask.from_threshold(screen.surface, AMBER, (8, 8, 8)).get_bounding_rects()
        kit.armed = False
        hands.until(lambda: hands.player)
    assert 0 < bar[0].width < 420


def test_a_gamepad_works_the_menu_and_the_hero(window):
    def press(button):
        for kind in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            pygame.event.post(pygame.Event(kind, button=button))

    hands = window(enable=("parry",))
    for label in ("New game", "Start"):
        hands.until(lambda: label in hands.buttons())  # noqa: B023
        if label == "New game":
            press(pygame.CONTROLLER_BUTTON_DPAD_DOWN)
            press(pygame.CONTROLLER_BUTTON_DPAD_UP)
        press(pygame.CONTROLLER_BUTTON_A)
    hands.until(lambda: hands.app.game.map and hands.player)
    for axis, value in (
        (pygame.CONTROLLER_AXIS_LEFTY, 32767),
        (pygame.CONTROLLER_AXIS_TRIGGERRIGHT, 30000),
    ):
        pygame.event.post(pygame.Event(pygame.CONTROLLERAXISMOTION, axis=axis, value=value))
    hands.until(lambda: hands.player.pawn[Equipment].loaded < 30)
    assert hands.player.axis("Input.Move") == (0, 1)
    pygame.event.post(pygame.Event(pygame.CONTROLLERDEVICEREMOVED, instance_id=0))
    hands.until(lambda: hands.player.axis("Input.Move") == (0, 0))


def test_the_overlay_shows_features_tags_levels_and_time(window):
    hands = window("/shooter_maps/outskirts?bots=0")
    hands.tap("f3")
    hands.until(lambda: hands.app.game.ticks > 40)
    text = hands.player.hud.text("HUD.Slot.TopLeft")
    for word in (
        "shooter_dash",
        "Weapon.Rifle",
        "ThrowGrenade",
        "protection",
        "district_3_3: visible",
        "ms a tick",
    ):
        assert word in text
    hands.tap("f3")
    hands.until(lambda: not hands.player.hud.text("HUD.Slot.TopLeft"))


def test_a_match_that_ends_returns_to_the_menu(window):
    hands = window(QUIET)
    hands.app.game.end()
    hands.until(lambda: hands.app.game.experience == "display/menu" and hands.player)
    assert "New game" in hands.buttons()


@pytest.mark.skipif(os.name != "posix" or os.uname().sysname != "Linux", reason="has a screen")
def test_with_no_screen_play_says_so_and_plays_as_text(cli, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    done = cli("play", "--seconds", 2, "--json")
    assert done.stderr.startswith("There is no screen")
    assert re.search(r"2 s  wave: \d  towers: [1-9]", done.stderr)
    assert done.json["map"] == "/outpost/meadow"


def test_play_counts_ticks_like_run_and_needs_no_sound_device(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "none")
    arguments = "/shooter_maps/courtyard?warm_up_seconds=0", "--seconds", 0.2, "--seed", 5, "--json"
    played = cli("play", *arguments, "--screenshot", "shot.png")
    assert (played.json, played.stderr) == (cli("run", *arguments).json, "")
    assert pygame.image.load(tmp_path / "shot.png").size == (1280, 720)
    assert "not among the installed maps" in cli("play", "nowhere", "--seconds", 1, status=2).stderr


def test_a_screenshot_that_cannot_be_written_leaves_the_old_one(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    (tmp_path / "shot.bmp").write_text("BM precious")
    done = cli("play", "--seconds", 0, "--screenshot", "shot.bmp", disk=10_000, status=2)
    assert "shot.bmp cannot be written" in done.stderr
    assert [each.read_text() for each in tmp_path.iterdir()] == ["BM precious"]


def test_a_screenshot_replaces_only_a_picture_that_is_no_part_of_the_game(cli, write, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    Path("room.tmx").write_text(ROOM)
    Path("post.tx").write_text(POST.format(32))
    Path("tiles.tsx").write_text(TILES)
    Path("notes.png").write_text("My notes")
    play = "play", "room.tmx", "--enable", write("art"), "--seconds", 0, "--screenshot"
    for name in ("tiles.png", "mods/art/unseen.png", "older.png"):
        pygame.image.save(pygame.Surface((32, 32)), name)
    for name, why in [
        ("notes.png", "is not a .png picture"),
        ("tiles.png", "is being read"),
        ("mods/art/unseen.png", 'is a file of "art"'),
    ]:
        before = Path(name).read_bytes()
        assert why in cli(*play, name, status=2).stderr
        assert Path(name).read_bytes() == before
    cli(*play, "older.png")
    assert pygame.image.load("older.png").size == (1280, 720)


def go_online(hands, button, address, password=""):
    if "Multiplayer" in hands.buttons():
        hands.click("Multiplayer")
    hands.until(lambda: button in hands.buttons())
    hands.player.hud.enter("Your name", "Ada")
    hands.player.hud.enter("Password, if any", password)
    hands.player.hud.enter("Server" if button == "Join" else "Your address", address)
    hands.click(button)


def test_a_password_is_masked_and_never_shown_or_remembered(window, caplog):
    def shown():
        return "".join(map(hands.player.hud.text, ("HUD.Layer.Menu", "HUD.Layer.Modal")))

    hands = window(enable=("parry",))
    go_online(hands, "Join", "myserver")
    hands.until(lambda: "name and port" in shown())
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        go_online(hands, "Join", f"{address}?password=sesame", "sesame #2")
        assert ("•" * 9 in shown(), "sesame" in shown()) == (True, False)
        hands.until(lambda: hands.player and "You could not join" in shown())
    assert "Check the address" in shown()
    stored = Path("data/games/shooter_maps/choices.toml").read_text()
    assert "sesame" not in shown() + caplog.text + stored
    hands.click("OK")
    hands.until(lambda: f"[Server: {address}]" in shown())
    assert ("Ada" in shown(), "•" in shown()) == (True, False)


def test_the_menu_hosts_a_game_with_an_unrecorded_password_that_does_not_pause(window, engine):
    def join(options):
        with Engine() as other:
            client = other.open(game.world[Server].address + options, wait=False)
            hands.until(lambda: other.poll() or client.error or client.experience)
            return "password" in str(client.error)

    engine.features.load("batch")
    hands = window(enable=("parry",), record=iter([Path("game.replay")]), hash_every=1, watch=True)
    go_online(hands, "Host", "0", "sesame #2")
    hands.until(lambda: "Start" in hands.buttons())
    hands.player.hud.enter("Bots", 0)
    hands.click("Start")
    hands.until(lambda: hands.app.game.online and hands.player)
    game, player = hands.app.game, hands.player
    hands.tap("Escape")
    assert (join(""), join("?password=sesame%20%232"), player.name) == (True, False, "Ada")
    assert game.world.settings["shooter_core"]["rematch"]
    ticks = game.ticks
    hands.click("Workbench")
    hands.click("/shooter_maps/courtyard")
    hands.until(lambda: game.map == "/shooter_maps/courtyard")
    assert (game.online, game.ticks > ticks, hands.player) == (True, True, player)
    assert not any(b"sesame" in each.read_bytes() for each in Path().rglob("*.*"))


def test_the_menu_joins_and_returns_with_the_reason_when_the_server_vanishes(window):
    command = [sys.executable, "-m", "gamefeatures", "serve", QUIET, "--port", "0"]
    command += ["--password", "sesame #2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            hands, address = window(enable=("parry",)), server.stderr.readline().split()[-1]
            go_online(hands, "Join", address, "sesame #2")
            hands.until(lambda: hands.app.game.online and hands.player and hands.player.pawn)
            assert (
                hands.player.name,
                "30 / 60" in hands.player.hud.text("HUD.Slot.Equipment"),
            ) == ("Ada", True)
        finally:
            server.kill()
    hands.until(lambda: hands.app.game.experience == "display/menu" and hands.player)
    assert f"{address} is gone" in hands.player.hud.text("HUD.Layer.Modal")


SIGN = "from gamefeatures import Widget\nclass Sign(Widget):\n    def view(self): return 'one'"
SHOW_SIGN = """
    actions = [{ type = "AddWidgets", widgets = [{ type = "sign:Sign", slot = "HUD.Slot.Right" }] }]
"""


def test_watch_reloads_what_is_saved_and_shows_what_is_broken(window, write):
    hands = window(QUIET, (write("sign", SHOW_SIGN, code=SIGN),), watch=True)
    hud, code, words = hands.player.hud, Path("mods/sign/__init__.py"), Path("mods/sign/words.py")
    code.write_text(SIGN.replace("one", "two"))
    hands.until(lambda: hud.text("HUD.Slot.Right") == "two")
    words.write_text("WORD = 'three")
    code.write_text("from .words import WORD\n" + SIGN.replace("'one'", "WORD"))
    hands.until(lambda: "SyntaxError" in str(hands.app.reload_error))
    hands.tap("Escape")
    hands.until(lambda: "Resume" in hands.buttons() and not hands.app.message)
    undimmed = pygame.Color(palette.warning), (30, 30, 30)
    hands.until(lambda: pygame.mask.from_threshold(hands.screen.surface, *undimmed).count())
    assert hud.text("HUD.Slot.Right") == "two"
    words.write_text("WORD = 'three'")
    hands.until(lambda: hud.text("HUD.Slot.Right") == "three")
    assert not hands.app.reload_error


def test_watch_restarts_nothing_for_a_file_that_the_game_does_not_read(window, write):
    files = {"README.md": "", "tools/bake.py": "", "effects/damp.toml": "duration = 1"}
    hands = window(QUIET, (write("sign", SHOW_SIGN, code=SIGN, files=files),), watch=True)
    hud = hands.player.hud
    (sign,) = hud.widgets("HUD.Slot.Right")
    strays = "#feature.toml#", "__init__.py~", "effects/.#damp.toml", "effects/damp.toml.swp"
    for name in ("README.md", "tools/bake.py", *strays):
        Path("mods/sign", name).write_text("# Saved")
    Path("mods/sign/effects/new.toml").write_text("duration = 2")
    hands.until(lambda: "Reloaded sign" in str(hands.app.message))
    assert hands.player.world.data("sign/new").duration == 2
    assert hud.widgets("HUD.Slot.Right")[0] is sign


def test_watch_shows_a_features_picture_anew(window, write):
    def paint(colour):
        (picture := pygame.Surface((64, 64))).fill(colour)
        pygame.image.save(picture, "mods/sign/logo.png")

    def shows(colour):
        return pygame.mask.from_threshold(hands.screen.surface, colour, (1, 1, 1)).count() > 500

    code = "from gamefeatures import Image\n" + SIGN.replace("'one'", "Image('sign/logo.png')")
    sign = write("sign", SHOW_SIGN, code=code)
    paint((1, 254, 3))
    hands = window(QUIET, (sign,), watch=True)
    hands.until(lambda: shows((1, 254, 3)))
    paint((254, 1, 253))
    hands.until(lambda: shows((254, 1, 253)))
    assert not shows((1, 254, 3))


@pytest.mark.parametrize("opened", ["room.tmx", "all.world"])
def test_watch_follows_all_that_a_loose_map_is_made_of(window, opened):
    def paint(colour):
        (picture := pygame.Surface((32, 32))).fill(colour)
        pygame.image.save(picture, f"land/{colour}.png")

    def shows(colour):
        return math.dist(hands.screen.surface.get_at((640, 360)), pygame.Color(colour)) < 20

    def walls():
        return [each.position[0] for each in hands.app.game.world.actors() if each.get(Collider)]

    Path("land").mkdir()
    maps = '[{"fileName": "room.tmx", "x": 0, "y": 0, "width": 320, "height": 320}]'
    Path("land/all.world").write_text(f'{{"type": "world", "maps": {maps}}}')
    Path("land/room.tmx").write_text(ROOM)
    Path("land/post.tx").write_text(POST.format(32))
    Path("land/tiles.tsx").write_text(TILES.replace("tiles.png", "red.png"))
    for colour in ("red", "green", "blue"):
        paint(colour)
    hands = window(f"land/{opened}", watch=True)
    hands.until(lambda: shows("red") and walls() == [112])
    Path("land/post.tx").write_text(POST.format(64))
    hands.until(lambda: walls() == [128])
    Path("land/room.tmx").write_text(ROOM.replace('x="96"', 'x="196"'))
    hands.until(lambda: walls() == [228])
    Path("land/tiles.tsx").write_text(TILES.replace("tiles.png", "green.png"))
    hands.until(lambda: shows("green"))
    Path("land/blue.png").replace("land/green.png")
    hands.until(lambda: shows("blue"))


def test_watch_on_a_listen_server_reaches_a_client_in_another_process(window, write, tmp_path):
    code = """
        from dataclasses import dataclass
        from gamefeatures import WorldAction
        @dataclass
        class Sees:
            what: str
        class Tell(WorldAction):
            def add_to_world(self, world, scope):
                def tell():
                    if not world.authority and world.game.local_player:
                        names = [each.name for each in world.actors() if each.level]
                        world.game.local_player.send(Sees(" ".join(["%s", *names])))
                def hear(player, sees):
                    player.state.name = sees.what
                world.every(scope, 0.1, tell)
                world.on_command(scope, Sees, hear)
    """

    def until_it_sees(what):
        hands.until(lambda: time.sleep(0.01) or game.players[-1].state.name == what)

    manifest = 'actions = [{ type = "spy:Tell" }]'
    Path("room.toml").write_text('actors = [{ name = "rug" }]')
    spy = write("spy", manifest, code=code % "old")
    hands = window(f"room.toml?listen=0{PATIENT}", (spy,), watch=True)
    game = hands.app.game
    with contextlib.contextmanager(starter)(tmp_path) as start:
        url = f"{game.world[Server].address}{PATIENT}?net.maps=room.toml"
        client = start("run", url, "--enable", spy)
        until_it_sees("old rug")
        write("spy", manifest, code=code % "newer")
        until_it_sees("newer rug")
        Path("room.toml").write_text('actors = [{ name = "table" }]')
        until_it_sees("newer table")
        game.world[Server].close()
        assert (result(client)["map"], game.world.faults) == ("room.toml", [])


def test_watch_follows_the_project_file(window):
    Path("gamefeatures.toml").touch()
    hands = window(QUIET, watch=True)
    Path("gamefeatures.toml").write_text("[settings.shooter_core]\nscore_limit = 3")
    hands.until(lambda: hands.app.game.world.settings["shooter_core"]["score_limit"] == 3)
