"""Pictures of the screens. Each function brings the real window to what its picture shows."""

import itertools
import math
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from gamefeatures import (
    Actor,
    Bar,
    Button,
    Column,
    Element,
    Grid,
    Image,
    Pawn,
    Pin,
    Row,
    Scroll,
    Slider,
    Text,
    TextField,
    Tooltip,
    Widget,
)
from gamefeatures.players.hud_slots import SLOTS
from gamefeatures_topdown import Sprite, Viewport, position_of
from manual_art.window import Window, new_computer
from outpost.battle import battle_of
from shooter_core import Damaged, Health
from shooter_core.bots.brain import Brain

ENDING = ".png"
EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"


def save(make: Callable[[Window], None], path: Path) -> None:
    with new_computer(), Window() as window:
        make(window)
        window.save(path)


def match(window: Window) -> None:
    window.play("/shooter_maps/courtyard?experience=shooter_core/control_points?bots=11?name=Ada")
    player, world = window.player, window.game.world
    player.add(world.scope, Brain())
    window.game.advance(seconds=20)
    hits: list[Damaged] = []
    world.on(world.scope, Damaged, hits.append)

    def in_a_fight() -> bool:
        targets = {each.target for each in hits}
        hits.clear()
        if player.pawn is None or player.pawn[Health].fraction < 1 or not targets:
            return False
        x, y = position_of(player.pawn)
        places = {each: position_of(each) for each in world.actors(Pawn)}
        seen = {e: at for e, at in places.items() if abs(at[0] - x) < 400 and abs(at[1] - y) < 210}
        apart = all(math.dist(*pair) > 45 for pair in itertools.combinations(seen.values(), 2))
        return len(seen) > 4 and apart and not targets.isdisjoint(seen)

    window.wait(1)
    window.until(in_a_fight)


def outpost(window: Window) -> None:
    window.play("/outpost/meadow?autoplay")
    while battle_of(window.game.world).wave < 8:
        window.game.advance(seconds=1)
    window.game.advance(seconds=23)
    window.wait(1)
    window.until(lambda: not window.app.message)


def games(window: Window) -> None:
    window.play()


def title(window: Window) -> None:
    games(window)
    window.click("Skirmish")


def new_game(window: Window) -> None:
    title(window)
    window.click("New game")


def options(window: Window) -> None:
    title(window)
    window.click("Options")


def keys(window: Window) -> None:
    options(window)
    window.click("Keys")


def mods(window: Window) -> None:
    for name in ("beetles", "heavy_hitters"):
        shutil.copytree(EXAMPLES / name, f"mods/{name}")
    Path("gamefeatures.toml").write_text('mods = "./mods"')
    title(window)
    window.click("Mods")


def pause(window: Window) -> None:
    new_game(window)
    window.click("Start")
    window.game.advance(seconds=8)
    window.wait(0.5)
    window.press("escape")


def saves(window: Window) -> None:
    for url, name in (("warehouse", "First match"), ("courtyard", "Two points ahead")):
        window.play(f"/shooter_maps/{url}")
        window.game.advance(seconds=len(name))
        window.wait(0.5)
        window.press("escape")
        window.click("Save")
        window.player.hud.enter("Name", name)
        window.click("Name")
        window.until_it_says("Saved")
    title(window)
    window.click("Load")


def profiler(window: Window) -> None:
    window.play("/shooter_maps/warehouse")
    window.game.advance(seconds=8)
    # In CPU time, the figures do not depend on what else this computer is doing.
    with mock.patch("gamefeatures.kernel.base.profiler.perf_counter", time.thread_time):
        window.press("f3")
        window.wait(1.2)


@dataclass
class Showing(Widget):
    element: Element

    def view(self) -> Element:
        return self.element


def hud_slots(window: Window) -> None:
    _show(window, {slot: Row(Text(slot, "title"), style="panel solid") for slot in SLOTS})


def hud_elements(window: Window) -> None:
    def ignore(*values: object) -> None:
        pass

    icons = [Image(f"shooter_core/images/{e}.png", size=(72, 27)) for e in ("rifle", "pistol")]
    cells = (Button(str(number), ignore, "small") for number in range(1, 7))
    lines = Column(*(f"Line {number}" for number in range(1, 9)), style="tight left")
    elements = [
        Text("Wave 3"),
        Bar(7, 10, "Air"),
        Image("shooter_maps/images/icon.png", size=(64, 64)),
        Button("Buy", ignore),
        Slider("Bots", 7, ignore, 0, 15, 1),
        TextField("Name", "Ada", ignore),
        Row(*icons),
        Column(*icons),
        Grid(*cells, columns=3),
        Scroll(lines, height=84),
        Tooltip(Button("Sell", ignore), "Pays 30 gold."),
    ]
    cards = (Column(Text(type(e).__name__, "accent"), e, style="panel solid") for e in elements)
    _show(window, {"HUD.Slot.Center": Grid(*cards, columns=3)})
    world = window.game.world
    hero = world.spawn(world.scope, Actor, position=(240, 255))
    hero.add(hero.scope, Sprite("shooter_core/images/hero_rifle.png", size=(96, 96)))
    pin = Pin(Text("Pin", "accent"), hero.id, offset=(0, -50))
    window.player.hud.add(world.scope, Showing(pin), "HUD.Slot.Top")
    view = window.player[Viewport]
    view.centre, view.height = (0, 0), 720
    window.point(0.5, 0.81)
    window.wait(1)


def _show(window: Window, elements: dict[str, Element]) -> None:
    Path("empty.toml").touch()
    window.play("./empty.toml", enable=("topdown",))
    for slot, element in elements.items():
        window.player.hud.add(window.game.world.scope, Showing(element), slot)
    window.settle()


ALL = [match, outpost, games, title, new_game, options, keys, mods, pause, saves, profiler]
ALL += [hud_slots, hud_elements]
