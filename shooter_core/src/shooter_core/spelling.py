"""How the names of teams, weapons and maps are compared."""

import unicodedata


def normal(name: str) -> str:
    """Return a name as the core spells ids: lower case, with `_` for `-`, and accents composed."""
    return unicodedata.normalize("NFC", name.casefold()).replace("-", "_")
