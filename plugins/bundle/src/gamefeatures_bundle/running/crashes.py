"""The log, and what a player sees of a crash."""

import contextlib
import faulthandler
import logging
import os
import signal
import sys
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

WATCHED = "GAMEFEATURES_WATCHED"
CRASHED = 70
"""The status of a watched game after an uncaught error. Python's own 1 also means "had faults"."""

_LOG_BYTES = 1 << 20
_WINDOWS_CTRL_C = 0xC000013A
_ENDED = (0, 1, 130, -signal.SIGINT, -signal.SIGTERM, _WINDOWS_CTRL_C)


def watch(arguments: Sequence[str], folder: Path, title: str) -> int:
    """Run the game as a child that writes to the log, and tell the player if it crashes.

    Only another process can tell of a crash in compiled code.
    """
    import subprocess

    with _open_log(folder, title) as log:
        start = log.tell()
        variables = {**os.environ, WATCHED: "1", "PYTHONFAULTHANDLER": "1"}
        output = None if sys.stdout else log
        game = subprocess.Popen(
            [sys.executable, *arguments], env=variables, stdout=output, stderr=log
        )
        signal.signal(signal.SIGINT, lambda *_: None)  # A terminal sends it to both.
        signal.signal(signal.SIGTERM, lambda *_: game.terminate())
        status = game.wait()
        if status in _ENDED:
            return 128 - status if status < 0 else min(status, 130)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        log.seek(start)
        said = log.read().splitlines()
        print(f"It ended with status {status}.", file=log)
    from gamefeatures_bundle.running.message import show_crash

    causes = [each for each in said if each.startswith(("Error: ", "Fatal ", "Windows fatal"))]
    show_crash(title, "".join((said if status == CRASHED else causes)[-1:]), log.name)
    return status if 0 < status < 256 else CRASHED


def log_errors(folder: Path, title: str) -> None:
    """Copy notices, faults and crashes to the log, for a game that also has a terminal."""
    log = _open_log(folder, title)
    logging.getLogger("gamefeatures").addHandler(logging.StreamHandler(log))
    if not faulthandler.is_enabled():
        faulthandler.enable(log)

    def report(*error: Any) -> None:
        traceback.print_exception(*error, file=log)
        sys.__excepthook__(*error)
        print(f"The log is {log.name}", file=sys.stderr)

    sys.excepthook = report


def _open_log(folder: Path, title: str) -> TextIO:
    """It is appended to, since a server and a client may run at once."""
    path = folder / "log.txt"
    with contextlib.suppress(OSError):
        if path.stat().st_size > _LOG_BYTES:
            path.replace(folder / "log.old.txt")
    try:
        log = path.open("a+", buffering=1, encoding="utf-8", errors="backslashreplace")
    except OSError:
        import tempfile

        path = Path(tempfile.mkdtemp(prefix=f"{folder.name}-"), path.name)
        log = path.open("a+", buffering=1, encoding="utf-8", errors="backslashreplace")
    with contextlib.suppress(OSError):  # The disk may be full.
        print(f"--- {title}, {time.strftime('%Y-%m-%d %H:%M:%S')}", file=log)
    return log
