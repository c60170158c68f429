import struct
import wave
from dataclasses import dataclass
from pathlib import Path

import PIL.Image
import pygame
import pytest
import soundfile

from gamefeatures import Actor, Bar, Button, Column, DataError, Image, Pin, Text, Widget
from gamefeatures_display import Screen
from gamefeatures_display.store import MIB, Store
from gamefeatures_topdown import (
    Camera,
    Chunk,
    Copies,
    Crowd,
    Frame,
    Glow,
    Look,
    LookShown,
    Sprite,
    Tile,
    TileLayer,
)

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
MAGENTA, NAN = (255, 0, 255), float("nan")
QUARTERS = "paint/quarters.png"


@pytest.fixture
def game(engine, write):
    """An empty map, and a picture whose quarters are red and green over blue and white."""
    folder, picture = write("paint", files={"maps/blank.toml": ""}), pygame.Surface((32, 32))
    for index, colour in enumerate((RED, GREEN, BLUE, WHITE)):
        picture.fill(colour, (index % 2 * 16, index // 2 * 16, 16, 16))
    pygame.image.save(picture, f"{folder}/quarters.png")
    return engine.open("/paint/blank", enable=[folder, "topdown"])


@pytest.fixture
def screen(engine, game, scope, player, monkeypatch):
    """A window of 400 by 400, in which one unit is one pixel and the origin is in the middle."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    player.pawn.add(scope, Camera(height=400, lag=0))
    with Screen(engine, (400, 400)) as screen:
        screen.show(game, player)
        yield screen


def at(screen, x, y):
    colour = screen.surface.get_at((screen.surface.width // 2 + x, screen.surface.height // 2 + y))
    return tuple(255 if part > 245 else 0 if part < 10 else part for part in colour[:3])


def quarters(screen):
    screen.draw(0)
    return [at(screen, x, y) for y in (-8, 8) for x in (-8, 8)]


def layer(value, frames=()):
    tile = Tile(1, QUARTERS, (0, 0, 32, 32), (32, 32), frames=frames)
    return TileLayer(chunks=(Chunk(0, 0, 1, 1, struct.pack("<I", value)),), tiles=(tile,), order=-1)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (0, [RED, GREEN, BLUE, WHITE]),
        (1 << 31, [GREEN, RED, WHITE, BLUE]),
        (1 << 30, [BLUE, WHITE, RED, GREEN]),
        (1 << 29, [RED, BLUE, GREEN, WHITE]),
        (1 << 29 | 1 << 31, [BLUE, RED, WHITE, GREEN]),
    ],
)
def test_tiles_are_flipped_as_tiled_flips_them(world, scope, screen, flags, expected):
    world.spawn(scope, Actor, layer(1 | flags), position=(-16, -16))
    assert quarters(screen) == expected


def test_a_sprite_turns_clockwise_and_lies_over_lower_orders(world, scope, screen):
    world.spawn(scope, Actor, Sprite(QUARTERS, rotation=90), position=(0, 0))
    world.spawn(scope, Actor, layer(1), position=(-16, -16))
    assert quarters(screen) == [BLUE, RED, WHITE, GREEN]


def test_animated_tiles_follow_the_games_time_and_a_layer_that_goes_is_gone(game, scope, screen):
    frames = Frame(QUARTERS, (0, 0, 16, 16), 1), Frame(QUARTERS, (16, 0, 16, 16), 1)
    actor = game.world.spawn(scope, Actor, layer(1, frames), position=(-16, -16))
    assert quarters(screen) == [RED] * 4
    game.advance(seconds=1.5)
    assert quarters(screen) == [GREEN] * 4
    actor.destroy()
    assert GREEN not in quarters(screen)


def test_frames_between_ticks_glide(world, scope, screen):
    actor = world.spawn(scope, Actor, Sprite(QUARTERS), position=(-40, 0))
    screen.before_tick()
    actor.position = (40, 0)
    screen.draw(0, between=0.5)
    assert (at(screen, -8, -8), at(screen, 8, 8)) == (RED, WHITE)


def test_a_larger_window_shows_the_same_height_of_world(world, scope, screen):
    world.spawn(scope, Actor, Sprite(QUARTERS), position=(0, 100))
    pygame.display.set_mode((900, 800), pygame.RESIZABLE)
    screen.draw(0)
    assert (at(screen, -25, 175), at(screen, 25, 225)) == (RED, WHITE)


def test_a_missing_picture_is_named_once_and_drawn_as_a_stand_in(world, scope, screen, caplog):
    world.spawn(scope, Actor, Sprite("paint/lost.png"), position=(0, 0))
    assert quarters(screen) == quarters(screen) == [MAGENTA] * 4
    assert [each.getMessage()[:26] for each in caplog.records] == ["The picture paint/lost.png"]


def test_pictures_and_sounds_may_be_named_as_on_windows(world, scope, player, screen, caplog):
    Path("mods/paint/sub-folder").mkdir()
    Path("mods", QUARTERS).rename("mods/paint/sub-folder/Quarters.PNG")
    with wave.open("mods/paint/sub-folder/bang.wav", "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(80_000))
    world.spawn(scope, Actor, Sprite("Paint\\Sub_Folder\\quarters.png"), position=(0, 0))
    assert quarters(screen) == [RED, GREEN, BLUE, WHITE]
    show(world, scope, Look(cue="Cue", sound="PAINT\\sub-folder\\Bang.WAV"), player.pawn)
    assert (pygame.mixer.get_busy(), caplog.text) == (True, "")


def show(world, scope, look, actor, **amounts):
    with scope.child() as brief:
        world.on_cue(brief, "Cue", lambda cue: world.emit(LookShown(look, cue)))
        world.cue("Cue.Any", actor, **amounts)


@pytest.mark.parametrize("name", ["paint/quarters.png", "\0/\ud800"])
def test_a_sound_that_is_none_is_named_and_the_game_goes_on(
    world, scope, player, screen, caplog, name
):
    show(world, scope, Look(cue="Cue", sound=name), player.pawn)
    assert ([each.getMessage()[:9] for each in caplog.records], world.faults) == (["The sound"], [])


@pytest.mark.parametrize("ending", ["png", "gif", "bmp", "webp", "tiff", "tga", "pcx", "ppm"])
def test_each_format_of_picture_is_drawn(world, scope, screen, ending):
    picture = PIL.Image.open(f"mods/{QUARTERS}").convert("RGB")
    picture.save(f"mods/paint/a.{ending}", lossless=True)
    world.spawn(scope, Actor, Sprite(f"paint/a.{ending}"), position=(0, 0))
    assert quarters(screen) == [RED, GREEN, BLUE, WHITE]


@pytest.mark.parametrize("size", ['width="32" height="24pt"', 'width="100%" viewBox="0,0 32 32"'])
def test_an_svg_is_drawn_at_its_own_size(world, scope, screen, size):
    square = '<rect width="32" height="32" fill="#00ff00"/>'
    Path("mods/paint/a.svg").write_text(f'<?xml version="1.0"?><svg {size}>{square}</svg>')
    world.spawn(scope, Actor, Sprite("paint/a.svg"), position=(0, 0))
    screen.draw(0)
    assert [at(screen, x, x) == GREEN for x in (-18, -14, 14, 18)] == [False, True, True, False]


@pytest.mark.parametrize("side", [9000, 60_000])
@pytest.mark.parametrize(
    ("ending", "layout"),
    [("bmp", "<II"), ("jpg", ">HH"), ("gif", "<HH"), ("tga", "<HH"), ("svg", "")],
)
def test_a_small_file_that_claims_a_vast_picture_is_not_unpacked(
    world, scope, screen, caplog, ending, layout, side
):
    file = Path(f"mods/paint/vast.{ending}")
    if ending == "svg":
        file.write_text(f'<svg width="{side}" height="{side}"/>')
    else:
        PIL.Image.new("RGB", (77, 77)).save(file)
        small, vast = struct.pack(layout, 77, 77), struct.pack(layout, side, side)
        file.write_bytes(file.read_bytes().replace(small, vast, 1))
    world.spawn(scope, Actor, Sprite(f"paint/{file.name}"), position=(0, 0))
    assert quarters(screen) == [MAGENTA] * 4
    assert "the limit is 67,108,864 pixels" in caplog.text


def test_the_pictures_in_view_have_a_limit_together(world, scope, screen, caplog):
    screen._pictures._files = Store("the pictures in view", 3 * MIB, spare=3 * MIB)
    actors = []
    for number in range(4):
        PIL.Image.new("RGB", (512, 512), GREEN).save(f"mods/paint/{number}.png")
        sprite = Sprite(f"paint/{number}.png", size=(32, 32))
        actors.append(world.spawn(scope, Actor, sprite, position=(40 * number, 0)))
    screen.draw(0)
    assert [at(screen, 40 * number, 0) for number in range(4)] == [*[GREEN] * 3, MAGENTA]
    assert "the pictures in view would pass the limit of 3 MiB" in caplog.text
    actors[0].destroy()
    screen.draw(0)
    assert at(screen, 120, 0) == GREEN


def silence(name, seconds):
    soundfile.write(f"mods/paint/{name}", [0.0] * 8000 * seconds, 8000)
    return Look(cue="Cue", sound=f"paint/{name}")


@pytest.mark.parametrize("ending", ["wav", "flac", "ogg", "mp3", "aiff"])
def test_each_format_of_sound_is_played_whole(world, scope, player, screen, ending):
    show(world, scope, silence(f"a.{ending}", 9), player.pawn)
    assert pygame.mixer.Channel(0).get_sound().get_length() == pytest.approx(9, abs=0.2)


def test_a_small_file_of_a_long_sound_is_not_unpacked(world, scope, player, screen, caplog):
    show(world, scope, silence("long.flac", 601), player.pawn)
    assert ("the limit is 600 seconds" in caplog.text, pygame.mixer.get_busy()) == (True, False)


def test_the_sounds_that_play_have_a_limit_together(world, scope, player, screen, caplog):
    screen._speaker._sounds = Store("the sounds that play", 16 * MIB, spare=16 * MIB)
    first, second = silence("a.flac", 60), silence("b.flac", 60)
    for look in (first, second):
        show(world, scope, look, player.pawn)
        screen.draw(0)
    assert "b.flac cannot be played: the sounds that play would pass the limit" in caplog.text
    pygame.mixer.stop()
    screen.draw(0)
    show(world, scope, second, player.pawn)
    assert pygame.mixer.get_busy()


@pytest.mark.parametrize("size", [0, 60])
def test_a_broken_picture_is_drawn_as_a_stand_in(world, scope, screen, size):
    picture = Path("mods", QUARTERS)
    picture.write_bytes(picture.read_bytes()[:size])
    world.spawn(scope, Actor, Sprite(QUARTERS), position=(0, 0))
    assert quarters(screen) == [MAGENTA] * 4


def test_no_sprite_or_cue_can_break_the_window(world, scope, player, screen):
    for odd in ({"rotation": NAN}, {"size": (1e400, 1)}, {"tint": (999, -1, 0, 255)}):
        world.spawn(scope, Actor, Sprite(QUARTERS, **odd), position=(0, 0))
    world.spawn(scope, Actor, Sprite("paint/\0\ud800.png"), position=(90, 90))
    world.spawn(scope, Actor, Sprite(QUARTERS), position=(0, 0))
    glows = Glow(shape="ring"), Glow(shape="beam")
    for number in (NAN, 1e400, -1e30):
        show(world, scope, Look(cue="Cue", glows=glows), player.pawn, radius=number, x=number, y=0)
        screen.draw(0)
        screen.draw(1)
    assert (quarters(screen), world.faults) == ([RED, GREEN, BLUE, WHITE], [])


def test_a_screenshot_has_the_format_that_its_name_says(screen):
    screen.save("Zoë #1.PNG")
    assert Path("Zoë #1.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(DataError, match=r"ends in \.png"):
        screen.save("shot.webp")


def test_a_look_shows_and_fades(world, scope, player, screen):
    look = Look(cue="Cue", glows=(Glow(colour="#00ff00", size=60, seconds=0.5),))
    before = quarters(screen)
    show(world, scope, look, player.pawn)
    assert quarters(screen)[0][1] > before[0][1] + 100
    screen.draw(0.6)
    assert quarters(screen) == before


@dataclass
class Shows(Widget):
    element: object

    def view(self):
        return self.element


def test_a_pin_follows_its_actor(world, scope, player, screen):
    actor = world.spawn(scope, Actor, position=(100, 50))
    player.hud.add(scope, Shows(Pin(Image(QUARTERS, size=(64, 64)), actor.id)), "HUD.Slot.Top")
    screen.draw(0)
    assert (at(screen, 94, 44), at(screen, 106, 56)) == (RED, WHITE)


@pytest.mark.parametrize(
    "element",
    [
        Text("a\0b\u200b" * 900),
        Text("\u200b"),
        Text("\ud800 \r\n\U0001f600\uffff"),
        Text("\n"),
        Text("Wide\n" * 2000, "huge"),
        Button("\0\n\udfff" * 30, print, "wide"),
        Button("x", print, None),
        Pin(Text("x"), offset=(NAN, 0)),
        Pin(Text("x"), actor_id=[1]),
        Column(Image(QUARTERS, size=(9, 1e9)), style="panel"),
        Bar(NAN, 0),
        Text("x", None),
        Image(QUARTERS, size=[9, 1e400]),
    ],
)
def test_no_widget_can_break_the_window(scope, player, screen, element):
    player.hud.add(scope, Shows(element), "HUD.Slot.TopLeft")
    player.hud.add(scope, Shows(Image(QUARTERS, size=(80, 80))), "HUD.Slot.Center")
    assert quarters(screen) == [RED, GREEN, BLUE, WHITE]


def test_a_crowd_is_drawn_as_its_sprites_would_be_in_their_order(world, scope, screen):
    @dataclass
    class Row(Crowd):
        order: int = 0
        ys: tuple = (0, 0, 0, 0, 0)

        def copies(self, earlier):
            xs = [600 * earlier, 100, 1e300, NAN, -100]
            yield Copies(Sprite(QUARTERS, order=self.order), xs, self.ys, [90, -725, 0, 0, NAN])

    sprites = [world.spawn(scope, Actor, Sprite(QUARTERS, rotation=90), position=(0, 0))]
    sprites += [world.spawn(scope, Actor, Sprite(QUARTERS, rotation=-725), position=(100, 0))]
    world.spawn(scope, Actor, layer(1), position=(-16, -16))
    screen.draw(0)
    expected = pygame.image.tobytes(screen.surface, "RGB")
    for each in sprites:
        each.destroy()
    row = world.spawn(scope, Actor, Row())[Row]
    assert quarters(screen) == [BLUE, RED, WHITE, GREEN]
    assert pygame.image.tobytes(screen.surface, "RGB") == expected
    screen.draw(0, between=0)
    assert at(screen, 22, -8) == RED
    for row.order, row.ys in ((-2, row.ys), (0, (0, 0)), (None, ())):  # noqa: B020
        assert quarters(screen) == [RED, GREEN, BLUE, WHITE]
    assert ["Row.copies" in each.message for each in world.faults] == [True]


def test_the_grid_gives_way_to_a_sprite_that_is_ground(screen, game, scope):
    def colours():
        screen.draw(0)
        return {tuple(screen.surface.get_at((x, 20))) for x in range(400)}

    sprite = game.world.spawn(scope, Actor, Sprite(QUARTERS), position=(0, 0))[Sprite]
    assert len(colours()) == 2
    sprite.order = -1
    assert len(colours()) == 1
