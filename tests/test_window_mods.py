"""Mods in the window: real wheels, from a real index on loopback, worked by their labels."""

import re
import sys
import threading
import time
import tomllib
import zipfile
from pathlib import Path

import PIL.Image
import pygame
import pytest

from gamefeatures import Engine, LoadState
from gamefeatures.commands import Launch
from gamefeatures_display import Screen
from gamefeatures_display.app import App
from gamefeatures_net import Server

sys.path.append(str(Path(__file__).parent.parent / "plugins/mods/tests"))
from mod_index import Index, locked, wheel

COMET = 'title = "Comet"\nfirst_map = "sky"\nsettings = { stars = 20, moons = 1 }'
PROJECT = 'id = "c"\nfirst_map = "/comet/sky"\nfeatures = ["../game/comet"]\n'
CODE = "import knots\nfrom gamefeatures import Component\nclass Rope(Component):\n    n = knots.N"
ROPES = """requires = ["comet"]
[[actions]]
type = "AddComponents"
to = "gamefeatures:GameState"
components = ["ropes:Rope"]"""
WARNING = "runs as a program does"


def stars(n, more=""):
    return f'requires = ["comet"]\npatches."comet/settings".stars = {n}\n{more}'


class Player:
    """One player's window, with a project and a cache of their own."""

    def __init__(self, name):
        self.home, self.beside = Path(name).absolute(), None
        self.file = self.home / "gamefeatures.toml"
        self.engine = Engine(project=self.file, cache=self.home / "cache", strict=True)
        for feature in ("saves", "mods"):
            self.engine.features.load(feature)
        self.app = App(Launch(self.engine, players=1, seed=1), Screen(self.engine, (320, 240)))
        self.settle()

    @property
    def text(self):
        player = self.app.player
        return " ".join(player.hud.text("HUD.Layer.Menu").split()) if player else "Please wait"

    @property
    def mods(self):
        return [each for each in self.app.features if each != "comet"]

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.text
            if self.beside:
                self.beside.app.game.advance(ticks=1)
            self.app.frame(1 / 60)
            time.sleep(0.02)  # It lets the working thread have the interpreter.
        return self

    def settle(self):
        for _ in range(2):  # What has ended may begin something else.
            self.app.frame(0)
            self.until(self._is_idle)
        return self

    def _is_idle(self):
        return "Please wait" not in self.text and self.app.game.state is not LoadState.LOADING

    def click(self, *labels):
        for label in labels:
            self.app.player.hud.click(label)
            self.settle()
        return self

    def type(self, label, text):
        self.app.player.hud.enter(label, str(text))
        return self

    def escape(self):
        self.app._press("escape")
        return self.settle()

    def pad(self, *buttons):
        for button in buttons:
            for kind in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
                number = getattr(pygame, f"CONTROLLER_BUTTON_{button}")
                pygame.event.post(pygame.Event(kind, button=number, instance_id=0))
            self.settle()
        return self

    def drop(self, *paths):
        for path in paths:
            pygame.event.post(pygame.Event(pygame.DROPFILE, file=str(Path(path).absolute())))
        return self.settle()

    def add_index(self, place):
        return self.type("Address or folder", place).click("Add", "Back")


@pytest.fixture
def player(write, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "none")
    write("comet", COMET, {"maps/sky.toml": ""}, parent="game")
    players = []

    def start(name="ada", project=PROJECT):
        Path(name).mkdir(exist_ok=True)
        if project:
            Path(name, "gamefeatures.toml").write_text(project)
        players.append(Player(name))
        return players[-1]

    yield start
    for each in players:
        each.engine.close()
    pygame.quit()


@pytest.fixture
def index():
    wheel("index", "knots", manifest=None, code="N = 3")
    wheel("index", "ropes", manifest=ROPES, needs=["knots"], code=CODE)
    wheel("index", "more", manifest=stars(30), more="Author: Ada")
    wheel("index", "most", manifest=stars(40))
    with Index("index") as index:
        yield index


def test_one_player_installs_and_hosts_and_another_accepts_the_offer_and_plays(player, index):
    ada = player().click("Mods", "Get mods")
    assert "no index yet" in ada.text
    ada.click("Indexes").add_index(index.url).click("ropes")
    assert all(each in ada.text for each in ("Install knots 1.0 Library", index.url, WARNING))
    assert locked("ada") == {}
    assert WARNING not in ada.click("Install", "more").text
    ada.click("Install", "most", "Install", "Back")
    assert ("1.0 by Ada" in ada.text, ada.text.count("Runs code")) == (True, 1)
    ada.click("Back", "Multiplayer").type("Your address", "0").click("Host")
    assert ada.mods == ["more", "most", "ropes"]
    assert "You are the host" in str(ada.app.message)

    bo = player("bo")
    bo.beside, address = ada, ada.app.game.world[Server].address
    bo.click("Multiplayer").type("Server", address).click("Join")
    assert "more 1.0, most 1.0, ropes 1.0" in bo.text
    assert "on none of your indexes" in bo.click("Get the mods").text
    assert "gamefeatures mods" not in bo.text
    bo.click("Add an index").add_index(index.url).click("Get the mods")
    assert WARNING in bo.text
    bo.click("Install and play").until(lambda: bo.app.game.following and bo.app.game.ticks > 5)
    assert (bo.mods, locked("bo")) == (ada.mods, locked("ada"))
    assert (bo.app.game.world.settings["comet"]["stars"], len(ada.app.game.players)) == (40, 2)

    assert "Mods" not in bo.escape().text
    bo.drop(wheel("files", "moons", manifest=stars(50)))
    assert ("moons" in locked("bo"), bo.mods, bo.app.game.following) == (True, ada.mods, True)
    bo.drop(wheel("files", "most", "2.0", stars(60))).click("Install")
    assert "Restart the game to finish the change of: most" in bo.text

    ada.beside = bo
    ada.drop(wheel("index", "late", manifest=stars(70)))
    bo.until(lambda: "This server has mods that you lack late 1.0" in bo.text)


def test_a_save_gets_its_mods_back_and_updates_and_removals_can_be_undone(player, index):
    ada = player(project=f'{PROJECT}mod_indexes = ["{index.url}"]').click("New game").escape()
    ada.click("Mods", "Get mods").type("Search", "mor").click("Search", "Install", "Back")
    assert "no update" in ada.click("Update all").text
    wheel("index", "more", "2.0", stars(35))
    assert "from 1.0 to 2.0" in ada.click("OK", "Details of More", "Update").text
    assert ada.click("Update").app.game.world.settings["comet"]["stars"] == 35
    assert ada.click("Undo", "Undo").app.game.world.settings["comet"]["stars"] == 30
    ada.click("Back", "Save", 'Save as "Save 1"', "Mods", "Details of More", "Remove", "Remove")
    assert (ada.mods, "No mod" in ada.text) == ([], True)

    reached, may_go_on = threading.Event(), threading.Event()
    index.spoil = lambda data: (reached.set(), may_go_on.wait(30), data)[-1]
    ada.click("Back", "Leave", "Load", "Save 1").app.player.hud.click("Get the mods")
    ada.until(reached.is_set).escape()  # Frames go on while the index is silent.
    may_go_on.set()
    assert ("Missing: more 1.0" in ada.text, locked("ada")) == (True, {})
    ada.click("Get the mods", "Install and play")
    assert (ada.app.at_title, ada.mods, locked("ada")) == (False, ["more"], {"more": "1.0"})


def test_switches_and_order_agree_with_the_commands_and_go_into_a_pack(
    player, write, cli, monkeypatch
):
    for name, manifest in (("more", stars(30)), ("most", stars(40)), ("off", stars(1))):
        write(name, manifest, parent="ada/mods")
    write("top", 'requires = ["most"]\npatches."comet/settings".moons = 2', parent="ada/mods")
    write("extra", 'requires = ["comet"]\npatches."comet/settings".moons = 3', parent="game")
    project = PROJECT.replace('"]', '", "../game/extra"]') + 'mods = "./mods"'
    ada = player(project=project).click("New game").escape().click("Mods", "Off")
    assert "Most wins over More" in ada.text
    assert "Top has to come after Most" in ada.click("Details of Top", "Load earlier").text
    assert "order" not in ada.file.read_text()
    assert "More wins over Most" in ada.click("Details of More", "Load later").text
    assert ada.app.game.world.settings["comet"]["stars"] == 30
    assert ada.click("Load last").mods == ["most", "top", "more"]
    assert ada.click("Load first").mods == ["more", "most", "top"]
    assert ada.click("Load later", "Extra").mods == ["extra", "most", "more", "top"]
    assert ada.engine.open("/comet/sky").features == ada.app.features

    ada.click("Make a pack", "OK")
    bo = player("bo", project).drop("ada/mods.pack")
    for line in ("Install off Install top", "Switched on: Extra", "Loaded last: "):
        assert line in bo.text
    assert "mods import" in cli("mods", "add", "ada/mods.pack", status=2).stderr
    assert bo.click("Install", "New game").mods == ada.mods

    monkeypatch.chdir("ada")
    cli("disable", "extra")
    cli("enable", "off")
    assert {*ada.click("Back", "Leave").mods} == {"more", "most", "off", "top"}


def test_dropped_files_go_in_one_by_one_with_no_project_file(player, write):
    write("plain", 'title = "{plain} %s"', {"items/a.toml": ""}, parent="files")
    with zipfile.ZipFile("lantern-main.zip", "w") as archive:
        archive.writestr("lantern-main/feature.toml", "")
        archive.writestr("lantern-main/__init__.py", "open('ran', 'w').close()")
    Path("notes.txt").touch()
    ada = player(project="").drop("lantern-main.zip", "notes.txt", "files/plain")
    assert (WARNING in ada.text, ada.file.exists()) == (True, False)
    assert "notes.txt is not a mod" in ada.click("Cancel").text
    assert [each.name for each in ada.click("OK").home.glob("mods/*")] == ["plain"]
    ada.drop("lantern-main.zip").click("Install", "Outpost", "Mods")
    assert ("[{plain} %s]" in ada.text, Path("ran").exists()) == (True, False)
    ada.click("Lantern", "Details of Lantern", "Remove", "Remove")
    assert ("Lantern" in ada.text, Path("ada/mods/.removed/lantern-main.zip").exists()) == (
        False,
        True,
    )
    assert "lantern" not in str(tomllib.loads(ada.file.read_text()))


def test_a_typed_path_installs_once_and_a_switch_moves_no_row(player, write):
    skin = write(
        "skin", '[replaces]\n"shooter_core/images/hero_rifle.png" = "a.png"', {"a.png": ""}
    )
    ada = player(project="").click("Outpost", "Mods", "Get mods")
    for _ in range(2):
        ada.type("Path of a mod or a pack", skin).click("Install the file")
        assert "skin" not in ada.text
    assert [each.name for each in ada.home.glob("mods/*")] == ["skin"]
    assert "Skin It is for another game" in ada.click("Back").text
    rows = re.findall(r"\[Details of .*?]", ada.text)
    ada.click("Thorn hedge", "Outpost en français")
    assert (len(rows), re.findall(r"\[Details of .*?]", ada.text)) == (5, rows)


def test_many_mods_are_paged_and_searched_and_bad_ones_say_why(player, write, caplog):
    for number in range(30):
        write(f"mod{number:02}", 'requires = ["comet"]', parent="ada/mods")
    vast = f'title = "{"W" * 9999}"\ndescription = "{"word " * 99999}"\nicon = "i.png"'
    write("a_vast", vast, parent="ada/mods")
    PIL.Image.new("1", (8000, 8000)).save("ada/mods/a_vast/i.png")
    write("a_torn", 'icon = "i.png"', {"i.png": "no picture"}, parent="ada/mods")
    write("needy", 'requires = ["absent"]', parent="ada/mods")
    write("typo", "title = ", parent="ada/mods")
    write("boom", ROPES.replace("ropes:", "boom:"), code="1 / 0", parent="ada/mods")
    ada = player(project=PROJECT + 'mods = "./mods"').click("Mods")
    assert "a_torn" not in ada.pad("DPAD_DOWN", "A").mods
    assert "cannot run code" in ada.pad("DPAD_RIGHT", "A").text
    assert (ada.text.count("[Details of"), len(ada.text) < 2000) == (20, True)
    assert "cannot be drawn" not in caplog.text
    assert "[Mod29]" in ada.click("Next page").text
    assert ada.type("Search", "D2 mo").text.count("[Details of") == 10
    told = ada.click("Back", "New game").text
    assert all(each in told for each in ("3 mods were skipped", "It needs absent,", "ZeroDivision"))
    assert ada.click("Mods", "Problems and clashes").text.count("Skipped: ") == 3
    ada.click("Needy", "Typo", "Back").escape().click("Leave", "Mods", "Problems and clashes")
    assert (ada.text.count("Skipped: "), "ZeroDivision" in ada.text) == (1, True)
    assert ada.click("Boom", "Back", "New game").text == ""
    told = ada.drop(write("late", 'requires = ["absent"]', parent="files")).text
    assert told.startswith("A mod was skipped Late")


def test_a_mod_that_a_save_lacks_is_named_once_with_how_to_switch_it_on(player, write):
    ada, told = player().click("New game"), []
    ada.app._press("f5")
    ada.until(lambda: ada.app.message).escape().click("Leave")
    ada.app.tell = lambda text, good=True: told.append(text)
    ada.drop(write("more", stars(30, 'title = "More stars"'), parent="files"))
    assert "more" not in ada.click("Continue").mods
    ada.app._press("f9")
    assert "more" in ada.settle().escape().click("Mods", "More stars").mods
    assert told == [
        "Installed: More stars",
        'Loaded "Autosave". It was saved without More stars, so that mod is off. '
        "To switch it on, choose Mods in the pause menu.",
        'Loaded "Quick save"',
    ]


@pytest.mark.parametrize("bound", [False, True])
def test_f5_without_saves_is_answered_once_unless_the_game_uses_it(engine, write, player, bound):
    keys = """requires = ["input"]
    tags."Input.Wave" = ""
    [[actions]]
    type = "gamefeatures_input:AddInput"
    buttons = [{ tag = "Input.Wave", keys = ["f5"] }]"""
    enable, told = (str(write("waving", keys)),) * bound, []
    app = App(Launch(engine, "/shooter_tests/pads", players=1, enable=enable), Screen(engine))
    app.tell = lambda text, good=True: told.append(text)
    app.game.wait()
    for _ in range(2):
        app.frame(0)
        app._press("f5")
    assert told == ["This game has no quick save."] * (not bound)
