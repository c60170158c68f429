"""A batch as files: JSON and CSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from gamefeatures_batch.matches.jobs import Result
from gamefeatures_batch.matches.summary import SummaryRow, endings, measures

# Where the comma marks decimals, a spreadsheet starts a new cell at each semicolon instead.
_BEFORE_FORMULA = re.compile(
    r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*+[-=+@\uff0d\uff1d\uff0b\uff20])|^(?=[\t\r\n])"
)
_JSON_START = rb'\{\s*"summary":\s*\[\s*(\{\s*"measure"|\],\s*"(variants|matches)")'
_CSV_START = rb"(\xef\xbb\xbf)?variant,seed,ended,success,state_hash,"


def is_export(start: bytes) -> bool:
    return any(re.match(each, start) for each in (_JSON_START, _CSV_START))


def as_json(results: Sequence[Result], lines: Sequence[SummaryRow]) -> dict[str, Any]:
    summary = [
        {
            "measure": line.measure,
            "variant": line.variant,
            "matches": line.matches,
            "played": line.played,
            **line.value._asdict(),
            "change": line.change and line.change._asdict(),
            "pairs": line.pairs,
        }
        for line in lines
    ]
    variants = [each._asdict() for each in endings(results)]
    return {"summary": summary, "variants": variants, "matches": list(results)}


def as_csv(results: Sequence[Result]) -> bytes:
    rows = [
        {
            **{key: each[key] for key in ("variant", "seed", "ended", "success", "state_hash")},
            "faults": "; ".join(fault["message"] for fault in each["faults"]),
            **measures(each),
        }
        for each in results
    ]
    columns, text = list(dict.fromkeys(key for row in rows for key in row)), io.StringIO()
    table: list[list[Any]] = [columns, *([row.get(key) for key in columns] for row in rows)]
    csv.writer(text).writerows([map(_inert, row) for row in table])
    # Without the byte-order mark, Excel misreads accents.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _inert(cell: object) -> object:
    """Keep a spreadsheet from reading text as a formula."""
    return _BEFORE_FORMULA.sub("'", cell) if isinstance(cell, str) else cell
