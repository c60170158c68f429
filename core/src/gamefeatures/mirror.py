"""For plugins that keep one world like another, such as a network's client like its server."""

from gamefeatures.game.joining import Remote
from gamefeatures.kernel.data.introspection import field_type
from gamefeatures.kernel.data.prototypes import unshared
from gamefeatures.players.command_packing import PackedCommand
from gamefeatures.players.commands import Commands
from gamefeatures.replication.actor_state import (
    Origin,
    Portrait,
    origin_of,
    portrait_of,
    watch_cues,
)
from gamefeatures.replication.mirror import Mirror

__all__ = [
    "Commands",
    "Mirror",
    "Origin",
    "PackedCommand",
    "Portrait",
    "Remote",
    "field_type",
    "origin_of",
    "portrait_of",
    "unshared",
    "watch_cues",
]
