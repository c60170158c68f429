"""Runs the `gamefeatures` command in a fork of a process that has imported it, and run nothing.

Hundreds of tests run the command, and most of a short run is that import. A fork has its own
folder, environment, pipes, limits and exit, and has seen nothing of an earlier run or of pytest.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import socket
import subprocess
import sys

TIMEOUT = 120
# The command, and the libraries that nearly every run goes on to import.
IMPORTED = (
    "gamefeatures.cli.main",
    "email.parser",
    "packaging.specifiers",
    "rich.table",
    "rich.console",
)


def start_up_settings(environment):
    """Python reads these as it starts, so a fork cannot be given others."""
    early = ("PYTHON", "LC_", "LANG=")
    return {key: value for key, value in environment.items() if f"{key}=".startswith(early)}


class Parent:
    """The process that is forked."""

    def __init__(self, environment):
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, __file__, str(theirs.fileno())],
                env=environment,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,  # So that it buffers as it would for a run's own pipe.
            )

    def close(self):
        self._socket.close()
        self._process.communicate()

    def run(self, arguments, limits):
        """Like `subprocess.run`, with the output captured as text."""
        from concurrent.futures import ThreadPoolExecutor

        def read(pipe):
            with os.fdopen(pipe, encoding="utf-8") as stream:
                return stream.read()

        reading, writing = zip(os.pipe(), os.pipe(), strict=True)
        order = json.dumps([arguments, limits, os.getcwd(), dict(os.environ)])  # noqa: PTH109
        socket.send_fds(self._socket, [order.encode()], writing)
        for pipe in writing:
            os.close(pipe)
        with ThreadPoolExecutor() as threads:
            output, errors = threads.map(read, reading)
        return subprocess.CompletedProcess(arguments, int(self._socket.recv(16)), output, errors)


def wait_for_a_run(connection):
    """Fork for each order. Only a fork returns, with its pipes and its order."""
    while True:
        order, pipes, *_ = socket.recv_fds(connection, 2**18, 2)
        if not order:
            sys.exit()
        if not (fork := os.fork()):
            return pipes, *json.loads(order)
        for pipe in pipes:
            os.close(pipe)
        connection.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))


def main():
    import resource

    for module in IMPORTED:
        importlib.import_module(module)
    gc.freeze()  # Or each fork would copy every page, to collect as it exits.
    with socket.socket(fileno=int(sys.argv[1])) as connection:
        pipes, sys.argv[1:], limits, sys.path[0], environment = wait_for_a_run(connection)
    for number, pipe in enumerate(pipes, 1):
        os.dup2(pipe, number)
        os.close(pipe)
    os.chdir(sys.path[0])
    os.environ.clear()
    os.environ.update(environment)
    for name, most in limits.items():
        resource.setrlimit(getattr(resource, name), (most, most))
    sys.dont_write_bytecode |= bool(limits)
    signal.alarm(TIMEOUT)
    runpy.run_module("gamefeatures", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
