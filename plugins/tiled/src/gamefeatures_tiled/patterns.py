"""A world's patterns: regular expressions that place maps by their names."""

import math
import re
import time
from collections.abc import Iterator

import regex  # Unlike `re`, it can give up on a match.

from gamefeatures import DataError
from gamefeatures_tiled import model
from gamefeatures_tiled.documents import checked
from gamefeatures_tiled.loading import moved

MOST_SECONDS = 5
_MOST_REPEATS = 10_000


def matches(
    pattern: model.WorldPattern, names: list[str], place: str, began: float
) -> Iterator[model.WorldMap]:
    """Place the names that match. `began` is the `thread_time` of the world's first pattern."""
    regexp = _compiled(pattern.regexp, place)
    for name in names:
        try:
            left = max(began + MOST_SECONDS - time.thread_time(), 0)
            found = regexp.search(name, timeout=left)
        except (TimeoutError, MemoryError):
            raise DataError(
                f"{place}: matching has taken the limit of {MOST_SECONDS} seconds. "
                "Simplify the patterns, or list the maps."
            ) from None
        if found:
            yield _placed(pattern, name, found.groups(), place)


def _compiled(text: str, place: str) -> regex.Pattern[str]:
    # Compiling has no timeout, and writes `a{1000}` out in full.
    counts = (re.sub("[^0-9]", "", count) for count in re.findall(r"\{[^,}]*", text))
    if math.prod(int(count or 1) or 1 for count in counts) > _MOST_REPEATS:
        raise DataError(
            f"{place}: the counts in `regexp` multiply to more than the limit of {_MOST_REPEATS:,}."
        )
    if re.search(r"\n|\(\?(?:[-+]?\d|[R&]|P[>&])|\\g", text):
        raise DataError(f"{place}: `regexp` cannot hold a line break, or call one of its groups.")
    try:
        regexp = regex.compile(text, cache_pattern=False)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise DataError(f"{place}: `regexp` is not a regular expression: {error}.") from None
    if regexp.groups != 2:
        raise DataError(f"{place}: `regexp` needs two groups, for x and y, not {regexp.groups}.")
    return regexp


def _placed(
    pattern: model.WorldPattern, name: str, numbers: tuple[str, ...], place: str
) -> model.WorldMap:
    try:
        x = int(numbers[0]) * pattern.multiplier_x + pattern.offset_x
        y = int(numbers[1]) * pattern.multiplier_y + pattern.offset_y
    except (TypeError, ValueError, OverflowError):
        raise DataError(f'{place}: `regexp` finds no two numbers in "{name}".') from None
    checked({"x": x, "y": y}, model.Point, f'{place}, "{name}"')
    return model.WorldMap(
        file_name=name,
        x=x,
        y=y,
        width=pattern.map_width or _stride(pattern.multiplier_x),
        height=pattern.map_height or _stride(pattern.multiplier_y),
        layer=pattern.layer,
        distance=pattern.distance,
        picture=pattern.picture,
        bounds=pattern.bounds and moved(pattern.bounds, x, y),
    )


def _stride(multiplier: float) -> float:
    """With a multiplier of 1 the names hold pixels, which say nothing of a map's size."""
    return 0.0 if abs(multiplier) == 1 else abs(multiplier)
