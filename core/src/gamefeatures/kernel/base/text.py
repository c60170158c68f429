"""Text for players: marking it for translators, and filling in its placeholders."""

import re
from collections.abc import Mapping

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def translatable(text: str, *, context: str = "") -> str:
    """Mark text for translators, and return it unchanged.

    Use it for text that is written in one place, such as a constant, and passed to `tr` in another.
    """
    return text


def filled(text: str, values: Mapping[str, object]) -> str:
    # Not `str.format`, with which a translation could read any attribute of a value.
    if not values:
        return text
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)
