from dataclasses import dataclass

from gamefeatures import Component, Cue, GameMode, Widget, replicated

yawns: list[Cue] = []


@dataclass(frozen=True)
class Fruit:
    weight: int
    ripe: bool = True


@dataclass
class Basket(Component):
    size: int = replicated(1)


@dataclass
class Motto(Widget):
    def view(self) -> str:
        return str(self.world.settings["orchard"]["motto"])


class Harvest(GameMode):
    pass


def yawn(cue: Cue) -> None:
    yawns.append(cue)
