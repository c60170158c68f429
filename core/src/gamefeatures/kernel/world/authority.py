"""What a world may decide for itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gamefeatures.kernel.world.actor import Actor
    from gamefeatures.kernel.world.component import Component


class Authority:
    """A world's say over its actors: here, all of it. A subclass leaves some to another world."""

    complete = True
    """Whether every answer below is yes, so that nobody need ask."""

    def decides(self, actor: Actor | type[Actor]) -> bool:
        """Return whether this world may spawn, run and destroy an actor, or those of a class."""
        return True

    def plays(self, component: Component) -> bool:
        """Return whether a component's `begin_play` and `tick` run here."""
        return True
