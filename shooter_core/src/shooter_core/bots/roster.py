"""Keeps as many bots in the game as the settings ask for."""

from __future__ import annotations

from gamefeatures import Controller, Scope, SettingChanged, World, WorldAction
from shooter_core.bots.brain import Brain
from shooter_core.bots.map_knowledge import MapKnowledge

_NAMES = """
    Anvil Birch Cinder Dune Ember Flint Gale Heron Indigo Juniper Kestrel Lumen Moss Nimbus Onyx
    Pike Quartz Rook Sable Thistle Umber Vesper Wren Yarrow
""".split()  # noqa: SIM905


class AddBots(WorldAction):
    """Keep as many bots in the game as the setting `bots` says."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.provide(scope, MapKnowledge, MapKnowledge(world, scope))
        if not world.authority:
            return

        loaded = False

        def give_brain(player: Controller, life: Scope) -> None:
            if player.bot and player.scope.feature is scope.feature:
                player.add(life, Brain())

        def match_setting() -> None:
            nonlocal loaded
            loaded = True
            bots = [each for each in world.game.players if each.bot and Brain in each]
            wanted = world.settings["shooter_core"]["bots"]
            while len(bots) > wanted:
                bots.pop().destroy()
            while len(bots) < wanted:
                lap, index = divmod(len(bots), len(_NAMES))
                name = f"{_NAMES[index]} {lap + 1}" if lap else _NAMES[index]
                bots.append(world.game.add_player(name, bot=True, scope=scope))

        def follow(change: SettingChanged) -> None:
            is_ours = (change.feature, change.key) == ("shooter_core", "bots")
            # A game that is being built gets its bots once it has loaded.
            if is_ours and loaded:
                # Later, so that nobody joins or leaves in the middle of a change.
                world.after(scope, 0, match_setting)

        world.each(scope, Controller, give_brain)
        world.game.when_loaded(scope, match_setting, priority=-10)
        world.on(scope, SettingChanged, follow)
