"""Saved games in the window, and the seam through which their screens get there."""

import io
import subprocess
import sys
from pathlib import Path

import pygame
import pytest
from test_window import QUIET, window, x_server  # noqa: F401

from gamefeatures import Image, Widget
from gamefeatures.commands import Launch
from gamefeatures_saves import Slots, read_picture, read_summary, save

pytestmark = pytest.mark.usefixtures("saves")


@pytest.fixture
def saves(engine):
    engine.features.load("saves")


@pytest.fixture
def play(window):  # noqa: F811
    return window


@pytest.fixture
def no_devices(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


def slots():
    return Slots("data/saves/shooter_maps")


def message(hands):
    return hands.app.message and hands.app.message.children[0].text


def pause(hands):
    hands.tap("Escape")
    hands.until(lambda: "Resume" in hands.buttons())


def quick_save(hands):
    hands.tap("F5")
    hands.until(lambda: message(hands) == 'Saved "Quick save"')


@pytest.mark.parametrize("window", ["x11"], indirect=True)
def test_save_in_a_match_without_grenades_leave_and_continue(window):  # noqa: F811
    hands = window("/shooter_maps/warehouse?bots=2?warm_up_seconds=0")
    hands.point(5, 5)
    pause(hands)
    hands.click("Mods")
    hands.click("Grenades")
    hands.until(lambda: "shooter_grenades" not in hands.app.game.features)
    ticks, place = hands.app.game.ticks, hands.player.pawn.position
    hands.click("Back")
    hands.click("Save")
    hands.click("Name")
    hands.until(lambda: hands.screen._window._takes_text)
    hands.do("type", "den")
    hands.tap("Return")
    hands.until(lambda: message(hands) == 'Saved "den"')
    assert hands.app.game.ticks == ticks
    hands.click("Leave")
    hands.click("Continue")
    hands.until(lambda: hands.app.game.resumed)
    game = hands.app.game
    assert (game.engine.games, len(game.players), hands.player.pawn.position) == ([game], 3, place)
    assert "Grenade" not in hands.player.hud.text("HUD.Slot.Equipment")
    pause(hands)
    hands.click("Mods")
    hands.click("Grenades")
    hands.until(lambda: "Grenade" in hands.player.hud.text("HUD.Slot.Equipment"))
    assert ([each.title for each in slots().all()], game.world.faults) == (["den"], [])


def test_the_screens_change_neither_the_game_nor_its_save(play, engine):
    hands = play(QUIET)
    quick_save(hands)
    pause(hands)
    game = hands.app.game
    save(game, "before.save")
    before = game.state_hash(), game.features
    for label in ("Save", "Load"):
        hands.click(label)
        hands.until(lambda: "Back" in hands.buttons())
        save(game, "during.save")
        assert (game.state_hash(), game.features) == before
        assert Path("during.save").read_bytes() == Path("before.save").read_bytes()
        pause(hands)
    assert "saves" not in game.features


def test_the_picture_shows_the_world_without_the_menu(play):
    def picture():
        return pygame.image.load(io.BytesIO(read_picture(slots().quick())))

    hands = play(QUIET)
    quick_save(hands)
    playing = pygame.transform.average_color(picture())
    pause(hands)
    slots().quick().unlink()
    hands.tap("F5")
    hands.until(slots().quick().exists)
    assert picture().size == (384, 216)
    assert pygame.transform.average_color(picture()) == pytest.approx(playing, abs=3)
    assert sum(playing[:3]) > 1.5 * sum(pygame.transform.average_color(hands.screen.surface)[:3])


def test_keys_and_entries_last_through_travel_and_loading(play):
    hands = play(f"{QUIET}?display.volume=0.1")
    quick_save(hands)
    hands.app.game.travel("/shooter_maps/courtyard", kind="partial")
    hands.tap("F9")
    hands.until(lambda: hands.app.game.map == "/shooter_maps/warehouse")
    assert hands.app.game.world.settings["display"]["volume"] == 0.1
    assert slots().all()[0].summary.game.map == "/shooter_maps/courtyard"
    pause(hands)
    assert [each.label for _, each in hands.screen._buttons.shown].count("Save") == 1


def test_a_load_that_fails_pauses_the_game_to_say_why_and_it_then_goes_on(play, engine):
    hands = play(QUIET)
    game = hands.app.game
    quick_save(hands)
    slots().quick().write_bytes(slots().quick().read_bytes()[:99])
    hands.tap("F9")
    hands.until(lambda: "is damaged" in hands.player.hud.text("HUD.Layer.Menu"))
    ticks = game.ticks
    hands.app.frame(0.1)
    assert game.ticks == ticks
    hands.tap("Escape")
    hands.until(lambda: game.ticks > ticks)
    assert (engine.games, hands.player.hud.focus) == ([game], None)


def test_a_game_that_cannot_begin_is_closed_and_the_old_one_stays(play, engine, monkeypatch):
    hands = play(QUIET)
    game = hands.app.game
    quick_save(hands)
    monkeypatch.setattr(Launch, "begin", lambda *_: 1 / 0)
    hands.tap("F9")
    hands.until(lambda: "ZeroDivisionError" in hands.player.hud.text("HUD.Layer.Menu"))
    assert (engine.games, hands.app.game) == ([game], game)


def test_the_arrows_go_from_save_to_save(play, game):
    for ticks in (1, 2):
        game.advance(ticks=10_000)
        save(game, slots().named(str(ticks)))
    hands = play(enable=("parry",))
    hands.click("Load")
    hands.until(lambda: "Back" in hands.buttons())
    hands.point(1, 1)
    for key in ("Down", "Right", "Return"):
        hands.app.frame(0)
        hands.tap(key)
    hands.until(lambda: hands.app.game.resumed)
    assert hands.app.game.ticks // 10_000 == 1


def test_f9_does_not_end_a_game_that_is_hosted(play):
    server = play(f"{QUIET}?listen=0")
    quick_save(server)
    server.tap("F9")
    server.until(lambda: "load from the menu" in message(server))
    assert server.app.game.online


def test_a_client_has_no_save_and_makes_no_autosave(play):
    command = [sys.executable, "-m", "gamefeatures", "serve", QUIET, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            hands = play(server.stderr.readline().split()[-1])
            hands.tap("F5")
            pause(hands)
            assert ("cannot be saved" in message(hands), "Save" in hands.buttons()) == (True, False)
            hands.click("Leave")
            hands.until(lambda: "New game" in hands.buttons())
        finally:
            server.kill()
    assert not slots().folder.exists()


def test_bytes_that_are_no_picture_are_named_by_their_length(play, caplog):
    class Broken(Widget):
        def view(self):
            return Image(b"no picture", size=(50, 50))

    hands = play()
    hands.app.show(Broken())
    hands.app.frame(0)
    assert "The picture of 10 bytes cannot be drawn" in caplog.text


@pytest.mark.usefixtures("no_devices")
def test_play_saves_and_loads_files_and_a_script_leaves_the_users_folder_alone(cli):
    cli("play", f"{QUIET}?saves.autosave_seconds=0.1", "--seconds", 0.5, "--save", "one.save")
    done = cli("play", "--load", "one.save", "--seconds", 0.25, "--save", "two.save", "--json")
    assert (read_summary("two.save").game.ticks, len(done.json["players"])) == (45, 1)
    assert not slots().folder.exists()


QUITS = """
import pygame
from gamefeatures import hookimpl
@hookimpl
def gamefeatures_use_host(): pygame.event.post(pygame.Event(pygame.QUIT))
"""


@pytest.mark.usefixtures("no_devices")
def test_closing_the_window_autosaves_a_game_but_never_the_menu(cli, write):
    quits = write("quits", 'hooks = "quits"\nprovides.command_hooks = ["play"]', code=QUITS)
    cli("play", "--enable", quits, "--save", "menu.save")
    assert (slots().all(), Path("menu.save").exists()) == ([], False)
    cli("play", QUIET, "--enable", quits)
    assert read_picture(slots().latest().path).startswith(b"\x89PNG")
