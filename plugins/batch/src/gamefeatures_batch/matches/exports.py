"""A batch as files: JSON, CSV and a chart."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Any

from gamefeatures_batch.matches.jobs import Result
from gamefeatures_batch.matches.summary import Line, measures

_COLOURS = ("#2b6cb0", "#c05621", "#2f855a", "#6b46c1", "#b83280", "#4a5568")
_LEFT, _WIDE, _ROW = 280, 380, 22


def as_json(results: Sequence[Result], lines: Sequence[Line]) -> dict[str, Any]:
    summary = [
        {
            "measure": line.measure,
            "variant": line.variant,
            "matches": line.matches,
            **line.value._asdict(),
            "change": line.change and line.change._asdict(),
        }
        for line in lines
    ]
    return {"summary": summary, "matches": list(results)}


def as_csv(results: Sequence[Result]) -> bytes:
    rows = [
        {
            **{key: each[key] for key in ("variant", "seed", "ended", "state_hash")},
            "faults": "; ".join(fault["message"] for fault in each["faults"]),
            **measures(each),
        }
        for each in results
    ]
    columns, text = list(dict.fromkeys(key for row in rows for key in row)), io.StringIO()
    table: list[list[Any]] = [columns, *([row.get(key) for key in columns] for row in rows)]
    csv.writer(text).writerows([map(_inert, row) for row in table])
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads accents.


def as_chart(lines: Sequence[Line]) -> bytes:
    """Return an SVG with a panel for each measure, and in it each variant's mean and interval."""
    variants = list(dict.fromkeys(line.variant for line in lines))
    parts, y = (
        [
            _text(
                16, 26, "Means, with 95% confidence intervals", 'font-size="16" font-weight="bold"'
            )
        ],
        40,
    )
    for measure, group in groupby(lines, lambda line: line.measure):
        panel = list(group)
        parts += [
            _text(16, y + _ROW, measure, 'font-weight="bold"'),
            *_panel(panel, variants, y + _ROW),
        ]
        y += _ROW * (len(panel) + 2) + 6
    size = f'width="{_LEFT + _WIDE + 90}" height="{y + 10}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"]).encode()


def _panel(lines: list[Line], variants: list[str], top: int) -> Iterator[str]:
    ends = [end for line in lines for end in line.value if end is not None]
    least, most = min(0.0, *ends), max(0.0, *ends)

    def x(value: float) -> str:
        return f"{_LEFT + _WIDE * (value - least) / (most - least or 1):.1f}"

    bottom = top + _ROW * len(lines) + 6
    for edge in (least, most):
        yield f'<path d="M{x(edge)} {top + 6}V{bottom}" stroke="#ccc"/>'
        yield _text(
            x(edge), bottom + 13, f"{edge:.3g}", 'fill="#666" font-size="11" text-anchor="middle"'
        )
    for row, line in enumerate(lines, 1):
        y, (mean, low, high) = top + _ROW * row - 4, line.value
        colour = _COLOURS[variants.index(line.variant) % len(_COLOURS)]
        yield _text(_LEFT - 12, y + 4, line.variant[:40], 'text-anchor="end"')
        if low is not None and high is not None:
            yield f'<path d="M{x(low)} {y}H{x(high)}" stroke="{colour}" stroke-width="2"/>'
        yield f'<circle cx="{x(mean)}" cy="{y}" r="5" fill="{colour}"/>'
        yield _text(_LEFT + _WIDE + 16, y + 4, f"{mean:.3g}", f'fill="{colour}"')


def _text(x: object, y: object, text: str, style: str) -> str:
    printable = "".join(each if each.isprintable() else " " for each in text)
    return f'<text x="{x}" y="{y}" {style}>{escape(printable)}</text>'


def _inert(cell: object) -> object:
    """Keep a spreadsheet from reading text as a formula."""
    risky = isinstance(cell, str) and (
        cell.lstrip()[:1] in tuple("=+-@") or cell[:1] in ("\t", "\r")
    )
    return f"'{cell}" if risky else cell
