"""The action that handles cues."""

from collections.abc import Callable

from gamefeatures.basics.scope import Scope
from gamefeatures.basics.tags import Tag
from gamefeatures.features.action import Side, WorldAction
from gamefeatures.world.cues import Cue
from gamefeatures.world.world import World


class AddCues(WorldAction, kw_only=True):
    """Handle cues with functions, by tag. A dedicated server skips it."""

    cues: dict[Tag, Callable[[Cue], object]]
    side: Side = "client"

    def add_to_world(self, world: World, scope: Scope) -> None:
        for tag, handler in self.cues.items():
            world.on_cue(scope, tag, handler)
