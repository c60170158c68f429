"""Our own features in German: whole, in the window, and with no effect on the game."""

import sys
from contextlib import ExitStack
from pathlib import Path

import pygame
import pytest

from gamefeatures import Engine
from gamefeatures.commands import Launch
from gamefeatures.state import capture_game
from gamefeatures_display import Screen
from gamefeatures_display.app import App
from gamefeatures_translation import untranslated
from shooter_core import Announced, hurt

sys.path.append(str(Path(__file__).parent.parent / "plugins/net/tests"))
from lan import QUIET, Lan

TRANSLATED = [
    *("shooter_core", "shooter_dash", "shooter_grenades", "shooter_maps", "shooter_tests"),
    *("display", "saves", "mods", "translation", "input", "keycards", "parry", "streaming"),
    "bundle",
]
GERMAN = "?translation.language=de"


@pytest.mark.parametrize("name", TRANSLATED)
def test_all_text_has_an_entry_in_letters_that_the_font_has(engine, name):
    fix = f"Run `gamefeatures translate {name}`, and fill in the empty entries."
    assert untranslated(engine, name, "de") == [], fix
    text = (engine.features[name].files / f"locale/de/{name}.po").read_text("utf-8")
    assert "A language model translated this" in text
    pygame.font.init()
    assert None not in pygame.font.Font().metrics(text.replace("\n", ""))


@pytest.mark.parametrize("name", ["display", "saves", "mods", "translation", "input"])
def test_the_french_mod_covers_the_menus(engine, name):
    fix = f"Run `gamefeatures translate {name} fr --into FOLDER`, with outpost_french's folder."
    assert untranslated(engine, name, "fr") == [], fix


def test_the_menus_change_language_at_once_and_the_game_keeps_it(engine, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    for name in ("saves", "translation"):
        engine.features.load(name)
    with Screen(engine, (400, 300)) as screen:
        app = App(Launch(engine, players=1, seed=1), screen)

        def click(*labels):
            for label in labels:
                app.frame(0)
                app.game.wait()
                app.frame(0)
                app.game.local_player.hud.click(label)

        click("Options", "Language", "Deutsch (de)", "Zurück", "Zurück", "Skirmish", "Laden")
        click("Zurück", "Neues Spiel", "Innenhof", "Starten")
        app.frame(0)
        app.game.wait()
        app.frame(0)
        hud = app.game.local_player.hud
        assert "Gesundheit" in hud.text("HUD.Slot.Health")
        assert "Leertaste  Sprint" in hud.text("HUD.Slot.Equipment")
        app._press("escape")
        click("Optionen", "Sprache", "English (en)")
        assert "Health" in hud.text("HUD.Slot.Health")


def test_each_client_reads_the_feed_in_its_own_language_but_names_stay():
    with ExitStack() as stack:
        lan = Lan(stack)
        server = lan.serve(QUIET + GERMAN)
        engines = lan.engine(), lan.engine()
        for engine in engines:
            engine.features.load("translation")
        _, german, there = lan.join("Red", GERMAN, engine=engines[0])
        _, english, _ = lan.join("Bo", engine=engines[1])
        hurt(server.world.scope, there.pawn, 999)
        server.world.emit(Announced(who="Red", did="took", what="A", translate=(True, True)))
        lan.until(lambda: all("A" in e.hud.text("HUD.Slot.Feed") for e in (german, english)))
        assert german.hud.text("HUD.Slot.Feed") == "Red  fällt\nRot  erobert  A"
        assert english.hud.text("HUD.Slot.Feed") == "Red  fell\nRed  took  A"


def test_the_language_is_in_no_state_setup_or_save():
    def played(option):
        with Engine(seed=1) as engine:
            engine.features.load("translation")
            game = engine.open(f"/shooter_maps/warehouse?bots=2?warm_up_seconds=0{option}")
            hud = game.add_player("Ada").hud
            game.advance(seconds=1)
            shown = hud.text("HUD.Slot.Top")
            return shown, (game.state_hash(), game.setup, capture_game(game))

    english, german = played(""), played(GERMAN)
    assert english[0] != german[0]
    assert english[1] == german[1]
