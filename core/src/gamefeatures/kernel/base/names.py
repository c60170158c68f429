"""How names that people type are compared: of features, files, keys and choices."""

import unicodedata
from collections.abc import Collection


def normal_name(name: str) -> str:
    """Return the one spelling of a name: lower case, with `_` for `-`, and accents composed."""
    return unicodedata.normalize("NFC", name.casefold()).replace("-", "_")


class Spellings:
    """Known names, for looking many others up. They are indexed at the first that is not exact."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._index: dict[str, str | None] = {}

    def of(self, name: str) -> str:
        """Return the one known name that `name` is a spelling of, or else `name` itself."""
        if name in self._known:
            return name
        for each in () if self._index else self._known:
            normal = normal_name(each)
            self._index[normal] = None if normal in self._index else each
        return self._index.get(normal_name(name)) or name


def spelling_in(known: Collection[str], name: str) -> str:
    return name if name in known else Spellings(known).of(name)
