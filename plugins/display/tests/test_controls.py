from dataclasses import dataclass
from functools import partial

import pygame
import pytest

from gamefeatures import (
    Actor,
    Button,
    Column,
    Grid,
    Pin,
    Row,
    Scroll,
    Slider,
    Text,
    TextField,
    Tooltip,
    Widget,
)
from gamefeatures_display import Screen
from gamefeatures_display.drawing.wrapping import wrap
from gamefeatures_input import ButtonBinding, Keys, MappingContext
from gamefeatures_topdown import Chunk, Meter, Sprite, TileLayer, Viewport, WorldClicked

MENU, WINDOW = "HUD.Layer.GameMenu", pygame.Rect(0, 0, 800, 600)


@dataclass
class Shows(Widget):
    make: object

    def view(self):
        return self.make()


class Hands:
    """Works a window through SDL's queue, with a frame after each thing that it does."""

    def __init__(self, screen, player):
        self.screen, self.player, self.done = screen, player, []

    def show(self, make, slot=MENU):
        widget = self.player.hud.add(self.player.world.scope, Shows(make), slot)
        self.post()
        return widget

    def button(self, label):
        return Button(label, partial(self.done.append, label))

    def post(self, *events):
        for kind, values in events:
            pygame.event.post(pygame.Event(kind, values))
        self.screen.pump()
        self.screen.draw(0)

    def tap(self, *names, mod=0):
        for name in names:
            if name.startswith("pad "):
                values = {"button": getattr(pygame, f"CONTROLLER_BUTTON_{name[4:].upper()}")}
                kinds = pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP
            else:
                values = {"key": pygame.key.key_code(name), "mod": mod}
                kinds = pygame.KEYDOWN, pygame.KEYUP
            self.post(*((kind, values) for kind in kinds))

    def drag(self, start, end=None, button=1):
        self.post((pygame.MOUSEBUTTONDOWN, {"pos": start, "button": button}))
        self.post((pygame.MOUSEMOTION, {"pos": end or start, "rel": (0, 0)}))
        self.post((pygame.MOUSEBUTTONUP, {"pos": end or start, "button": button}))

    def tilt(self, x):
        self.post((pygame.CONTROLLERAXISMOTION, {"axis": pygame.CONTROLLER_AXIS_LEFTX, "value": x}))

    def write(self, *texts):
        self.post(*((pygame.TEXTINPUT, {"text": text}) for text in texts))

    @property
    def shown(self):
        return {control.label: rect for rect, control in self.screen._buttons.shown}

    @property
    def pane(self):
        return self.screen._buttons.panes[-1]


@pytest.fixture
def hands(engine, write, monkeypatch):
    """A window of 800 by 600, on a map of 1,600 by 600 with no pawn."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    folder = write("board", files={"maps/blank.toml": ""})
    game = engine.open("/board/blank", enable=[folder, "topdown", "input"])
    player = game.add_player("Ada")
    player.possess(None)
    tiles = TileLayer(cell_size=(1600, 600), chunks=(Chunk(0, 0, 1, 1, bytes(4)),), order=-1)
    game.world.spawn(game.world.scope, Actor, tiles, position=(0, 0))
    with Screen(engine, WINDOW.size) as screen:
        screen.show(game, player)
        yield Hands(screen, player)
    assert game.world.faults == []


def test_a_long_column_scrolls_by_itself_and_keeps_its_way_out(hands):
    items = [f"Item {n}" for n in range(40)]
    hands.show(lambda: Column("Shop", *map(hands.button, items), hands.button("Close")))
    close = hands.shown["Close"]
    assert (WINDOW.contains(hands.pane.rect), "Item 39" in hands.shown) == (True, False)
    hands.post(*[(pygame.MOUSEWHEEL, {"y": -1})] * 20)
    assert ("Item 0" in hands.shown, hands.shown["Close"]) == (False, close)
    hands.drag(hands.shown["Item 39"].center)
    bar = hands.pane.sight.ports[0].rect
    hands.drag((bar.right - 2, bar.bottom - 9), (bar.right - 2, 0))
    hands.drag(hands.shown["Item 0"].center)
    hands.tap(*["down"] * 30, "return")
    assert hands.shown["Item 30"].height == close.height
    items.insert(0, "New")  # The focus stays with its item, and then with the next.
    hands.post()
    hands.tap("pad a")
    items.remove("Item 30")
    hands.post()
    hands.tap("pad a", *["pad dpad_down"] * 9, "pad a")
    assert hands.done == ["Item 39", "Item 0", "Item 30", "Item 30", "Item 31", "Close"]


@pytest.mark.parametrize(
    "make",
    [
        lambda b: Row(*(b(f"Button {n}") for n in range(300))),
        lambda b: Grid(*(b(str(n)) for n in range(1000)), columns=100, style="panel"),
        lambda b: Row(Text("word " * 400, "huge"), Text("x" * 900), b("label " * 200)),
        lambda b: Column(*(Scroll(Column(*map(b, "abcdefghijklmnop"))) for _ in range(9))),
        lambda b: Row(*(Column(*map(b, "abcdefghij" * 4), style="panel") for _ in range(30))),
    ],
)
def test_nothing_runs_off_the_screen(hands, make, caplog):
    hands.show(lambda: make(hands.button))
    assert WINDOW.contains(hands.pane.rect)
    assert all(WINDOW.contains(each.get_rect(topleft=at)) for each, at in hands.pane.sight.blits)
    hands.tap("tab", "up")
    assert (hands.screen._buttons.pointed() is not None, caplog.text) == (True, "")


def test_a_grid_is_laid_out_once_and_only_what_is_in_view_is_drawn(hands):
    def cell(n):
        button = Button(str(n), lambda: hands.done.append(n), face=Column(f"Item {n}", "5 gold"))
        return Tooltip(button, f"Tip {n}. " * 40)

    hands.show(lambda: Grid(*map(cell, range(1000)), columns=8))
    sight = hands.pane.sight
    hands.post()
    assert (hands.pane.sight is sight, len(sight.blits) < 500) == (True, True)
    hands.tap("down", "down", "right", "return")
    assert (hands.done, hands.screen._buttons.tip()[0][:6]) == ([9], "Tip 9.")


def test_text_with_no_control_scrolls_by_keys(hands):
    hands.show(lambda: Column(Text("Line\n" * 50, "title"), hands.button("Close")))
    hands.tap("down", "down")
    assert 0 < hands.pane.offsets[0] < (reach := hands.pane.sight.ports[0].reach)
    hands.tap("page down", "page down", "return")
    assert (hands.pane.offsets[0], hands.done) == (reach, ["Close"])


def test_lines_break_at_spaces_and_between_ideographs_but_not_before_a_full_stop():
    assert wrap("one two three\n\nabcdefghi", 7, len) == ["one two", "three", "", "abcdefg", "hi"]
    assert wrap("剣を買う。「盾」も", 4, len) == ["剣を買", "う。", "「盾」も"]


def test_a_slider_follows_the_mouse_the_keys_and_a_stick(hands):
    values = [0.5]
    hands.show(lambda: Slider("Volume", values[-1], values.append, step=0.1))
    hands.tap("down", "left", "left", "pad dpad_right")
    hands.tilt(32000)
    hands.tilt(0)
    hands.drag(hands.shown["Volume"].midleft, (799, 0))
    assert values == [0.5, 0.4, 0.3, 0.4, 0.5, 0, 1]


def test_a_text_field_is_edited_at_its_caret(hands, monkeypatch):
    texts = ["ac"]
    hands.show(lambda: TextField("Name", texts[-1], texts.append, lambda: hands.done.append("In")))
    hands.tap("left")
    hands.write("b", "e\u0301")
    assert texts[-1] == "abe\u0301c"
    hands.tap("backspace", "home", "delete", "end")
    hands.post((pygame.TEXTEDITING, {"text": "けん"}))
    hands.tap("backspace", "return")  # These are the input method's.
    hands.write("剣")
    pygame.scrap.put_text("x\ny\r\n")
    hands.tap("v", mod=pygame.KMOD_LCTRL)
    hands.tap("return")
    assert (texts[-1], hands.done) == ("bc剣x y", ["In"])
    for keys, text in (((), "z"), (("left",), "zz"), (("backspace",), "z")):
        hands.tap("a", mod=pygame.KMOD_LCTRL)
        hands.tap(*keys)
        hands.write("z")
        assert texts[-1] == text


def test_a_secret_looks_the_same_whatever_it_is(hands):
    texts, seen = ["sesame"], set()
    hands.show(lambda: TextField("Password", texts[-1], texts.append, secret=True))
    for text in ("WWWWWW", "iiiiii"):
        hands.player.hud.enter("Password", text)
        hands.post()
        seen.add(pygame.image.tobytes(hands.screen.surface, "RGB"))
    assert (len(seen), hands.player.hud.text(MENU)) == (1, "[Password: ••••••]")


def test_panels_stop_clicks_and_the_rest_say_where_they_are_in_the_world(hands):
    player, world, clicks, heard = hands.player, hands.player.world, [], []
    keys = ButtonBinding("Input.Use", ["mouse_left", "wheel_down", "pad_a"])
    player[Keys].add_context(world.scope, MappingContext(buttons=(keys,)))
    player.on_input(world.scope, lambda given: heard.extend(given.pressed))
    world.on(world.scope, WorldClicked, lambda click: clicks.append((click.position, click.button)))
    hands.show(lambda: Column("Towers", hands.button("Bow"), style="panel"), "HUD.Slot.Left")
    hands.drag(hands.pane.rect.move(3, 3).topleft)
    hands.post((pygame.MOUSEWHEEL, {"y": -1}))
    assert player[Viewport].pointer is None
    hands.tap("tab", "return", "escape", "pad dpad_down", "pad a", "pad b")
    world.game.advance(ticks=1)
    assert (clicks, heard, hands.done) == ([], [], ["Bow", "Bow"])

    hands.drag((600, 300), button=3)  # The whole map is seen, at half its size.
    player[Viewport].centre, player[Viewport].height = (100, 100), 300
    hands.show(lambda: Pin(hands.button("Sell"), at=(100, 0)), "HUD.Slot.Top")
    hands.drag((600, 300))
    hands.drag((400, 100))
    world.game.advance(ticks=1)
    assert (clicks, heard) == ([((1200, 300), "right"), ((200, 100), "left")], ["input.use"])
    assert (hands.done[-1], player[Viewport].bounds) == ("Sell", (-100, -50, 300, 250))


def test_with_no_pawn_a_stick_moves_a_pointer(hands):
    world, clicks = hands.player.world, []
    world.on(world.scope, WorldClicked, lambda click: clicks.append(click.position))
    before = world.game.state_hash()
    hands.post()
    hands.tilt(32000)
    hands.tilt(0)
    hands.tap("pad a")
    (x, y), arrow = hands.player[Viewport].pointer, hands.screen._router.arrow
    assert (clicks, x > 800, y, world.game.state_hash()) == ([(x, y)], True, 300, before)
    assert min(hands.screen.surface.get_at((int(arrow[0]) + 4, 312))) > 200


def test_a_meter_is_drawn_over_its_sprite_until_it_is_full(hands):
    world, meter = hands.player.world, Meter(0.5, "#00ff00", (80, 20), (0, 0))
    actor = world.spawn(world.scope, Actor, Sprite("board/lost.png"), meter, position=(800, 300))
    for filled, expected in ((0.5, [True, False]), (0.9, [True, True]), (1, [False, False])):
        actor[Meter].filled = filled
        hands.post()
        assert [hands.screen.surface.get_at((x, 300)).g == 255 for x in (395, 405)] == expected


def test_a_message_does_not_cover_the_controls_at_the_bottom(hands):
    hands.show(lambda: hands.button("Buy a tower"), "HUD.Slot.Bottom")
    before, button = hands.screen.surface.copy(), hands.shown["Buy a tower"]
    hands.screen.draw(0, message=Column("Autosaved", style="panel"))
    for area, is_same in ((button, True), (WINDOW, False)):
        old, new = (
            pygame.image.tobytes(e.subsurface(area), "RGB") for e in (before, hands.screen.surface)
        )
        assert (old == new) is is_same
