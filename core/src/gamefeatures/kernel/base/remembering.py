"""Spares a process that starts many engines from parsing the same texts for each."""

import functools
import pickle
from collections.abc import Callable
from typing import TypeVar, cast

T = TypeVar("T")

_LONGEST = 2**14


def once_for_each_text(parse: Callable[[str, str], T]) -> Callable[[str, str], T]:
    """Remember what `parse(text, label)` makes of short texts. Each caller gets its own copy."""
    packed = functools.lru_cache(1024)(lambda text, label: pickle.dumps(parse(text, label)))

    def parse_or_copy(text: str, label: str) -> T:
        if len(text) > _LONGEST:
            return parse(text, label)
        return cast(T, pickle.loads(packed(text, label)))

    return parse_or_copy
