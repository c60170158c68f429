"""What the matches of each variant add up to, with 95% confidence intervals."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gamefeatures_batch.matches.jobs import Result

_Z = statistics.NormalDist().inv_cdf(0.975)
# Student's t for one to four degrees of freedom, where the series below is too rough.
_SMALL_T = (12.7062, 4.3027, 3.1824, 2.7764)
_MOST_OUTCOMES = 8
_LARGEST = 1e100
"""Past this, a number counts as missing, as one that is not finite does: its square overflows."""


class Estimate(NamedTuple):
    mean: float
    low: float | None
    high: float | None


class Line(NamedTuple):
    measure: str
    variant: str
    matches: int
    value: Estimate
    change: Estimate | None
    """From the first variant, seed by seed."""


def measures(result: Result) -> dict[str, Any]:
    """Return a match's length and each plain value of its reports, by dotted name."""
    return {"seconds": result.get("seconds"), **dict(_leaves(result["reports"], ""))}


def summarise(results: Sequence[Result]) -> list[Line]:
    """Leaves out the matches that had faults."""
    sound = [
        (each["variant"], each["seed"], measures(each)) for each in results if not each["faults"]
    ]
    variants, lines = list(dict.fromkeys(each["variant"] for each in results)), []
    for name in dict.fromkeys(name for *_, values in sound for name in values):
        column = [
            (variant, seed, values[name]) for variant, seed, values in sound if name in values
        ]
        for measure, is_share, cells in _as_numbers(name, column):
            by_seed: dict[str, dict[int, float]] = {variant: {} for variant in variants}
            for variant, seed, number in cells:
                by_seed[variant][seed] = number
            first = by_seed[variants[0]]
            for variant, own in by_seed.items():
                changes = [number - first[seed] for seed, number in own.items() if seed in first]
                if own:
                    value = (share if is_share else mean)(list(own.values()))
                    change = mean(changes) if changes and own is not first else None
                    lines.append(Line(measure, variant, len(own), value, change))
    return lines


def mean(values: Sequence[float]) -> Estimate:
    """By Student's t."""
    middle, free = statistics.fmean(values), len(values) - 1
    if not free:
        return Estimate(middle, None, None)
    series = (
        _Z
        + (_Z**3 + _Z) / (4 * free)
        + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * free**2)
        + (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / (384 * free**3)
    )
    t = _SMALL_T[free - 1] if free <= len(_SMALL_T) else series
    reach = t * statistics.stdev(values) / math.sqrt(len(values))
    return Estimate(middle, middle - reach, middle + reach)


def share(values: Sequence[float]) -> Estimate:
    """By Wilson's interval, which stays honest when every match goes one way."""
    part, count = statistics.fmean(values), len(values)
    pull = _Z**2 / count
    middle = (part + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * part * (1 - part) + pull**2 / 4) / (1 + pull)
    return Estimate(part, max(0.0, middle - reach), min(1.0, middle + reach))


def rounded(number: float, sign: str = "") -> str:
    return f"{number:{sign},.0f}" if 999 < abs(number) < 1e9 else f"{number:{sign}.3g}"


def _as_numbers(
    name: str, column: list[tuple[str, int, Any]]
) -> Iterator[tuple[str, bool, list[tuple[str, int, float]]]]:
    values = [value for *_, value in column if value is not None]
    if all(isinstance(value, int | float) for value in values):
        is_share = all(isinstance(value, bool) for value in values)
        usable = [(v, s, float(n)) for v, s, n in column if n is not None and abs(n) < _LARGEST]
        yield name, is_share, usable
    elif len(outcomes := sorted(set(map(str, values)))) <= _MOST_OUTCOMES:
        for outcome in outcomes:
            yield (
                f"{name} is {outcome}",
                True,
                [(v, s, float(str(e) == outcome)) for v, s, e in column],
            )


def _leaves(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        elif not isinstance(value, list):
            yield f"{prefix}{key}", value
