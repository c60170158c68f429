"""How the names that people type in Tiled are compared: as the core compares a map's."""

import re

from gamefeatures import normal_name


def name_key(name: str) -> str:
    """`PlayerStart`, `player_start` and `Player start` have one key."""
    return re.sub(r"[_\s]", "", normal_name(name))
