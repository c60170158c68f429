"""What the two formats share: lines, and keys that people spell in their own way."""

import io
import re

from gamefeatures import DataError

_MOST_LINES = 1_000_000


def lines_of(text: str, label: str) -> list[str]:
    if max(text.count("\n"), text.count("\r")) > _MOST_LINES:
        raise DataError(f"{label} has more than {_MOST_LINES:,} lines, which is the limit.")
    return io.StringIO(text, newline=None).readlines()


def key_of(name: str) -> str:
    """`DevComment`, `dev_comment` and `Dev comment` are one key."""
    return re.sub(r"[\s_-]", "", name).casefold()
