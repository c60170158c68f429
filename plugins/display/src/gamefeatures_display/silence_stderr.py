"""Keeps the system's drivers from filling the terminal."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_STDERR = 2


@contextmanager
def silence_stderr() -> Iterator[None]:
    """SDL tries one driver after another, and each that fails complains past `sys.stderr`."""
    try:
        saved = os.dup(_STDERR)
    except OSError:  # The program has no terminal.
        yield
        return
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)
