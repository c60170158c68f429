"""A game with mods, and what its player keeps, which every later release must open whole."""

import shutil
from pathlib import Path

import pytest

from gamefeatures import Engine
from gamefeatures.commands import Launch
from gamefeatures_batch import open_replay
from gamefeatures_display import Screen
from gamefeatures_display.app import App
from gamefeatures_mods.indexes import Index
from gamefeatures_net.client.tokens import token_for
from gamefeatures_saves import load

STORED = Path(__file__).parent / "stored"


@pytest.fixture(autouse=True)
def _stored_files():
    shutil.copytree(STORED / "game", ".", dirs_exist_ok=True)
    shutil.copytree(STORED / "player", "data", dirs_exist_ok=True)


def test_a_stored_game_opens_with_its_mods_and_so_do_its_save_and_replay(engine, caplog):
    new, saved = engine.open("/kite/beach?length=64"), load(engine, "flight.save")
    replayed = open_replay(engine, "flight.replay")
    replayed.advance(seconds=2)
    assert (saved.ticks, replayed.ticks, replayed.success) == (60, 60, True)
    for game in (new, saved, replayed):
        assert (game.features, game.world.data("kite/breeze").speed) == (
            ["kite", "tail", "gale"],
            15,
        )
        assert game.world.settings["kite"]["length"] == 64
    assert (engine.features["gale"].version, engine.features["kite"].credits.license) == (
        "1.1",
        "MIT",
    )
    assert caplog.messages == []


def test_a_dropped_manifest_may_be_indented_and_quoted(write):
    write("knot-main", '"name" = "reef"\n  [settings]  # Its own.\n  version = "9"\r\n')
    write("bend", 'title = "Bend"\rversion = "1"\r')
    with Engine() as engine:
        assert engine.features["reef"].version == "0"
        assert "lines end in CR alone" in str(engine.features["bend"].error)


def test_a_players_stored_options_and_choices_hold(engine, monkeypatch, caplog):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "none")
    engine.features.load("translation")
    options = Path("data/options.toml")
    options.write_text(options.read_text().replace("volume", "Volume"))
    with Screen(engine, (320, 240)) as screen:
        app = App(Launch(engine, "/kite/beach", players=1), screen)
        app.frame(0)
        app.game.wait()
        app.frame(0)
        choices, tr = app.choices, app.game.tr
        assert (screen.volume, choices.game.face.colours) == (0.35, {"accent": "#10e020"})
        assert (choices.file.get("mode", ""), choices.settings()) == (
            "kite/flight",
            {"kite.length": "64"},
        )
        assert choices.keys.keys == {"Input.Pull": ("space", "pad_a")}
        assert [choices.file.get(key, "") for key in ("name", "server")] == [
            "Ada",
            "localhost:7000",
        ]
        assert [tr("Length"), tr("{n} gust", "{n} gusts", n=2), tr("Beach")] == [
            "Länge",
            "2 Böen",
            "Beach",
        ]
    assert caplog.messages == []


def test_a_stored_secret_and_login_still_say_who_the_player_is():
    assert token_for("localhost", "Ada").hex().startswith("3a20645ff4a6db15961bb8a3b0f78d86")
    assert Index.at("https://example.org/simple", Path.cwd()).login == "ada:sample"


def test_a_bare_check_is_of_the_projects_own_features_and_mods(cli):
    Path("mods/cut.zip").write_bytes(b"PK")
    Path("mods/tail/winds").mkdir()
    Path("mods/tail/winds/calm.toml").write_text("sped = 0")
    found = cli("check", "--seconds", 0.2, "--json", status=1).json
    assert {name: len(each) for name, each in found.items()} == {
        "./kite": 0,
        "gale": 0,
        "tail": 1,
        "cut": 1,
    }
    assert "sped" in found["tail"][0]["message"]
    assert "cut.zip is damaged" in found["cut"][0]["message"]
