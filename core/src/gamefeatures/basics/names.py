"""How names that people type are compared: of features, files, keys and choices."""

import unicodedata
from collections.abc import Collection


def normal_name(name: str) -> str:
    """Return the one spelling of a name: lower case, with `_` for `-`, and accents composed."""
    return unicodedata.normalize("NFC", name.casefold()).replace("-", "_")


def spelling_in(known: Collection[str], name: str) -> str:
    """Return the one known name that `name` is a spelling of, or else `name` itself."""
    if name in known:
        return name
    wanted = normal_name(name)
    matches = [each for each in known if normal_name(each) == wanted]
    return matches[0] if len(matches) == 1 else name
