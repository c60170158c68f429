"""The shape of an actor."""

from dataclasses import dataclass, field
from typing import Literal

from gamefeatures import Actor, Component, replicated
from gamefeatures_topdown.shapes import Circle, Polygon, Shape, Vec, box


@dataclass
class Collider(Component):
    """A circle, a box or a polygon, around the actor's position. Give exactly one of them.

    A "wall" stops movers and rays. A "body" stops rays and overlaps. A "trigger" only overlaps.
    """

    kind: Literal["body", "wall", "trigger"] = replicated("body")
    """How it collides: as a "body", a "wall" or a "trigger"."""
    radius: float = replicated(0.0)
    """The radius of a circle, or 0 for another shape."""
    size: Vec | None = replicated(None)
    """The width and height of a box, or None for another shape."""
    points: tuple[Vec, ...] = replicated(())
    """The three or more corners of a polygon, relative to the actor's position."""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.radius, self.size, self.points))) != 1:
            raise ValueError("a Collider needs exactly one of `radius`, `size` and `points`")
        if not all(0 <= length < float("inf") for length in (self.radius, *(self.size or ()))):
            raise ValueError("a Collider's lengths must be finite and not negative")
        if 0 < len(self.points) < 3:
            raise ValueError("a Collider's `points` must be three or more")

    def shape_at(self, centre: Vec) -> Shape:
        """Return the shape as it would lie with the actor at `centre`."""
        if self.size:
            return box(centre, self.size)
        if self.points:
            return Polygon(tuple((centre[0] + x, centre[1] + y) for x, y in self.points))
        return Circle(centre, self.radius)


@dataclass(frozen=True)
class Footprint:
    """The ground that a map's object covers, if that is not its box: a circle or a polygon."""

    radius: float = 0.0
    """The radius of a circle, or 0 for another shape."""
    points: tuple[Vec, ...] = ()
    """The corners of a polygon, relative to the actor's position, or none for another shape."""

    @staticmethod
    def field() -> "Footprint":
        """Declare an actor's `footprint`. The state hash leaves it to the actor's collider."""
        return field(default=Footprint(), kw_only=True, metadata={"hashed": False})

    def collider(self, kind: Literal["body", "wall", "trigger"], size: Vec) -> Collider:
        """Return a collider of this shape, or with an empty footprint a box of `size`."""
        if self.radius or self.points:
            return Collider(kind, radius=self.radius, points=self.points)
        return Collider(kind, size=size)


@dataclass(eq=False)
class Wall(Actor):
    """A solid box, centred on its position; or the shape of its `footprint`."""

    size: Vec = (32.0, 32.0)
    """The box's width and height, in units of the world."""
    footprint: Footprint = Footprint.field()
    """A circle or a polygon to use in place of the box. A map reader sets it."""

    def pre_initialize(self) -> None:
        self.add(self.scope, self.footprint.collider("wall", self.size))


def position_of(actor: Actor) -> Vec:
    """Return where an actor is in the plane. One with no position is at the origin."""
    position = actor.position or (0.0, 0.0)
    return position[0], position[1] if len(position) > 1 else 0.0
