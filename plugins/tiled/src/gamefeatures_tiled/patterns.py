"""A world's patterns: regular expressions that place maps by their names.

A match cannot be interrupted, so an expression that could take long is refused unrun.
"""

import re
import time
from collections.abc import Iterator

from gamefeatures import DataError
from gamefeatures_tiled import model
from gamefeatures_tiled.documents import checked
from gamefeatures_tiled.loading import moved

_LONGEST = 500
_MOST_SECONDS = 5
_MOST_WAYS = 10**8
"""Of matching one name. It is an upper bound, and real expressions try far fewer."""

_PART = re.compile(
    r"""
      (?P<one> \\[dDwWsS] | \\[^A-Za-z0-9] | \[\^?(?:\\.|[^][\\])+\] | [^][\\()|?*+{] )
      (?: (?P<repeat> [*+] | \{\d*,\d*\} ) [?+]? | \{\d+\} )?
    | (?P<choice> [|?] )
    | \\[bBA] | \(\?i\) | \(\?(?:[:=!]|<[=!]|P<\w+>) | \((?!\?) | \)
    """,
    re.VERBOSE,
)


def matches(
    pattern: model.WorldPattern, names: list[str], place: str, began: float
) -> Iterator[model.WorldMap]:
    """Place the names that match. `began` is the `thread_time` of the world's first pattern."""
    # Tiled's dialect names a group without the P.
    text = re.sub(r"\(\?<(?=\w)", "(?P<", pattern.regexp)
    choices, repeats = _freedoms(text, place)
    try:
        regexp = re.compile(text)
        runs = [re.compile(f"{each}*", regexp.flags) for each in repeats]
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        raise DataError(f"{place}: `regexp` is not a regular expression: {error}.") from None
    if regexp.groups != 2:
        raise DataError(f"{place}: `regexp` needs two groups, for x and y, not {regexp.groups}.")
    for name in names:
        ways = len(name) * 2**choices
        for run in runs:
            ways *= 1 + max(map(len, run.findall(name)))
        if ways > _MOST_WAYS:
            raise DataError(
                f'{place}: `regexp` could try more than {_MOST_WAYS:,} ways to match "{name}", '
                "which is the limit. Use fewer of `*`, `+`, `?` and `|`."
            )
        if time.thread_time() - began > _MOST_SECONDS:
            raise DataError(
                f"{place}: matching has taken the limit of {_MOST_SECONDS} seconds. "
                "Simplify the patterns, or list the maps."
            )
        if found := regexp.search(name):
            yield _placed(pattern, found, place)


def _freedoms(text: str, place: str) -> tuple[int, list[str]]:
    """Return how many two-way choices an expression has, and each character that it repeats."""
    if len(text) > _LONGEST:
        raise DataError(f"{place}: `regexp` is longer than the limit of {_LONGEST} characters.")
    position, choices, repeats = 0, 0, []
    while position < len(text):
        if not (part := _PART.match(text, position)):
            raise DataError(
                f"{place}: `regexp` cannot use {text[position:][:12]!r}. It may repeat a character "
                "or a set but not a group, and has no back-references or character codes."
            )
        choices += bool(part["choice"])
        repeats += [part["one"]] if part["repeat"] else []
        position = part.end()
    return choices, repeats


def _placed(pattern: model.WorldPattern, found: re.Match[str], place: str) -> model.WorldMap:
    try:
        x = int(found[1]) * pattern.multiplier_x + pattern.offset_x
        y = int(found[2]) * pattern.multiplier_y + pattern.offset_y
    except (TypeError, ValueError, OverflowError):
        raise DataError(f'{place}: `regexp` finds no two numbers in "{found.string}".') from None
    checked({"x": x, "y": y}, model.Point, f'{place}, "{found.string}"')
    return model.WorldMap(
        file_name=found.string,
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
