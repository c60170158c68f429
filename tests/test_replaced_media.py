"""`[replaces]`: in the window, in the check, and between machines."""

import shutil
import sys
import wave
from contextlib import ExitStack
from pathlib import Path

import pygame
import pytest

from gamefeatures import Actor, Clash, Engine, FeatureError, Image, Replacements, Widget
from gamefeatures.commands import Launch
from gamefeatures.testing import check_feature
from gamefeatures_batch import open_replay, record
from gamefeatures_display import Screen
from gamefeatures_display.app import App
from gamefeatures_saves import load, save
from gamefeatures_topdown import Camera, Look, LookShown, Sprite

sys.path.append(str(Path(__file__).parent.parent / "plugins/net/tests"))
from lan import PADS, Lan

HERO, DOT = "shooter_core/images/hero_rifle.png", "base/dot.png"
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
ROOM = """<map orientation="orthogonal" width="1" height="1" tilewidth="32" tileheight="32">
<tileset firstgid="1" name="t" tilewidth="32" tileheight="32" tilecount="2" columns="2">
<image source="../sheet.png" width="64" height="32"/></tileset>
<layer name="floor" width="1" height="1"><data encoding="csv">2</data></layer></map>"""


def paint(path, *colours, side=32):
    picture = pygame.Surface((side * len(colours), side))
    for index, colour in enumerate(colours):
        picture.fill(colour, (index * side, 0, side, side))
    pygame.image.save(picture, path)


def count(screen, colour):
    screen.draw(0)
    return pygame.mask.from_threshold(screen.surface, colour, (9, 9, 9)).count()


@pytest.fixture
def skin(write):
    def skin(name, target=HERO, colours=(GREEN,), head="", **where):
        folder = write(name, f'{head}\nreplaces."{target}" = "mine.png"', **where)
        paint(f"{folder}/mine.png", *colours, side=64)
        return folder

    return skin


@pytest.fixture
def screen(engine, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    with Screen(engine, (400, 400)) as screen:
        yield screen


@pytest.fixture
def game(engine, write):
    folder = write("base", 'requires = ["topdown"]', {"maps/room.tmx": ROOM})
    paint(f"{folder}/dot.png", RED)
    paint(f"{folder}/sheet.png", RED, BLUE)
    game = engine.open("/base/room", enable=[folder])
    game.add_player("Ada").pawn.add(game.world.scope, Camera(height=400, lag=0))
    return game


@pytest.fixture
def show(screen, game):
    def show(*enable):
        game.set_experience(enable=enable)
        screen.show(game, game.local_player)

    return show


def test_sprites_and_hud_images_change_at_once_keep_their_size_and_change_back(
    game, screen, show, skin
):
    class Badge(Widget):
        def view(self):
            return Image(DOT)

    game.world.spawn(game.world.scope, Actor, Sprite("Base\\Dot.png"), position=(-80, -80))
    game.local_player.hud.add(game.world.scope, Badge(), "HUD.Slot.TopRight")
    show()
    before = count(screen, RED)
    assert before > 32 * 32
    show(skin("green", DOT))
    assert (count(screen, RED), count(screen, GREEN)) == (0, before)
    show()
    assert (count(screen, RED), count(screen, GREEN)) == (before, 0)


def test_a_finer_tileset_is_cut_in_proportion(screen, show, skin):
    show()
    assert count(screen, BLUE) == 32 * 32
    show(skin("fine", "base/sheet.png", (RED, GREEN)))
    assert [count(screen, each) for each in (RED, GREEN, BLUE)] == [0, 32 * 32, 0]


def test_a_sound_is_replaced(game, show, write):
    folder = write("loud", 'replaces."base/bang.ogg" = "long.wav"')
    with wave.open(f"{folder}/long.wav", "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(80_000))
    show(folder)
    world, look = game.world, Look(cue="Cue", sound="base/bang.ogg")
    world.on_cue(world.scope, "Cue", lambda cue: world.emit(LookShown(look, cue)))
    world.cue("Cue", game.local_player.pawn)
    assert pygame.mixer.Channel(0).get_sound().get_length() == pytest.approx(10, abs=0.1)


def test_the_font_is_replaced_and_a_bad_one_is_named(screen, show, write, caplog):
    def drawn(*enable):
        show(*enable)
        screen.draw(0, message="Hello")
        return pygame.image.tobytes(screen.surface, "RGB")

    manifest = 'replaces."display/fonts/text.ttf" = "a.ttf"'
    good, bad = write("good", manifest), write("bad", manifest, {"a.ttf": "no font"})
    # The one font that is sure to be here, with half as many units to its em.
    font = bytearray(Path(pygame.__file__).with_name("freesansbold.ttf").read_bytes())
    head = int.from_bytes(font[font.index(b"head") + 8 :][:4])
    font[head + 18 : head + 20] = (500).to_bytes(2)
    Path(good, "a.ttf").write_bytes(font)
    assert drawn(good) != drawn() == drawn(bad)
    assert caplog.text.count("The font bad/a.ttf, which replaces display/fonts/text.ttf,") == 1
    assert check_feature(good, seconds=0) == []


def test_watching_follows_the_file_and_the_manifest(engine, game, screen, skin, monkeypatch):
    monkeypatch.setattr("gamefeatures_display.hot_reload._LOOK_EVERY", 0)
    folder = skin("green", "base/sheet.png")
    app = App(Launch(engine, "/base/room", enable=(folder,), options={"watch": True}), screen)

    def shows(colour):
        app.game.wait()
        for _ in range(4):
            app.frame(0)
        return count(screen, colour) > 0

    try:
        assert shows(GREEN)
        paint(f"{folder}/mine.png", RED)
        assert shows(RED)
        Path(folder, "feature.toml").write_text("")
        assert shows(BLUE)
    finally:
        app.stop_watching()


def test_the_last_wins_and_everybody_is_told(engine, screen, skin, cli, caplog):
    both = skin("amber"), skin("bronze")
    assert Replacements(engine.open(PADS, enable=both)).get(HERO) == "bronze/mine.png"
    notice = f"bronze and amber both replace {HERO}, and bronze wins"
    assert notice in caplog.text
    assert notice in cli("check", *both, "--seconds", 0).stderr
    Path("gamefeatures.toml").write_text('order = ["bronze", "amber"]')
    assert engine.explain(PADS, enable=both).clashes == [Clash(HERO, "", "amber", ("bronze",))]
    for url in ("", PADS):
        app = App(Launch(engine, url, players=1, enable=both), screen)
        app.game.wait()
        app.frame(0)
        app.show("mods")
        assert "Amber wins over Bronze" in app.game.local_player.hud.text("HUD.Layer.Menu")
        app.game.wait()
        assert Replacements(app.game).get(HERO) == "amber/mine.png"


@pytest.mark.parametrize(
    ("target", "source", "words"),
    [
        (HERO, "../other/mine.png", "outside the folder"),
        (HERO, "/mine.png", "outside the folder"),
        ("shooter_core/../display/a.png", "mine.png", "outside the folder"),
        ("shooter_core/weapons/rifle.toml", "mine.png", "only a picture, sound or font"),
        ("hero.png", "mine.png", "only a picture, sound or font"),
        (HERO, "feature.toml", "is not a picture"),
        (HERO, "mien.png", 'no file "bad/mien.png"'),
        ("shooter_core/images/hero_rifel.png", "mine.png", f'Did you mean "{HERO}"'),
        ("shoter/a.png", "mine.png", "installed feature"),
    ],
)
def test_the_check_names_a_bad_entry(write, target, source, words):
    folder = write("bad", f'replaces."{target}" = "{source}"', {"mine.png": ""})
    (problem,) = check_feature(folder)
    assert words in problem.message
    assert "bad/feature.toml" in problem.message


@pytest.mark.parametrize(
    ("head", "files", "cosmetic"),
    [
        ("", {"__init__.py": '"""A skin."""', "README.md": "", "pyproject.toml": ""}, True),
        ("", {"__init__.py": "x = 1"}, False),
        ("", {"effects/a.toml": ""}, False),
        ("settings.a = 1", {}, False),
    ],
)
def test_code_or_data_makes_a_feature_more_than_cosmetic(engine, skin, head, files, cosmetic):
    name = engine.features.register(skin("mod", head=head, files=files))
    assert engine.features[name].cosmetic is cosmetic


def test_a_cosmetic_feature_does_not_reorder_the_others(engine, write, skin):
    mods = write("a"), write("b"), skin("z", head='before = ["a"]')
    assert [name for name in engine.open(enable=mods).features if name != "z"] == ["a", "b"]


def test_server_and_clients_need_not_agree(skin, write):
    with ExitStack() as stack:
        lan = Lan(stack)
        server, theirs = lan.serve(PADS), skin("green")
        has, namesake = lan.engine(), lan.engine()
        has.features.register(skin("green", head='version = "2"', parent="other"))
        namesake.features.register(skin("green", head="settings.a = 1", parent="third"))
        own = [skin("blue"), skin("misfit", head='requires = ["parry"]')]
        lan.join("Ada", engine=has)
        lan.join("Bo", engine=namesake)
        lan.join("Cy", enable=own)

        def heroes():
            lan.step(12)
            lan.until(lambda: all(each.baseline for each in lan.server._changes.clients))
            assert not any(each.ended or "parry" in each.features for each in lan.clients)
            return [Replacements(each).get(HERO) for each in lan.clients]

        assert heroes() == [None, None, "blue/mine.png"]
        server.set_experience(enable=[theirs])
        assert heroes() == ["green/mine.png", None, "blue/mine.png"]
        lan.join("Di")
        lan.join("Ed", engine=has)
        assert heroes()[3:] == [None, "green/mine.png"]
        server.set_experience()
        assert heroes() == [None, None, "blue/mine.png", None, None]
        assert lan.faults() == []


def test_a_feature_with_more_than_replacements_is_still_needed(engine, skin):
    setup = engine.open(PADS, enable=[skin("more", head="settings.a = 1")]).setup
    with Engine() as other, pytest.raises(FeatureError, match='needs "more"'):
        other.open(setup=setup)


def test_a_replay_and_a_save_load_without_it(skin):
    folder = skin("green")
    with Engine(seed=1) as engine:
        game = engine.open(PADS, enable=[folder])
        record(game, "a.replay")
        game.add_player("Ada")
        game.advance(seconds=1)
        save(game, "a.save")
        state = game.state_hash()
    shutil.rmtree(folder)
    with Engine() as engine:
        replay = open_replay(engine, "a.replay")
        replay.advance(seconds=2)
        assert (replay.success, replay.state_hash()) == (True, state)
        assert load(engine, "a.save").state_hash() == state
