from dataclasses import dataclass

from gamefeatures import WorldAction


@dataclass(frozen=True)
class Buy:
    item: str
    count: int = 1


class Trade(WorldAction):
    def add_to_world(self, world, scope):
        sold = {}

        def sell(player, buy):
            sold[buy.item] = f"{buy.count} to {player.name} at tick {world.ticks}"

        world.on_command(scope, Buy, sell)
        world.game.add_report(scope, lambda: sold)
