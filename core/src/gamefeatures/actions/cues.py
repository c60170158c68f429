"""The action that handles cues."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from gamefeatures.abilities.cues import Cue
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import Tag
from gamefeatures.kernel.discovery.manifest import Side
from gamefeatures.kernel.features.action import WorldAction

if TYPE_CHECKING:
    from gamefeatures.game.world import World


class AddCues(WorldAction, kw_only=True):
    """Handle cues with functions, by tag. A dedicated server skips it."""

    cues: dict[Tag, Callable[[Cue], object]]
    """The function that handles each tag. A data file names it as "module:function"."""
    side: Side = "client"

    def add_to_world(self, world: World, scope: Scope) -> None:
        for tag, handler in self.cues.items():
            world.on_cue(scope, tag, handler)
