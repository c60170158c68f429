"""How the names that people type in Tiled are compared: as the core compares a map's."""

import re
import unicodedata


def name_key(name: str) -> str:
    """`PlayerStart`, `player_start` and `Player start` have one key."""
    return re.sub(r"[-_\s]", "", unicodedata.normalize("NFC", name)).casefold()
