"""What the matches of each variant add up to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gamefeatures_batch.matches.intervals import Estimate, change_of_share, mean, share
from gamefeatures_batch.matches.jobs import Result

_MOST_OUTCOMES = 8
_LARGEST = 1e100
"""Past this, a number counts as missing, as one that is not finite does: its square overflows."""


class Endings(NamedTuple):
    """How a variant's matches came to an end. The last three add up to the first."""

    variant: str
    matches: int
    ended: int
    stopped: int
    """Those that were still going when their time was up."""
    faulted: int


class SummaryRow(NamedTuple):
    """One measure of one variant."""

    measure: str
    variant: str
    matches: int
    """How many matches have this measure."""
    played: int
    """How many the variant has in all."""
    value: Estimate
    change: Estimate | None
    """From the first variant, seed by seed."""
    pairs: int
    """How many seeds the change is over."""


def measures(result: Result) -> dict[str, Any]:
    """Return a match's length and each plain value of its reports, by dotted name."""
    return {"seconds": result.get("seconds"), **dict(_plain_values(result["reports"]))}


def _plain_values(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _plain_values(value, f"{prefix}{key}.")
        elif not isinstance(value, list):
            yield f"{prefix}{key}", value


def endings(results: Sequence[Result]) -> list[Endings]:
    counts: dict[str, Counter[str]] = {each["variant"]: Counter() for each in results}
    for each in results:
        how = "faulted" if each["faults"] else "ended" if each["ended"] else "stopped"
        counts[each["variant"]][how] += 1
    return [
        Endings(variant, count.total(), count["ended"], count["stopped"], count["faulted"])
        for variant, count in counts.items()
    ]


def summarise(results: Sequence[Result]) -> list[SummaryRow]:
    """Leaves out the matches that had faults, and the lengths of those that were stopped."""
    sound = [
        (
            each["variant"],
            each["seed"],
            measures(each if each["ended"] else each | {"seconds": None}),
        )
        for each in results
        if not each["faults"]
    ]
    played, lines = Counter(each["variant"] for each in results), []
    for name in dict.fromkeys(name for *_, values in sound for name in values):
        column = [
            (variant, seed, values[name]) for variant, seed, values in sound if name in values
        ]
        for measure, is_share, cells in _as_numbers(name, column):
            value_of, change_of = (share, change_of_share) if is_share else (mean, mean)
            by_seed: dict[str, dict[int, float]] = {variant: {} for variant in played}
            for variant, seed, number in cells:
                by_seed[variant][seed] = number
            first = next(iter(by_seed.values()))
            for variant, own in by_seed.items():
                pairs = [own[s] - first[s] for s in own if s in first and own is not first]
                if own:
                    value, change = value_of([*own.values()]), change_of(pairs) if pairs else None
                    lines.append(
                        SummaryRow(
                            measure, variant, len(own), played[variant], value, change, len(pairs)
                        )
                    )
    return lines


def rounded(number: float, sign: str = "") -> str:
    return f"{number:{sign},.0f}" if 999 < abs(number) < 1e9 else f"{number:{sign}.3g}"


def _as_numbers(
    name: str, column: list[tuple[str, int, Any]]
) -> Iterator[tuple[str, bool, list[tuple[str, int, float]]]]:
    values = [value for *_, value in column if value is not None]
    if all(isinstance(value, int | float) for value in values):
        is_share = all(isinstance(value, int) and value in (0, 1) for value in values)
        usable = [(v, s, float(n)) for v, s, n in column if n is not None and abs(n) < _LARGEST]
        yield name, is_share, usable
    elif len(outcomes := sorted(set(map(str, values)))) <= _MOST_OUTCOMES:
        for outcome in outcomes:
            yield (
                f"{name} is {outcome}",
                True,
                [(v, s, float(str(e) == outcome)) for v, s, e in column],
            )
