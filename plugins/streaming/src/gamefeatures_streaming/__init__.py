"""Loads levels by volume and by distance."""

from gamefeatures_streaming.streamer import Streamer
from gamefeatures_streaming.volume import StreamingVolume

__all__ = ["Streamer", "StreamingVolume"]
