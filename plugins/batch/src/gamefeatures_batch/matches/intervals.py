"""Estimates, with 95% confidence intervals."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_Z = statistics.NormalDist().inv_cdf(0.975)
# Student's t for one to four degrees of freedom, where the series below is too rough.
_SMALL_T = (12.7062, 4.3027, 3.1824, 2.7764)


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    mean: float
    low: float | None
    high: float | None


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


def change_of_share(changes: Sequence[float]) -> Estimate:
    """By Bonett and Price's interval for paired shares. Each pair's change is -1, 0 or 1.

    It counts one more pair each way, so it stays honest when no pair differs.
    """
    count = len(changes) + 2
    up, down = (changes.count(1) + 1) / count, (changes.count(-1) + 1) / count
    middle = up - down
    reach = _Z * math.sqrt((up + down - middle**2) / count)
    return Estimate(statistics.fmean(changes), max(-1.0, middle - reach), min(1.0, middle + reach))
