"""Breaks text into lines, also in scripts that have no spaces."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator

_LONGEST, _MOST_LINES = 2000, 51
_IDEOGRAPH = "[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
_OPENS = "(\\[\u300c\u300e\u3010\u3008\u300a\uff08"
_CLOSES = (
    ")\\].,!?\u3001\u3002\u300d\u300f\u3011\u3009\u300b\u30fb\u30fc\u3005\u3099\u309a"
    "\uff09\uff0c\uff0e\uff01\uff1f\uff1a\u3063\u3083\u3085\u3087\u30c3\u30e3\u30e5\u30e7"
)
_BREAK = re.compile(
    f"(?:(?<=[ \u200b])|(?<=\\w[-/])|(?<={_IDEOGRAPH})|(?={_IDEOGRAPH}))"
    f"(?<![{_OPENS}])(?![ {_CLOSES}])"
)


def wrap(text: str, room: int, width_of: Callable[[str], int]) -> list[str]:
    """Return the lines of a text. A word is cut only if it is wider than a whole line."""
    paragraphs = text[:_LONGEST].split("\n")[:_MOST_LINES]
    return [line for each in paragraphs for line in _lines(each, room, width_of)]


def reads_leftwards(text: str) -> bool:
    """Return whether the first letter is of a script that is written from right to left."""
    kinds = map(unicodedata.bidirectional, text)
    return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), False)


def letter_ends(text: str) -> list[int]:
    """Return each index at which a letter ends, with its accents."""
    inner = (at for at in range(1, len(text)) if unicodedata.category(text[at])[0] != "M")
    return [*inner, len(text)]


def _lines(text: str, room: int, width_of: Callable[[str], int]) -> Iterator[str]:
    def width_to(end: int) -> int:
        return width_of(text[:end].rstrip(" "))

    while width_of(text) > room:
        ends = [found.end() for found in _BREAK.finditer(text) if found.end()]
        if not (fitting := bisect_right(ends, room, key=width_to)):
            ends = letter_ends(text)
            fitting = max(1, bisect_right(ends, room, key=width_to))
        yield text[: ends[fitting - 1]].rstrip(" ")
        if not (text := text[ends[fitting - 1] :].lstrip(" ")):
            return
    yield text
