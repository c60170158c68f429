from dataclasses import dataclass

from gamefeatures import Component


@dataclass
class Wind:
    speed: int
    gusts: tuple[int, ...] = ()


class Cord(Component):
    pass
