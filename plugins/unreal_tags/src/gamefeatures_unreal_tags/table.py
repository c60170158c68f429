"""Unreal's `.csv` tag tables, also as spreadsheets save them."""

import csv
from collections.abc import Iterator
from functools import partial

from gamefeatures import DataError
from gamefeatures_unreal_tags.tag_list import TagList
from gamefeatures_unreal_tags.text import key_of, lines_of

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 20
_LONGEST_HEADER = 10_000


def read_csv(text: str, label: str, found: TagList) -> None:
    lines = lines_of(text, label)
    separator, header_line, names = _find_header(lines, label)
    tag_at = names.index("tag")
    comment_at = names.index("devcomment") if "devcomment" in names else None
    for line, row in _rows(lines, header_line, separator):
        with found.entry(label, line):
            if row is None:
                raise DataError("a quote is missing, or out of place.")
            if not "".join(row).strip() or (
                len(row) == len(names) and [*map(key_of, row)] == names
            ):
                continue
            if "".join(row[len(names) :]).strip():
                raise DataError(f"it has more cells than the header. Quote any {separator!r}.")
            if not _cell(row, tag_at):
                raise DataError("its `Tag` is empty. Fill it in, or remove the row.")
            found.add_tag(_cell(row, tag_at), _cell(row, comment_at))


def _find_header(lines: list[str], label: str) -> tuple[str, int, list[str]]:
    """Return the separator, line and column names of the row that names the columns."""
    headers = []
    for number, line in enumerate(lines[:_HEADER_WITHIN_ROWS], 1):
        for separator in _SEPARATORS:
            rows = csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True)
            if "tag" in (names := [key_of(cell) for cell in next(rows, [])]):
                headers.append((separator, number, names))
    if not headers:
        raise DataError(
            f"{label} has no column `Tag`. Its first row should name Tag and DevComment."
        )
    # A title may be "Tag" too, so the first row that has both names wins.
    separator, number, names = max(headers, key=lambda header: "devcomment" in header[2])
    if max(names.count("tag"), names.count("devcomment")) > 1:
        raise DataError(f"{label}, line {number}: `Tag` or `DevComment` names two columns.")
    return separator, number, names


def _rows(lines: list[str], after: int, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each row with its first line's number. A row that cannot be read is None."""
    reader_of = partial(csv.reader, delimiter=separator, skipinitialspace=True, strict=True)
    reader = reader_of(lines[after:])
    while (start := after + reader.line_num) < len(lines):
        if (row := _next_row(reader)) is not None:
            yield start + 1, row
            continue
        # An open quote swallows the rows below it, so each line is tried alone.
        for index in range(start, after + reader.line_num):
            yield index + 1, _next_row(reader_of([lines[index]]))


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    try:
        return next(reader)
    except csv.Error:
        return None


def _cell(row: list[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""
