"""Where the colliders of one world are."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gamefeatures import (
    Actor,
    Controller,
    DataError,
    Hindsight,
    Placement,
    Scope,
    World,
    WorldAction,
)
from gamefeatures_topdown.collider import Collider, position_of
from gamefeatures_topdown.grid import Grid
from gamefeatures_topdown.movement import Walls
from gamefeatures_topdown.paths import Search
from gamefeatures_topdown.shapes import Circle, Shape, Vec, unit
from gamefeatures_topdown.terrain import Terrain

_SEARCH_RINGS = 12
# A heap of actors costs the square of its size.
_MOST_OVERLAPS = 100_000


@dataclass(frozen=True)
class OverlapBegan:
    """The event sent, once for each of the two, when bodies or triggers begin to overlap."""

    actor: Actor
    """The actor that this event is for."""
    other: Actor
    """The actor that it now overlaps."""


@dataclass(frozen=True)
class OverlapEnded:
    """The event sent, once for each of the two, when they part or one of them goes."""

    actor: Actor
    """The actor that this event is for."""
    other: Actor
    """The actor that it no longer overlaps. That one may have been destroyed."""


@dataclass(frozen=True)
class Hit:
    """The first thing that a ray met."""

    actor: Actor
    """The actor whose collider was hit."""
    point: Vec
    """Where the ray met it, in the world's coordinates."""
    distance: float
    """How far that is from the ray's origin. It is 0 if the ray began inside."""
    normal: Vec
    """The direction, of length 1, that points out of the surface that was hit."""


class Space:
    """The service, `world[Space]`, that answers questions of collision."""

    def __init__(self, world: World) -> None:
        """:meta private:"""
        self._walls = Grid()
        self.walls: Walls = self._walls
        """The world's walls, in the form that the function `step` takes."""
        self._world = world
        self._others = Grid(128)
        """Bodies and triggers, together so that a move has one place to look for overlaps."""
        self._bodies: set[int] = set()
        self._actors: dict[int, Actor] = {}
        self._terrains: dict[float, Terrain] = {}
        self._work_tick, self._work_left = -1, 0.0
        self._touching: dict[int, set[int]] = {}
        self._overlaps = 0

    def raycast(
        self,
        origin: Vec,
        direction: Vec,
        distance: float,
        *,
        ignore: Actor | Callable[[Actor], bool] | None = None,
        walls_only: bool = False,
        seen_by: Controller | None = None,
    ) -> Hit | None:
        """Return the first wall or body on a ray, within `distance`.

        It passes through `ignore`: one actor, or those for which a function is true. Bodies
        are where the player `seen_by` saw them, if that one plays from afar.
        """
        heading = unit(direction)
        if heading == (0, 0):
            return None

        def ignores(key: int) -> bool:
            return ignore(self._actors[key]) if callable(ignore) else self._actors[key] is ignore

        hindsight = self._world.get(Hindsight) if seen_by and not walls_only else None
        earlier = hindsight.positions(seen_by) if hindsight and seen_by else {}
        bodies, shapes = self._bodies, self._others.shapes

        def passes(key: int) -> bool:
            return (key in shapes and (key not in bodies or key in earlier)) or ignores(key)

        best, shape = None, None
        for grid in (self._walls,) if walls_only else (self._walls, self._others):
            reach = best[0] if best else distance
            hit = grid.first_hit(origin, heading, reach, passes)
            if hit and (best is None or hit[0] < reach):
                best, shape = hit, grid.shapes[hit[1]]
        (x, y), (dx, dy) = origin, heading
        for key, at in earlier.items():
            if key not in bodies or (
                type(body := shapes[key]) is Circle
                and abs((at[0] - x) * dy - (at[1] - y) * dx) > body.radius
            ):
                continue
            was = self._actors[key][Collider].shape_at((at[0], at[1]))
            far = was._ray(origin, heading)
            if far is not None and far < (best[0] if best else distance) and not ignores(key):
                best, shape = (far, key), was
        if best is None or shape is None:
            return None
        point = origin[0] + heading[0] * best[0], origin[1] + heading[1] * best[0]
        just_before = point[0] - heading[0] * 0.01, point[1] - heading[1] * 0.01
        return Hit(self._actors[best[1]], point, best[0], shape.clearance(just_before)[1])

    def sees(self, eye: Vec, point: Vec) -> bool:
        """Return whether no wall stands between two points."""
        heading = unit((point[0] - eye[0], point[1] - eye[1]))
        return eye == point or self._walls.first_hit(eye, heading, math.dist(eye, point)) is None

    def overlapping(self, actor: Actor) -> list[Actor]:
        """Return the bodies and triggers that an actor overlaps, oldest first."""
        return [self._actors[key] for key in sorted(self._touching.get(actor.id, ()))]

    def within(self, centre: Vec, radius: float) -> list[Actor]:
        """Return the bodies that reach into a circle, oldest first."""
        return [self._actors[key] for key in self._bodies_in(Circle(centre, radius))]

    def path(self, start: Vec, goal: Vec, radius: float) -> list[Vec] | None:
        """Return the points by which a round body gets past the walls to `goal`, or None.

        It holds for the walls of now. When `walls.revision` changes, ask again. It returns
        only when it knows, however long that takes: in play, use a `Pathfinder`.
        """
        search = Search(start, goal, radius)
        search.advance(self._terrain(radius), math.inf)
        return search.path

    def is_clear(self, start: Vec, end: Vec, radius: float) -> bool:
        """Return whether a round body can go straight from `start` to `end`."""
        return self._terrain(radius).is_clear(start, end)

    def free_spot(self, actor: Actor, position: tuple[float, ...]) -> tuple[float, ...] | None:
        """Return `position` if no wall or body is in the actor's way there, else a spot nearby.

        That is never beyond a wall, unless `position` is inside one.
        """
        collider = actor.get(Collider)
        if collider is None or collider.kind == "trigger":
            return position
        left, top, right, bottom = collider.shape_at((0, 0)).bounds
        wanted = position[0], position[1]
        in_a_wall = bool(self._walls.overlapping(Circle(wanted, 0.01)))
        for spot in _rings(wanted, max(right - left, bottom - top) / 2):
            shape = collider.shape_at(spot)
            blockers = self._walls.overlapping(shape) + self._bodies_in(shape)
            if all(key == actor.id for key in blockers) and (in_a_wall or self.sees(wanted, spot)):
                return (*spot, *position[2:])
        return None

    def _advance(self, search: Search, from_reserve: bool) -> int:
        """Give a search the work that this tick has left, and return how much it took."""
        terrain, most = self._terrain(search.radius), self._world.settings["topdown"]["path_work"]
        if from_reserve or not most:
            return search.advance(terrain, most / 8 or math.inf)
        if not self._world.mid_tick:
            return 0  # What the last tick left is in no save.
        if self._work_tick != self._world.ticks:
            self._work_tick, self._work_left = self._world.ticks, most
        work = search.advance(terrain, self._work_left)
        self._work_left -= work
        return work

    def _terrain(self, radius: float) -> Terrain:
        if not 0 < radius < math.inf:
            raise DataError(f"A path needs a radius above 0, not {radius}.")
        if radius not in self._terrains:
            self._terrains[radius] = Terrain(self._walls, radius)
        return self._terrains[radius]

    def _bodies_in(self, shape: Shape) -> list[int]:
        return [key for key in self._others.overlapping(shape) if key in self._bodies]

    def _track(self, actor: Actor, scope: Scope) -> None:
        key, collider = actor.id, actor[Collider]
        grid = self._walls if collider.kind == "wall" else self._others

        def place(actor: Actor) -> None:
            grid.put(key, collider.shape_at(position_of(actor)))
            if grid is self._others and (others := grid.touching(key)) != self._touching[key]:
                self._update_overlaps(actor, others)

        def remove() -> None:
            grid.discard(key)
            self._bodies.discard(key)
            self._update_overlaps(actor, set())
            del self._actors[key], self._touching[key]

        self._actors[key], self._touching[key] = actor, set()
        if collider.kind == "body":
            self._bodies.add(key)
        scope.defer(remove)
        actor.on_move(scope, place)
        place(actor)

    def _update_overlaps(self, actor: Actor, others: set[int]) -> None:
        before = self._touching[actor.id]
        if others == before:
            return
        if (overlaps := self._overlaps + len(others) - len(before)) > _MOST_OVERLAPS:
            raise DataError(
                f"With {actor!r}, more than {_MOST_OVERLAPS:,} pairs of bodies and triggers "
                "would overlap, which is the limit. Spread them out."
            )
        self._overlaps = overlaps
        # All the books are kept before any listener runs, since one may move or destroy actors.
        self._touching[actor.id] = others
        parted = [self._actors[key] for key in sorted(before - others)]
        met = [self._actors[key] for key in sorted(others - before)]
        for other in parted:
            self._touching[other.id].remove(actor.id)
        for other in met:
            self._touching[other.id].add(actor.id)
        for other in parted:
            self._world.emit(OverlapEnded(actor, other))
            self._world.emit(OverlapEnded(other, actor))
        for other in met:
            for pair in ((actor, other), (other, actor)):
                if other.id in self._touching.get(actor.id, ()):
                    self._world.emit(OverlapBegan(*pair))


class AddSpace(WorldAction):
    """Give a world its Space, and keep every collider in it."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        space = Space(world)
        world.provide(scope, Space, space)
        world.provide(scope, Placement, space)
        world.each(scope, Collider, space._track)


def _rings(centre: Vec, gap: float) -> Iterator[Vec]:
    yield centre
    for ring in range(1, _SEARCH_RINGS + 1):
        for index in range(6 * ring):
            angle = math.tau * index / (6 * ring)
            yield centre[0] + ring * gap * math.cos(angle), centre[1] + ring * gap * math.sin(angle)
