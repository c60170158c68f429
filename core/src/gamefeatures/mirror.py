"""For plugins that keep one world like another, such as a network's client like its server."""

from gamefeatures.game.joining import Remote
from gamefeatures.kernel.data.prototypes import unshared
from gamefeatures.players.command_packing import PackedCommand
from gamefeatures.players.commands import Commands
from gamefeatures.replication.actor_state import (
    Origin,
    Portrait,
    origin_of,
    portrait_of,
    replicated_actors,
    watch_cues,
)
from gamefeatures.replication.loose_maps import check_loose_map, loose_map_files
from gamefeatures.replication.mirror import Mirror
from gamefeatures.replication.reloads import repeat_reloads

__all__ = [
    "Commands",
    "Mirror",
    "Origin",
    "PackedCommand",
    "Portrait",
    "Remote",
    "check_loose_map",
    "loose_map_files",
    "origin_of",
    "portrait_of",
    "repeat_reloads",
    "replicated_actors",
    "unshared",
    "watch_cues",
]
