"""From solid cells to few rectangles."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby

Run = tuple[int, int, int]
"""A row, the first of some cells side by side in it, and the one after the last."""
Span = tuple[int, int]


def merged(runs: Iterable[Run]) -> list[tuple[int, int, int, int]]:
    """Cover runs with rectangles, each as wide and then as tall as it can be.

    Each is a column, a row, and how many of both. They are in reading order.
    """
    done: list[tuple[int, int, int, int]] = []
    tops: dict[Span, int] = {}
    last = 0

    def close(spans: Iterable[Span]) -> None:
        for start, end in spans:
            top = tops.pop((start, end))
            done.append((start, top, end - start, last + 1 - top))

    for row, own in groupby(sorted(runs), key=lambda run: run[0]):
        spans = _joined(run[1:] for run in own)
        close([each for each in tops if row > last + 1 or not _covers(spans, each)])
        tops.update(dict.fromkeys(_without(spans, sorted(tops, reverse=True)), row))
        last = row
    close(list(tops))
    return sorted(done, key=lambda rectangle: (rectangle[1], rectangle[0]))


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in spans:
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _covers(spans: list[Span], part: Span) -> bool:
    after = bisect_left(spans, (part[0] + 1,))
    return after > 0 and spans[after - 1][1] >= part[1]


def _without(spans: list[Span], taken: list[Span]) -> Iterator[Span]:
    """Yield what is left of spans. `taken` lie inside them, and are listed from the right."""
    for start, end in spans:
        while taken and taken[-1][0] < end:
            gap_end, next_start = taken.pop()
            if start < gap_end:
                yield start, gap_end
            start = next_start
        if start < end:
            yield start, end
