"""Servers and clients as processes of their own."""

import contextlib
import ctypes
import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

# On a busy machine, a process can be silent for a long time.
PATIENT = "?net.timeout=0?net.load_timeout=0"
CAPPED = """
import resource, runpy
resource.setrlimit(resource.RLIMIT_DATA, ({0}, {0}))
runpy.run_module("gamefeatures", run_name="__main__")
"""


def starter(tmp_path):
    """Yield what starts the command. It writes to files, since an unread pipe would stop it."""
    with contextlib.ExitStack() as stack:

        def start(*arguments, memory=None):
            how = ["-c", CAPPED.format(memory)] if memory else ["-m", "gamefeatures"]
            folder = Path(tempfile.mkdtemp(dir=tmp_path))
            with (folder / "output").open("wb") as output, (folder / "errors").open("wb") as errors:
                command = [sys.executable, *how, *map(str, arguments), "--json"]
                process = subprocess.Popen(command, stdout=output, stderr=errors)
            process.wrote = lambda name: (folder / name).read_bytes().decode(errors="replace")
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def send(process, name):
    """Send a signal. On Windows, SIGINT is Ctrl-C, and SIGTERM is the closing of the console."""
    if name == "SIGKILL":
        process.kill()
    elif sys.platform != "win32":
        process.send_signal(getattr(signal, name))
    else:
        # A console tells all its processes, pytest too, by starting this thread in each.
        routine = ctypes.cast(ctypes.windll.kernelbase.CtrlRoutine, ctypes.c_void_p)
        event = ctypes.c_void_p({"SIGINT": 0, "SIGBREAK": 1, "SIGTERM": 2}[name])
        # An environment's python.exe only starts the real one.
        for python in psutil.Process(process.pid).children():
            kernel = ctypes.windll.kernel32
            handle = kernel.OpenProcess(0x1FFFFF, False, python.pid)
            kernel.CloseHandle(kernel.CreateRemoteThread(handle, None, 0, routine, event, 0, None))
            kernel.CloseHandle(handle)


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def hear(process, words, times=1):
    """Return the line in which a process has said these words for the last of so many times."""

    def line():
        alive, errors = process.poll() is None, process.wrote("errors")
        lines = [each for each in errors.split("\n")[:-1] if words in each]
        assert alive or len(lines) >= times, errors
        return lines[times - 1 : times]

    return until(line)[0].strip()


def watch(game, players):
    """Wait until a client in this process sees so many. It runs no tick, so it presses no key."""
    until(lambda: game.advance(ticks=0) or len(game.players) >= players)


def serve(start, *arguments, **limits):
    server = start("serve", *arguments, "--port", 0, **limits)
    return server, int(hear(server, "Serving").rpartition(":")[2])


def result(process, status=0):
    process.wait(120)
    output, errors = process.wrote("output"), process.wrote("errors")
    assert (process.returncode, "Traceback" in errors) == (status, False), errors
    return json.loads(output) | {"errors": errors}
