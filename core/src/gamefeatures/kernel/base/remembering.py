"""Spares a process that starts many engines from parsing the same texts for each."""

import functools
import pickle
from collections.abc import Callable
from typing import TypeVar, cast

T = TypeVar("T")

_LONGEST = 2**14


def once_for_each_text(parse: Callable[[str, str], T]) -> Callable[[str, str], T]:
    """Remember what `parse(text, label)` makes of short texts. Each caller gets its own copy."""
    kept = functools.lru_cache(1024)(lambda text, label: list[bytes]())

    @functools.wraps(parse)
    def parse_or_copy(text: str, label: str) -> T:
        copies = kept(text, label) if len(text) <= _LONGEST else []
        if copies and copies[-1]:
            return cast(T, pickle.loads(copies[-1]))
        parsed = parse(text, label)
        # Most processes read each text once, so only the second reading is kept.
        copies.append(pickle.dumps(parsed) if copies else b"")
        return parsed

    return parse_or_copy
