"""What players can see of a game, in checksums that no renaming of a class or field changes.

Replays store these, so a change to how one is made needs a new format of replay.
"""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from itertools import islice

from gamefeatures import Game, normal_name

_POSITIONS = "the players' positions"
_MOST_KEYS = 100
_DEEPEST = 8


def outcome_of(game: Game) -> dict[str, int]:
    """Return a checksum of the players' positions, and one of each key of each feature's report."""
    values: dict[str, object] = {_POSITIONS: [p.pawn and p.pawn.position for p in game.players]}
    features = {normal_name(each.name) for each in game.setup.features}
    for feature, report in game.reports().items():
        if normal_name(feature) in features:
            for key, value in islice(report.items(), _MOST_KEYS):
                values[f'"{key!s:.100}" in the report of {feature}'] = value
    return {name: zlib.crc32(_text(value).encode()) for name, value in values.items()}


def first_difference(recorded: Mapping[str, int], own: Mapping[str, int]) -> str | None:
    """Name what differs. A key that an upgrade has added to a report, or dropped, does not."""
    return next((name for name in own if recorded.get(name, own[name]) != own[name]), None)


def _text(value: object, depth: int = 0) -> str:
    if isinstance(value, int | float):
        # Arithmetic that an upgrade has only reordered differs in the last digits.
        return f"{value + 0:.9g}" if abs(value) < 1e300 else "inf"
    if isinstance(value, str):
        return ascii(value[:])
    if isinstance(value, Mapping) and depth < _DEEPEST:
        return ",".join(sorted(_text(pair, depth) for pair in value.items()))
    if isinstance(value, list | tuple) and depth < _DEEPEST:
        return f"[{','.join(_text(each, depth + 1) for each in value)}]"
    return ""
