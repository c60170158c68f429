"""The figures that a batch gives of its matches."""

from math import comb
from statistics import fmean

import pytest

from gamefeatures_batch.matches.intervals import change_of_share, mean, share
from gamefeatures_batch.matches.summary import endings, summarise


def match(variant, seed, ended=True, seconds=9.0, faults=(), **report):
    outcome = {"ended": ended, "seconds": seconds, "faults": faults, "reports": report}
    return {"variant": variant, "seed": seed, **outcome}


def test_the_intervals_are_those_of_the_textbook():
    assert mean([1, 2, 3]) == pytest.approx((2, -0.4841, 4.4841), abs=1e-3)
    assert mean(range(10)) == pytest.approx((4.5, 2.3341, 6.6659), abs=1e-3)
    assert share([1] * 10) == pytest.approx((1, 0.7225, 1), abs=1e-3)
    assert mean([7]) == (7, None, None)


@pytest.mark.parametrize(("pairs", "least"), [(5, 0.91), (10, 0.89), (20, 0.91), (50, 0.93)])
def test_the_change_of_a_share_covers_the_truth_as_often_as_it_says(pairs, least):
    """Sums the chance of every outcome, for each chance in 20 that a pair goes up or down."""
    intervals = {
        (up, down): change_of_share([1] * up + [-1] * down + [0] * (pairs - up - down))
        for up in range(pairs + 1)
        for down in range(pairs + 1 - up)
    }
    assert all(-1 <= low <= middle <= high <= 1 for middle, low, high in intervals.values())

    def coverage(rise, fall):
        return (
            sum(
                comb(pairs, up)
                * comb(pairs - up, down)
                * rise**up
                * fall**down
                * (20 - rise - fall) ** (pairs - up - down)
                for (up, down), (_, low, high) in intervals.items()
                if low <= (rise - fall) / 20 <= high
            )
            / 20**pairs
        )

    covered = [coverage(rise, fall) for rise in range(21) for fall in range(21 - rise)]
    assert (min(covered) >= least, 0.95 <= fmean(covered) <= 0.98) == (True, True)
    assert coverage(1, 0) >= 0.95


@pytest.mark.parametrize("value", [False, 0, "red"])
def test_a_share_that_never_differed_is_not_certain_to_be_the_same(value):
    line = summarise([match(name, seed, won=value) for name in "ab" for seed in range(20)])[-1]
    assert line.change == pytest.approx((0, -0.126, 0.126), abs=1e-3)


def test_each_figure_says_over_how_many_matches_it_is():
    results = [
        match("a", 0, seconds=4.0, gold=2),
        match("a", 1, ended=False, gold=4),
        match("a", 2, faults=["boom"], gold=90),
        match("b", 0, seconds=6.0),
        match("b", 1, seconds=8.0, gold=7),
        match("b", 2, ended=False, gold=9),
    ]
    assert endings(results) == [("a", 3, 1, 1, 1), ("b", 3, 2, 1, 0)]
    assert [
        (*e[:4], e.value.mean, e.change and e.change.mean, e.pairs) for e in summarise(results)
    ] == [
        ("seconds", "a", 1, 3, 4, None, 0),
        ("seconds", "b", 2, 3, 7, 2, 1),
        ("gold", "a", 2, 3, 3, None, 0),
        ("gold", "b", 2, 3, 8, 3, 1),
    ]
