"""Runs a command in a process that leaves nothing behind."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from gamefeatures.files import data_folder
from gamefeatures_batch.bisecting.process_trees import tree

_MOST_OUTPUT = 2**24
_NAP_SECONDS = 0.01


@dataclass(frozen=True)
class Exit:
    """How a process ended."""

    status: int | None
    """None if its time ran out."""
    output: str
    errors: str


def program() -> list[str]:
    """Return what starts `gamefeatures`. A frozen game's own program acts as that."""
    return [sys.executable, *([] if getattr(sys, "frozen", False) else ["-m", "gamefeatures"])]


def as_typed(arguments: Sequence[str]) -> str:
    """Return a command of `gamefeatures` as this system's shell takes it."""
    is_on_path = not getattr(sys, "frozen", False) and shutil.which("gamefeatures")
    words = [*(["gamefeatures"] if is_on_path else program()), *arguments]
    if sys.platform != "win32":
        return shlex.join(words)
    # A space makes `list2cmdline` quote a word. cmd.exe needs that for & and the like too.
    quoted = (f'"{subprocess.list2cmdline([f" {word}"])[2:]}' for word in words)
    return " ".join(q if shlex.quote(w) != w else w for w, q in zip(words, quoted, strict=True))


def execute(command: str | Sequence[str], timeout: float, variables: Mapping[str, str]) -> Exit:
    """Run a program, or a line of the shell's, with an empty data folder in place of the user's."""
    with (
        tempfile.TemporaryDirectory(prefix="bisect-", ignore_cleanup_errors=True) as data,
        tempfile.TemporaryFile() as output,  # A pipe would stay open while any child lives.
        tempfile.TemporaryFile() as errors,
    ):
        with tree(
            command,
            shell=isinstance(command, str),
            env={
                "GAMEFEATURES_MODS": str(data_folder().absolute() / "mods"),
                **os.environ,
                "GAMEFEATURES_DATA": data,
                "PYTHONFAULTHANDLER": "1",
                "PYTHONIOENCODING": "utf-8",
                **variables,
            },
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        ) as process:
            # One long wait would be deaf to Ctrl-C on Windows.
            deadline = time.monotonic() + timeout
            while (status := process.poll()) is None and time.monotonic() < deadline:
                time.sleep(_NAP_SECONDS)
        return Exit(status, _end_of(output), _end_of(errors))


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _MOST_OUTPUT))
    return file.read().decode(errors="replace").replace("\r\n", "\n")
