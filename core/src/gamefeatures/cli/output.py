"""What commands print. Text from plugins and players stays text: no markup, no escape codes."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

import msgspec

# Control codes, and the marks that reorder the text around them.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(value: object) -> str:
    """Return a value as text that cannot act on a terminal, or fail to encode."""
    text = _CONTROL.sub(lambda found: _escaped(ord(found[0])), str(value))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def shown(value: object) -> str:
    """Return a value as a data file would write it."""
    return value if isinstance(value, str) else _json(value).decode()


def json_value(value: object) -> Any:
    """Return a value as plain data. What JSON cannot hold becomes text."""
    return msgspec.json.decode(_json(value))


def print_json(value: object) -> None:
    """Print one JSON value, in ASCII. What JSON cannot hold is written as text."""
    print(json.dumps(json_value(value), indent=2))


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, unless it has no rows. Columns with nothing in them are left out."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[plain(cell) for cell in row] for row in rows]
    if not cells:
        return
    used = [index for index, column in enumerate(zip(*cells, strict=True)) if any(column)]
    table = Table(box=box.SIMPLE_HEAD, show_header=any(columns), show_edge=False)
    for index in used:
        table.add_column(Text(plain(columns[index])), overflow="fold", no_wrap=index == 0)
    for row in cells:
        table.add_row(*(Text(row[index]) for index in used))
    # A pipe has no width, and a name that is wrapped cannot be searched for.
    console = Console(width=None if sys.stdout.isatty() else 200)
    if title:
        console.print(Text(plain(title), style="bold"))
    console.print(table)
    console.print()


@contextmanager
def plugins_print_to_stderr() -> Iterator[None]:
    """Send what the `with` block prints to standard error, so that it cannot spoil `--json`."""
    with redirect_stdout(sys.stderr):
        yield


def show_log(verbose: bool) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_PlainFormatter())
    log = logging.getLogger("gamefeatures")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO if verbose else logging.WARNING)


class _PlainFormatter(logging.Formatter):
    """A log formatter whose text cannot act on a terminal."""

    def format(self, record: logging.LogRecord) -> str:
        prefix = "Notice: " if record.levelno == logging.WARNING else ""
        return prefix + plain(super().format(record))


def _escaped(code: int) -> str:
    return f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"


def _json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=str)
    except (TypeError, ValueError, RecursionError):
        # A report is a plugin's, and may hold keys that JSON cannot.
        if isinstance(value, dict):
            return msgspec.json.encode({str(k): msgspec.Raw(_json(v)) for k, v in value.items()})
        return msgspec.json.encode(ascii(value))
