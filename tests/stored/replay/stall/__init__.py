from dataclasses import dataclass

from gamefeatures import Controller, Widget, WorldAction


@dataclass
class Stall(Widget):
    sold: list
    chosen: int = 0

    def on_input(self, tag):
        if tag == "input.next":
            self.chosen += 1
        elif tag == "input.buy":
            self.sold.append(f"{self.chosen} at tick {self.world.ticks}")
        elif tag == "input.close":
            self.player.hud.remove(self)


class Trade(WorldAction):
    def add_to_world(self, world, scope):
        sold = []

        def serve(player, life):
            def hear(given):
                if "input.open" in given.pressed and player.hud.focus is None:
                    player.hud.add(life, Stall(sold), "HUD.Layer.GameMenu")

            player.on_input(life, hear)

        world.each(scope, Controller, serve)
        world.game.add_report(scope, lambda: {"sold": sold})
