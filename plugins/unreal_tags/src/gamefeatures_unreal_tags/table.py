"""Unreal's `.csv` tag tables, also as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator

from gamefeatures import DataError
from gamefeatures_unreal_tags.tag_list import TagList

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 20


def read_csv(text: str, label: str, found: TagList) -> None:
    separator, header_line, names = _find_header(text, label)
    tag_at = names.index("tag")
    comment_at = names.index("devcomment") if "devcomment" in names else None
    for line, row in _rows(text, separator, label):
        if line <= header_line or not any(cell.strip() for cell in row) or _names(row) == names:
            continue
        cells = [*row, *[""] * len(names)]
        try:
            if any(cell.strip() for cell in row[len(names) :]):
                raise DataError(f"it has more cells than the header. Quote any {separator!r}.")
            found.add_tag(cells[tag_at], "" if comment_at is None else cells[comment_at].strip())
        except DataError as error:
            raise DataError(f"{label}, line {line}: {error}") from None


def _find_header(text: str, label: str) -> tuple[str, int, list[str]]:
    """Return the separator, line and column names of the first row with a `Tag` column."""
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text)[:_HEADER_WITHIN_ROWS], 1):
        for separator in _SEPARATORS:
            cells = next(
                csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), []
            )
            if "tag" in (names := _names(cells)):
                return separator, number, names
    raise DataError(f"{label} has no column `Tag`. Its first row should name Tag and DevComment.")


def _rows(text: str, separator: str, label: str) -> Iterator[tuple[int, list[str]]]:
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise DataError(f"{label}, line {reader.line_num}: {error}. Check its quotes.") from None


def _names(row: list[str]) -> list[str]:
    return [re.sub(r"[\s_-]", "", cell).casefold() for cell in row]
