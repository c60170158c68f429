"""A batch's summary as text."""

from __future__ import annotations

from collections.abc import Sequence

from gamefeatures.commands import print_table
from gamefeatures_batch.matches.intervals import Estimate
from gamefeatures_batch.matches.jobs import Result
from gamefeatures_batch.matches.summary import SummaryRow, endings, rounded


def how_many_ended(results: Sequence[Result], seconds: float) -> str:
    counts = endings(results)
    text = f"{sum(each.ended for each in counts):,} of {len(results):,} matches ended."
    if stopped := sum(each.stopped for each in counts):
        text += f" Stopped after {seconds:g} s: {stopped:,}, whose reports count as they stood."
    return text


def print_summary(results: Sequence[Result], lines: Sequence[SummaryRow], title: str) -> None:
    print_table(title, ["Variant", "Matches", "Ended", "Stopped", "Faulted"], endings(results))
    rows = [
        (
            line.measure,
            line.variant,
            f"{line.matches} of {line.played}",
            _shown(line.value),
            _shown(line.change, "+"),
            line.pairs or "",
        )
        for line in lines
    ]
    columns = ["Measure", "Variant", "Matches", "Mean (95% interval)", "Change", "Pairs"]
    print_table("", columns, rows)
    faults = [
        (each["variant"], each["seed"], f["message"]) for each in results for f in each["faults"]
    ]
    print_table(
        "Faults. Their matches are not in the summary", ["Variant", "Seed", "Error"], faults
    )


def _shown(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return ""
    mean, low, high = estimate
    reach = "" if low is None or high is None else f" ({rounded(low)} to {rounded(high)})"
    return rounded(mean, sign) + reach
