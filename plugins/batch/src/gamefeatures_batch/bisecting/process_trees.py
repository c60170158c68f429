"""Starts a process so that it can be killed with all that it starts, even after it has ended."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any

if sys.platform == "win32":
    import ctypes

    _SUSPENDED = 4

    @contextlib.contextmanager
    def tree(command: str | Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Do as `Popen`, in a job that ends with the block."""
        kernel = ctypes.windll.kernel32
        # It waits until it is in the job, or its first children would be outside.
        flags = _SUSPENDED | subprocess.CREATE_NO_WINDOW
        process = subprocess.Popen(command, creationflags=flags, **options)
        job, handle = kernel.CreateJobObjectW(None, None), int(vars(process)["_handle"])
        try:
            kernel.AssignProcessToJobObject(job, handle)
            ctypes.windll.ntdll.NtResumeProcess(handle)
            yield process
        finally:
            kernel.TerminateJobObject(job, 1)
            kernel.CloseHandle(job)
            process.kill()
            process.wait()

else:

    @contextlib.contextmanager
    def tree(command: str | Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Do as `Popen`, in a session that ends with the block."""
        process = subprocess.Popen(command, start_new_session=True, **options)
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):  # All have ended.
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
