"""For plugins that keep one world like another, such as a network's client like its server."""

from gamefeatures.basics.shapes import field_type
from gamefeatures.game.joining import Remote
from gamefeatures.game.mirror import Mirror
from gamefeatures.game.originals import Origin, Portrait, origin_of, portrait_of, watch_cues

__all__ = [
    "Mirror",
    "Origin",
    "Portrait",
    "Remote",
    "field_type",
    "origin_of",
    "portrait_of",
    "watch_cues",
]
