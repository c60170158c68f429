"""A game's face and its menus, worked by their labels in a window that nobody sees."""

import re
import time
import tomllib
from pathlib import Path

import pygame
import pytest

from gamefeatures import Button, Column, Engine, Widget, hookimpl
from gamefeatures.commands import Host, Launch
from gamefeatures.state import capture_game
from gamefeatures_display import Screen
from gamefeatures_display.app import App
from gamefeatures_display.drawing.runs import runs_of
from gamefeatures_display.menus.events import Quit
from gamefeatures_input import Keys

COMET = """
    title = "Comet"
    description = "Catch the stars."
    first_map = "sky"
    requires = ["input"]
    colours.accent = "#10e020"
    settings = { stars = 20, hard = false, seed_word = "", secret = 1 }
    limits.stars = { min = 1, max = 50 }
    offers = { stars = "Stars", hard = "Hard", seed_word = "Word" }
    tags = { "Input.Jump" = "Jump high.", "Input.Move" = "Fly." }
    [[actions]]
    type = "gamefeatures_input:AddInput"
    buttons = [{ tag = "Input.Jump", keys = ["space", "pad_a"] }]
    axes = [
        { tag = "Input.Move", keys = ["d"] },
        { tag = "Input.Move", keys = ["a"], modifiers = ["negate"] },
        { tag = "Input.Move", keys = ["pad_left_stick"] },
    ]
"""
MAPS = {"maps/sky.toml": 'title = "Night sky"', "maps/sea.toml": 'title = "Open sea"'}
PROJECT = 'id = "c0met"\nfirst_map = "/comet/sky"\nfeatures = ["mods/comet"]'
OPTIONS, CHOICES = Path("data/options.toml"), Path("data/games/c0met/choices.toml")


class Session:
    """One run of `play`."""

    def __init__(self, engine, screen, url, **launch):
        self.screen, self.app = (
            screen,
            App(Launch(engine, url, players=1, seed=1, **launch), screen),
        )
        self.settle()

    def settle(self):
        self.app.frame(0)
        self.app.game.wait()
        self.app.frame(0)

    @property
    def hud(self):
        return self.app.game.local_player.hud

    @property
    def text(self):
        return self.hud.text("HUD.Layer.Menu")

    @property
    def buttons(self):
        return re.findall(r"\[(.*?)\]", self.text)

    def click(self, *labels):
        for label in labels:
            self.hud.click(label)
            self.settle()
        return self

    def press(self, *keys):
        for key in keys:
            self.app._press(key)
            self.settle()
        return self


@pytest.fixture
def play(request, engine, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "none")
    for name in ("saves", "translation"):
        engine.features.load(name)
    with Screen(engine, (320, 240)) as screen:

        def play(url="", engine=engine, **launch):
            session = Session(engine, screen, url, **launch)
            request.addfinalizer(session.app.stop_watching)
            return session

        yield play


@pytest.fixture
def comet(write, engine):
    """The project's own game."""
    write("comet", COMET, MAPS)
    Path("gamefeatures.toml").write_text(PROJECT)
    engine.features.register("mods/comet")


def shows(screen, colour):
    return pygame.mask.from_threshold(screen.surface, pygame.Color(colour), (8, 8, 8)).count() > 100


def test_the_pause_menu_reopens_a_declared_menu_that_escape_closed(play, write):
    manifest = """
        [[actions]]
        type = "AddWidgets"
        widgets = [{ type = "Slot", tag = "HUD.Slot.Top", slot = "HUD.Layer.GameMenu" }]
    """
    run = play("/lobby/hall", enable=[write("lobby", manifest, {"maps/hall.toml": ""})])
    assert run.press("escape").hud.focus is None
    run.press("escape").click("Reopen menu")
    assert (run.text, len(run.hud.widgets("HUD.Layer.GameMenu"))) == ("", 1)


def test_games_are_listed_by_title_and_offer_only_their_own(play, write, engine):
    engine.features.register(write("loose_ends", files={"maps/knot.toml": ""}))
    engine.features.register(write("comet", COMET, MAPS))
    files = {"weapons/pea.toml": 'name = "Pea"', "maps/pea_field.toml": ""}
    engine.features.register(write("pea_shooter", 'requires = ["shooter_core"]', files))
    run = play()
    seen = run.text
    assert {"Skirmish", "Comet", "Loose ends"} <= {*run.buttons}
    assert run.click("Skirmish").buttons == [
        *("New game", "Load", "Multiplayer", "Mods", "Options", "Other games", "Quit")
    ]
    assert pygame.display.get_caption()[0] == "Skirmish"
    seen += run.click("New game").text
    assert run.buttons[:8] == [
        *("Warehouse", "Courtyard", "Outskirts", "Vault", "Pea field"),
        *("Control points", "Elimination", "Heist"),
    ]
    assert run.click("Back", "Mods").buttons[::2] == [
        *("Keycards", "Parry", "Pea shooter", "Dash", "Grenades", "Back")
    ]
    assert not re.search(r"_|/|…|Pads|Auto run", seen + run.text)
    assert "No mod" in run.click("Back", "Other games", "Comet", "Mods").text
    run.press("escape", "escape").click("Loose ends", "New game")
    assert run.app.game.map == "/loose_ends/knot"
    assert play(enable=("pea_shooter",)).app.game_name == "shooter_maps"
    assert "no feature" in play(enable=("./gone",)).app.message.children[0].text
    assert play("/shooter_tests/pads").app.game_name == "shooter_maps"
    assert play("sea").app.game_name == "comet"


@pytest.mark.usefixtures("comet")
def test_the_projects_face_lies_over_its_features(play):
    assert shows(play().screen, "#10e020")
    for name, colour in (("icon", "#0000fe"), ("back", "#fe0000")):
        (picture := pygame.Surface((9, 9))).fill(colour)
        pygame.image.save(picture, f"{name}.png")
    with Path("gamefeatures.toml").open("a") as file:
        file.write('\ntitle = "My Comet"\nicon = "icon.png"\nbackdrop = "Back.PNG"')
    run = play()
    assert (pygame.display.get_caption()[0], run.app.game_name) == ("My Comet", "c0met")
    assert all(shows(run.screen, each) for each in ("#10e020", "#0000fe", "#fe0000"))
    assert ("Catch the stars." in run.text, "Other games" in run.text) == (True, False)
    assert "My Comet" in run.press("escape").text
    assert isinstance(run.click("Quit").app.next, Quit)


@pytest.mark.usefixtures("comet")
def test_players_change_only_what_is_offered_and_it_lasts(play):
    run = play().click("New game")
    assert run.buttons == ["Stars: 20", "Hard", "Word: ", "Back", "Start"]
    run.hud.enter("Stars", 99)
    run.hud.enter("Word", "a?secret=2")
    settings = run.click("Hard", "Start").app.game.world.settings["comet"]
    assert settings == {"stars": 50, "hard": True, "seed_word": "a?secret=2", "secret": 1}
    assert run.press("escape").buttons == ["Resume", "Save", "Load", "Mods", "Options", "Leave"]
    CHOICES.write_text(CHOICES.read_text().replace("/sky", "/sea") + '"comet.secret" = "7"')
    game = play().click("New game", "Start").app.game
    assert (game.map, game.world.settings["comet"]) == ("/comet/sky", settings)
    assert "Stars: 20" in play().click("New game", "Reset").buttons
    assert play("/comet/sky").app.game.world.settings["comet"]["stars"] == 20


@pytest.mark.usefixtures("comet")
def test_mods_switch_at_once_clash_by_title_and_last(play, write, engine):
    for name, needs, change in (
        ("more", "comet", "stars = 30"),
        ("most", "comet", "stars = 40"),
        ("on_top", "more", "secret = 2"),
    ):
        engine.features.register(
            write(name, f'requires = ["{needs}"]\npatches."comet/settings".{change}')
        )
    run = play().click("Mods", "On top", "Most")
    assert "Most wins over More: they change the same thing." in run.text
    run = play().click("New game", "Start")
    assert {"more", "most", "on_top"} <= {*run.app.game.features}
    assert run.press("escape").click("Mods", "More").app.game.features == ["input", "comet", "most"]
    assert play().app.features == ["input", "comet", "most"]
    assert play(disable=("most",)).app.features == ["input", "comet"]
    for game in engine.games:
        game.close()
    engine.features.unregister("most")
    assert play().click("New game", "Start").app.game.features == ["input", "comet"]


def test_features_with_no_face_can_all_be_played(play, write, engine):
    room = """<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
    <properties><property name="title" value="The old mill"/></properties></map>"""
    for name, manifest, files in (
        ("pack", 'requires = ["shooter_core"]\nfirst_map = "m1"', {"maps/m1.tmx": room}),
        ("duels", "", {"experiences/duel.toml": 'extends = "shooter_core/elimination"'}),
        ("orchard", 'first_map = "sea"', MAPS),
        ("annex", 'requires = ["orchard"]\nfirst_map = "barn"', {"maps/barn.toml": ""}),
    ):
        engine.features.register(write(name, manifest, files))
    run = play()
    assert run.buttons == ["Outpost", "Skirmish", "Orchard", "Options", "Quit"]
    assert {"The old mill", "Duel"} <= {*run.click("Skirmish", "New game").buttons}
    run.hud.enter("Bots", 200)
    assert "Bots: 15" in run.buttons
    run.click("Back", "Other games", "Orchard", "New game")
    assert run.buttons[:3] == ["Open sea", "Night sky", "Barn"]


def test_outpost_starts_on_a_chosen_difficulty_and_its_save_can_be_hosted(play):
    run = play().click("Outpost", "New game")
    assert run.buttons == ["Easy", "Normal", "Hard", "Back", "Start"]
    settings = run.click("Hard", "Start").app.game.world.settings
    assert settings["outpost"]["difficulty"] == "outpost/hard"
    assert "Clover Meadow" in run.press("escape").click("Leave", "Load").text
    run.click("Back", "Multiplayer").hud.enter("Your address", "0")
    run.click("Host a saved game", "Back", "Back", "Load", "Autosave")
    assert (run.app.game.map, run.app.game.online) == ("/outpost/meadow", False)
    run.press("escape").click("Leave", "Multiplayer", "Host a saved game")
    game = run.click("Autosave").app.game
    assert (game.online, game.world.settings["outpost"]["difficulty"]) == (True, "outpost/hard")


@pytest.mark.usefixtures("comet")
def test_watch_shows_an_edited_face(play):
    run = play(options={"watch": True})
    for file, old, new in (
        ("mods/comet/feature.toml", "Catch the", "Count all the"),
        ("gamefeatures.toml", "features =", 'title = "Nova"\nfeatures ='),
    ):
        Path(file).write_text(Path(file).read_text().replace(old, new))
    deadline = time.monotonic() + 30
    while not ("Nova" in run.text and "Count all the stars" in run.text):
        assert time.monotonic() < deadline
        run.settle()
    assert pygame.display.get_caption()[0] == "Nova"


def test_continue_never_loads_another_games_save(play, write, engine):
    for name in ("comet", "meteor"):
        engine.features.register(write(name, 'first_map = "sky"\nchoose = []', MAPS))
    run = play().click("Comet", "New game").press("escape").click("Leave")
    assert "Continue" not in run.click("Other games", "Meteor").buttons
    assert "no saves" in run.click("Load").text
    assert play().click("Comet", "Continue").app.game.map == "/comet/sky"


@pytest.mark.usefixtures("comet")
def test_options_and_keys_last_and_are_no_part_of_the_game(play):
    def made_of(game):
        return game.state_hash(), game.setup, capture_game(game)

    before = made_of(play("/comet/sky").app.game)
    run = play().click("Options")
    run.hud.enter("Volume", 35)
    run.click("Full screen", "Keys")
    assert run.text.splitlines()[1:4] == [
        "Fly right  [D]  [Add a key]  [Add a button]",
        "Fly left  [A]  [Add a key]  [Add a button]",
        "Jump high  [Space]  [Add a key]  [Pad A]",
    ]
    run.click("D").press("f11", "escape").click("A").press("space")
    assert "Shares a key with: Jump high" in run.text
    run.click("Pad A").press("j").click("Pad A").press("pad_b").click("D").press("mouse_right")
    run.click("Add a key").press("k").click("K").press("delete").click(
        "Back", "Language", "Deutsch (de)"
    )
    stored = {"format": 1, "volume": 35, "fullscreen": True, "language": "de"}
    assert tomllib.loads(OPTIONS.read_text()) == stored
    run.screen.fullscreen, run.screen.volume = False, 1
    with Engine(seed=1) as engine, Screen(engine, (320, 240)) as screen:
        engine.features.load("translation")
        run = Session(engine, screen, "/comet/sky")
        player = run.app.game.local_player
        assert (screen.volume, screen.fullscreen, made_of(run.app.game)) == (0.35, True, before)
        assert player[Keys].keys_for("Input.Jump") == ["space", "pad_b"]
        for key, x in (("d", 0), ("mouse_right", 1), ("space", 0)):
            player[Keys].press(key)
            assert player.axis("Input.Move") == (x, 0)
        screen.fullscreen = False
        run.press("escape").click("Optionen", "Tasten", "Zurücksetzen")
        assert player[Keys].keys_for("Input.Jump") == ["space", "pad_a"]


@pytest.mark.usefixtures("comet")
def test_a_damaged_file_of_options_is_reported_and_loses_nothing_else(play, caplog):
    OPTIONS.parent.mkdir()
    OPTIONS.write_text('volume = 400\nother = "kept"\nlanguage = "en"', encoding="utf-16")
    run = play().click("Options")
    assert ("`volume`" in caplog.text, run.screen.volume) == (True, 1)
    run.hud.enter("Volume", 5)
    assert tomllib.loads(OPTIONS.read_text())["other"] == "kept"
    for text, cause in (("volume = = 3", "is not valid TOML"), ("format = 2", "has format 2")):
        OPTIONS.write_text(text)
        run = play().click("Options")
        run.hud.enter("Volume", 10)
        assert (cause in caplog.text, run.screen.volume) == (True, 0.1)
    assert (OPTIONS.read_text(), OPTIONS.with_suffix(".damaged").read_text()) == (
        *("format = 2", "volume = = 3"),
    )


@pytest.mark.usefixtures("comet")
def test_a_feature_extends_or_replaces_a_screen_and_keeps_the_rest(play, caplog):
    class OwnPause(Widget):
        def view(self):
            return Column("Resting", Mod.host.parts("pause")["leave"])

    class Broken(Widget):
        def view(self):
            raise RuntimeError

    class Mod:
        @hookimpl
        def gamefeatures_use_host(self, game, host):
            Mod.host, scope = host, game.scope
            host.add_part(scope, "title/credits", lambda: Button("Credits", print), 25)
            host.add_part(scope, "title/multiplayer", lambda: "")
            host.add_part(scope, "title/bad", lambda: 1 / 0)
            host.add_part(scope, "options/volume", lambda: "Always loud")
            host.add_screen(scope, "pause", OwnPause)
            host.add_screen(scope, "title", Broken)

    with Engine(hooks=[Mod()]) as engine:
        run = play(engine=engine)
        assert run.buttons == ["New game", "Credits", "Mods", "Options", "Quit"]
        assert '"title/bad" is left out' in caplog.text
        assert run.click("Options").text.startswith("Options\nAlways loud\n[Full screen]")
        assert run.click("Back", "New game", "Start").press("escape").text == "Resting\n[Leave]"


@pytest.mark.usefixtures("comet")
def test_authors_choose_freely_and_the_last_of_quick_choices_wins(play):
    run = play(options={"watch": True}).click("Workbench", "/comet/sea")
    run.hud.enter("comet.secret", "5")
    game = run.click("Start").app.game
    assert (game.map, game.world.settings["comet"]["secret"]) == ("/comet/sea", 5)
    assert "requires input" in run.press("escape").click("Workbench", "input").text

    def choose_and_go_back():
        for text in ("9", "5"):
            run.hud.enter("comet.secret", text)
            run.hud.click("comet.secret")

    # Inside a tick no request gets anywhere, however quick the disk is.
    game.world.after(game.world.scope, 0, choose_and_go_back)
    game.advance(ticks=1)
    game.wait()
    game = run.click("/comet/sky").app.game
    assert (game.map, game.world.settings["comet"]["secret"]) == ("/comet/sky", 5)
    assert not CHOICES.exists()


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("Gold: 12", ["Gold: 12"]),
        ("ذهب 1,250 Ada!", ["!", "Ada", " ", "1,250", "ذهب "]),
        ("Hi שלום עולם.", ["Hi ", "שלום עולם", "."]),
        ("塔 A", ["塔 ", "A"]),
    ],
)
def test_a_line_is_cut_by_font_and_put_in_the_order_in_which_it_is_seen(line, seen):
    runs = runs_of(line, lambda letter: int(letter == "塔"))
    assert [each.text for each in runs] == seen


@pytest.mark.usefixtures("comet")
def test_a_widget_keeps_a_record_through_travel_and_from_run_to_run(play, caplog):
    game = (run := play("/comet/sea")).app.game
    game.travel("/comet/sea")
    game.world[Host].remember("comet.best", 7)
    game.world[Host].remember("comet.story", "x" * 2**16)
    assert "would pass the limit of 64 KiB" in caplog.text
    host = play("/comet/sea").app.game.world[Host]
    assert (host is run.app, host.recall("comet.best", 0)) == (False, 7)


@pytest.mark.usefixtures("comet")
def test_the_first_arrow_moves_on_from_the_button_that_looks_chosen(play):
    run = play("/comet/sea").press("escape")
    assert run.buttons[:2] == ["Resume", "Save"]
    for key in (pygame.K_DOWN, pygame.K_RETURN):
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, scancode=0, mod=0))
        run.settle()
    assert run.text.startswith("Save")
