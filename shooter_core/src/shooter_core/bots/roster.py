"""Keeps as many bots in the game as the settings ask for."""

from __future__ import annotations

from gamefeatures import Controller, Scope, SettingChanged, World, WorldAction
from shooter_core.bots.brain import Brain
from shooter_core.bots.places import Places

_NAMES = """
    Anvil Birch Cinder Dune Ember Flint Gale Heron Indigo Juniper Kestrel Lumen Moss Nimbus Onyx
    Pike Quartz Rook Sable Thistle Umber Vesper Wren Yarrow
""".split()  # noqa: SIM905


class AddBots(WorldAction):
    def add_to_world(self, world: World, scope: Scope) -> None:
        world.provide(scope, Places, Places(world, scope))
        if not world.authority:
            return
        bots: list[Controller] = []

        def match_setting() -> None:
            bots[:] = [bot for bot in bots if bot.alive]
            wanted = world.settings["shooter_core"]["bots"]
            while len(bots) > wanted:
                bots.pop().destroy()
            while len(bots) < wanted:
                lap, index = divmod(len(bots), len(_NAMES))
                name = f"{_NAMES[index]} {lap + 1}" if lap else _NAMES[index]
                bots.append(world.game.add_player(name, bot=True, scope=scope))
                bots[-1].add(scope, Brain())

        def follow(change: SettingChanged) -> None:
            if (change.feature, change.key) == ("shooter_core", "bots"):
                # After the tick, since a change of experience may still be called off.
                world.after(scope, 0, match_setting)

        world.game.when_loaded(scope, match_setting, priority=-10)
        world.on(scope, SettingChanged, follow)
