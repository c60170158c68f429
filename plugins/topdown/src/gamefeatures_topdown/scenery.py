"""What there is to see, as plain data for whoever draws it."""

from dataclasses import dataclass

from gamefeatures import Component


@dataclass
class Sprite(Component):
    """A picture at the actor's position."""

    image: str = ""


@dataclass
class TileLayer(Component):
    """A grid of tiles, whose top left corner is the actor's position."""

    name: str = ""
