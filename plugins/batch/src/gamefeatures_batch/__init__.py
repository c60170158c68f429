"""Exact replays, and many headless matches at once."""

from gamefeatures_batch.replays.playing import open_replay
from gamefeatures_batch.replays.recording import record

__all__ = ["open_replay", "record"]
