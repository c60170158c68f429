"""The ways in which a system asks a server to stop."""

from __future__ import annotations

import signal
import sys
import time
from collections.abc import Callable

_STOPS = [getattr(signal, e) for e in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, e)]

if sys.platform == "win32":
    import ctypes

    _CONSOLE_CLOSES = 2

    def _hear_console(event: int) -> bool:
        """Windows ends the process once this returns, so it waits while the server saves."""
        if event == _CONSOLE_CLOSES:
            signal.raise_signal(signal.SIGBREAK)
            time.sleep(60)
        return False

    _HANDLER = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(_hear_console)


def when_stopped(stop: Callable[[int, object], None]) -> None:
    """Handle Ctrl-C and SIGTERM, and on Windows Ctrl-Break and the closing of the console."""
    for each in _STOPS:
        signal.signal(each, stop)
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_HANDLER, True)
