"""Cuts a line of text into runs that one font can shape, in the order in which they are seen."""

from __future__ import annotations

import itertools
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from gamefeatures_display.drawing.wrapping import reads_leftwards

PLAIN = "Latn"
_SHAPED = {
    "ARABIC": "Arab",
    "HEBREW": "Hebr",
    "SYRIAC": "Syrc",
    "THAANA": "Thaa",
    "THAI": "Thai",
    "DEVANAGARI": "Deva",
    "BENGALI": "Beng",
    "GURMUKHI": "Guru",
    "GUJARATI": "Gujr",
    "TAMIL": "Taml",
    "TELUGU": "Telu",
    "KANNADA": "Knda",
    "MALAYALAM": "Mlym",
    "SINHALA": "Sinh",
    "KHMER": "Khmr",
    "MYANMAR": "Mymr",
    "TIBETAN": "Tibt",
    "LAO": "Laoo",
}
"""The scripts whose letters change with their neighbours, by the first word of a letter's name."""


class Run(NamedTuple):
    """Text in one font, script and direction."""

    text: str
    font: int
    script: str
    leftward: bool


def script_of(letter: str) -> str:
    return _SHAPED.get(unicodedata.name(letter, "").partition(" ")[0], PLAIN)


def runs_of(line: str, font_of: Callable[[str], int]) -> list[Run]:
    """Return a line's runs from left to right."""
    looks: list[tuple[int, str]] = []
    for letter in line:
        joins = looks and unicodedata.category(letter) in ("Mn", "Mc", "Cf", "Zs")
        looks.append(looks[-1] if joins else (font_of(letter), script_of(letter)))
    letters = zip(line, _levels(line, reads_leftwards(line)), looks, strict=True)
    runs = [
        (level, Run("".join(each[0] for each in group), font, script, level == 1))
        for (level, (font, script)), group in itertools.groupby(letters, lambda each: each[1:])
    ]
    for least in (2, 1):
        groups = itertools.groupby(runs, lambda each: each[0] >= least)  # noqa: B023
        runs = [run for turns, group in groups for run in [*group][:: -1 if turns else 1]]
    return [run for _, run in runs]


def _levels(line: str, leftward: bool) -> list[int]:
    """Unicode's rules without its control codes: 1 runs leftward, and 2 is rightward inside it."""
    kinds = [*map(unicodedata.bidirectional, line)]
    strong, sides = leftward, list[tuple[bool, bool] | None]()
    for at, kind in enumerate(kinds):
        strong = kind != "L" if kind in ("L", "R", "AL") else strong
        beside = [each in ("EN", "AN") for each in (kinds[at - 1 : at] + kinds[at + 1 : at + 2])]
        in_number = (kind in ("CS", "ES") and beside == [True, True]) or (
            kind == "ET" and any(beside)
        )
        is_number = kind in ("EN", "AN") or in_number
        if kind == "NSM" and sides:
            sides.append(sides[-1])
        else:
            sides.append((strong, is_number) if is_number or kind in ("L", "R", "AL") else None)
    levels: list[int] = []
    before = leftward
    for at, side in enumerate(sides):
        if side is None:  # A space or a sign goes with its neighbours, if they agree.
            after = next((each[0] for each in itertools.islice(sides, at, None) if each), leftward)
            side = (before if before == after else leftward), False
        else:
            before = side[0]
        levels.append(1 + side[1] if side[0] else 2 * leftward)
    return levels
