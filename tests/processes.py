"""Servers and clients as processes of their own."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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
