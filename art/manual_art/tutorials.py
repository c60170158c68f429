"""The tutorials' pictures, made by following their pages with the game running.

The page supplies the files and the commands. Each function here does what the reader is asked to do
before one picture, and is named after it.
"""

import math
import re
import shlex
from collections.abc import Callable
from pathlib import Path

from pages import ROOT, blocks_in, carry_out, python

from gamefeatures_topdown import position_of
from manual_art.window import Window, new_computer
from shooter_core import Damaged, Health
from shooter_core.bots.brain import Brain

ENDING = ".png"
_PICTURE = re.compile(r"^!\[.*\]\(\.\./images/(.*)\.png\)$", re.M)


def save(make: Callable[[Window], None], path: Path) -> None:
    steps = {each.__name__: each for each in ALL}
    page = ROOT / f"docs/tutorials/{path.stem.rpartition('-')[0]}.md"
    parts = _PICTURE.split(page.read_text(encoding="utf-8"))
    with new_computer(), Window() as window:
        for text, picture in zip(parts[::2], parts[1::2], strict=False):
            _follow(text, window)
            window.app.message = ""
            (step := steps[picture.replace("-", "_")])(window)
            if step is make:
                window.save(path)
                return
    raise LookupError(f"{page.name} does not show {path.name}.")


def _follow(text: str, window: Window) -> None:
    """Write the files, and run the commands that a picture can depend on."""
    for block in blocks_in(text):
        if block.file:
            carry_out(block, cli=None)
        elif block.text.startswith("gamefeatures play"):
            enable = tuple(re.findall(r"--enable (\S+)", block.text))
            window.play(enable=enable, options={"watch": "--watch" in block.text})
        elif block.text.startswith("python "):
            python(*shlex.split(block.text)[1:])


def first_mod_patch(window: Window) -> None:
    window.click("New game", "Start")
    window.game.advance(seconds=4.5)
    window.wait(0.5)


def first_mod_watch(window: Window) -> None:
    window.until_it_says("Reloaded")
    window.player.set_axis("Input.Move", (0, 1))
    window.wait(0.4)
    window.player.set_axis("Input.Move", (-1, 0))
    window.wait(0.7)
    window.player.set_axis("Input.Move", (0, 0))
    window.point(0.4, 0.9)
    window.player.press("Input.Weapon.Fire")
    window.wait(0.4)


def first_mod_hud(window: Window) -> None:
    window.until_it_says("Reloaded")
    player, world = window.player, window.game.world
    player.release("Input.Weapon.Fire")
    window.point(0.5, 0.5)
    player.add(world.scope, Brain())
    hits: list[Damaged] = []
    world.on(world.scope, Damaged, hits.append)

    def is_drinking() -> bool:
        pawn, latest = player.pawn, [hits.pop() for _ in range(len(hits))]
        if pawn is None or pawn[Health].fraction < 0.5:
            return False
        has_drunk = int(player.hud.text("HUD.Slot.TopLeft").split()[-1]) > 20
        return has_drunk and any(each.instigator is pawn and each.target.alive for each in latest)

    window.until(is_drinking)


def first_mod_off(window: Window) -> None:
    window.press("escape")
    window.click("Mods", "Vampire")


def first_mod_friend(window: Window) -> None:
    window.play()
    window.click("Skirmish")
    window.app.drop(Path("vampire.zip"))
    window.until_it_says("This will change")


def own_game_title(window: Window) -> None:
    """The page's command has opened it."""


def own_game_garden(window: Window) -> None:
    window.click("New game")


def own_game_bee(window: Window) -> None:
    window.until_it_says("Reloaded")
    window.player.set_axis("Input.Move", (1, -0.5))
    window.wait(0.3)


def own_game_flowers(window: Window) -> None:
    window.player.set_axis("Input.Move", (0, 0))
    window.until_it_says("Reloaded")


def own_game_score(window: Window) -> None:
    window.until_it_says("Reloaded")
    _visit_flowers(window, 3)


def own_game_wasp(window: Window) -> None:
    window.until_it_says("Reloaded")
    _visit_flowers(window, 3)


def own_game_loaded(window: Window) -> None:
    window.press("f5")
    window.until_it_says("Saved")
    window.until(lambda: "Flowers 0" in window.player.hud.text("HUD.Slot.Top"))
    window.press("f9")
    window.until_it_says("Loaded")


def own_game_mod(window: Window) -> None:
    window.click("Load", "Quick save")
    window.until_it_says("Loaded")
    window.press("escape")
    window.click("Mods", "Swarm", "Back", "Resume")
    window.app.message = ""
    _visit_flowers(window, 1.5)


def _visit_flowers(window: Window, seconds: float) -> None:
    player, world = window.player, window.game.world
    assert player.pawn is not None
    flowers = [each for each in world.actors() if type(each).__name__ == "Flower"]
    for _ in range(round(seconds * 10)):
        x, y = here = position_of(player.pawn)
        goal = min(map(position_of, flowers), key=lambda each: math.dist(each, here))
        angle = math.atan2(goal[1] - y, goal[0] - x)
        player.set_axis("Input.Move", (math.cos(angle), math.sin(angle)))
        window.wait(0.1)
    player.set_axis("Input.Move", (0, 0))


ALL = [first_mod_patch, first_mod_watch, first_mod_hud, first_mod_off, first_mod_friend]
ALL += [own_game_title, own_game_garden, own_game_bee, own_game_flowers, own_game_score]
ALL += [own_game_wasp, own_game_loaded, own_game_mod]
