"""Pads: places that put an effect on whoever stands there."""

from dataclasses import dataclass
from typing import Annotated

from gamefeatures import Abilities, Actor, Refers, Scope
from gamefeatures_topdown import Footprint, OverlapBegan, OverlapEnded, Space, Vec


@dataclass(eq=False)
class Pad(Actor):
    """An area that keeps a lasting effect on each actor for as long as it overlaps."""

    effect: Annotated[str, Refers("effects")]
    """The id of a file under `effects/`."""
    size: Vec = (128.0, 128.0)
    """The area's width and height, in units of the world."""
    footprint: Footprint = Footprint.field()
    """A circle or a polygon to use in place of the box. A map reader sets it."""

    def pre_initialize(self) -> None:
        self.add(self.scope, self.footprint.collider("trigger", self.size))

    def begin_play(self, scope: Scope) -> None:
        visits: dict[int, Scope] = {}

        def enter(visitor: Actor) -> None:
            visit = visits[visitor.id] = scope.child()
            Abilities.of(visitor).apply(visit, self.effect, source=self)

        def leave(event: OverlapEnded) -> None:
            if event.actor is self and event.other.id in visits:
                visits.pop(event.other.id).close()

        self.world.on(scope, OverlapBegan, lambda e: enter(e.other) if e.actor is self else None)
        self.world.on(scope, OverlapEnded, leave)
        for visitor in self.world[Space].overlapping(self):
            enter(visitor)
