"""A batch's summary as a picture."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import cycle, groupby

from gamefeatures_batch.matches.summary import SummaryRow, rounded

_TITLE = "Means, with 95% confidence intervals"

_COLOURS = ("#2b6cb0", "#c05621", "#2f855a", "#6b46c1", "#b83280", "#4a5568")
_WIDE, _ROW, _LETTER = 380, 22, 8
_LONGEST_LABEL = 120


def as_chart(lines: Sequence[SummaryRow], note: str) -> bytes:
    """Return an SVG with a panel for each measure, and in it each variant's mean and interval."""
    colours = dict(zip(dict.fromkeys(line.variant for line in lines), cycle(_COLOURS)))
    left = 44 + _LETTER * min(_LONGEST_LABEL, max(map(len, colours), default=0))
    title = _text(16, 26, _TITLE, 'font-size="16"')
    parts = [title, _text(16, 46, note, 'fill="#666"')]
    y, width = 54, max(left + _WIDE + 230, _LETTER * len(note))
    for measure, group in groupby(lines, lambda line: line.measure):
        panel = list(group)
        parts.append(_text(16, y + _ROW, measure, 'font-weight="bold"'))
        parts += _panel(panel, colours, left, y + _ROW)
        y += _ROW * (len(panel) + 2) + 6
        width = max(width, 32 + _LETTER * min(_LONGEST_LABEL, len(measure)))
    size, font = f'width="{width}" height="{y + 10}"', 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"]).encode()


def is_chart(start: bytes) -> bool:
    return start.startswith(b"<svg ") and f">{_TITLE}<".encode() in start


def _panel(
    lines: list[SummaryRow], colours: Mapping[str, str], left: int, top: int
) -> Iterator[str]:
    ends = [end for line in lines for end in line.value if end is not None]
    least, most = min(0.0, *ends), max(0.0, *ends)

    def x(value: float) -> str:
        return f"{left + _WIDE * (value - least) / (most - least or 1):.1f}"

    bottom, faint = top + _ROW * len(lines) + 6, 'fill="#666" font-size="11" text-anchor="middle"'
    for edge in dict.fromkeys((least, most)):
        yield f'<path d="M{x(edge)} {top + 6}V{bottom}" stroke="#ccc"/>'
        yield _text(x(edge), bottom + 13, rounded(edge), faint)
    if least < 0 < most:
        yield f'<path d="M{x(0)} {top + 6}V{bottom}" stroke="#ccc" stroke-dasharray="3"/>'
    for row, line in enumerate(lines, 1):
        y, (mean, low, high), colour = top + _ROW * row - 4, line.value, colours[line.variant]
        yield _text(left - 12, y + 4, line.variant, 'text-anchor="end"')
        if low is not None and high is not None:
            yield f'<path d="M{x(low)} {y}H{x(high)}" stroke="{colour}" stroke-width="2"/>'
        yield f'<circle cx="{x(mean)}" cy="{y}" r="5" fill="{colour}"/>'
        label = f"{rounded(mean)} (over {line.matches:,} of {line.played:,})"
        yield _text(left + _WIDE + 16, y + 4, label, f'fill="{colour}"')


def _text(x: object, y: object, text: str, style: str) -> str:
    text = text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
    printable = "".join(each if each.isprintable() else " " for each in text)
    return f'<text x="{x}" y="{y}" {style}>{escape(printable)}</text>'
