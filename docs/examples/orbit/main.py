"""Catch comets in 3D, drawn by Panda3D: `pip install panda3d`. Arrows steer, and M toggles moons.

With --demo it plays a moment by itself, with no window, and saves orbit.png.
"""

import math
import sys
from dataclasses import dataclass
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from direct.showbase.ShowBaseGlobal import globalClock
from panda3d.core import KeyboardButton, TextNode, loadPrcFileData

from gamefeatures import Actor, Component, Engine, Lease, Pawn, Scope


@dataclass
class Comet(Component):
    """Falls, and is caught by the ship or by whatever has the tag `Catcher`."""

    def tick(self, dt: float) -> None:
        x, y, z = self.actor.position or (0, 0, 0)
        self.actor.position = x, y - 4 * dt, z
        for other in self.world.actors(Actor):
            if other.tags.has("Catcher") and math.dist(other.position or (), (x, y, z)) < 1:
                self.world.game.game_state[Catch].count += 1
                return self.actor.destroy()
        return self.actor.destroy() if y < -8 else None


@dataclass
class Catch(Component):
    count: int = 0


class Orbit(ShowBase):
    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.disableMouse()
        self.setBackgroundColor(0.07, 0.08, 0.12, 1)
        self.camera.setPos(0, -24, 16)
        self.camera.lookAt(0, 0, 0)
        self.label = self.a2dTopLeft.attachNewNode(TextNode("score"))
        self.label.setPosHprScale(0.1, 0, -0.15, 0, 0, 0, 0.08, 0.08, 0.08)
        self.engine, self.game = engine, engine.open()
        self.moons: Lease | None = None
        world = self.game.world
        self.ship = self.game.add_player("You").pawn
        self.ship.position = 0, -4, 0
        self.ship.tags.add(world.scope, "Catcher")
        self.game.game_state.add(world.scope, Catch())
        world.every(world.scope, 0.5, self.drop_comet)
        world.each(world.scope, Actor, self.give_model)
        self.accept("m", self.toggle_moons)
        self.taskMgr.add(lambda task: self.frame(globalClock.getDt()) or task.cont, "game")

    def give_model(self, actor: Actor, scope: Scope) -> None:
        """Every actor that has a place gets a model, which goes when the actor does."""
        if actor.position is not None:
            model = self.loader.loadModel("models/misc/sphere")
            model.reparentTo(self.render)
            model.setScale(0.7 if isinstance(actor, Pawn) else 0.35)
            model.setColor((1, 0.76, 0.3, 1) if Comet in actor else (0.25, 0.66, 1, 1))
            model.setPos(*actor.position)
            actor.on_move(scope, lambda moved: model.setPos(*moved.position))
            scope.defer(model.removeNode)

    def drop_comet(self) -> None:
        world = self.game.world
        world.spawn(world.scope, Actor, Comet(), position=(world.random.uniform(-7, 7), 10, 0))

    def toggle_moons(self) -> None:
        if self.moons is None:
            self.moons = self.engine.features.activate(Path(__file__).parent / "moons")
        else:
            self.moons.close()
            self.moons = None
        print("moons:", sum(each.name == "moon" for each in self.game.world.actors()))

    def frame(self, seconds: float) -> None:
        if self.mouseWatcherNode is not None:
            down, (x, y, z) = self.mouseWatcherNode.isButtonDown, self.ship.position
            way = down(KeyboardButton.right()) - down(KeyboardButton.left())
            self.ship.position = max(-8, min(8, x + 9 * way * seconds)), y, z
        self.game.advance(seconds=min(seconds, 0.25))
        self.label.node().setText(f"Caught: {self.game.game_state[Catch].count}")


def main() -> None:
    demo = "--demo" in sys.argv
    if demo:
        loadPrcFileData("", "load-display p3tinydisplay TinyOffscreenGraphicsPipe")
        loadPrcFileData("", "window-type offscreen\naudio-library-name null")
    with Engine() as engine:
        orbit = Orbit(engine)
        if not demo:
            orbit.run()
        orbit.toggle_moons()
        orbit.game.advance(seconds=8)
        for _ in range(2):
            orbit.taskMgr.step()
        orbit.screenshot("orbit.png", defaultFilename=False)
        orbit.toggle_moons()


if __name__ == "__main__":
    main()
